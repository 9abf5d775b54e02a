#include "compute/examples/random_pages.h"
#include "compute/solve/toeplitz/recursion.h"
#include "tests/compute/solver_rows.h"
#include "tests/support/suite.h"

#include <barrier>
#include <numeric>
#include <thread>

namespace pagefit {
namespace {

/// Threads that share a problem as the lanes of a warp do, so that this is tested without a GPU too.
struct ThreadTeam {
    using Real = double;
    static constexpr int width = 3;
    static inline thread_local int self = 0;
    static inline std::barrier<> barrier{width};
    static inline std::array<double, width> terms;

    static int lane() { return self; }
    static void sync() { barrier.arrive_and_wait(); }
    static double sum(double value)
    {
        terms[self] = value;
        sync();
        const double total = std::accumulate(terms.begin(), terms.end(), 0.0);
        sync();
        return total;
    }
};

} // namespace

class LevinsonTest : public QObject {
    Q_OBJECT

    static void addToeplitzSolvers()
    {
        addSolverRows(
            [](const SolverEntry& entry) { return isLevinson(entry) || entry.name == "reference"; });
    }

    static Batch onePage(std::initializer_list<Complex> column, std::initializer_list<Complex> b)
    {
        Batch batch = makeBatch({column.size(), column.size(), 1, 1}, true);
        std::ranges::copy(column, batch.a.begin());
        std::ranges::copy(b, batch.b.begin());
        return batch;
    }

private slots:
    void solvesAPageKnownByHand_data() { addToeplitzSolvers(); }
    void solvesAPageKnownByHand()
    {
        PAGEFIT_FETCH_SOLVER();
        // [2 −i; i 2] [1; 3] = [2 − 3i; 6 + i]
        const Fit fit = timedFit(entry, onePage({2, {0, 1}}, {{2, -3}, {6, 1}}));
        PAGEFIT_VERIFY_BELOW(worstDistance(fit, std::array<Complex, 2>{1, 3}), easyTolerance(entry));
        PAGEFIT_VERIFY_BELOW(fit.relres[0], easyTolerance(entry));
        PAGEFIT_VERIFY_BELOW(std::abs(fit.columnNorm[0] - std::sqrt(5.0)), easyTolerance(entry));
        QCOMPARE(fit.status[0], PageStatus::Ok);
        QCOMPARE(fit.rank[0], 2);
        QCOMPARE(fit.dominantRow[0], -1);
        QVERIFY(std::isnan(fit.cond[0]) && std::isnan(fit.standardError[1]));
    }

    void solvesEverySize_data() { addSolverRows(isLevinson); }
    void solvesEverySize()
    {
        PAGEFIT_FETCH_SOLVER();
        // On the GPU, 1,024 and 2,048 leave shared memory, and 2,500 takes several launches.
        for (const std::size_t n : {1, 2, 3, 31, 32, 33, 63, 64, 65, 129, 1023, 1024, 2047, 2048, 2500}) {
            const Example example = toeplitzPages({n, n, n < 1000 ? 3U : 1U, n < 1000 ? 3U : 2U}, n);
            const Fit fit = timedFit(entry, example.batch);
            PAGEFIT_VERIFY_BELOW(worstDistance(fit, example.trueX), easyTolerance(entry));
            // A condition number would show that the careful path had to step in.
            for (std::size_t page = 0; page < fit.shape.pages; ++page)
                QVERIFY(fit.status[page] == PageStatus::Ok && std::isnan(fit.cond[page]));
        }
    }

    void sharesAProblemAmongWorkers()
    {
        constexpr int n = 29;
        const Example example = toeplitzPages({n, n, 1, 1});
        const auto parts = [](Complex z) { return Pair<double>{z.real(), z.imag()}; };
        std::vector<Pair<double>> memory(levinson::workingEntries(n));
        double residual = 0;
        const auto work = [&](int lane) {
            ThreadTeam::self = lane;
            levinson::Recursion<ThreadTeam> recursion(memory.data(), n);
            for (int i = lane; i < n; i += ThreadTeam::width) {
                recursion.t[i] = parts(example.batch.a[i]);
                recursion.x[i] = parts(example.batch.b[i]);
            }
            recursion.start();
            recursion.advance(0, 10);
            recursion.advance(10, n);
            recursion.startCheck();
            // Against a b that is off by 1 in every row, each row must count exactly once.
            const auto shifted = [&](int row) { return parts(example.batch.b[row] + 1.0); };
            recursion.check(0, 13, shifted);
            recursion.check(13, n, shifted);
            if (lane == 0)
                residual = recursion.state.sums.residual;
        };
        {
            const std::array workers{std::jthread(work, 0), std::jthread(work, 1), std::jthread(work, 2)};
        }
        PAGEFIT_VERIFY_BELOW(std::abs(residual - n), 1e-10);
        for (int i = 0; i < n; ++i)
            PAGEFIT_VERIFY_BELOW(std::abs(Complex(memory[i].re, memory[i].im) - example.trueX[i]), 1e-11);
    }

