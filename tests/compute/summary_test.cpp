#include "compute/base/order_statistics.h"
#include "compute/examples/noise.h"
#include "compute/findings/residuals.h"
#include "tests/compute/own_solvers.h"
#include "tests/support/suite.h"

namespace pagefit {

/// What is derived from all pages together: excited pages, statistics and warnings.
class SummaryTest : public QObject {
    Q_OBJECT

    static Batch usualPages() { return randomPages({20, 2, 2, 400}).batch; }

    static void scalePage(Batch& batch, std::size_t page, double factor)
    {
        for (Complex& value : std::span(batch.a).subspan(page * batch.aPerPage(), batch.aPerPage()))
            value *= factor;
        for (Complex& value : std::span(batch.b).subspan(page * batch.bPerPage(), batch.bPerPage()))
            value *= factor;
    }

    static void unrelate(Batch& batch, std::size_t page)
    {
        Noise noise(77, page);
        std::generate_n(&batch.b[page * batch.bPerPage()], batch.bPerPage(),
                        [&] { return noise.complexNormal(); });
    }

    static QStringList codesOf(const Batch& batch)
    {
        QStringList codes;
        for (const Finding& finding : fitWith("cpu", batch).summary.findings)
            if (finding.isWarning() && !finding.folded)
                codes << QString::fromUtf8(codeOf(finding.kind));
        return codes;
    }

private slots:
    void everyKindHasItsCode()
    {
        for (int kind = 0; kind <= static_cast<int>(FindingKind::EmptyEntries); ++kind)
            QCOMPARE(findingKindNamed(codeOf(static_cast<FindingKind>(kind))),
                     static_cast<FindingKind>(kind));
        QVERIFY(!findingKindNamed("no such code"));
    }

    void aLesserFindingHidesNoGraverOne()
    {
        std::vector<Finding> findings{
            {FindingKind::Drift}, {FindingKind::Leakage, Severity::Fault}, {FindingKind::Feedback}};
        foldFindings(findings);
        QCOMPARE(findings[0].kind, FindingKind::Leakage);
        QVERIFY(!findings[0].folded && !findings[1].folded && findings[2].folded);
    }

    void aLargeResidualCountsByTheBands()
    {
        for (const std::size_t rows : {4, 400}) {
            Batch batch = randomPages({rows, 1, 1, 200}).batch;
            Noise noise(5, 0);
            for (Complex& value : batch.b)
                value += 0.7 * noise.complexNormal();
            const Fit fit = fitWith("cpu", batch);
            QVERIFY(fit.summary.relres.mean > 0.3);
            QCOMPARE(warns(fit, "wide-bands"), rows == 4);
        }
    }

    void leavesOutLinesThatWereNotDriven()
    {
        Batch batch = usualPages();
        for (std::size_t page = 1; page < 400; page += 2) {
            unrelate(batch, page);
            scalePage(batch, page, 0.1);
        }
        const Fit fit = fitWith("cpu", batch);
        for (std::size_t page = 0; page < 400; ++page)
            QCOMPARE(fit.excited[page], 1 - page % 2);
        QCOMPARE(fit.summary.relres.pages, 200U);
        QVERIFY(fit.summary.relres.mean < 0.06);
        QVERIFY(residualStatistics(fit, PageCover::All).mean > 0.4);
        QVERIFY(fit.summary.findings.empty());
    }

    void theMedianOfManyResidualsIsExact()
    {
        for (const std::size_t pages : {3, 20'000, 20'001})
            for (const int pattern : {0, 1, 2}) {
                Fit fit = makeFit({9, 1, 1, pages});
                for (std::size_t page = 0; page < pages; ++page)
                    fit.relres[page] = static_cast<double>(page * 7919 % (pattern == 1 ? 2 : pages));
                // The values from which the range of the median is guessed mislead.
                for (const std::size_t page : spreadIndices(pattern == 2 ? pages : 0, 1024))
                    fit.relres[page] = 1e6;
                const std::vector<double> values(fit.relres.begin(), fit.relres.end());
                const ResidualStatistics statistics = residualStatistics(fit, PageCover::All);
                QVERIFY(statistics.median == medianOf(values));
                QVERIFY(std::abs(statistics.deviation - std::sqrt(varianceOf(values))) <=
                        1e-9 * statistics.deviation);
                QCOMPARE(statistics.max, std::ranges::max(values));
                QCOMPARE(statistics.pages, pages);
            }
    }

