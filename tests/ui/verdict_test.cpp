#include "compute/examples/bearing.h"
#include "compute/fit/fitter.h"
#include "compute/verify/accuracy/distance.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/document/examples.h"
#include "ui/style/text.h"

namespace pagefit {

class VerdictTest : public QObject {
    Q_OBJECT

    static double errorOfPage(const Fit& fit, const Example& truth, std::size_t page)
    {
        return relativeDistance(answerOf(fit, page), std::span(truth.trueX).subspan(4 * page, 4));
    }

    static double meanError(const Fit& fit, const Example& truth)
    {
        double sum = 0;
        for (std::size_t page = 0; page < fit.shape.pages; ++page)
            sum += errorOfPage(fit, truth, page);
        return sum / static_cast<double>(fit.shape.pages);
    }

private slots:
    void findsTheBearingsFaultsAndRejectingThemImprovesX()
    {
        WindowDriver user;
        user.click(examples().front().title);
        user.settle();
        const BearingExample truth = simulateBearing(user.fit().shape.pages);
        QVERIFY(user.statement("Computed correctly"));

        user.click("Show", "Experiment 17 is suspect");
        QVERIFY(user.view().row() == truth.badRow);
        QVERIFY(user.widget<Plot>("outlier_map").hasData());

        std::set<std::size_t> shown;
        for (std::size_t click = 0; click < truth.humPages.size(); ++click) {
            user.click("Show", "noisy page");
            shown.insert(*user.view().page());
        }
        QVERIFY(std::ranges::equal(shown, truth.humPages));
        QVERIFY(user.statement("at 50 Hz, 150 Hz, 250 Hz and 350 Hz"));

        std::set<std::pair<std::size_t, std::size_t>> cells;
        for (std::size_t click = 0; click < truth.spikes.size(); ++click) {
            user.click("Show", "isolated outlier");
            cells.emplace(*user.view().page(), *user.view().row());
        }
        for (const Spike spike : truth.spikes)
            QVERIFY(cells.contains({spike.page, spike.row}));

        const auto plain = user.document().solution();
        user.click("Reject", "isolated outlier");
        user.settle();
        QVERIFY(user.widget<QCheckBox>("reject").isChecked());
        QVERIFY(user.label("leftOut").startsWith("Left out"));
        QVERIFY(meanError(user.fit(), truth) < 0.95 * meanError(*plain->fit, truth));
        for (const Spike spike : truth.spikes)
            QVERIFY(errorOfPage(user.fit(), truth, spike.page) < 0.03);
    }

    void excludeShowsTheResidualBeforeAndAfter()
    {
        WindowDriver user;
        user.open(simulateBearing(301).batch);
        const double before = user.fit().summary.relres.mean;
        user.click("Exclude", "Experiment 17 is suspect");
        user.settle();
        const double after = user.fit().summary.relres.mean;
        QVERIFY(after < before);
        QVERIFY(user.statement("Excluded experiment 17. Mean residual: " + percentText(before, 3) +
                               " before, " + percentText(after, 3) + " after."));
        QVERIFY(!user.statement("is suspect"));
    }

    void tellsPoorDataFromAWrongAnswer()
    {
        Batch unrelated = simulateBearing(120).batch;
        unrelated.b = simulateBearing(120, 2).batch.b;
        WindowDriver user;
        user.open(std::move(unrelated));
        QVERIFY(user.statement("Computed correctly"));
        QVERIFY(user.statement("The data do not fit"));
    }

    void neverCallsAWrongAnswerCorrect()
    {
        WindowDriver user;
        user.open(simulateBearing(120).batch);
        Buffer<Complex> x = user.fit().x;
        x[user.fit().entry(33, 1, 1)] *= 1.001;
        const std::shared_ptr<const Solution> right = user.document().solution();
        Solution wrong{
            outcomeOf({}, right->input, std::make_shared<const Fit>(judgeAnswer(right->batch(), x))),
            right->dataset};
        wrong.reduced.emplace(wrong.batch(), *wrong.fit, wrong.dataset->axis);
        const Statement computed = describeFit(wrong).computed;
        QCOMPARE(computed.headline, "Not computed correctly");
        QVERIFY(computed.evidence->pages == std::vector<std::size_t>{33});
    }

    void saysWhatItsFiguresCover()
    {
        Batch batch = simulateBearing(301).batch;
        std::fill_n(batch.a.begin(), 100 * batch.aPerPage(), Complex());
        WindowDriver user;
        user.open(std::move(batch));
        QVERIFY(user.statement("over 201 of 301 pages"));
        user.click("countUnexcited");
        QVERIFY(user.statement("over 301 pages"));
    }

    void namesTheExperimentThatHoldsNaN()
    {
        Batch batch = simulateBearing(120).batch;
        batch.b[7 * batch.bPerPage() + 3] = std::nan("");
        WindowDriver user;
        user.open(std::move(batch));
        user.click("Show", "1 page with NaN or Inf. Experiment 4 is the cause");
        user.settle();
        QVERIFY(user.label("pageFacts").contains("NaN"));
        user.click("Exclude", "NaN or Inf");
        user.settle();
        QVERIFY(user.statement("All 120 pages passed"));
    }
};

PAGEFIT_SUITE(VerdictTest);

} // namespace pagefit

#include "verdict_test.moc"
