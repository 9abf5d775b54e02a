#include "io/formats/arrays.h"
#include "io/formats/open_source.h"
#include "io/source/array_names.h"
#include "io/source/preview.h"
#include "tests/io/sample_pages.h"
#include "tests/support/suite.h"

#include <numeric>

namespace pagefit {
namespace {

void writeSamplePair(const ScratchFolder& folder, Shape shape, Layout layout = Layout::PagesFirst)
{
    folder.write("A.npy", sampleNpy(sampleA, shape.pages, shape.rows, shape.columns, layout));
    folder.write("B.npy", sampleNpy(sampleB, shape.pages, shape.rows, shape.outputs, layout));
}

} // namespace

class ImportTest : public QObject {
    Q_OBJECT
private slots:
    void takesTheOtherLayoutWhereOnlyItFits()
    {
        const ScratchFolder folder;
        writeSamplePair(folder, {4, 2, 3, 9}, Layout::PagesLast);
        const Input imported = importFile(folder / "A.npy");
        QCOMPARE(differenceFromSample(imported.batch, {4, 2, 3, 9}), "");
        QVERIFY(imported.settings.arrays.layout == Layout::PagesLast);
        VERIFY_CONTAINS(QString::fromStdString(imported.notes.at(0)), "pages-last: 9 pages");
        VERIFY_CONTAINS(refusalOfFile(folder / "A.npy", {{.layout = Layout::PagesFirst}}),
                        "A has 2 and B has 3");
    }

    void asksWhereBothLayoutsArePlausible()
    {
        const auto path = sampleFile("ambiguous.mat");
        VERIFY_CONTAINS(refusalOfFile(path, {{.a = "gap", .b = "current"}}),
                        "Read 5 pages with A 4×2 and B 4×2 (--layout pages-first)");
        const Input imported = importFile(path, {{.a = "gap", .b = "current", .layout = Layout::PagesFirst}});
        QCOMPARE(differenceFromSample(imported.batch, {4, 2, 2, 5}), "");
    }

    void letsTheAxisDecideTheLayout()
    {
        const ScratchFolder folder;
        writeSamplePair(folder, {6, 4, 4, 3}, Layout::PagesLast);
        QCOMPARE(importFile(folder / "A.npy").batch.shape, (Shape{4, 3, 3, 6}));
        folder.write("f.npy", npyBytes({3}, std::vector<Complex>{1, 2, 4}));
        const Batch batch = importFile(folder / "B.npy").batch;
        QCOMPARE(differenceFromSample(batch, {6, 4, 4, 3}), "");
        QCOMPARE(batch.axis, (std::vector<double>{1, 2, 4}));
    }

    void listsTheOptionsWhereNamesDoNotTell()
    {
        const ScratchFolder folder;
        folder.write("coil current.npy", sampleNpy(sampleB, 5, 4, 3));
        folder.write("gap.npy", sampleNpy(sampleA, 5, 4, 2));
        const Source source = openSource({folder / "coil current.npy", folder / "gap.npy"});
        try {
            static_cast<void>(importBatch(source, {}));
            QFAIL("The names do not say which array is A.");
        } catch (const ChoiceNeeded& choice) {
            VERIFY_CONTAINS(choice.what(), "--a gap --b \"coil current\"");
            QVERIFY(choice.cause().find("--") == std::string_view::npos);
            QVERIFY(choice.remedies().back().edits ==
                    (std::vector<Edit>{{"a", "gap"}, {"b", "coil current"}}));
        }
        const Batch batch = importBatch(source, {{.a = "gap", .b = "coil current"}}).batch;
        QCOMPARE(differenceFromSample(batch), "");
        QCOMPARE(batch.inputs.at(1).name, "gap 2");
    }

    void asksWhetherAnImaginaryPartBelongsToARealArray()
    {
        const ScratchFolder folder;
        folder.write("A.csv", "1\n2\n");
        folder.write("A_imag.csv", "3\n4\n");
        folder.write("B.csv", "5\n6\n");
        const Source source = openSource({folder / "A.csv", folder / "A_imag.csv", folder / "B.csv"});
        QVERIFY_THROWS_EXCEPTION(ChoiceNeeded, static_cast<void>(importBatch(source, {})));
        QCOMPARE(importBatch(source, {{.a = "A_complex"}}).batch.input(0, 1, 0), Complex(2, 4));
        QCOMPARE(importBatch(source, {{.a = "A"}}).batch.input(0, 1, 0), Complex(2));
    }

