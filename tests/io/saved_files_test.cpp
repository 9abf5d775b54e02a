#include "io/formats/open_source.h"
#include "tests/fuzz/exercise.h"
#include "tests/io/sample_pages.h"
#include "tests/support/suite.h"

namespace pagefit {
namespace {

QString reasonForSkipping(const Source& source, const std::string& name)
{
    const auto item = std::ranges::find(source.skipped, name, &SkippedItem::name);
    return item == source.skipped.end() ? "not skipped" : QString::fromStdString(item->reason);
}

/// A MAT file with one variable: a cell in a cell, and so on.
std::string nestedMatCells(std::size_t depth)
{
    const auto words = [](std::vector<std::uint32_t> values) {
        return std::string(asText(std::as_bytes(std::span(values))));
    };
    std::string element = words({14, 0});
    for (std::size_t level = 0; level < depth; ++level)
        element.insert(0, words({14, static_cast<std::uint32_t>(40 + element.size()), 6, 8, 1, 0, 5, 8, 1, 1,
                                 0x10001, 'c'}));
    return std::string(124, ' ') + std::string("\0\1IM", 4) + element;
}

} // namespace

class SavedFilesTest : public QObject {
    Q_OBJECT
private slots:
    void givesTheSamePages_data()
    {
        QTest::addColumn<QString>("name");
        for (const QString& name :
             QDir(sampleFile("")).entryList({"numpy_*", "scipy_*", "h5py_*", "octave_*"}))
            if (name != "numpy_f.npy")
                QTest::newRow(qPrintable(name)) << name;
    }

    void givesTheSamePages()
    {
        QFETCH(QString, name);
        const auto path = sampleFile(name.toStdString());
        const Batch batch = importFile(path).batch;
        QCOMPARE(differenceFromSample(batch), "");
        QCOMPARE(batch.axis, (std::vector<double>{10, 20, 30, 40, 50}));

        const Batch part = importFile(path, {.pages = {{5, 5}, {2, 3}}}).batch;
        QCOMPARE(differenceFromSample(part, {4, 2, 3, 3}), "");
        QCOMPARE(part.axis, (std::vector<double>{20, 30, 50}));
    }

    void readsOnePageFromVersion4()
    {
        QCOMPARE(differenceFromSample(importFile(sampleFile("one_page_v4.mat")).batch, {4, 2, 3, 1}), "");
    }

    void goesByContentAndNotByExtension()
    {
        const ScratchFolder folder;
        folder.write("pages.csv", bytesOfFile(sampleFile("octave_v7_workspace.mat")));
        QCOMPARE(differenceFromSample(importFile(folder / "pages.csv").batch), "");
    }

    void takesNamesAndUnitsFromTheFile()
    {
        QCOMPARE(importFile(sampleFile("numpy_extras.npz")).batch.inputs,
                 (std::vector<Channel>{{"x", "µm"}, {"y", "µm"}}));
    }

    void saysWhyThingsAreSkipped()
    {
        VERIFY_CONTAINS(reasonForSkipping(openSource({sampleFile("numpy_extras.npz")}), "settings"),
                        "pickled");
        VERIFY_CONTAINS(refusalOfFile(sampleFile("h5py_mat_v73.mat"), {{.a = "G"}}), "gather(...)");
        for (const char* name : {"octave_text_workspace.txt", "octave_v7_workspace.mat"}) {
            const Source source = openSource({sampleFile(name)});
            VERIFY_CONTAINS(reasonForSkipping(source, "thin"), "sparse");
            VERIFY_CONTAINS(reasonForSkipping(source, "flag"), "logical");
            VERIFY_CONTAINS(reasonForSkipping(source, "none"), "empty");
        }
    }

    void followsNoLinkOutOfTheFileOrInCircles()
    {
        const Source source = openSource({sampleFile("h5py_links.h5")});
        QCOMPARE(source.arrays.size(), 3U);
        VERIFY_CONTAINS(reasonForSkipping(source, "/outside"), "another file");
        VERIFY_CONTAINS(reasonForSkipping(source, "/raw"), "another file");
        VERIFY_CONTAINS(reasonForSkipping(source, "/detour"), "no dataset in this file");
        VERIFY_CONTAINS(reasonForSkipping(source, "/loop/itself"), "no dataset in this file");
        VERIFY_CONTAINS(reasonForSkipping(source, "/loop/root"), "another name");
    }

    void looksPastASkippedNpyArray()
    {
        const auto after = [](const char* type) {
            const std::string numbers = npyBytes({1}, std::vector<Complex>{1});
            const ScratchFolder folder;
            folder.write("x.npy",
                         numbers + std::string(numbers).replace(numbers.find("<c16"), 4, type) + numbers);
            return openSource({folder / "x.npy"});
        };
        for (const char* type : {"|S16", "<U04", "<f16"})
            QCOMPARE(after(type).arrays.back()->info.name, "x#3");
        VERIFY_CONTAINS(QString::fromStdString(after("|O' ").notes.at(0)), "follow 'x#2'");
    }

