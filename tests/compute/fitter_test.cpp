#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/solve/cpu/cpu_solver.h"
#include "tests/compute/foreign_pages.h"
#include "tests/compute/own_solvers.h"
#include "tests/support/suite.h"
#include "tests/support/system.h"

namespace pagefit {

/// The choice of a solver, and the engine inside another program.
class FitterTest : public QObject {
    Q_OBJECT

    struct LostCard : Solver {
        void fit(const PageBlock& /*block*/, Fit& /*fit*/) override
        {
            throw GpuError("The card fell off the bus.");
        }
    };

    /// The engine's solvers, on a machine whose GPU seems usable.
    static std::vector<SolverEntry> withMockGpu(const std::function<std::unique_ptr<Solver>()>& make)
    {
        std::vector table(ownSolvers().begin(), ownSolvers().end());
        for (SolverEntry& entry : table)
            if (entry.device == Device::Gpu) {
                entry.missing = nullptr;
                entry.make = [=](const Pages&, CardChoice) { return make(); };
            }
        return table;
    }

    std::shared_ptr<Batch> m_batch = std::make_shared<Batch>(randomPages({20, 2, 2, 3000}).batch);

private slots:
    void theCpuTakesOverFromAFailedGpu()
    {
        const auto table = withMockGpu([] { return std::make_unique<LostCard>(); });
        Fitter fitter(m_batch, "auto", Workload::Refits, {.solvers = table});
        for (int round = 0; round < 2; ++round) {
            const Fit fit = fitter.fit();
            QCOMPARE(fit.solver, "cpu");
            QCOMPARE(fit.solverNote, "the GPU failed (The card fell off the bus.)");
            QCOMPARE(differingResults(fit, fitWith("cpu", *m_batch)), "");
        }
        QVERIFY_THROWS_EXCEPTION(
            GpuError, std::ignore = Fitter(m_batch, "gpu", Workload::Refits, {.solvers = table}).fit());
    }

    void aReadErrorIsNotBlamedOnTheGpu()
    {
        const auto table = withMockGpu(makeCpuSolver);
        const auto streamed = std::make_shared<Batch>(describeBatch(m_batch->shape));
        streamed->pagesPerRead = m_batch->shape.pages;
        int reads = 0;
        streamed->readPages = [&](PageRange, std::span<Complex> a, std::span<Complex> b) {
            if (++reads == 1)
                throw std::runtime_error("The disk failed.");
            std::ranges::copy(m_batch->a, a.begin());
            std::ranges::copy(m_batch->b, b.begin());
        };
        Fitter fitter(streamed, "auto", Workload::Refits, {.solvers = table});
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, std::ignore = fitter.fit());
        QCOMPARE(fitter.fit().solver, "gpu");
    }

    void threadsDoNotSwayTheChoiceForToeplitzPages()
    {
        const auto table = withMockGpu(makeCpuSolver);
        for (const Workload workload : {Workload::OneFit, Workload::Refits})
            for (std::size_t pages = 1; pages < 100'000; pages += 1 + pages / 3) {
                const Batch batch = describeBatch({512, 512, 1, pages}, true);
                const auto chosen = [&] {
                    return chooseSolver("auto", batch, workload, false, {.solvers = table}).solver;
                };
                const SolverEntry* alone = nullptr;
                withThreads(1, [&] { alone = chosen(); });
                QCOMPARE(alone, chosen());
            }
    }

    void aPeerCanBeStoppedAfterALargePage()
    {
        const Batch batch = describeBatch({1024, 1024, 1, 1000}, true);
        QCOMPARE(findSolver("eigen").make(batch, {})->pagesPerBlock(batch.shape), threadCount());
    }

    void anAuditOfHugeToeplitzPagesIsRefused()
    {
        const Batch batch = describeBatch({50'000, 50'000, 1, 1}, true);
        QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = judgeAnswer(batch, std::vector<Complex>(50'000)));
    }

    void borrowsPagesOfAnyTypeAndOrder()
    {
        forEachNumPyProblem([](Shape shape, const NumPyArray& a, const NumPyArray& b) {
            const Batch borrowed = labelled(borrowPages({shape, a.array, b.array}));
            QCOMPARE(differingResults(fitWith("cpu", borrowed), fitWith("cpu", packedBatch(shape, a, b))),
                     "");
            const bool even = a.array.steps[0] == 5 * a.array.steps[1];
            QCOMPARE(!borrowed.readPages, even);
        });
        const NumPyArray array(Element::Float64, 4, 2, 2);
        for (const Shape shape : {Shape{4, 2, 2, 16}, Shape{0, 2, 2, 15}, Shape{4, 2000, 2, 15}})
            QVERIFY_THROWS_EXCEPTION(InputError,
                                     std::ignore = borrowPages({shape, array.array, array.array}));
    }

    void aContextLimitsOnlyItsOwnThreads()
    {
        const std::size_t all = threadCount();
        std::size_t inside = 0;
        const Progress watch{[&](std::string_view, double) { inside = threadCount(); }};
        std::ignore = Fitter(m_batch, "cpu", Workload::OneFit, {.threads = 1}).fit({}, watch);
        QCOMPARE(inside, 1U);
        QCOMPARE(threadCount(), all);
    }

    void aForkedProcessCanFit()
    {
        const Fit before = fitWith("cpu", *m_batch, {OutlierMode::Reject});
        const std::optional<bool> same = inForkedProcess([&] {
            return differingResults(Fitter(m_batch, "auto", Workload::Refits).fit({OutlierMode::Reject}),
                                    before)
                .isEmpty();
        });
        if (!same)
            QSKIP("Windows has no fork.");
        QVERIFY(*same);
    }
};

PAGEFIT_SUITE(FitterTest);

} // namespace pagefit

#include "fitter_test.moc"
