#include "compute/base/errors.h"
#include "compute/examples/random_pages.h"
#include "compute/verify/accuracy/verdicts.h"
#include "tests/compute/solver_rows.h"
#include "tests/support/suite.h"

namespace pagefit {

class ComparisonTest : public QObject {
    Q_OBJECT

    static bool says(const std::string& text, const char* words)
    {
        return text.find(words) != std::string::npos;
    }

private slots:
    void measuresDistanceAtAnyScale()
    {
        for (const double scale : {1.0, 0x1p-1060, 0x1p1020}) {
            const std::array<Complex, 2> right{3 * scale, {0, 4 * scale}};
            const std::array<Complex, 2> found{4 * scale, {0, 4 * scale}};
            QCOMPARE(relativeDistance(found, right), 0.2);
            QVERIFY(relativeDistance(right, right) == 0);
        }
        QVERIFY(std::isnan(relativeDistance(std::array{noAnswer}, std::array{Complex(1)})));
    }

    void callsRoundingRounding()
    {
        const Batch batch = randomPages({20, 3, 2, 50}).batch;
        const Comparison comparison = compareSolvers(batch, {"cpu", "eigen", "eigen-single"});
        QVERIFY(!comparison.anyWrong());
        QVERIFY(says(verdictOn(comparison), "No solver is wrong"));
        for (const SolverScore& score : comparison.scores) {
            const double roundoff = score.singlePrecision ? 0x1p-24 : 0x1p-53;
            QVERIFY(score.rmsError > roundoff / 10 && score.rmsError < score.maxError);
            PAGEFIT_VERIFY_BELOW(score.maxError, 100 * roundoff);
            QVERIFY(score.allowed[0] > 100 * roundoff && score.allowed[0] < 1e5 * roundoff);
            QCOMPARE(score.error[*score.worstPage], score.maxError);
            QVERIFY(score.seconds > 0);
        }
    }

    void exposesTheNormalEquations()
    {
        Batch batch = randomPages({30, 2, 1, 40}).batch;
        for (std::size_t page = 0; page < 40; ++page) {
            for (std::size_t row = 0; row < 30; ++row) {
                Complex* a = &batch.a[page * 60 + row];
                a[30] = a[0] + 1e-6 * a[30];
                batch.b[page * 30 + row] = a[0] - 2.0 * a[30];
            }
        }
        const Comparison comparison = compareSolvers(batch, {"cpu", "eigen-normal"});
        QCOMPARE(comparison.scores[0].wrong, 0U);
        QVERIFY(comparison.scores[1].failed > 20 && comparison.scores[1].beyond > 20);
        QVERIFY(says(verdictOn(comparison), "eigen-normal gives wrong answers"));
        QVERIFY(says(verdictOn(comparison.scores[1], batch), "more than rounding explains"));
    }

    void saysWhenTheConditionTakesTheDigits()
    {
        Batch batch = randomPages({30, 2, 1, 1}).batch;
        for (std::size_t row = 0; row < 30; ++row)
            batch.a[30 + row] = batch.a[row] + 1e-12 * batch.a[30 + row];
        const Comparison comparison = compareSolvers(batch, {"cpu"});
        QVERIFY(!comparison.anyWrong());
        QVERIFY(says(shortVerdict(comparison.scores[0]), "ill-conditioned"));
        QVERIFY(says(verdictOn(comparison), "half the digits"));
    }

    void allowsForMixedUnits()
    {
        // The second input is tiny and adds almost nothing to B, so its large entry of X has few digits.
        Batch batch = randomPages({10, 2, 1, 30}).batch;
        for (std::size_t page = 0; page < 30; ++page) {
            for (std::size_t row = 0; row < 10; ++row) {
                Complex* a = &batch.a[page * 20 + row];
                a[10] *= 1e-9;
                batch.b[page * 10 + row] = a[0] + a[10];
            }
        }
        const SolverScore score = compareSolvers(batch, {"cpu"}).scores[0];
        QVERIFY(score.maxError > 1e-10);
        QCOMPARE(score.wrong, 0U);
    }

    void countsAnErrorThatTheStatusHides()
    {
        const Batch batch = randomPages({10, 2, 1, 4}).batch;
        const Fit reference = timedFit(findSolver("reference"), batch);
        Fit fit = reference;
        fit.x[fit.entry(1, 0, 0)] += 1e-9;
        fit.x[fit.entry(3, 1, 0)] = noAnswer;
        const SolverScore score = scoreAgainst(fit, reference, false);
        QCOMPARE(score.beyond, 1U);
        QCOMPARE(score.unanswered, 1U);
        QCOMPARE(score.wrong, 2U);
        QCOMPARE(*score.worstPage, 1U);
    }

    void saysWhatItLeftOut()
    {
        Batch batch = randomPages({2, 4, 1, 3}).batch;
        batch.b[0] = noValue;
        const Comparison comparison = compareSolvers(batch, {"cpu", "eigen-normal"});
        QCOMPARE(comparison.nonFinitePages, 1U);
        QCOMPARE(comparison.unmeasuredPages, 2U);
        QVERIFY(std::isnan(comparison.scores.at(0).maxError) && !comparison.anyWrong());
        QVERIFY(says(comparison.skipped.at(0).reason, "fewer rows"));
        QVERIFY(says(verdictOn(comparison), "no single right answer"));
        QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = compareSolvers(batch, {"levinson"}));
    }

    void comparesToeplitzPages()
    {
        const Comparison comparison = compareSolvers(toeplitzPages({24, 24, 2, 6}).batch, {"cpu", "eigen"});
        QCOMPARE(comparison.scores[0].name, "levinson");
        QVERIFY(!comparison.anyWrong());
        for (const SolverScore& score : comparison.scores)
            QVERIFY(score.rmsError > 0 && score.rmsError < 1e-12 && score.allowed[0] < 1e-7);
    }
};

PAGEFIT_SUITE(ComparisonTest);

} // namespace pagefit

#include "comparison_test.moc"
