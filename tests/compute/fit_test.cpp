#include "compute/base/errors.h"
#include "compute/examples/noise.h"
#include "compute/examples/random_pages.h"
#include "compute/solve/check/careful.h"
#include "tests/compute/own_solvers.h"
#include "tests/compute/solver_rows.h"
#include "tests/support/suite.h"

namespace pagefit {

/// What `cpu` and `gpu` promise of each page.
class FitTest : public QObject {
    Q_OBJECT

    static Fit fit(const Batch& batch, const FitOptions& options = {})
    {
        return fitWith(processorOfRow(), batch, options);
    }

    /// One or more for each family of kernels: fixed n, tiles, several row blocks, square, wide and huge.
    static std::vector<Shape> shapes()
    {
        return {{1, 1, 1, 5},    {7, 1, 3, 9},   {60, 2, 2, 37}, {16, 4, 4, 21},  {61, 5, 1, 11},
                {40, 7, 3, 6},   {33, 8, 16, 5}, {50, 13, 2, 6}, {2500, 3, 2, 5}, {2001, 1, 8, 6},
                {700, 16, 4, 3}, {12, 12, 2, 9}, {3, 7, 2, 10},  {150, 130, 2, 2}};
    }

    static double relativeGap(double value, double right) { return std::abs(value - right) / right; }

private slots:
    void initTestCase_data() { addProcessorRows(); }
    void init()
    {
        if (processorOfRow() == "gpu")
            PAGEFIT_NEED_GPU();
    }

