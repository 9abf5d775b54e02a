#include "compute/base/build_info.h"
#include "compute/examples/noise.h"
#include "compute/examples/random_pages.h"
#include "compute/solve/batch_driver.h"
#include "compute/solve/card_limits.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/check/host_arrays.h"
#include "compute/solve/cpu/cpu_solver.h"
#include "compute/solve/cpu/kernels.h"
#include "tests/compute/own_solvers.h"
#include "tests/support/suite.h"

#include <QCryptographicHash>

#include <random>

namespace pagefit {

class SameBitsTest : public QObject {
    Q_OBJECT

    /// A fit, a search, and a fit without what it marked.
    static Fit robustFit(const Batch& batch, std::unique_ptr<Solver> solver)
    {
        BatchDriver driver(batch, std::move(solver));
        Fit fit = makeFit(batch.shape);
        SearchResults found(batch.shape);
        driver.fit({}, {}, fit);
        driver.search({}, searchRules(batch.shape), {}, found);
        driver.fit({{}, found.outlier}, {}, fit);
        fit.score = found.score;
        fit.outlier = found.outlier;
        return fit;
    }

    static void compareProcessors(Shape shape)
    {
        const Batch batch = awkwardPages(shape);
        FitOptions robust{.outliers = OutlierMode::Reject};
        if (shape.rows > 1)
            robust.excludedRows = {shape.rows / 2};
        for (const FitOptions& options : {FitOptions(), robust}) {
            const QString differing =
                differingResults(fitWith("gpu", batch, options), fitWith("cpu", batch, options));
            QVERIFY2(differing.isEmpty(), qPrintable(differing + QString::fromStdString(shapeText(shape))));
        }
    }

private slots:
    void onAnyNumberOfThreads()
    {
        const Batch batch = awkwardPages({24, 2, 2, 3001});
        const Fit onAll = fitWith("cpu", batch, {.outliers = OutlierMode::Reject});
        const Fit onOne = Fitter(std::make_shared<Batch>(batch), "cpu", Workload::OneFit, {.threads = 1})
                              .fit({.outliers = OutlierMode::Reject});
        QCOMPARE(differingResults(onOne, onAll), "");
    }

    void atAnyPlaceInTheBatch()
    {
        for (const Shape shape : {Shape{24, 2, 2, 50}, Shape{60, 2, 2, 400}, Shape{30, 9, 1, 50},
                                  Shape{90, 9, 1, 99}, Shape{400, 20, 2, 30}}) {
            const Batch batch = awkwardPages(shape);
            Batch streamed = describeBatch(shape);
            streamed.pagesPerRead = 1;
            streamed.readPages = [&](PageRange range, std::span<Complex> a, std::span<Complex> b) {
                std::copy_n(&batch.a[range.first * batch.aPerPage()], a.size(), a.begin());
                std::copy_n(&batch.b[range.first * batch.bPerPage()], b.size(), b.begin());
            };
            const FitOptions options{.outliers = OutlierMode::Reject};
            QCOMPARE(differingResults(fitWith("cpu", streamed, options), fitWith("cpu", batch, options)), "");
        }
    }

    void fromBorrowedPagesInAnyOrder()
    {
        for (const Shape shape :
             {Shape{24, 2, 3, 50}, Shape{30, 9, 1, 9}, Shape{2100, 3, 2, 5}, Shape{3, 5, 2, 9}}) {
            const Batch batch = awkwardPages(shape);
            const auto m = static_cast<std::ptrdiff_t>(shape.rows);
            const auto n = static_cast<std::ptrdiff_t>(shape.columns);
            // A by rows, as NumPy has it, and B with its pages backwards.
            std::vector<Complex> a(batch.a.size());
            std::vector<Complex> b(batch.b.size());
            const auto k = static_cast<std::ptrdiff_t>(shape.outputs);
            for (std::size_t page = 0; page < shape.pages; ++page)
                for (std::size_t row = 0; row < shape.rows; ++row) {
                    for (std::size_t j = 0; j < shape.columns; ++j)
                        a[(page * m + row) * n + j] = batch.input(page, row, j);
                    for (std::size_t j = 0; j < shape.outputs; ++j)
                        b[((shape.pages - 1 - page) * k + j) * m + row] = batch.measured(page, row, j);
                }
            const Element type = Element::Complex128;
            const Batch borrowed = labelled(borrowPages(
                {shape,
                 {a.data(), type, 16 * n, 16, 1, {shape.pages}, {16 * m * n}},
                 {&b[b.size() - batch.bPerPage()], type, 16, 16 * m, 1, {shape.pages}, {-16 * m * k}}}));
            const FitOptions options{.outliers = OutlierMode::Reject};
            for (const char* solver : {"cpu", "eigen", gpuStatus().usable ? "gpu" : "cpu"})
                QCOMPARE(
                    differingResults(fitWith(solver, borrowed, options), fitWith(solver, batch, options)),
                    "");
        }
    }

