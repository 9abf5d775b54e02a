#include "compute/pages/places.h"
#include "io/formats/arrays.h"
#include "tests/io/instrument_files.h"
#include "tests/io/sample_pages.h"
#include "tests/support/suite.h"

namespace pagefit {
namespace {

constexpr Shape stackedShape{.rows = 12, .columns = 2, .outputs = 3, .pages = 5};

/// One experiment of the sample, as a matrix with the pages first or last.
std::shared_ptr<Array> experimentOf(Complex (*value)(double, double, double), const std::string& name,
                                    int row, std::size_t columns, bool pagesFirst)
{
    std::vector<double> numbers;
    for (std::size_t page = 1; page <= stackedShape.pages; ++page)
        for (std::size_t column = 1; column <= columns; ++column)
            numbers.insert(numbers.end(), {value(page, row, column).real(), value(page, row, column).imag()});
    const auto shape =
        pagesFirst ? std::vector{stackedShape.pages, columns} : std::vector{columns, stackedShape.pages};
    return makeMemoryArray({.name = name, .shape = shape, .columnMajor = !pagesFirst, .complex = true},
                           numbers);
}

void writeExperiments(const ScratchFolder& folder)
{
    for (int row = 1; row <= 12; ++row) {
        std::string text = "f,A1,A2,B1,B2,B3\n";
        for (int page = 1; page <= 5; ++page) {
            text += std::to_string(10 * page);
            for (const Complex value : {sampleA(page, row, 1), sampleA(page, row, 2), sampleB(page, row, 1),
                                        sampleB(page, row, 2), sampleB(page, row, 3)})
                text += fmt::format(",{}{:+}i", value.real(), value.imag());
            text += '\n';
        }
        folder.write(fmt::format("run{}.csv", row), text);
    }
    folder.write("notes.txt", "cold");
}

} // namespace

class StackTest : public QObject {
    Q_OBJECT
private slots:
    void stacksTheFilesOfAFolderAsRows()
    {
        const ScratchFolder folder;
        writeExperiments(folder);
        VERIFY_CONTAINS(refusalOfFile(folder / ""),
                        R"(Take the 12 files as experiments (--a "*:A" --b "*:B"))");
        const Input imported = importFile(folder / "", {{.a = "*:A"}});
        QCOMPARE(differenceFromSample(imported.batch, stackedShape), "");
        QCOMPARE(imported.batch.axis, (std::vector<double>{10, 20, 30, 40, 50}));
        QCOMPARE(describeRowOrigin(imported.batch, 9), "run10.csv");
        ImportSettings again = imported.settings;
        again.pages = {{2, 3}};
        QCOMPARE(differenceFromSample(importFile(folder / "", again).batch, {12, 2, 3, 2}), "");
    }

    void refusesFilesThatDoNotBelongTogether()
    {
        const ScratchFolder folder;
        writeExperiments(folder);
        const QString table = QString::fromStdString(folder.read("run7.csv"));
        for (const auto& [from, to, cause] :
             {std::array<const char*, 3>{"\n50,", "\n55,", "its axis f differs"},
              {"A1,A2", "A1 [mm],A2", "cannot be stacked"},
              {",271", ",x", "not a number"}}) {
            folder.write("run7.csv", QString(table).replace(from, to).toStdString());
            const QString refusal = refusalOfFile(folder / "", {{.a = "*:A", .b = "*:B"}});
            QVERIFY2(refusal.contains("run7.csv: ") && refusal.contains(cause), qPrintable(refusal));
        }
    }

    void stacksVariablesInNaturalOrder()
    {
        for (const bool pagesFirst : {true, false}) {
            Source source;
            for (const int row : {1, 10, 11, 12, 2, 3, 4, 5, 6, 7, 8, 9})
                source.arrays.insert(source.arrays.end(),
                                     {experimentOf(sampleA, fmt::format("x{}", row), row, 2, pagesFirst),
                                      experimentOf(sampleB, fmt::format("y{}", row), row, 3, pagesFirst)});
            const ImportSettings settings{{.a = "x*", .b = "y*"}};
            const Batch batch = importBatch(source, settings).batch;
            QCOMPARE(differenceFromSample(batch, stackedShape), "");
            QCOMPARE(describeRowOrigin(batch, 9), "y10");
            source.arrays[9]->info.name = "y13";
            VERIFY_CONTAINS(recordingRefusal([&] { std::ignore = importBatch(source, settings); }),
                            "x2 would be paired with y3");
        }
    }

    void stacksColumnsAsRuns()
    {
        const OpenedRecording file("t,u10,y10,u2,y2\n" + rigLines("{t},{y},{u},{u},{y}\n"));
        const RecordingPlan plan = planRecording(file.source, {{"u*"}, {"y*"}});
        const Buffer<double> input = readChannels(plan.channels, rigSamples).front();
        QVERIFY(input.size() == 2 * rigSamples && input[3] == rigInput(3) &&
                input[rigSamples + 3] == rigOutput(3));
        const Batch batch =
            importBatch(file.source, {.recording = RecordingChoice{.inputs = {"u*"},
                                                                   .outputs = {"y*"},
                                                                   .spectrum = {.segment = rigSamples}}})
                .batch;
        QCOMPARE(describeRowOrigin(batch, 1), "u10, run 2, 0 to 0.128 s");
    }

    void cutsUnfinishedChannelsToTheShortest()
    {
        const auto channel = [](const char* name, std::size_t samples, bool cutOff) {
            return makeMemoryArray({.name = name, .shape = {samples}, .step = 0.5, .cutOff = cutOff},
                                   std::vector<double>(samples));
        };
        QCOMPARE(planRecording({.arrays = {channel("u", 80, true), channel("y", 70, true)}}, {{"u"}, {"y"}})
                     .size.samples,
                 70U);
        VERIFY_CONTAINS(
            rigAsRead(Source{.arrays = {channel("u", 80, false), channel("y", 70, false)}}, "u", "y"),
            "differ in length");
    }
};

PAGEFIT_SUITE(StackTest);

} // namespace pagefit

#include "stack_test.moc"
