#include "compute/base/build_info.h"
#include "compute/base/errors.h"
#include "compute/examples/random_pages.h"
#include "compute/verify/peers/peers.h"
#include "compute/verify/peers/sliced_peer.h"
#include "tests/compute/solver_rows.h"
#include "tests/support/suite.h"

namespace pagefit {

class EverySolverTest : public QObject {
    Q_OBJECT

    static void addDenseSolvers()
    {
        addSolverRows([](const SolverEntry& entry) { return !isLevinson(entry); });
    }

    static Fit referenceFit(const Batch& batch) { return timedFit(findSolver("reference"), batch); }

private slots:
    void solvesAPageKnownByHand_data() { addDenseSolvers(); }
    void solvesAPageKnownByHand()
    {
        PAGEFIT_FETCH_SOLVER();
        // A = [1; i] has AᵀA = 0, and b = (2 + i) A + [1; −i], whose second part is orthogonal to A.
        Batch batch = makeBatch({2, 1, 1, 1});
        std::ranges::copy(std::array{Complex(1, 0), Complex(0, 1)}, batch.a.begin());
        std::ranges::copy(std::array{Complex(3, 1), Complex(-1, 1)}, batch.b.begin());
        const Fit fit = timedFit(entry, batch);
        PAGEFIT_VERIFY_BELOW(std::abs(fit.x[0] - Complex(2, 1)), easyTolerance(entry));
        PAGEFIT_VERIFY_BELOW(std::abs(fit.relres[0] - std::sqrt(2.0 / 12)), easyTolerance(entry));
        QCOMPARE(fit.status[0], PageStatus::Ok);
    }

    void agreesWithTheReference_data() { addDenseSolvers(); }
    void agreesWithTheReference()
    {
        PAGEFIT_FETCH_SOLVER();
        for (const Shape shape :
             {Shape{60, 2, 2, 70}, Shape{9, 4, 3, 33}, Shape{1, 1, 1, 5}, Shape{90, 33, 2, 3}}) {
            const Batch batch = randomPages(shape).batch;
            PAGEFIT_VERIFY_BELOW(worstDistance(timedFit(entry, batch), referenceFit(batch).x),
                                 easyTolerance(entry));
        }
    }

    void fitsOrRefusesWidePages_data() { addDenseSolvers(); }
    void fitsOrRefusesWidePages()
    {
        PAGEFIT_FETCH_SOLVER();
        const Batch batch = randomPages({3, 5, 2, 9}).batch;
        if (const std::string reason = entry.refuses(batch); !reason.empty()) {
            QVERIFY(reason.find("rows") != std::string::npos);
            return;
        }
        const Fit fit = timedFit(entry, batch);
        PAGEFIT_VERIFY_BELOW(*std::ranges::max_element(fit.relres), easyTolerance(entry));
    }

    void keepsBadPagesApart_data() { addDenseSolvers(); }
    void keepsBadPagesApart()
    {
        PAGEFIT_FETCH_SOLVER();
        for (const std::size_t rows : {8, 40}) {
            Batch batch = randomPages({rows, 2, 2, 6}).batch;
            const Fit clean = referenceFit(batch);
            batch.a[1 * batch.aPerPage() + 3] = noValue;
            batch.b[2 * batch.bPerPage()] = std::numeric_limits<double>::infinity();
            std::fill_n(&batch.a[4 * batch.aPerPage()], batch.aPerPage(), 0);
            const Fit fit = timedFit(entry, batch);
            QCOMPARE(fit.status[1], PageStatus::NonFinite);
            QCOMPARE(fit.status[2], PageStatus::NonFinite);
            QVERIFY(fit.status[4] != PageStatus::Ok);
            for (const std::size_t page : {0, 3, 5})
                PAGEFIT_VERIFY_BELOW(relativeDistance(answerOf(fit, page), answerOf(clean, page)),
                                     easyTolerance(entry));
        }
    }

    void leavesExcludedRowsOut_data() { addDenseSolvers(); }
    void leavesExcludedRowsOut()
    {
        PAGEFIT_FETCH_SOLVER();
        Batch batch = randomPages({12, 2, 1, 1}).batch;
        batch.a[5] = batch.a[12 + 5] = batch.b[5] = 0;
        const Fit without = referenceFit(batch);
        batch.a[5] = noValue;
        batch.b[5] = 1e6;
        PAGEFIT_VERIFY_BELOW(worstDistance(timedFit(entry, batch, {5}), without.x), easyTolerance(entry));
    }

    void solvesToeplitzPages_data()
    {
        // Fitter turns these two into Levinson solvers.
        addSolverRows([](const SolverEntry& entry) { return entry.name != "cpu" && entry.name != "gpu"; });
    }
    void solvesToeplitzPages()
    {
        PAGEFIT_FETCH_SOLVER();
        const Example example = toeplitzPages({7, 7, 2, 5});
        PAGEFIT_VERIFY_BELOW(worstDistance(timedFit(entry, example.batch), example.trueX),
                             easyTolerance(entry));
    }