    void survivesExtremeScales_data() { addToeplitzSolvers(); }
    void survivesExtremeScales()
    {
        PAGEFIT_FETCH_SOLVER();
        for (const auto& [scaleA, scaleB] : {std::pair{1e-300, 1e-300}, {1e300, 1e300}, {1e-150, 1e130}}) {
            Example example = toeplitzPages({20, 20, 1, 2});
            for (std::size_t index = 0; index < example.trueX.size(); ++index) {
                example.batch.a[index] *= scaleA;
                example.batch.b[index] *= scaleB;
                example.trueX[index] *= scaleB / scaleA;
            }
            const Fit fit = timedFit(entry, example.batch);
            PAGEFIT_VERIFY_BELOW(worstDistance(fit, example.trueX), easyTolerance(entry));
            QCOMPARE(fit.status[1], PageStatus::Ok);
        }
    }

    void failsAnAnswerThatOverflows_data() { addToeplitzSolvers(); }
    void failsAnAnswerThatOverflows()
    {
        PAGEFIT_FETCH_SOLVER();
        QCOMPARE(timedFit(entry, onePage({2e-200, 1e-200}, {1e200, 0})).status[0], PageStatus::Failed);
    }

    void catchesABreakdown_data() { addToeplitzSolvers(); }
    void catchesABreakdown()
    {
        PAGEFIT_FETCH_SOLVER();
        // The matrix is well conditioned, but the recursion divides by its first entry.
        for (const double diagonal : {0.0, 1e-13}) {
            const Fit fit = timedFit(entry, onePage({diagonal, 1, 0.3}, {2.9, 4, 2.3}));
            if (entry.precision == Precision::Single) {
                QCOMPARE(fit.status[0], PageStatus::Failed);
                continue;
            }
            QCOMPARE(fit.status[0], PageStatus::Ok);
            PAGEFIT_VERIFY_BELOW(worstDistance(fit, std::array<Complex, 3>{1, 2, 3}), 1e-11);
        }
    }

    void noticesASingularMatrix_data() { addToeplitzSolvers(); }
    void noticesASingularMatrix()
    {
        PAGEFIT_FETCH_SOLVER();
        // The autocorrelation of one sine has rank 2. The recursion's huge X has a tiny backward error.
        const Fit fit =
            timedFit(entry, onePage({1, std::cos(0.7), std::cos(1.4), std::cos(2.1)}, {1, -2, 5, 3}));
        if (entry.precision == Precision::Double) {
            QCOMPARE(fit.status[0], PageStatus::RankDeficient);
            QCOMPARE(fit.rank[0], 2);
        } else {
            QCOMPARE(fit.status[0], PageStatus::Failed);
        }
    }

    void keepsBadPagesApart_data() { addToeplitzSolvers(); }
    void keepsBadPagesApart()
    {
        PAGEFIT_FETCH_SOLVER();
        Example example = toeplitzPages({40, 40, 2, 5});
        Batch& batch = example.batch;
        const Fit clean = timedFit(entry, batch);
        batch.a[1 * batch.aPerPage() + 39] = noValue;
        batch.b[2 * batch.bPerPage() + 45] = {0, std::numeric_limits<double>::infinity()};
        std::fill_n(&batch.b[3 * batch.bPerPage()], batch.bPerPage(), 0);
        const Fit fit = timedFit(entry, batch);
        for (const std::size_t page : {1, 2}) {
            QCOMPARE(fit.status[page], PageStatus::NonFinite);
            QCOMPARE(fit.rank[page], -1);
            QVERIFY(std::isnan(answerOf(fit, page).front().real()));
        }
        QCOMPARE(fit.status[3], PageStatus::Ok);
        QVERIFY(fit.relres[3 * 2] == 0 && answerOf(fit, 3).back() == 0.0);
        for (const std::size_t page : {0, 4})
            QVERIFY(std::ranges::equal(answerOf(fit, page), answerOf(clean, page)));
    }
};

PAGEFIT_SUITE(LevinsonTest);

} // namespace pagefit

#include "levinson_test.moc"