    void withOneAOrItsCopies()
    {
        for (const Shape shape : {Shape{24, 2, 3, 50}, Shape{30, 9, 1, 50}, Shape{2100, 3, 20, 5},
                                  Shape{70, 60, 2, 9}, Shape{3, 5, 2, 9}})
            for (const PageKind kind :
                 {PageKind::Random, PageKind::AlikeInputs, PageKind::DeadInput, PageKind::Polynomials}) {
                Batch batch = pagesOfKind(shape, kind);
                batch.a.resize(batch.aPerPage());
                batch.oneA = true;
                batch.a[1] *= 1000;
                batch.b[0] = NAN;
                Batch copies = batch;
                copies.oneA = false;
                copies.a = denseCopy(wholeBlock(batch)).a;
                for (const char* solver : {"cpu", gpuStatus().usable ? "gpu" : "cpu"}) {
                    Fitter fitter(std::make_shared<Batch>(batch), solver);
                    for (const FitOptions& options :
                         {FitOptions(), FitOptions{.excludedRows = {1}}, FitOptions{OutlierMode::Reject}})
                        QCOMPARE(differingResults(fitter.fit(options), fitWith("cpu", copies, options)), "");
                }
            }
    }

    void withRowsOrPagesInTheLanes()
    {
        Noise noise(6, 0);
        std::vector<Shape> shapes{{8001, 2, 9, 7}, {8000, 1, 3, 3}};
        for (std::size_t columns = 1; columns <= 11; ++columns)
            for (const std::size_t mostOutputs : {3, 20})
                shapes.push_back({1025 + noise() % 2000, columns, 1 + noise() % mostOutputs, 14});
        for (const Shape shape : shapes) {
            Batch batch = awkwardPages(shape);
            std::fill_n(&outputAt(batch, 1, 0, shape.outputs - 1), shape.rows, 0);
            std::vector<std::uint8_t> rejected(shape.pages * shape.rows);
            std::ranges::generate(rejected, [&] { return noise() % 9 == 0; });
            for (const bool rejecting : {false, true}) {
                PageBlock block = wholeBlock(batch);
                block.rejected = rejecting ? rejected.data() : nullptr;
                const auto fitBy = [&](const Plan& plan) {
                    Fit fit = makeFit(shape);
                    cpuKernels().back().fit(plan, pageArrays(block), fitArrays(fit, 0));
                    redoFailedPages(block, fit);
                    return fit;
                };
                Plan plan = planFit(shape);
                QVERIFY(plan.family == KernelFamily::TallFit);
                const Fit byRows = fitBy(plan);
                plan.family = KernelFamily::PageFit;
                const QString differing = differingResults(byRows, fitBy(plan));
                QVERIFY2(differing.isEmpty(),
                         qPrintable(differing + QString::fromStdString(shapeText(shape))));
            }
        }
    }

    void inTilesOrInChains()
    {
        Noise noise(7, 0);
        for (std::size_t columns = 1; columns < 70; columns += 2 + columns / 12) {
            const Shape shape{columns + (columns <= maxSmallColumns ? 90 : 0) + noise() % (5 * columns),
                              columns, (columns < 12 ? 24 : 1) + noise() % 20, 26};
            const Batch batch = awkwardPages(shape);
            std::vector<double> weights(shape.rows);
            std::ranges::generate(weights, [&] { return noise() % 30; });
            PageBlock block = wholeBlock(batch);
            block.weights = columns % 2 == 0 ? weights.data() : nullptr;
            const auto fitBy = [&](const CpuKernels& kernels, const Plan& plan) {
                Fit fit = makeFit(shape);
                kernels.fit(plan, pageArrays(block), fitArrays(fit, 0));
                redoFailedPages(block, fit);
                return fit;
            };
            const Plan plan = planFit(shape);
            QVERIFY2(plan.family == KernelFamily::TiledFit && plan.chunks == 1, shapeText(shape).c_str());
            const Fit inChains = fitBy(cpuKernels().front(), layOutStaged(plan));
            for (const CpuKernels& kernels : cpuKernels())
                QCOMPARE(differingResults(fitBy(kernels, plan), inChains).toStdString() + shapeText(shape),
                         shapeText(shape));
        }
    }