    void takesMorePagesThanAGridAxis_data()
    {
        addSolverRows([](const SolverEntry& entry) { return entry.device == Device::Gpu; });
    }
    void takesMorePagesThanAGridAxis()
    {
        PAGEFIT_FETCH_SOLVER();
        const bool toeplitz = isLevinson(entry);
        const Batch batch =
            (toeplitz ? toeplitzPages({3, 3, 1, 70'001}) : randomPages({8, 2, 2, 70'001})).batch;
        Fit fit = makeFit(batch.shape);
        entry.make(batch, {})->fit(wholeBlock(batch), fit);
        const Fit onCpu = timedFit(findSolver(toeplitz ? "levinson" : "cpu"), batch);
        PAGEFIT_VERIFY_BELOW(worstDistance(fit, onCpu.x), easyTolerance(entry));
    }

    void peersCanBeTimedRepeatedly_data()
    {
        addSolverRows([](const SolverEntry& entry) { return entry.makePeer != nullptr; });
    }
    void peersCanBeTimedRepeatedly()
    {
        PAGEFIT_FETCH_SOLVER();
        const Batch batch =
            (isLevinson(entry) ? toeplitzPages({9, 9, 2, 10}) : randomPages({9, 3, 2, 10})).batch;
        const PageBlock block = wholeBlock(batch);
        const auto peer = entry.makePeer();
        for (int round = 0; round < 2; ++round) {
            peer->prepare(block);
            peer->solve();
        }
        Fit fit = makeFit(batch.shape);
        peer->fetch(fit.x);
        PAGEFIT_VERIFY_BELOW(worstDistance(fit, referenceFit(batch).x), easyTolerance(entry));
    }

    void batchedLuSolvesSquarePages()
    {
        if (const std::string reason = findSolver("cublas").unavailable(); !reason.empty())
            QSKIP(reason.c_str());
        const Batch batch = randomPages({20, 20, 2, 10}).batch;
        Fit fit = makeFit(batch.shape);
        if constexpr (PAGEFIT_WITH_CUDA)
            checkedSolver(makeCublasLuPeer(), Precision::Double)->fit(wholeBlock(batch), fit);
        PAGEFIT_VERIFY_BELOW(worstDistance(fit, referenceFit(batch).x), 1e-11);
    }

    void slicesFollowTheFreeMemory_data()
    {
        QTest::addColumn<int>("pages");
        QTest::addColumn<int>("freePages");
        QTest::addColumn<int>("slices");
        QTest::newRow("resident") << 100 << 1000 << 1;
        QTest::newRow("resident, past a grid axis") << 65'536 << 1'000'000 << 2;
        QTest::newRow("larger than the device") << 100 << 60 << 4;
    }
    void slicesFollowTheFreeMemory()
    {
        QFETCH(int, pages);
        QFETCH(int, freePages);
        int made = 0;
        const auto peer = slicedPeer({[&] {
                                          ++made;
                                          return makeEigenPeer();
                                      },
                                      [](Shape) { return 10; }, [&] { return 10 * freePages; }});
        const Batch batch = randomPages({2, 1, 2, static_cast<std::size_t>(pages)}).batch;
        Fit fit = makeFit(batch.shape);
        checkedSolver(makeEigenPeer(), Precision::Double)->fit(wholeBlock(batch), fit);
        std::vector<Complex> x(fit.x.size());
        peer->prepare(wholeBlock(batch));
        peer->solve();
        peer->fetch(x);
        QTEST(made, "slices");
        QVERIFY(std::ranges::equal(x, fit.x));
    }

    void referenceKeepsEveryDigit_data()
    {
        QTest::addColumn<int>("exponentA");
        QTest::addColumn<int>("exponentB");
        QTest::newRow("plain") << 0 << 0;
        QTest::newRow("near underflow") << -1020 << -1020;
        QTest::newRow("near overflow") << 1000 << 1000;
        QTest::newRow("apart") << -500 << 400;
    }
    void referenceKeepsEveryDigit()
    {
        QFETCH(int, exponentA);
        QFETCH(int, exponentB);
        // The columns differ by 2⁻⁴⁰, so double precision keeps about four digits of X = [3; −2].
        const double tiny = 0x1p-40;
        const std::array<Complex, 6> a{1, {0, 1}, 1, 1 + tiny, {0, 1}, 1 - tiny};
        const std::array<Complex, 3> b{1 - 2 * tiny, {0, 1}, 1 + 2 * tiny};
        Batch batch = makeBatch({3, 2, 1, 1});
        std::ranges::transform(a, batch.a.begin(), [&](Complex z) { return z * std::ldexp(1.0, exponentA); });
        std::ranges::transform(b, batch.b.begin(), [&](Complex z) { return z * std::ldexp(1.0, exponentB); });
        const double scale = std::ldexp(1.0, exponentB - exponentA);
        PAGEFIT_VERIFY_BELOW(
            worstDistance(referenceFit(batch), std::array<Complex, 2>{3 * scale, -2 * scale}), 1e-16);
    }

    void referenceTakesLeastNormBelowFullRank()
    {
        Batch batch = makeBatch({3, 2, 1, 1});
        std::ranges::fill(batch.a, 1);
        std::ranges::fill(batch.b, 4);
        const Fit fit = referenceFit(batch);
        QCOMPARE(fit.status[0], PageStatus::RankDeficient);
        PAGEFIT_VERIFY_BELOW(worstDistance(fit, std::array<Complex, 2>{2, 2}), 1e-14);
    }

    void refusesAnUnknownName() { QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = findSolver("lapack")); }
};

PAGEFIT_SUITE(EverySolverTest);

} // namespace pagefit

#include "every_solver_test.moc"