    void tellsFilesWithTheSameNamesApart()
    {
        const Source source = openSource({sampleFile("numpy_stored.npz"), sampleFile("octave_v6.mat")});
        QVERIFY_THROWS_EXCEPTION(ChoiceNeeded, static_cast<void>(importBatch(source, {})));
        const Input imported = importBatch(source, {{.a = "octave_v6:A"}});
        QCOMPARE(imported.settings.arrays.b, "octave_v6:B");
        QCOMPARE(imported.settings.arrays.axis, "octave_v6:f");
        QCOMPARE(differenceFromSample(imported.batch), "");
    }

    void appliesGainsNamesAndAnEvenAxis()
    {
        const auto path = sampleFile("numpy_stored.npz");
        const Batch batch = importFile(path, {.arrays = {.evenAxis = EvenAxis{2, 0.5}},
                                              .gainsB = {1, -2, 4},
                                              .pages = {{2, 3}},
                                              .outputs = {{}, {"force", "N"}}})
                                .batch;
        QCOMPARE(batch.measured(1, 2, 1), -2.0 * sampleB(3, 3, 2));
        QCOMPARE(batch.input(1, 2, 1), sampleA(3, 3, 2));
        QCOMPARE(batch.axis, (std::vector{2.5, 3.0}));
        QCOMPARE(batch.outputs, (std::vector<Channel>{{"B1", ""}, {"force", "N"}, {"B3", ""}}));
        VERIFY_CONTAINS(refusalOfFile(path, {.gainsA = {1}}), "each column of A: 2, not 1");
        VERIFY_CONTAINS(refusalOfFile(path, {.gainsA = {1, 0}}), "not 0");
    }

    void readsInBlocksUnderAMemoryLimit()
    {
        constexpr Shape shape{60, 2, 3, 700};
        constexpr std::size_t limit = 26 << 20;
        const ScratchFolder folder;
        for (const Layout layout : {Layout::PagesFirst, Layout::PagesLast}) {
            writeSamplePair(folder, shape, layout);
            Batch batch =
                importBatch(openSource({folder / "A.npy"}, {}, limit), {{.layout = layout}}, {}, limit).batch;
            QVERIFY(batch.a.empty() && batch.pagesPerRead > 0 && batch.pagesPerRead < shape.pages / 2);
            batch.a.resize(shape.pages * batch.aPerPage());
            batch.b.resize(shape.pages * batch.bPerPage());
            for (std::size_t first = 0; first < shape.pages; first += batch.pagesPerRead)
                batch.readPages({first, std::min(batch.pagesPerRead, shape.pages - first)},
                                std::span(batch.a).subspan(first * batch.aPerPage()),
                                std::span(batch.b).subspan(first * batch.bPerPage()));
            QCOMPARE(differenceFromSample(batch, shape), "");

            last_write_time(folder / "B.npy", last_write_time(folder / "B.npy") + std::chrono::seconds(2));
            QVERIFY_THROWS_EXCEPTION(InputError, batch.readPages({0, 1}, batch.a, batch.b));
        }
    }

    void keepsPagesInTheTypeThatTheyHave()
    {
        constexpr Shape shape{50, 2, 2, 3000};
        std::vector<float> values(shape.pages * shape.rows * 2);
        std::iota(values.begin(), values.end(), 0.5F);
        const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (3000, 50, 2), }";
        const ScratchFolder folder;
        for (const char* name : {"A.npy", "B.npy"})
            folder.write(name, std::string("\x93NUMPY\1\0\x76\0", 10) + fmt::format("{:117}\n", header) +
                                   std::string(asText(std::as_bytes(std::span(values)))));
        const Batch batch = importFile(folder / "A.npy", {.gainsB = {1, 0.1}}).batch;
        QVERIFY(batch.a.empty() && batch.b.empty() && batch.view);
        QVERIFY(batch.view->a.element == Element::Float32 && batch.view->b.element == Element::Float64);
        for (std::size_t index = 0; index < values.size(); index += 997) {
            QCOMPARE(batch.input(index / 100, index / 2 % 50, index % 2), Complex(values[index]));
            QCOMPARE(batch.measured(index / 100, index / 2 % 50, index % 2),
                     Complex(values[index] * (index % 2 == 0 ? 1 : 0.1)));
        }
    }