    /// Few outputs put a page's blocks into the lanes. Outputs do not affect one another.
    void withBlocksInTheLanesOrInTiles()
    {
        Noise noise(10, 0);
        for (const std::size_t columns : {2, 7, 13, 25}) {
            const Shape shape{(columns < 12 ? 530'000 : 140'000) / (columns + 5) + noise() % 99, columns, 5,
                              6};
            const Batch batch = awkwardPages(shape);
            std::vector<double> weights(shape.rows);
            std::ranges::generate(weights, [&] { return noise() % 30; });
            PageArrays pages = pageArrays(wholeBlock(batch));
            pages.weights = columns % 3 == 1 ? weights.data() : nullptr;
            Plan plan = planFit(shape);
            QVERIFY(plan.chunks > 1);
            Fit inTiles = makeFit(shape);
            cpuKernels().back().fit(plan, pages, fitArrays(inTiles, 0));
            plan.outputs = 2;
            for (const CpuKernels& kernels : cpuKernels()) {
                Fit inLanes = makeFit({shape.rows, columns, 2, shape.pages});
                kernels.fit(layOutTiles(plan, 8, false), pages, fitArrays(inLanes, 0));
                QVERIFY(inLanes.status == inTiles.status && inLanes.dominantRow == inTiles.dominantRow);
                for (std::size_t page = 0; page < shape.pages; ++page)
                    for (std::size_t entry = 0; entry < 2 * columns; ++entry) {
                        const std::size_t own = inLanes.entry(page, 0, 0) + entry;
                        const std::size_t other = inTiles.entry(page, 0, 0) + entry;
                        QVERIFY(inLanes.x[own] == inTiles.x[other]);
                        QVERIFY(inLanes.standardError[own] == inTiles.standardError[other]);
                    }
            }
        }
    }

    void withAnyInstructionSet()
    {
        if (cpuKernels().size() < 2)
            QSKIP("This processor or build has only one instruction set.");
        Noise noise(8, 0);
        for (std::size_t columns = 1; columns <= 12; ++columns)
            for (const std::size_t mostRows : {8, 70, 1500}) {
                const Shape shape{1 + noise() % mostRows, columns, 1 + noise() % 9, 15 + noise() % 20};
                const Batch batch = awkwardPages(shape);
                const PageBlock block = wholeBlock(batch);
                const auto fitBy = [&](const CpuKernels& kernels) {
                    Fit fit = makeFit(shape);
                    kernels.fit(planFit(shape), pageArrays(block), fitArrays(fit, 0));
                    redoFailedPages(block, fit);
                    if (shape.rows >= columns + 4) {
                        SearchResults found(shape);
                        kernels.search(planSearch(shape), pageArrays(block),
                                       searchArrays(searchRules(shape), found, block));
                        fit.score = found.score;
                        fit.outlier = found.outlier;
                    }
                    return fit;
                };
                QCOMPARE(differingResults(fitBy(cpuKernels().front()), fitBy(cpuKernels().back())), "");
            }
    }

    void whenAPageIsSearchedAlone()
    {
        Noise noise(9, 0);
        for (std::size_t columns = 1; columns <= 9; ++columns) {
            const Shape shape{columns + 4 + noise() % 200, columns, 1 + noise() % 4, 20};
            const Batch batch = awkwardPages(shape);
            const auto searchedBy = [&](std::size_t pages) {
                SearchResults found(shape);
                const SearchRules rules = searchRules(shape);
                forEachBlock(batch, pages, {}, {}, [&](const PageBlock& block) {
                    cpuKernels().front().search(planSearch(shape), pageArrays(block),
                                                searchArrays(rules, found, block));
                });
                return found;
            };
            const SearchResults alone = searchedBy(1);
            const SearchResults together = searchedBy(shape.pages);
            QVERIFY(alone.outlier == together.outlier && alone.verdict == together.verdict);
            QVERIFY(std::ranges::equal(std::as_bytes(std::span(alone.score)),
                                       std::as_bytes(std::span(together.score))));
        }
    }

    /// In rows, so that a slow checker of races can take them side by side.
    void onBothProcessors_data()
    {
        QTest::addColumn<Shape>("shape");
        const auto add = [](Shape shape) {
            QTest::addRow("%zux%zux%zu", shape.rows, shape.columns, shape.outputs) << shape;
        };
        Noise noise(5, 0);
        for (std::size_t columns = 1; columns <= 17; ++columns)
            for (const std::size_t mostRows : {8, 70, 1500})
                add({1 + noise() % mostRows, columns, 1 + noise() % 9, 15 + noise() % 20});
        for (std::size_t columns = maxSmallColumns + 1; columns <= maxSquareColumns; ++columns)
            add({columns, columns, 3 + noise() % 9, 15 + noise() % 20});
        add({40, 6, 300, 9});
        for (const std::size_t columns : {24, 32, 33, 47, 60, 64, 65})
            for (const std::size_t rows : {columns - 3, columns, 2 * columns})
                add({rows, columns, 2, 15});
    }

