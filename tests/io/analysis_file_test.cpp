#include "compute/base/errors.h"
#include "io/analysis/analysis_file.h"
#include "io/analysis/settings.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"

namespace pagefit {
namespace {

/// No setting has its default.
Analysis analysisOfTheSample(const std::filesystem::path& input)
{
    return {
        .files = {input},
        .import = {.arrays = {"A", "B", "f", Layout::PagesLast, EvenAxis{5, 0.1}, true},
                   .recording = RecordingChoice{{"u[1-2]"},
                                                {"x", "y"},
                                                {"r"},
                                                2500,
                                                {"time", "channel", "run"},
                                                {512, 0.25, Window::FlatTop, Detrend::Linear, "segments"}},
                   .gainsA = {2, 1e-6},
                   .gainsB = {-0.5},
                   .pages = {{11, 60}, {70, 70}},
                   .inputs = {{"gap", "µm"}},
                   .outputs = {{"current", "A"}},
                   .axis = {"frequency", "Hz"}},
        .solver = "cpu",
        .options = {OutlierMode::Reject, {0, 4}, Band{20, 800}},
        .limitLines = {3, 4}};
}

} // namespace

class AnalysisFileTest : public QObject {
    Q_OBJECT
private slots:
    /// Users have such files. Never edit the sample: add another for a new version.
    void opensVersion1()
    {
        const std::filesystem::path samples = std::filesystem::canonical(checkoutFile("tests/io/samples"));
        const SavedAnalysis saved = loadAnalysis(samples / "version_1.pagefit");
        QVERIFY(saved.analysis == analysisOfTheSample(samples / "version_1.csv"));
        QVERIFY(saved.changedInputs.empty());
    }

    void version2ThatNamesNoMethodMeansSegments()
    {
        const ScratchFolder folder;
        folder.write("in.csv", "1,2");
        folder.write("old.pagefit",
                     R"({"format": "pagefit-analysis", "version": 2, "inputs": [{"path": "in.csv"}],
            "settings": {"arrays": {"one_a": false}, "recording": {"inputs": ["u"], "time": {"low": 1, "high": 2}},
            "errors": "scatter", "ignore": [{"low": 49, "high": 51}], "model": {"max_order": 8, "band": null}}})");
        const std::vector<Edit> edits{{"inputs", "u"},       {"method", "segments"}, {"time", "1:2"},
                                      {"errors", "scatter"}, {"ignore", "49:51"},    {"max-order", "8"}};
        QVERIFY(loadAnalysis(folder / "old.pagefit").analysis ==
                edited({.files = {folder / "in.csv"}}, edits));
    }

    void savesEverySettingInVersion3()
    {
        const ScratchFolder folder;
        folder.write("in.csv", "1,2");
        const Analysis old = edited({.files = {folder / "in.csv"}}, std::array{Edit{"segment", "64"}});
        for (const Edit& edit : {Edit{"method", "periods"}, Edit{"time", "1:2"}, Edit{"weights", "auto"},
                                 Edit{"errors", "scatter"}, Edit{"ignore", "49:51,99:101"},
                                 Edit{"poles", "none"}, Edit{"title", "=\"ü\""}}) {
            const Analysis analysis = edited(old, {&edit, 1});
            // Another method does not inherit the cut.
            QCOMPARE(analysis.import.recording->spectrum.segment.has_value(), edit.setting != "method");
            saveAnalysis(folder / "new.pagefit", analysis);
            QVERIFY(folder.read("new.pagefit").find("\"version\": 3") != std::string::npos);
            QVERIFY(folder.read("new.pagefit").find("\"method\"") != std::string::npos);
            QVERIFY(analysis != old && loadAnalysis(folder / "new.pagefit").analysis == analysis);
        }
    }

    void followsItsFolderWhenMoved()
    {
        const ScratchFolder folder;
        std::filesystem::create_directories(folder / "first/runs");
        folder.write("first/données.csv", "data");
        saveAnalysis(folder / "first/runs/all.pagefit", analysisOfTheSample(folder / "first/données.csv"));
        saveAnalysis(folder / "first/plain.json", {.files = {folder / "first/données.csv"}});
        std::filesystem::rename(folder / "first", folder / "moved");
        QVERIFY(loadAnalysis(folder / "moved/runs/all.pagefit").analysis ==
                analysisOfTheSample(folder / "moved/données.csv"));
        QVERIFY(loadAnalysis(folder / "moved/plain.json").analysis ==
                Analysis{.files = {folder / "moved/données.csv"}});
        QVERIFY(isAnalysisFile(folder / "moved/plain.json"));
        QVERIFY(!isAnalysisFile(folder / "moved/données.csv"));
    }

    void reportsAChangedInputOfTheSameSize()
    {
        const ScratchFolder folder;
        folder.write("in.csv", "1,2");
        saveAnalysis(folder / "run.pagefit", {.files = {folder / "in.csv"}});
        folder.write("in.csv", "1,3");
        const SavedAnalysis saved = loadAnalysis(folder / "run.pagefit");
        QCOMPARE(saved.changedInputs.size(), 1U);
        QVERIFY(saved.changedInputs[0].find("in.csv has changed") != std::string::npos);
    }

    void refuses_data()
    {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("after");
        QTest::addColumn<QString>("message");
        QTest::newRow("newer") << "\"version\": 3"
                               << "\"version\": 4"
                               << "Update pagefit";
        QTest::newRow("missing input") << "in.csv"
                                       << "gone.csv"
                                       << "gone.csv is missing";
        QTest::newRow("other JSON") << "pagefit-analysis"
                                    << "other"
                                    << "not a saved analysis";
        QTest::newRow("misspelt") << "gain_a"
                                  << "gains_a"
                                  << "settings.gains_a";
        QTest::newRow("row 0") << "\"exclude_rows\": []"
                               << "\"exclude_rows\": [0]"
                               << "from 1";
        QTest::newRow("wrong kind") << "\"gain_b\": []"
                                    << "\"gain_b\": 2"
                                    << "should be a list";
        QTest::newRow("unknown word") << "\"off\""
                                      << "\"drop\""
                                      << "off|mark|reject";
        QTest::newRow("syntax") << "\"inputs\":"
                                << "\"inputs\""
                                << "line 5";
    }

    void refuses()
    {
        QFETCH(QString, before);
        QFETCH(QString, after);
        QFETCH(QString, message);
        const ScratchFolder folder;
        folder.write("in.csv", "1,2");
        const std::string good = analysisFileText(folder / "run.pagefit", {.files = {folder / "in.csv"}});
        folder.write("run.pagefit", QString::fromStdString(good).replace(before, after).toStdString());
        try {
            std::ignore = loadAnalysis(folder / "run.pagefit");
            QFAIL("It was not refused.");
        } catch (const InputError& error) {
            QVERIFY2(QString(error.what()).contains(message) && QString(error.what()).contains("run.pagefit"),
                     error.what());
        }
    }
};

PAGEFIT_SUITE(AnalysisFileTest);

} // namespace pagefit

#include "analysis_file_test.moc"