    void skipsPackedDatasets()
    {
        const Source source = openSource({sampleFile("packed.h5")});
        VERIFY_CONTAINS(reasonForSkipping(source, "/scaled"), "scale_factor");
        VERIFY_CONTAINS(reasonForSkipping(source, "/shifted"), "add_offset");
        QCOMPARE(reasonForSkipping(source, "/plain"), "not skipped");
    }

    void readsUnwrittenChunksAsNaN()
    {
        const Input imported = importFile(sampleFile("stopped_early.h5"));
        QCOMPARE(imported.batch.input(2, 3, 1), sampleA(3, 4, 2));
        QVERIFY(std::isnan(imported.batch.input(3, 0, 0).real()));
        VERIFY_CONTAINS(QString::fromStdString(imported.notes.back()), "2 of the 5 chunks");
    }

    void neverMisreadsACutFile_data() { givesTheSamePages_data(); }

    void neverMisreadsACutFile()
    {
        QFETCH(QString, name);
        const std::string bytes = bytesOfFile(sampleFile(name.toStdString()));
        const ScratchFolder folder;
        for (std::size_t size = 0; size < bytes.size(); size += 1 + bytes.size() / 100) {
            folder.write("cut", bytes.substr(0, size));
            // A cut between two variables leaves a sound file with fewer of them.
            if (refusalOfFile(folder / "cut").isEmpty())
                QCOMPARE(differenceFromSample(importFile(folder / "cut").batch), "");
        }
    }

    void verifiesChecksums_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name : {"numpy_stored.npz", "numpy_fortran_pages_last.npz", "scipy_pages_first.mat"})
            QTest::newRow(name) << name;
    }

    void verifiesChecksums()
    {
        QFETCH(QString, name);
        const std::string bytes = bytesOfFile(sampleFile(name.toStdString()));
        const ScratchFolder folder;
        for (std::size_t place = 0; place < bytes.size(); place += 5) {
            std::string changed = bytes;
            changed[place] ^= 0x10;
            folder.write("changed", changed);
            if (refusalOfFile(folder / "changed").isEmpty())
                QCOMPARE(differenceFromSample(importFile(folder / "changed").batch), "");
        }
    }

    void refusesWhatIsBeyondTheLimits()
    {
        const ScratchFolder folder;
        folder.write("huge.npy", npyBytes({1'000'000'000, 60, 2}, {}));
        VERIFY_CONTAINS(refusalOfFile(folder / "huge.npy"), "truncated");
        folder.write("overflow.npy", npyBytes({1ULL << 40, 1ULL << 40}, {}));
        VERIFY_CONTAINS(refusalOfFile(folder / "overflow.npy"), "impossible array size");
        folder.write("A.npy", sampleNpy(sampleA, 1, 2, 1025));
        folder.write("B.npy", sampleNpy(sampleB, 1, 2, 1));
        VERIFY_CONTAINS(refusalOfFile(folder / "A.npy"), "1024 columns");
        folder.write("deep.mat", nestedMatCells(32));
        VERIFY_CONTAINS(refusalOfFile(folder / "deep.mat"), "no arrays of numbers");
        folder.write("deep.mat", nestedMatCells(33));
        VERIFY_CONTAINS(refusalOfFile(folder / "deep.mat"), "more than 32 deep");
    }

    void namesWhatItCannotOpen()
    {
        const ScratchFolder folder;
        VERIFY_CONTAINS(refusalOfFile(folder / "absent.mat"), "no such file");
        VERIFY_CONTAINS(refusalOfFile(folder / ""), "folder holds no files");
        folder.write("packed.mat", std::string("\x1f\x8b\x08\0\0\0", 6));
        VERIFY_CONTAINS(refusalOfFile(folder / "packed.mat"), "gzip");
    }

    /// A seed that is refused would leave its parser unexplored. A find must merely end in good order.
    void replaysTheSeedsAndFindsOfFuzzing()
    {
        for (const auto& entry : std::filesystem::directory_iterator(checkoutFile("tests/fuzz/seeds"))) {
            const std::string name = entry.path().filename().string();
            QVERIFY2(name.starts_with("find_") || name.starts_with("part_") ||
                         !openSource({entry.path()}).arrays.empty() ||
                         !openSource({entry.path()}).geometry.nodes.empty(),
                     name.c_str());
            try {
                exerciseFile(entry.path());
            } catch (const InputError&) {
                // Any other exception fails the test.
            }
        }
    }
};

PAGEFIT_SUITE(SavedFilesTest);

} // namespace pagefit

#include "saved_files_test.moc"
