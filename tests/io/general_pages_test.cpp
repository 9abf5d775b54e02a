#include "compute/fit/fitter.h"
#include "tests/io/sample_pages.h"
#include "tests/support/suite.h"

#include <numeric>

namespace pagefit {

/// Weights, one A for many B, and grids of pages.
class GeneralPagesTest : public QObject {
    Q_OBJECT

    using Lengths = std::vector<std::size_t>;

    /// Each value is its place in the file, from 1.
    static void writeCounting(const ScratchFolder& folder, const std::string& name, const Lengths& lengths)
    {
        std::vector<Complex> values(
            std::reduce(lengths.begin(), lengths.end(), std::size_t{1}, std::multiplies()));
        std::ranges::generate(values, [next = 0.0]() mutable { return ++next; });
        folder.write(name, npyBytes(lengths, values));
    }

    static Input importCounting(const Lengths& a, const Lengths& b, const ImportSettings& settings = {},
                                const Lengths& weights = {1})
    {
        const ScratchFolder folder;
        writeCounting(folder, "A.npy", a);
        writeCounting(folder, "B.npy", b);
        writeCounting(folder, "w.npy", weights);
        return importBatch(openSource({folder / "A.npy", folder / "B.npy", folder / "w.npy"}), settings);
    }

private slots:
    void aGridKeepsItsOrderInAnyRange()
    {
        for (std::size_t first = 1; first <= 24; first += 5)
            for (std::size_t last = first; last <= 24; last += 3) {
                const Batch numpy =
                    importCounting({2, 3, 4, 5, 2}, {2, 3, 4, 5, 1}, {.pages = {{first, last}}}).batch;
                const Batch matlab =
                    importCounting({5, 2, 2, 3, 4}, {5, 1, 2, 3, 4},
                                   {{.layout = Layout::PagesLast}, {}, {}, {}, {{first, last}}})
                        .batch;
                QCOMPARE(numpy.shape, (Shape{5, 2, 1, last - first + 1}));
                QCOMPARE(matlab.shape, numpy.shape);
                for (std::size_t page = first - 1; page < last; ++page) {
                    QCOMPARE(numpy.input(page + 1 - first, 3, 1).real(), page * 10 + 8.0);
                    const std::size_t inFile = page % 2 * 12 + page / 2 % 3 * 4 + page / 6;
                    QCOMPARE(matlab.measured(page + 1 - first, 3, 0).real(), 3 * 24 + inFile + 1.0);
                }
            }
        QCOMPARE(importCounting({4, 5, 8, 2}, {4, 5, 8, 1}).batch.grid, (Lengths{4, 5}));
        QVERIFY_THROWS_EXCEPTION(InputError, importCounting({4, 5, 8, 2}, {5, 4, 8, 1}));
    }

    void oneAIsTakenWhereNothingElseFits()
    {
        for (const Lengths& a : {Lengths{8, 2}, Lengths{1, 8, 2}})
            for (const Lengths& b : {Lengths{30, 8, 3}, Lengths{5, 6, 8, 3}}) {
                const Input imported = importCounting(a, b, {.gainsA = {1, 10}});
                QCOMPARE(imported.batch.shape, (Shape{8, 2, 3, 30}));
                QCOMPARE(imported.batch.a.size(), 16U);
                QCOMPARE(imported.batch.input(29, 2, 1).real(), 60.0);
                QCOMPARE(imported.batch.measured(29, 7, 2).real(), 720.0);
                QVERIFY(imported.settings.arrays.oneA && imported.batch.findings.empty());
            }
        QCOMPARE(importCounting({8, 2}, {8, 3, 30}).batch.shape, (Shape{8, 2, 3, 30}));
        QCOMPARE(importCounting({8, 2}, {30, 8}, {{.oneA = true}}).batch.shape, (Shape{8, 2, 1, 30}));
        QVERIFY_THROWS_EXCEPTION(InputError, importCounting({8, 2}, {30, 9, 3}));
        QVERIFY_THROWS_EXCEPTION(InputError, importCounting({30, 8, 2}, {30, 8, 3}, {{.oneA = true}}));
    }