    void keepsTheTypeInAnyOrderOfAxes_data()
    {
        QTest::addColumn<Shape>("shape");
        QTest::addColumn<bool>("pagesFirst");
        QTest::addColumn<bool>("oneA");
        QTest::newRow("pages last") << Shape{20, 2, 3, 5000} << false << false;
        QTest::newRow("one page") << Shape{40'000, 6, 2, 1} << true << false;
        QTest::newRow("one A") << Shape{30, 2, 3, 5000} << true << true;
    }
    void keepsTheTypeInAnyOrderOfAxes()
    {
        QFETCH(Shape, shape);
        QFETCH(bool, pagesFirst);
        QFETCH(bool, oneA);
        const ScratchFolder folder;
        const Layout layout = pagesFirst ? Layout::PagesFirst : Layout::PagesLast;
        const auto writeSingle = [&](const char* name, std::string doubles) {
            constexpr std::size_t headerBytes = 128;
            std::string file = doubles.substr(0, headerBytes).replace(doubles.find("c16'"), 4, "c8' ");
            for (std::size_t at = headerBytes; at < doubles.size(); at += sizeof(double)) {
                double value = 0;
                std::memcpy(&value, &doubles[at], sizeof value);
                file += asText(std::bit_cast<std::array<std::byte, 4>>(static_cast<float>(value)));
            }
            folder.write(name, file);
        };
        writeSingle("A.npy", sampleNpy(sampleA, oneA ? 1 : shape.pages, shape.rows, shape.columns, layout));
        writeSingle("B.npy", sampleNpy(sampleB, shape.pages, shape.rows, shape.outputs, layout));
        const Batch batch = importFile(folder / "A.npy", {.arrays = {.layout = layout, .oneA = oneA}}).batch;
        QVERIFY(batch.a.empty() && batch.b.empty() && batch.view &&
                batch.view->a.element == Element::Complex64);
        if (!oneA) {
            QCOMPARE(differenceFromSample(batch, shape), "");
        } else {
            QCOMPARE(batch.input(4999, 29, 1), sampleA(1, 30, 2));
            QCOMPARE(batch.measured(4999, 29, 2), sampleB(5000, 30, 3));
        }
    }

    void widensWhatItsStatedTypeCannotHold()
    {
        constexpr std::size_t rows = 200'000;
        std::vector<double> values(rows, 1);
        values.back() = 0.1;
        Source source;
        for (const char* name : {"A", "B"})
            source.arrays.push_back(
                makeMemoryArray({.name = name, .shape = {1, rows, 1}, .type = "float32"}, values));
        const Batch batch = importBatch(source, {.arrays = {.layout = Layout::PagesFirst}}).batch;
        QCOMPARE(batch.input(0, rows - 1, 0), Complex(0.1));
    }

    void namesTheFormatsThatCanBeReadInBlocks()
    {
        try {
            static_cast<void>(importBatch(openSource({sampleFile("octave_v6.mat")}), {}, {}, 1 << 20));
            QFAIL("This limit leaves no room.");
        } catch (const InputError& error) {
            VERIFY_CONTAINS(error.what(), "NPY, NPZ or HDF5");
        }
    }

    void refusesAFileSavedAgainSinceItWasOpened()
    {
        const ScratchFolder folder;
        writeSamplePair(folder, sampleShape);
        const Source source = openSource({folder / "A.npy"});
        last_write_time(folder / "B.npy", source.savedAt.at(1) + std::chrono::seconds(2));
        QVERIFY_THROWS_EXCEPTION(InputError, static_cast<void>(importBatch(source, {})));
    }

    void previewsAlongTheFastestAxis()
    {
        const Source source = openSource({sampleFile("h5py_groups_gzip.h5"), sampleFile("octave_v6.mat")});
        const auto previews =
            firstValues(std::vector{findArray(source, "/rig/A"), findArray(source, "A")}, 3, {});
        QCOMPARE(previews.at(0), (std::vector{sampleA(1, 1, 1), sampleA(1, 1, 2)}));
        QCOMPARE(previews.at(1), (std::vector{sampleA(1, 1, 1), sampleA(1, 2, 1), sampleA(1, 3, 1)}));
    }

    void knowsTheNamesOfParts()
    {
        for (const char* name : {"A_im", "Aim", "A.imag", "Im(A)", "imagA", "Ai", "A (im)", "A_IMAG"}) {
            const auto part = splitPartName(name);
            QVERIFY2(part && part->whole == "A" && part->imaginary, name);
        }
        for (const char* name : {"pressure", "dim", "IMPULSE", "reference", "phi"})
            QVERIFY2(!splitPartName(name), name);
    }
};

PAGEFIT_SUITE(ImportTest);

} // namespace pagefit

#include "import_test.moc"
