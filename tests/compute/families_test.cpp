#include "compute/examples/noise.h"
#include "compute/solve/check/careful.h"
#include "compute/verify/accuracy/distance.h"
#include "tests/compute/own_solvers.h"
#include "tests/support/suite.h"

namespace pagefit {

/// Random shapes of every family of kernels, in every type and order, by every way to a fit.
class FamiliesTest : public QObject {
    Q_OBJECT

    /// Rounds the values to a type, and stores them in it, by rows or by columns.
    static ForeignArray store(Buffer<Complex>& values, Shape shape, std::size_t columns, Element element,
                              bool byRows, std::vector<std::byte>& bytes)
    {
        const std::size_t size = bytesOf(element);
        const std::size_t perPage = shape.rows * columns;
        const std::size_t rowStep = byRows ? size * columns : size;
        const std::size_t columnStep = byRows ? size : size * shape.rows;
        bytes.resize(values.size() * size);
        for (std::size_t index = 0; index < values.size(); ++index)
            withElement(element, [&]<class Stored>(Stored value) {
                if constexpr (std::is_floating_point_v<Stored>)
                    value = static_cast<Stored>(values[index].real());
                else
                    value = Stored(values[index]);
                std::memcpy(&bytes[index / perPage * perPage * size + index % shape.rows * rowStep +
                                   index % perPage / shape.rows * columnStep],
                            &value, size);
            });
        const auto step = [](std::size_t count) { return static_cast<std::ptrdiff_t>(count); };
        const Matrices stored{bytes.data(), step(perPage * size), step(columnStep), step(rowStep), element};
        for (std::size_t index = 0; index < values.size(); ++index)
            values[index] = stored(index / perPage, index % shape.rows, index % perPage / shape.rows);
        return {bytes.data(),  element,          stored.rowStep, stored.columnStep, 1,
                {shape.pages}, {stored.pageStep}};
    }

    /// The pages as complex doubles, and as they are stored.
    struct Stored {
        Batch widened;
        std::vector<std::byte> a;
        std::vector<std::byte> b;
        PageView view;

        Stored()
        {
            QFETCH(const Shape, shape);
            QFETCH(const int, type);
            QFETCH(const bool, byRows);
            widened = awkwardPages(shape);
            for (std::size_t row = 0; row < shape.rows && shape.pages > 3; ++row)
                outputAt(widened, 3, row, shape.outputs - 1) = row == shape.rows / 2 && byRows ? 1e-170 : 0;
            view = {shape, store(widened.a, shape, shape.columns, static_cast<Element>(type % 4), byRows, a),
                    store(widened.b, shape, shape.outputs, static_cast<Element>(type / 4), byRows, b)};
        }
    };

    static void addShapes()
    {
        QTest::addColumn<Shape>("shape");
        QTest::addColumn<int>("type"); // of A, plus four times that of B
        QTest::addColumn<bool>("byRows");
        Noise noise(9, 0);
        const auto between = [&](std::size_t low, std::size_t high) {
            return low + noise() % (high - low + 1);
        };
        const auto tall = [&](std::size_t n, std::size_t least, std::size_t most, std::size_t k,
                              std::size_t pages) {
            return Shape{between(least * n, most * n), n, k, pages};
        };
        const std::vector<std::pair<const char*, std::function<Shape()>>> families{
            {"tiny", [&] { return tall(between(1, 4), 1, 4, between(1, 2), 70); }},
            {"small", [&] { return tall(between(2, 8), 8, 40, between(1, 8), 27); }},
            {"long", [&] { return tall(between(1, 8), 400, 600, between(2, 9), 9); }},
            {"medium", [&] { return tall(between(9, 48), 1, 12, between(1, 8), 13); }},
            {"large", [&] { return tall(between(41, 200), 2, 6, between(1, 16), 6); }},
            {"outputs", [&] { return tall(between(1, 6), 20, 40, between(90, 300), 9); }},
            {"tall",
             [&] {
                 const std::size_t n = between(5, 30);
                 return Shape{between(530'000, 550'000) / (n < 12 ? n : 3 * n), n, between(1, 3), 6};
             }},
            {"wide",
             [&] {
                 return Shape{between(1, 9), between(10, 30), between(1, 3), 13};
             }},
            {"square", [&] { return tall(between(7, 16), 1, 1, between(1, 4), 27); }},
            {"squareWithOutputs", [&] { return tall(between(7, 20), 1, 1, between(5, 23), 27); }},
            {"largerSquare", [&] { return tall(between(17, 56), 1, 1, between(1, 8), 7); }},
            {"slim",
             [&] {
                 const std::size_t n = between(1, 6);
                 return Shape{between(530'000, 550'000) / (n + 1), n, between(2, 3), 15};
             }},
            {"stout", [&] { return tall(between(31, 56), 140, 150, between(1, 4), 6); }},
        };
        for (const auto& [name, draw] : families)
            for (const int type : {0, 5, 10, 15, static_cast<int>(noise() % 16)}) {
                const Shape shape = draw();
                const bool byRows = noise() % 3 != 0;
                QTest::addRow("%s_%zux%zux%zu_%d", name, shape.rows, shape.columns, shape.outputs, type)
                    << shape << type << byRows;
            }
    }