    void whereBothFitTheOldReadingStaysWithAWarning()
    {
        const Batch both = importCounting({4, 4}, {4, 4, 2}).batch;
        QCOMPARE(both.shape, (Shape{4, 1, 2, 4}));
        QCOMPARE(both.findings.at(0).remedy.value_or(Remedy()).words(), std::vector<std::string>{"--one-a"});
        QCOMPARE(importCounting({4, 4}, {4, 4, 2}, {{.oneA = true}}).batch.shape, (Shape{4, 4, 2, 4}));
        // As one matrix, this A would have more columns than rows.
        QVERIFY(importCounting({8, 30}, {8, 2, 30}, {{.layout = Layout::PagesLast}}).batch.findings.empty());
    }

    void oneToeplitzMatrixServesAllPages()
    {
        const ScratchFolder folder;
        folder.write("A.npy", npyBytes({2}, std::vector<Complex>{2, 1}));
        folder.write("B.npy", npyBytes({3, 2, 1}, std::vector<Complex>{3, 3, 2, 1, 1, -1}));
        const Fit fit =
            Fitter(std::make_shared<Batch>(importFile(folder / "A.npy", {{.toeplitz = true}}).batch), "cpu")
                .fit();
        QVERIFY(fit.x == (Buffer<Complex>{1, 1, 1, 0, 1, -1}));
    }

    void weightsFollowTheirPages()
    {
        const ImportSettings settings{.arrays = {.weights = "w"}, .pages = {{2, 2}, {6, 6}}};
        const auto read = [&](const Lengths& lengths) {
            return importCounting({2, 3, 4, 1}, {2, 3, 4, 1}, settings, lengths).batch.weights;
        };
        for (const Lengths& lengths : {Lengths{4}, Lengths{1, 4}, Lengths{4, 1}})
            QCOMPARE(read(lengths), (std::vector<double>{1, 2, 3, 4}));
        for (const Lengths& lengths : {Lengths{6, 4}, Lengths{6, 4, 1}, Lengths{2, 3, 4}})
            QCOMPARE(read(lengths), (std::vector<double>{5, 6, 7, 8, 21, 22, 23, 24}));
        QCOMPARE(read({4, 6}), (std::vector<double>{2, 8, 14, 20, 6, 12, 18, 24}));
        for (const Lengths& lengths : {Lengths{6}, Lengths{3, 2, 4}, Lengths{6, 4, 2}})
            QVERIFY_THROWS_EXCEPTION(InputError, read(lengths));
    }

    void impossibleWeightsAreRefused()
    {
        const ScratchFolder folder;
        writeCounting(folder, "A.npy", {5, 2, 1});
        writeCounting(folder, "B.npy", {5, 2, 1});
        for (const Complex weight :
             {Complex(-1), Complex(NAN), Complex(HUGE_VAL), Complex(1, 1), Complex(0)}) {
            folder.write("w.npy", npyBytes({2}, std::vector<Complex>{0, weight}));
            const Source source = openSource({folder / "A.npy", folder / "B.npy", folder / "w.npy"});
            QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = importBatch(source, {{.weights = "w"}}));
        }
    }

    void onlyStoredRoundingRaisesBelowPrecision()
    {
        Batch batch = makeBatch({6, 2, 1, 1});
        for (std::size_t row = 0; row < 6; ++row) {
            batch.a[row] = batch.b[row] = static_cast<float>(1 / (row + 3.0));
            batch.a[6 + row] = static_cast<float>(0.3 / (row + 3.0));
        }
        const auto warned = [&] {
            return Fitter(std::make_shared<Batch>(batch), "cpu")
                       .fit()
                       .summary.finding(FindingKind::BelowPrecision) != nullptr;
        };
        QVERIFY(!warned());
        batch.storedRoundoff = 0x1p-24;
        QVERIFY(warned());
        batch.a[6] *= 1.0001;
        QVERIFY(!warned());
    }
};

PAGEFIT_SUITE(GeneralPagesTest);

} // namespace pagefit

#include "general_pages_test.moc"
