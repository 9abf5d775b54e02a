#include "compute/examples/noise.h"
#include "io/files/staged_files.h"
#include "io/results/writers/dataset.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/document/examples.h"
#include "ui/import/channel_table.h"

#include <QAbstractItemModelTester>
#include <fmt/core.h>

namespace pagefit {
namespace {

/// 4,096 samples without a rate. The motion is twice the force, but for a knock in samples 1,281 to 1,408.
std::string knockedRigCsv()
{
    Noise noise(1, 0);
    std::string text = "force,motion\n";
    for (int sample = 0; sample < 4096; ++sample) {
        const double force = noise.normal();
        text += fmt::format("{},{}\n", force, 2 * force + (sample / 128 == 10 ? 0.5 : 0.01) * noise.normal());
    }
    return text;
}

struct RecordingUser : WindowDriver {
    [[nodiscard]] QTableView& channels() { return widget<QTableView>("recordingChannels"); }

    void tick(int row, ChannelTable::Column role, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::mouseClick(channels().viewport(), Qt::LeftButton, modifiers,
                          channels().visualRect(channels().model()->index(row, role)).center());
    }
    void type(const QString& name, const QString& text)
    {
        QWidget* field = &widget(name);
        QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(field, text);
    }
    void waitForOutcome(const QString& words)
    {
        waitUntil([&] { return (label("recordingOutcome") + label("recordingDetails")).contains(words); });
    }
    void finishImport()
    {
        waitUntil([this] { return widget("importButton").isEnabled(); });
        click("importButton");
        settle();
    }
};

} // namespace

class RecordingPageTest : public QObject {
    Q_OBJECT
private slots:
    void takesAxesFromListsARangeOfChannelsAndEnter()
    {
        // Samples × runs × channels, which is not the default.
        Noise noise(1, 0);
        std::vector<double> samples(std::size_t{1024} * 2 * 9);
        std::ranges::generate(samples, [&] { return noise.normal(); });
        const ScratchFolder folder;
        StagedFiles files;
        writeDataset(files, folder / "rig.npz", {.arrays = {{"data", samples, {2, 9}}}});
        files.commit();

        RecordingUser user;
        user.document().openFiles({folder / "rig.npz"});
        user.settle();
        user.widget<QTabWidget>("importTabs").setCurrentIndex(1);
        QCOMPARE(user.channels().model()->rowCount(), 2);
        QTest::keyClick(&user.widget("recordingAxis3"), Qt::Key_Up);
        QCOMPARE(user.widget<QComboBox>("recordingAxis2").currentText(), "2 runs");
        user.type("recordingRate", "1000");
        user.tick(3, ChannelTable::Input);
        user.tick(0, ChannelTable::Output);
        user.tick(8, ChannelTable::Output, Qt::ShiftModifier);
        QTest::keyClick(&user.channels(), Qt::Key_Return);
        user.waitUntil([&document = user.document()] { return document.dataset() != nullptr; });
        const Batch& batch = user.document().dataset()->batch();
        QCOMPARE(batch.inputs.at(0).name, "data[4]");
        QCOMPARE(batch.outputs.size(), 8U);
    }

    void takesARecordingFromItsFileToAVerdict()
    {
        const ScratchFolder folder;
        folder.write("rig.csv", knockedRigCsv());
        RecordingUser user;
        user.document().openFiles({folder / "rig.csv"}, AfterOpening::Solve);
        user.settle();
        auto* table = static_cast<ChannelTable*>(user.channels().model());
        const QAbstractItemModelTester tester(table);
        user.waitUntil([&] { return table->preview(1) != nullptr; });
        QVERIFY(table->preview(1)->greatest > 5);
        QVERIFY(!user.widget("importButton").isEnabled());

        user.tick(0, ChannelTable::Input);
        user.tick(1, ChannelTable::Input);
        user.tick(1, ChannelTable::Output);
        QCOMPARE(table->roles(), (ChannelTable::Roles{{{"force"}, {"motion"}, {}}}));
        user.waitForOutcome("does not give the sample rate");
        QVERIFY(!user.widget("importButton").isEnabled());
        user.widget<QComboBox>("recordingMethod").setCurrentText("Segments");
        user.type("recordingRate", "256");
        user.waitForOutcome("63 rows · 65 pages, 0 to 128 Hz");
        user.type("recordingSegment", "5000");
        user.waitForOutcome("cannot be cut into segments of 5000");
        QVERIFY(!user.widget("importButton").isEnabled());
        user.type("recordingSegment", "128");
        user.type("recordingOverlap", "0");
        user.waitForOutcome("32 rows · 65 pages");
        user.finishImport();

        QCOMPARE(user.fit().shape, (Shape{32, 1, 1, 65}));
        QVERIFY(std::abs(user.fit().x[20] - 2.0) < 0.1);
        QVERIFY(user.statement("Experiment 11 (run 1, 5 to 5.5 s)") != nullptr);

        std::filesystem::remove(folder / "rig.csv");
        user.click("Import settings…");
        user.waitForOutcome("32 rows · 65 pages");
        user.type("recordingSegment", "256");
        user.waitForOutcome("16 rows · 129 pages");
        user.finishImport();
        QCOMPARE(user.fit().shape, (Shape{16, 1, 1, 129}));
        user.document().undoStack().undo();
        user.settle();
        QCOMPARE(user.fit().shape, (Shape{32, 1, 1, 65}));
    }

    void theExampleSwitchesBetweenTheEstimators()
    {
        RecordingUser user;
        user.document().openExample(examples().back());
        user.settle();
        QCOMPARE(user.document().dataset()->batch().references, 2U);
        QVERIFY(user.fit().summary.finding(FindingKind::WeakReference) == nullptr &&
                user.fit().summary.suspectRows.empty());
        const Buffer<Complex> closedLoop = user.fit().x;

        user.click("Import settings…");
        user.tick(4, ChannelTable::Reference);
        user.waitForOutcome("a separate test signal for each input");
        user.tick(5, ChannelTable::Reference);
        user.finishImport();
        QCOMPARE(user.document().dataset()->batch().references, 0U);
        QCOMPARE(user.fit().x.size(), closedLoop.size());
        QVERIFY(user.fit().x != closedLoop);
    }
};

PAGEFIT_SUITE(RecordingPageTest);

} // namespace pagefit

#include "recording_page_test.moc"