    static FitOptions withoutARow(Shape shape)
    {
        return shape.rows > 1 ? FitOptions{.excludedRows = {shape.rows / 3}} : FitOptions();
    }

private slots:
    void onTheCpu_data() { addShapes(); }
    void onTheCpu()
    {
        const Stored stored;
        const Shape shape = stored.view.shape;
        const Fit expected = fitWith("cpu", stored.widened);
        Fit careful = makeFit(shape);
        for (const std::size_t page : {0, 1, 2, 5}) {
            fitCarefully(wholeBlock(stored.widened), page, careful);
            const auto xOf = [&](const Fit& fit) {
                return std::span(fit.x).subspan(fit.entry(page, 0, 0), fit.entry(1, 0, 0));
            };
            QCOMPARE(expected.status[page], careful.status[page]);
            QVERIFY(shape.rows < shape.columns || relativeDistance(xOf(expected), xOf(careful)) <=
                                                      expected.errorBound[page] + careful.errorBound[page]);
            QCOMPARE(expected.dominantRow[page], careful.dominantRow[page]);
        }
        // Only the pages with NaN or underflow need it, unless they are wide or nearly square.
        QVERIFY(expected.summary.counts.careful <= shape.pages / 13 + 2 || shape.rows < 2 * shape.columns);

        const auto borrowed = std::make_shared<const Batch>(labelled(borrowPages(stored.view)));
        QCOMPARE(differingResults(fitPlainlyOnCpu(*borrowed), expected), "");
        Fitter onOneThread(borrowed, "cpu", Workload::OneFit, {.threads = 1});
        QCOMPARE(differingResults(onOneThread.fit(), expected), "");
        QCOMPARE(differingResults(onOneThread.fit(withoutARow(shape)),
                                  fitWith("cpu", stored.widened, withoutARow(shape))),
                 "");
    }

    void onTheGpu_data() { addShapes(); }
    void onTheGpu()
    {
        PAGEFIT_NEED_GPU();
        const Stored stored;
        const Fit expected = fitWith("cpu", stored.widened);
        QCOMPARE(differingResults(fitWith("gpu", labelled(borrowPages(stored.view))), expected), "");

        const auto memory = copyToCard(0, std::array<std::span<const std::byte>, 2>{stored.a, stored.b});
        PageView onCard = stored.view;
        onCard.a.data = memory[0].get();
        onCard.b.data = memory[1].get();
        QCOMPARE(differingResults(fitOnCard(onCard), expected), "");
        const FitOptions options = withoutARow(onCard.shape);
        QCOMPARE(differingResults(fitWith("gpu", labelled(borrowCardPages(onCard)), options),
                                  fitWith("cpu", stored.widened, options)),
                 "");
    }
};

PAGEFIT_SUITE(FamiliesTest);

} // namespace pagefit

#include "families_test.moc"