    /// Of these outputs, reflections alone leave about one in ten thousand short of the target.
    void correctsSquarePages()
    {
        for (const std::size_t n : {7, 20}) {
            Batch batch = randomPages({n, n, n, 50'000 / n}).batch;
            batch.b = batch.a;
            const Fit found = fit(batch);
            QCOMPARE(found.summary.counts.careful, 0U);
            PAGEFIT_VERIFY_BELOW(std::ranges::max(found.backwardError), 8.001 * 0x1p-53);
            for (std::size_t page = 0; page < batch.shape.pages; ++page)
                PAGEFIT_VERIFY_BELOW(std::abs(found.x[found.entry(page, 2, 2)] - 1.0),
                                     1e-14 * found.cond[page]);
            QCOMPARE(differingResults(found, fitWith("cpu", batch)), "");
        }
    }

    void findsEveryFigureOfAPageKnownByHand()
    {
        // AᴴA = [3, 1 - i; 1 + i, 6], whose inverse has the diagonal 6/16, 3/16, and ‖r‖² = 10.
        const Fit page = fit(onePage(3, {1, {0, 1}, 1, {0, 1}, 2, 1}, {1, 2, {0, 3}}));
        PAGEFIT_VERIFY_BELOW(std::abs(page.x[0] - Complex(0, 0.5)), 1e-15);
        PAGEFIT_VERIFY_BELOW(std::abs(page.x[1] - Complex(0.75, 0.25)), 1e-15);
        PAGEFIT_VERIFY_BELOW(relativeGap(page.relres[0], std::sqrt(10.0 / 14)), 1e-15);
        PAGEFIT_VERIFY_BELOW(relativeGap(page.standardError[0], std::sqrt(10 * 6.0 / 16)), 1e-14);
        PAGEFIT_VERIFY_BELOW(relativeGap(page.standardError[1], std::sqrt(10 * 3.0 / 16)), 1e-14);
        // With unit-norm columns the eigenvalues are 1 ± 1/3.
        PAGEFIT_VERIFY_BELOW(relativeGap(page.cond[0], std::sqrt(2.0)), 0.1);
        QCOMPARE(page.rank[0], 2);
        QCOMPARE(page.status[0], PageStatus::Ok);
        QVERIFY(page.digits(0) > 14);
    }

    void agreesWithTheCarefulPath()
    {
        for (const Shape shape : shapes()) {
            const Batch batch = randomPages(shape).batch;
            const Fit quick = fit(batch);
            Fit careful = makeFit(shape);
            for (std::size_t page = 0; page < shape.pages; ++page)
                fitCarefully(wholeBlock(batch), page, careful);
            PAGEFIT_VERIFY_BELOW(worstDistance(quick, careful.x), 1e-12);
            QCOMPARE(quick.summary.counts.careful, 0U);
            QCOMPARE(quick.status, careful.status);
            QCOMPARE(quick.rank, careful.rank);
            QCOMPARE(quick.dominantRow, careful.dominantRow);
            for (std::size_t entry = 0; entry < quick.x.size() && shape.rows > shape.columns; ++entry)
                PAGEFIT_VERIFY_BELOW(relativeGap(quick.standardError[entry], careful.standardError[entry]),
                                     1e-10);
        }
    }

    void findsADominantRowJustOverTheLimit()
    {
        for (const Shape shape : {Shape{60, 2, 2, 60}, Shape{150, 3, 2, 60}, Shape{900, 4, 1, 60},
                                  Shape{61, 9, 2, 60}, Shape{999, 9, 2, 60}}) {
            Batch batch = randomPages(shape, 8).batch;
            for (std::size_t page = 0; page < shape.pages; ++page) {
                const std::size_t row = shape.rows - 1 - page;
                // With two columns nearly equal, a row of ordinary size can dominate.
                const double apart = page % 2 == 0 ? 1 : 1e-3;
                inputAt(batch, page, row, 0) = std::sqrt(static_cast<double>(shape.rows * page) / 3);
                for (std::size_t i = 0; i < shape.rows; ++i)
                    inputAt(batch, page, i, 0) =
                        inputAt(batch, page, i, 1) + apart * inputAt(batch, page, i, 0);
            }
            Fit careful = makeFit(shape);
            for (std::size_t page = 0; page < shape.pages; ++page)
                fitCarefully(wholeBlock(batch), page, careful);
            QCOMPARE(careful.dominantRow[1], -1);
            QCOMPARE(careful.dominantRow[59], static_cast<int>(shape.rows) - 60);
            QCOMPARE(fit(batch).dominantRow, careful.dominantRow);
            // In a batch, one page makes all that share its vector look at their rows.
            for (std::size_t page = 0; page < shape.pages; ++page)
                QCOMPARE(fit(labelled(denseCopy(wholeBlock(batch).slice({page, 1})))).dominantRow[0],
                         careful.dominantRow[page]);
        }
    }

    void scalingByPowersOfTwoOnlyScalesX()
    {
        for (const int exponent : {-1000, -520, -150, 40, 510, 1000}) {
            Batch batch = randomPages({20, 3, 2, 9}).batch;
            Fit expected = fit(batch);
            for (std::size_t page = 0; page < 9; ++page) {
                for (std::size_t row = 0; row < 20; ++row)
                    inputAt(batch, page, row, 1) *= std::ldexp(1.0, exponent);
            }
            Fit scaled = fit(batch);
            QCOMPARE(scaled.summary.counts.ok, 9U);
            for (std::size_t entry = 1; entry < scaled.x.size(); entry += 3)
                scaled.x[entry] *= std::ldexp(1.0, exponent);
            PAGEFIT_VERIFY_BELOW(worstDistance(scaled, expected.x), 1e-14);
        }
    }

    void tinyOutputsAreNotTakenForZero()
    {
        for (const Shape shape : {Shape{9, 2, 1, 3}, Shape{2, 3, 1, 3}, Shape{3001, 2, 1, 3}}) {
            Batch batch = randomPages(shape).batch;
            const Fit expected = fit(batch);
            for (Complex& value : batch.b)
                value *= 0x1p-700;
            Fit tiny = fit(batch);
            for (Complex& value : tiny.x)
                value *= 0x1p700;
            PAGEFIT_VERIFY_BELOW(worstDistance(tiny, expected.x), 1e-13);
            PAGEFIT_VERIFY_BELOW(std::abs(tiny.relres[0] - expected.relres[0]), 1e-13);
        }
    }

    void rowOrderDoesNotMatter()
    {
        for (const Shape shape : shapes()) {
            Batch batch = randomPages(shape, 2).batch;
            const Fit expected = fit(batch);
            for (Buffer<Complex>* values : {&batch.a, &batch.b})
                for (std::size_t first = 0; first < values->size(); first += shape.rows)
                    std::shuffle(&(*values)[first], &(*values)[first] + shape.rows, Noise(3, 0));
            PAGEFIT_VERIFY_BELOW(worstDistance(fit(batch), expected.x), 1e-12);
        }
    }

    void conjugateDataGiveTheConjugateX()
    {
        for (const Shape shape : shapes()) {
            Batch batch = randomPages(shape, 4).batch;
            Fit expected = fit(batch);
            for (Buffer<Complex>* values : {&batch.a, &batch.b, &expected.x})
                for (Complex& value : *values)
                    value = std::conj(value);
            QVERIFY(fit(batch).x == expected.x);
        }
    }

    void keepsTheDigitsItClaimsAtEveryCondition()
    {
        for (int exponent = 2; exponent <= 40; exponent += 2) {
            Batch batch = randomPages({30, 3, 2, 8}, exponent).batch;
            for (std::size_t page = 0; page < 8; ++page)
                for (std::size_t row = 0; row < 30; ++row) {
                    inputAt(batch, page, row, 2) = inputAt(batch, page, row, 0) +
                                                   std::ldexp(1.0, -exponent) * inputAt(batch, page, row, 2);
                    outputAt(batch, page, row, 0) =
                        inputAt(batch, page, row, 2) - inputAt(batch, page, row, 1);
                }
            const Fit ours = fit(batch);
            const Fit exact = fitWith("reference", batch);
            QCOMPARE(ours.summary.counts.ok, 8U);
            for (std::size_t page = 0; page < 8; ++page) {
                PAGEFIT_VERIFY_BELOW(relativeDistance(answerOf(ours, page), answerOf(exact, page)),
                                     2 * ours.errorBound[page]);
                // The first output fits exactly, so normal equations alone would lose twice the digits.
                PAGEFIT_VERIFY_BELOW(
                    relativeDistance(answerOf(ours, page).first(3), answerOf(exact, page).first(3)),
                    std::ldexp(1e-14, exponent));
            }
        }
    }

    void hardPagesStayInTheKernels()
    {
        for (const Shape shape :
             {Shape{60, 2, 2, 9}, Shape{40, 6, 3, 9}, Shape{100, 9, 1, 9}, Shape{50, 8, 2, 9},
              Shape{3001, 4, 2, 5}, Shape{701, 12, 3, 5}, Shape{70, 40, 2, 5}})
            for (const PageKind kind : {PageKind::AlikeInputs, PageKind::DeadInput, PageKind::Polynomials}) {
                if (kind == PageKind::Polynomials && shape.columns > 12)
                    continue;
                const Batch batch = pagesOfKind(shape, kind);
                const Fit quick = fit(batch);
                const Fit exact = fitWith("reference", batch);
                QCOMPARE(quick.summary.counts.careful, 0U);
                QCOMPARE(quick.status, exact.status);
                QCOMPARE(quick.rank, exact.rank);
                QCOMPARE(quick.dominantRow, exact.dominantRow);
                QCOMPARE(judgeAnswer(batch, quick.x).status, exact.status);
                PAGEFIT_VERIFY_BELOW(worstDistance(quick, exact.x), 1e-14 * std::ranges::max(exact.cond));
                PAGEFIT_VERIFY_BELOW(relativeGap(quick.cond[0], exact.cond[0]), 1e-4);
                QCOMPARE(std::isnan(quick.standardError[0]), kind == PageKind::DeadInput);
                if (kind != PageKind::DeadInput)
                    PAGEFIT_VERIFY_BELOW(relativeGap(quick.standardError[0], exact.standardError[0]), 1e-6);
            }
    }

    void noPageOfLowerRankPassesForFull()
    {
        for (const Shape shape :
             {Shape{20, 2, 1, 200}, Shape{20, 5, 1, 200}, Shape{40, 11, 1, 200}, Shape{2100, 3, 1, 40}}) {
            Batch batch = randomPages(shape).batch;
            for (std::size_t page = 0; page < shape.pages; ++page)
                for (std::size_t row = 0; row < shape.rows; ++row) {
                    Complex& first = inputAt(batch, page, row, 0);
                    first *= std::ldexp(1.0, -30 - static_cast<int>(page % 40));
                    for (std::size_t j = 1; j < shape.columns; ++j)
                        first += inputAt(batch, page, row, j) / 3.0;
                }
            const Fit quick = fit(batch);
            const Fit judged = judgeAnswer(batch, quick.x);
            QCOMPARE(quick.rank, judged.rank);
            QCOMPARE(quick.status, judged.status);
            QCOMPARE(quick.summary.counts.failed, 0U);
        }
    }

    void tinyInputsAreNotTakenForDead()
    {
        for (const Shape shape : {Shape{9, 2, 1, 3}, Shape{30, 9, 1, 3}, Shape{3001, 2, 1, 3}}) {
            Batch batch = randomPages(shape).batch;
            for (std::size_t row = 0; row < shape.rows; ++row)
                inputAt(batch, 1, row, 1) *= 0x1p-700;
            QCOMPARE(fit(batch).summary.counts.ok, 3U);
        }
    }

    void takesLeastNormBelowFullRank()
    {
        // The second column is twice the first, and b five times: x₁ + 2 x₂ = 5.
        const Fit dependent = fit(onePage(3, {1, {0, 1}, 1, 2, {0, 2}, 2}, {5, {0, 5}, 5}));
        QCOMPARE(dependent.summary.counts.careful, 1U);
        const Fit wide = fit(onePage(1, {1, 2}, {5}));
        for (const Fit* page : {&dependent, &wide}) {
            QCOMPARE(page->status[0], PageStatus::RankDeficient);
            QCOMPARE(page->rank[0], 1);
            PAGEFIT_VERIFY_BELOW(worstDistance(*page, std::array<Complex, 2>{1, 2}), 1e-14);
            QVERIFY(std::isnan(page->standardError[0]));
        }
    }

    void zerosAreNoFailure()
    {
        const Fit noOutput = fit(onePage(3, {1, 2, 3}, {0, 0, 0}));
        QCOMPARE(noOutput.status[0], PageStatus::Ok);
        QCOMPARE(noOutput.relres[0], 0.0);
        const Fit noInput = fit(onePage(3, {0, 0, 0}, {1, 2, 3}));
        QCOMPARE(noInput.rank[0], 0);
        QCOMPARE(noInput.x[0], Complex());
        QCOMPARE(noInput.summary.counts.unexcited, 1U);
    }

    void anXThatOverflowsFails()
    {
        QCOMPARE(fit(onePage(2, {1e-300, 1e-300}, {1e300, 1e300})).status[0], PageStatus::Failed);
    }

    void aBrokenPageChangesNoBitOfItsNeighbours()
    {
        for (const Shape shape : shapes()) {
            Batch batch = randomPages(shape).batch;
            const Fit clean = fit(batch);
            batch.b[batch.bPerPage() - 1] = NAN;
            const Fit broken = fit(batch);
            QCOMPARE(broken.status[0], PageStatus::NonFinite);
            QCOMPARE(broken.rank[0], -1);
            QVERIFY(std::isnan(broken.x[0].real()));
            for (std::size_t page = 1; page < shape.pages; ++page)
                QVERIFY(sameBytes(answerOf(broken, page), answerOf(clean, page)));
        }
    }

    void anExcludedRowIsAsIfNeverMeasured()
    {
        for (const Shape shape : shapes()) {
            if (shape.rows == 1)
                continue;
            Batch batch = randomPages(shape).batch;
            Batch shorter = makeBatch({shape.rows - 1, shape.columns, shape.outputs, shape.pages});
            for (const auto member : {&Batch::a, &Batch::b})
                for (std::size_t column = 0; column < (batch.*member).size() / shape.rows; ++column) {
                    Complex* values = &(batch.*member)[column * shape.rows];
                    std::copy_n(values, shape.rows - 1, &(shorter.*member)[column * (shape.rows - 1)]);
                    values[shape.rows - 1] = NAN;
                }
            const Fit excluded = fit(batch, {.excludedRows = {shape.rows - 1}});
            const Fit expected = fit(shorter);
            PAGEFIT_VERIFY_BELOW(worstDistance(excluded, expected.x), 1e-12);
            QCOMPARE(excluded.rank, expected.rank);
            if (shape.rows > shape.columns + 1)
                PAGEFIT_VERIFY_BELOW(relativeGap(excluded.standardError[0], expected.standardError[0]),
                                     1e-10);
        }
    }

    void aWeightScalesItsRow()
    {
        for (const Shape shape : shapes())
            for (const std::size_t count : {shape.rows, shape.rows * shape.pages}) {
                Batch batch = randomPages(shape).batch;
                Noise noise(7, count);
                std::generate_n(std::back_inserter(batch.weights), count,
                                [&] { return 0.1 + noise.uniform(); });
                QCOMPARE(differingResults(fit(batch), fit(labelled(denseCopy(wholeBlock(batch))))), "");
                if (shape.rows == 1)
                    continue;
                const Fit without = fit(batch, {.excludedRows = {1}});
                for (std::size_t row = 1; row < count; row += shape.rows)
                    batch.weights[row] = 0;
                batch.a[1] = NAN;
                const Fit weightless = fit(batch);
                QCOMPARE(differingResults(weightless, without), "");
                QVERIFY(weightless.freedom == without.freedom);
            }
    }

    void refusesImpossibleOptions()
    {
        const Batch batch = randomPages({2, 1, 1, 4}).batch;
        QVERIFY_THROWS_EXCEPTION(InputError, fit(batch, {.excludedRows = {2}}));
        QVERIFY_THROWS_EXCEPTION(InputError, fit(batch, {.excludedRows = {0, 1}}));
        QVERIFY_THROWS_EXCEPTION(InputError, fit(batch, {.band = Band{7, 9}}));
    }

    void theCheckRejectsAWrongX()
    {
        const Batch batch = randomPages({60, 2, 2, 4}).batch;
        Buffer<Complex> x = fit(batch).x;
        x[4] = std::conj(x[4]);
        // This changes relres only in its last bit.
        x[9] *= 1 + 1e-9;
        const std::array expected{PageStatus::Ok, PageStatus::Failed, PageStatus::Failed, PageStatus::Ok};
        QVERIFY(std::ranges::equal(judgeAnswer(batch, x).status, expected));
    }

    void aCancelledFitterIsAsGoodAsBefore()
    {
        const Batch batch = randomPages({20, 2, 2, 50}).batch;
        Fitter fitter(std::make_shared<const Batch>(batch), processorOfRow());
        std::stop_source stop;
        const Progress stopAtOnce{[&](std::string_view, double) { stop.request_stop(); }, stop.get_token()};
        QVERIFY_THROWS_EXCEPTION(Cancelled, std::ignore = fitter.fit({.excludedRows = {3}}, stopAtOnce));
        QCOMPARE(differingResults(fitter.fit(), fit(batch)), "");
    }
};

PAGEFIT_SUITE(FitTest);

} // namespace pagefit

#include "fit_test.moc"