    void onBothProcessors()
    {
        PAGEFIT_NEED_GPU();
        QFETCH(const Shape, shape);
        compareProcessors(shape);
    }

    void onBothProcessorsWithThreadsLeftOver()
    {
        const std::array<Shape, 5> shapes{
            {{23, 6, 3, 23}, {31, 5, 3, 23}, {45, 6, 3, 23}, {60, 5, 5, 23}, {75, 6, 5, 23}}};
        for (const Shape shape : shapes)
            QVERIFY2(warpThreads % planFit(shape).order.threads() != 0, shapeText(shape).c_str());
        PAGEFIT_NEED_GPU();
        std::ranges::for_each(shapes, compareProcessors);
    }

    void onBothProcessorsBeyondSharedMemory()
    {
        PAGEFIT_NEED_GPU();
        for (const Shape shape :
             {Shape{9000, 2, 2, 5}, Shape{2001, 2, 7, 9}, Shape{4096, 9, 16, 7}, Shape{4096, 3, 16, 5},
              Shape{16, 1, 1100, 3}, Shape{140, 130, 2, 5}, Shape{110, 150, 2, 5}})
            compareProcessors(shape);
    }

    void onBothProcessorsBeyondAGridAxis()
    {
        PAGEFIT_NEED_GPU();
        compareProcessors({12, 2, 1, 140'001});
    }

    /// A change to the order of sums changes the digest, and must change it alike on Linux and on Windows.
    void onEverySystem()
    {
        if (std::string_view(instructionSet) != "x86-64-v3")
            QSKIP("On the careful path, Eigen sums in the order of its vectors.");
        QCryptographicHash digest(QCryptographicHash::Md5);
        for (const Shape shape : {Shape{40, 2, 2, 9}, Shape{30, 5, 1, 9}, Shape{120, 11, 3, 9},
                                  Shape{4, 9, 2, 9}, Shape{9, 9, 2, 9}, Shape{9000, 14, 1, 4}}) {
            Batch batch = makeBatch(shape);
            std::mt19937 whole(shape.rows);
            for (Buffer<Complex>* values : {&batch.a, &batch.b})
                for (Complex& value : *values)
                    value = {static_cast<double>(whole()) - 0x1p31, static_cast<double>(whole()) - 0x1p31};
            for (std::size_t row = 0; row < shape.rows; ++row) {
                inputAt(batch, 1, row, 0) = inputAt(batch, 1, row, 1);
                inputAt(batch, 2, row, 0) = inputAt(batch, 2, row, 1) + 1e-7 * inputAt(batch, 2, row, 0);
                inputAt(batch, 3, row, 0) *= 1e200;
            }
            const Fit fit = fitWith("cpu", batch);
            QVERIFY(fit.summary.counts.careful > 0);
            for (const std::span<const std::byte> bytes :
                 {std::as_bytes(std::span(fit.x)), std::as_bytes(std::span(fit.cond)),
                  std::as_bytes(std::span(fit.backwardError))})
                digest.addData(QByteArrayView(bytes.data(), std::ssize(bytes)));
        }
        QCOMPARE(digest.result().toHex(), "97a90c1cd9e5de74dba6c59d56e6f936");
    }

    void onAnOldAndNearlyFullCard()
    {
        PAGEFIT_NEED_GPU();
        for (const Shape shape : {Shape{40, 2, 2, 1000}, Shape{2, 1, 1023, 40}, Shape{70, 60, 2, 30},
                                  Shape{2000, 3, 2, 20}, Shape{20'000, 12, 1, 2}}) {
            const CardLimits old{
                leastSharedBytes, 2, 3e9, false, shape.pages > 2 ? 500'000U : 50'000'000U, true};
            Batch batch = awkwardPages(shape);
            batch.weights.assign(shape.rows * shape.pages, 2);
            batch.weights.back() = 0;
            if constexpr (PAGEFIT_WITH_CUDA)
                QCOMPARE(differingResults(robustFit(batch, makeGpuSolverWithin(batch, old)),
                                          robustFit(batch, makeCpuSolver())),
                         "");
        }
    }
};

PAGEFIT_SUITE(SameBitsTest);

} // namespace pagefit

#include "same_bits_test.moc"