    void aGapIsFoundWhereverItLiesAmongManyPages()
    {
        // Each side is evenly driven, and the first two steps lie between the pieces of the threads.
        for (const std::size_t firstWeak : {4097, 8194, 19'000}) {
            Fit fit = makeFit({9, 2, 1, 20'000});
            std::ranges::fill(fit.rank, 2);
            std::ranges::fill(fit.status, PageStatus::Ok);
            std::ranges::fill(fit.relres, 0.01);
            fit.freedom.assign(fit.shape.pages, 7);
            for (std::size_t page = 0; page < fit.shape.pages; ++page) {
                fit.columnNorm[2 * page] = 1e-3 * (page < firstWeak ? 1 : 1e-3);
                fit.columnNorm[2 * page + 1] = page < firstWeak ? 1 : 1e-3;
            }
            QCOMPARE(static_cast<std::size_t>(std::ranges::count(drivenPages(fit, DriveKind::Unknown), 1)),
                     firstWeak);
        }
    }

    void aStrayPageInTheGapJoinsTheNearerGroup()
    {
        // Like a DC offset, page 0 fits well. It lies 10 dB over the noise and 20 under the drive.
        Batch batch = usualPages();
        scalePage(batch, 0, 0.1);
        for (std::size_t page = 1; page < 300; ++page) {
            unrelate(batch, page);
            scalePage(batch, page, 0.03);
        }
        QCOMPARE(fitWith("cpu", batch).summary.counts.unexcited, 300U);
    }

    void keepsASlopeAndAStepInTheDrive()
    {
        Batch sloping = usualPages();
        Batch stepping = usualPages();
        for (std::size_t page = 0; page < 400; ++page) {
            scalePage(sloping, page, std::pow(0.98, page));
            scalePage(stepping, page, page < 200 ? 1 : 0.1);
        }
        QCOMPARE(fitWith("cpu", sloping).summary.counts.unexcited, 0U);
        QCOMPARE(fitWith("cpu", stepping).summary.counts.unexcited, 0U);
    }

    void aBandIncludesItsEnds()
    {
        const Fit fit = fitWith("cpu", usualPages(), {.band = Band{11, 20}});
        QCOMPARE(fit.summary.relres.pages, 10U);
        QVERIFY(fit.excited[10] && fit.excited[19]);
    }

    void statisticsMatchThoseByHand()
    {
        // A = [1; 0] leaves the second entry of b as the residual: relres is 0, 0.6 and 0.8.
        Batch batch = makeBatch({2, 1, 1, 4});
        std::ranges::copy(std::array{1, 0, 1, 0, 1, 0, 1, 0}, batch.a.begin());
        std::ranges::copy(std::array<double, 8>{5, 0, 4, 3, 3, 4, NAN, 1}, batch.b.begin());
        const ResidualStatistics relres = fitWith("cpu", batch).summary.relres;
        QCOMPARE(relres.pages, 3U);
        QCOMPARE(relres.mean, 1.4 / 3);
        QCOMPARE(relres.deviation, std::sqrt(1.0 / 3 - 1.96 / 9));
        QCOMPARE(relres.median, 0.6);
        QCOMPARE(relres.max, 0.8);
    }

    void findsANoisyPage()
    {
        // With many inputs, the size of b and so relres vary little from page to page.
        Batch batch = randomPages({40, 12, 1, 400}).batch;
        unrelate(batch, 123);
        const Fit fit = fitWith("cpu", batch, {OutlierMode::Mark});
        QCOMPARE(fit.summary.finding(FindingKind::NoisyPages)->evidence.pages, std::vector<std::size_t>{123});
    }

    void namesTheBrokenRowOfAStreamedBatch()
    {
        Batch whole = usualPages();
        for (std::size_t page = 0; page < 400; ++page)
            outputAt(whole, page, 3, 1) = NAN;
        Batch streamed = describeBatch(whole.shape);
        streamed.pagesPerRead = 7;
        streamed.readPages = [&](PageRange range, std::span<Complex> a, std::span<Complex> b) {
            std::copy_n(&whole.a[range.first * whole.aPerPage()], a.size(), a.begin());
            std::copy_n(&whole.b[range.first * whole.bPerPage()], b.size(), b.begin());
        };
        const Fit fit = fitWith("cpu", streamed, {.excludedRows = {4, 5, 9}});
        const Finding* finding = fit.summary.finding(FindingKind::NonFiniteRow);
        QVERIFY(finding != nullptr);
        QCOMPARE(finding->remedy->words(), (std::vector<std::string>{"--exclude-rows", "4-6,10"}));
    }

    void warnsOfWhatIsThereAndNothingElse()
    {
        Batch unrelated = usualPages();
        Batch correlated = usualPages();
        Batch dominated = usualPages();
        Batch broken = usualPages();
        for (std::size_t page = 0; page < 400; ++page) {
            unrelate(unrelated, page);
            for (std::size_t row = 0; row < 20; ++row)
                inputAt(correlated, page, row, 1) =
                    inputAt(correlated, page, row, 0) + 0.01 * inputAt(correlated, page, row, 1);
            for (std::size_t index = 0; index < 2; ++index) {
                inputAt(dominated, page, 6, index) *= 20;
                outputAt(dominated, page, 6, index) *= 20;
            }
            outputAt(broken, page, 3, 1) = NAN;
        }
        QCOMPARE(codesOf(usualPages()), QStringList());
        QCOMPARE(codesOf(unrelated), QStringList{"no-relation"});
        QCOMPARE(codesOf(correlated), QStringList{"correlated-inputs"});
        QCOMPARE(codesOf(dominated), QStringList{"dominant-row"});
        QCOMPARE(fitWith("cpu", dominated).summary.findings[0].evidence.rows.front(), 6U);
        QCOMPARE(codesOf(broken), QStringList{"non-finite-row"});
        QCOMPARE(codesOf(randomPages({2, 2, 1, 9}).batch), QStringList{"no-freedom"});
    }
};

PAGEFIT_SUITE(SummaryTest);

} // namespace pagefit

#include "compute/fit/excited.h"
#include "summary_test.moc"
