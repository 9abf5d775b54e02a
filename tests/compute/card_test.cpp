#include "compute/base/build_info.h"
#include "compute/base/errors.h"
#include "compute/solve/card_limits.h"
#include "compute/solve/card_pages.h"
#include "compute/solve/kernel/work.h"
#include "tests/compute/foreign_pages.h"
#include "tests/compute/own_solvers.h"
#include "tests/support/suite.h"

#include <QProcess>

#include <thread>

namespace pagefit {

/// The limits and failures of a card, and pages that lie on one.
class CardTest : public QObject {
    Q_OBJECT

    static constexpr CardLimits quadroP2200{49'152, 10, 6e10, true, std::size_t{4} << 30, true};

    struct Uploaded {
        std::vector<std::shared_ptr<void>> memory;
        PageView pages;

        Uploaded(Shape shape, const NumPyArray& a, const NumPyArray& b)
            : memory(copyToCard(0, std::array<std::span<const std::byte>, 2>{a.bytes, b.bytes})), pages{
                                                                                                      shape,
                                                                                                      a.array,
                                                                                                      b.array}
        {
            pages.a.data = memory[0].get();
            pages.b.data = memory[1].get();
        }
    };

    static void compareWithHost(Shape shape, const NumPyArray& a, const NumPyArray& b)
    {
        const Uploaded uploaded(shape, a, b);
        const Batch batch = packedBatch(shape, a, b);
        const Fit expected = fitWith("cpu", batch);
        QCOMPARE(differingResults(fitOnCard(uploaded.pages), expected), "");

        const FitOptions options{OutlierMode::Reject, {1}};
        const Fit full = fitWith("auto", labelled(borrowCardPages(uploaded.pages)), options);
        QCOMPARE(full.solver, "gpu");
        QCOMPARE(differingResults(full, fitWith("cpu", batch, options)), "");
    }

private slots:
    void noLaunchAsksAnOldCardForTooMuch()
    {
        for (std::size_t m = 1; m < 3000; m += 1 + m / 16)
            for (std::size_t n = 1; n < 100; n += 1 + n / 8)
                for (std::size_t k = maxColumns; k > 0; k -= 1 + (k < 1000 ? k / 16 : 0))
                    for (const Plan& plan : {planOnCard({m, n, k}, {}, quadroP2200), planSearch({m, n, k})}) {
                        CardLimits limits = quadroP2200;
                        limits.watchdog = false;
                        if (plan.family == KernelFamily::TiledFit) {
                            const TileLaunch tiles = planTileLaunch(plan, 1 + m % 50, limits);
                            QVERIFY(tiles.sharedBytes <= limits.sharedBytes && tiles.pages > 0);
                            continue;
                        }
                        const LaunchPlan launch = planLaunches(plan, limits);
                        const bool fits = launch.bytesPerBlock <= limits.sharedBytes;
                        const double work = static_cast<double>(launch.pagesPerLaunch) * fitWork({m, n, k});
                        const bool canOverflow =
                            plan.family != KernelFamily::SmallFit && plan.family != KernelFamily::SquareFit;
                        if (launch.inSharedMemory != fits || (!canOverflow && !fits) ||
                            (work > 0.01 * limits.peakWork &&
                             launch.pagesPerLaunch > limits.multiprocessors * launch.pagesPerBlock))
                            QFAIL(shapeText({m, n, k}).c_str());
                    }
    }

    void aPageThatWouldTripTheWatchdogIsRefused()
    {
        QVERIFY(planLaunches(planOnCard({4096, 16, 16}, {}, quadroP2200), quadroP2200).pagesPerLaunch > 0);
        QVERIFY_THROWS_EXCEPTION(GpuError,
                                 std::ignore = planTileLaunch(planFit({100'000, 200, 1}), 1, quadroP2200));
        QVERIFY_THROWS_EXCEPTION(GpuError,
                                 std::ignore = planLaunches(planSearch({100'000, 50, 1}), quadroP2200));
    }

    void aMissingCardIsNamed()
    {
        PAGEFIT_NEED_GPU();
        QVERIFY(gpuStatus(99).reason.starts_with("there is no card 99"));
        const auto batch = std::make_shared<Batch>(randomPages({9, 2, 2, 5}).batch);
        QCOMPARE(Fitter(batch, "auto", Workload::Refits, {.card = 99}).fit().solver, "cpu");
        QCOMPARE(Fitter(batch, "auto", Workload::Refits, {.card = 0}).fit().gpu, gpuNames().front());
    }

    void aFullCardFailsAndStaysUsable()
    {
        PAGEFIT_NEED_GPU();
        CardLimits boasting = quadroP2200;
        boasting.freeBytes = SIZE_MAX;
        const Pages terabytes{{maxRows, 8, 8, 10'000}};
        if constexpr (PAGEFIT_WITH_CUDA)
            QVERIFY_THROWS_EXCEPTION(GpuError, std::ignore = makeGpuSolverWithin(terabytes, boasting));
        QCOMPARE(fitWith("gpu", randomPages({9, 2, 2, 5}).batch).summary.counts.ok, 5U);
    }

    void hostMemoryIsNotTakenForACards()
    {
        const NumPyArray array(Element::Float64, 4, 2, 2);
        QVERIFY_THROWS_EXCEPTION(InputError,
                                 std::ignore = fitOnCard({{4, 2, 2, 15}, array.array, array.array}));
    }

    void fitsPagesWhereTheyLie()
    {
        PAGEFIT_NEED_GPU();
        forEachNumPyProblem(compareWithHost);
    }

    void bringsOnlyHopelessPagesToTheHost()
    {
        PAGEFIT_NEED_GPU();
        const Shape shape{40, 2, 3, 15};
        const NumPyArray a(Element::Complex128, 40, 2, 2);
        NumPyArray b(Element::Complex128, 40, 3, 2);
        for (const std::size_t page : {3, 14})
            b.set(page, 0, 0, NAN);
        compareWithHost(shape, a, b);
        QCOMPARE(fitOnCard(Uploaded(shape, a, b).pages).counts.careful, 2U);
    }

    void severalThreadsShareACard()
    {
        PAGEFIT_NEED_GPU();
        const Batch batch = randomPages({60, 2, 2, 3000}).batch;
        const Fit expected = fitWith("cpu", batch);
        std::atomic<int> right = 0;
        std::vector<std::jthread> threads;
        while (threads.size() < 4)
            threads.emplace_back([&] {
                for (int round = 0; round < 5; ++round)
                    right += differingResults(fitWith("gpu", batch), expected).isEmpty() ? 1 : 0;
            });
        threads.clear();
        QCOMPARE(right.load(), 20);
    }

    void theCpuFinishesAfterAKernelsFault()
    {
        PAGEFIT_NEED_GPU();
        // The fault ends a process's use of the card, so it gets a process of its own.
        if (qEnvironmentVariableIsEmpty("PAGEFIT_TEST_MAY_FAULT")) {
            QProcess child;
            child.setEnvironment(QProcess::systemEnvironment() << "PAGEFIT_TEST_MAY_FAULT=1");
            child.start(QCoreApplication::applicationFilePath(),
                        {"card_test", "theCpuFinishesAfterAKernelsFault"});
            QVERIFY(child.waitForFinished());
            const QByteArray output = child.readAll();
            QVERIFY2(output.contains("3 passed, 0 failed, 0 skipped"), output.constData());
            return;
        }
        Fitter fitter(std::make_shared<Batch>(randomPages({20, 2, 2, 50}).batch), "auto", Workload::Refits);
        const Fit before = fitter.fit();
        QCOMPARE(before.solver, "gpu");
        const NumPyArray array(Element::Complex128, 4, 2, 2);
        Uploaded beyond({4, 2, 2, 15}, array, array);
        beyond.pages.a.columnStep = std::ptrdiff_t{1} << 40;
        QVERIFY_THROWS_EXCEPTION(GpuError, std::ignore = fitOnCard(beyond.pages));

        const Fit after = fitter.fit();
        QCOMPARE(after.solver, "cpu");
        QVERIFY(after.solverNote.starts_with("the GPU failed"));
        QCOMPARE(differingResults(after, before), "");
        QVERIFY(gpuStatus().reason.find("failed earlier") != std::string::npos);
    }
};

PAGEFIT_SUITE(CardTest);

} // namespace pagefit

#include "card_test.moc"
