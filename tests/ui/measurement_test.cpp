#include "compute/examples/bearing.h"
#include "compute/examples/noise.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/import/channel_table.h"

#include <fmt/core.h>

#include <numbers>
#include <random>

namespace pagefit {
namespace {

constexpr double rigRate = 500;

enum class TestSignal { Noise, Multisine, Sweep, Hits };

std::vector<double> testSignal(TestSignal kind)
{
    Noise noise(1, 0);
    std::vector<double> force(10'000);
    for (std::size_t sample = 0; sample < force.size(); ++sample) {
        const double time = static_cast<double>(sample) / rigRate;
        force[sample] = kind == TestSignal::Noise ? noise.normal() : 1e-4 * noise.normal();
        for (int line = 2; kind == TestSignal::Multisine && line < 200; ++line)
            force[sample] += std::cos(2 * std::numbers::pi * line * time + line * line * line) / 10;
        if (kind == TestSignal::Sweep)
            force[sample] += std::sin(2 * std::numbers::pi * (2 + 5 * time) * time);
        if (kind == TestSignal::Hits && (sample == 300 || sample == 2900 || sample == 5100 || sample == 7777))
            force[sample] += 1;
    }
    return force;
}

/// Twenty seconds of a resonance at 50 Hz, whose sensor goes no further than `range` from 8 to 9 s.
std::string resonanceCsv(TestSignal kind, double range = HUGE_VAL)
{
    Noise noise(2, 0);
    std::string text = "time,force,motion\n";
    std::array<double, 2> earlier{};
    for (double sample = 0; const double force : testSignal(kind)) {
        const double time = sample++ / rigRate;
        const double driven = range < HUGE_VAL && time >= 8 && time < 9 ? 8 * force : force;
        earlier = {1.8 * std::cos(2 * std::numbers::pi * 50 / rigRate) * earlier[0] - 0.81 * earlier[1] +
                       driven,
                   earlier[0]};
        text += fmt::format("{},{},{}\n", time, driven,
                            std::clamp(earlier[0] + 1e-3 * noise.normal(), -range, range));
    }
    return text;
}

} // namespace

struct RigUser : WindowDriver {
    RigUser(const std::string& csv, const std::string& method)
    {
        folder.write("rig.csv", csv);
        std::vector<Edit> edits{{"inputs", "force"}, {"outputs", "motion"}, {"method", method}};
        document().openFiles({folder / "rig.csv"}, AfterOpening::Solve,
                             method.empty() ? std::vector<Edit>() : edits);
        settle();
    }

    [[nodiscard]] const SpectrumSettings& spectrum()
    {
        return document().analysis().import.recording->spectrum;
    }
    [[nodiscard]] bool hasTab(const QString& text)
    {
        const auto& tabs = widget<QTabWidget>("views");
        for (int tab = 0; tab < tabs.count(); ++tab)
            if (tabs.tabText(tab) == text)
                return tabs.isTabVisible(tab);
        throw std::runtime_error("There is no such tab.");
    }
    [[nodiscard]] bool showsGreen()
    {
        return std::ranges::any_of(window.findChildren<StatementRow*>(), [](const StatementRow* row) {
            return row->isVisible() && row->statement().tone == Tone::Good;
        });
    }
    [[nodiscard]] QPoint atTime(double seconds)
    {
        auto& plot = widget<Plot>("time");
        return {qRound(plot.xAxis->coordToPixel(seconds)), plot.axisRect()->center().y()};
    }

    ScratchFolder folder;
};

/// From a raw recording to a verdict on the measurement.
class MeasurementTest : public QObject {
    Q_OBJECT
private slots:
    void theDialogRecognisesTheTestSignalWithNothingTyped()
    {
        RigUser user(resonanceCsv(TestSignal::Multisine), "");
        QCOMPARE(user.widget<QComboBox>("recordingMethod").currentText(), "Automatic");
        QAbstractItemModel& table = *user.widget<QTableView>("recordingChannels").model();
        for (const auto& [name, role] :
             {std::pair{"force", ChannelTable::Input}, {"motion", ChannelTable::Output}})
            table.setData(table.match(table.index(0, 0), Qt::DisplayRole, name).front().siblingAtColumn(role),
                          Qt::Checked, Qt::CheckStateRole);
        user.waitUntil([&] { return user.widget("importButton").isEnabled(); });
        QCOMPARE(user.label("recordingOutcome"), "Multisine, 20 periods of 1 s");
        user.click("importButton");
        user.settle();
        QCOMPARE(user.label("recognised"), "Multisine, 20 periods of 1 s");
        QVERIFY(user.widget<Plot>("response").hasData());
        // The first period holds the start-up.
        QVERIFY(user.statement("Measured soundly") && user.fit().shape.rows == 19);
        user.click("Import settings…");
        QCOMPARE(user.widget<QComboBox>("recordingMethod").currentText(), "Automatic");
        user.waitUntil([&] { return user.widget("importButton").isEnabled(); });
        user.click("importButton");
        user.settle();

        user.click("Keep all periods", "The start-up is left out.");
        user.settle();
        QVERIFY(user.statement("Measured with doubts"));
        user.click("Exclude", "Experiment 1 ");
        user.settle();
        QVERIFY(user.statement("Measured soundly"));
    }

    void aRemedyThatChangesTheImportCanBeUndone()
    {
        RigUser user(resonanceCsv(TestSignal::Hits), "segments");
        const Analysis before = user.document().analysis();
        QVERIFY(user.statement("Not measured soundly") && !user.showsGreen());
        user.click("Use a row for each hit", "do not suit hits.");
        user.settle();
        QCOMPARE(user.fit().shape.rows, 4U);
        QVERIFY(user.statement("Measured soundly") && user.showsGreen());

        user.press(Qt::Key_Z, Qt::ControlModifier);
        user.settle();
        QVERIFY(user.document().analysis() == before && user.statement("Not measured soundly"));
        // An undo that overtakes the redo's import wins.
        user.press(Qt::Key_Y, Qt::ControlModifier);
        user.press(Qt::Key_Z, Qt::ControlModifier);
        user.settle();
        QVERIFY(user.document().analysis() == before);
        user.press(Qt::Key_Y, Qt::ControlModifier);
        user.settle();
        QCOMPARE(user.spectrum().method, "impacts");
    }

    void showsClippingAndADragLeavesItOut()
    {
        RigUser user(resonanceCsv(TestSignal::Noise, 20), "auto");
        QVERIFY(!user.showsGreen());
        user.click("Show", "'motion' is clipped.");
        user.settle();
        auto& plot = user.widget<Plot>("time");
        QVERIFY(plot.xAxis->range().lower > 7 && plot.xAxis->range().upper < 10);

        user.press(Qt::Key_R);
        user.settle();
        dragIn(plot, user.atTime(10), user.atTime(19));
        user.settle();
        QVERIFY(std::abs(user.spectrum().time->low - 10) < 0.1 &&
                std::abs(user.spectrum().time->high - 19) < 0.1);
        QVERIFY(user.statement("Measured soundly"));
        QCOMPARE(plot.xAxis->range(), QCPRange(0, 20));

        user.click("clear time");
        user.settle();
        QVERIFY(!user.spectrum().time && user.statement("is clipped"));
        user.clickTab("Response");
        QCOMPARE(user.view().tool(), DragTool::Zoom);
    }

    void aClickSelectsTheRowAtThatTime()
    {
        RigUser user(resonanceCsv(TestSignal::Multisine), "periods");
        user.clickTab("Time");
        auto& plot = user.widget<Plot>("time");
        QTest::mouseClick(&plot, Qt::LeftButton, {}, user.atTime(6.5));
        QVERIFY(user.view().row() == 6U);
        const QImage included = plot.grab().toImage();
        user.press(Qt::Key_X);
        user.settle();
        QVERIFY(user.fit().options.excludedRows == std::set<std::size_t>{6});
        QVERIFY(plot.grab().toImage() != included);
        QCOMPARE(plot.data().at(2).values, testSignal(TestSignal::Multisine));
    }

    void hidesWhatDoesNotApply()
    {
        RigUser user(resonanceCsv(TestSignal::Sweep), "auto");
        QCOMPARE(user.spectrum().method, "local");
        QVERIFY(user.hasTab("Time") && user.hasTab("Outliers"));
        QVERIFY(user.widget("reject").isEnabled() && !user.widget("weigh").isEnabled());
        user.open(simulateBearing(41).batch);
        QVERIFY(!user.hasTab("Time") && user.hasTab("Outliers"));
    }

    void foldsAllButTheGravestFinding()
    {
        WindowDriver user;
        user.open(simulateBearing(301).batch);
        const auto rowsShown = [&] {
            return std::ranges::count_if(user.window.findChildren<StatementRow*>(), &QWidget::isVisible);
        };
        QCOMPARE(rowsShown(), 3 + 1);
        QCOMPARE(user.widget<QPushButton>("unfold").text(), "2 more");
        user.click("unfold");
        QCOMPARE(rowsShown(), 3 + 3);
    }

    void weighsByNoiseUntilUndone()
    {
        WindowDriver user;
        user.open(simulateBearing(301).batch);
        user.click("weigh");
        user.settle();
        QVERIFY(user.fit().rowWeights.at(16) < user.fit().rowWeights.at(0) / 4);
        user.press(Qt::Key_Z, Qt::ControlModifier);
        user.settle();
        QVERIFY(user.fit().rowWeights.empty() && !user.widget<QCheckBox>("weigh").isChecked());
    }

    void anEnvelopeLosesNoSample()
    {
        Noise noise(3, 0);
        std::vector<double> samples(70'001);
        std::ranges::generate(samples, [&] { return noise.normal(); });
        samples[5] = NAN;
        samples[40'000] = HUGE_VAL;
        const Envelope envelope(samples);
        std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable on purpose
        for (int trial = 0; trial < 200; ++trial) {
            const std::size_t first = random() % samples.size();
            const std::size_t end =
                first + random() % (samples.size() - first + 1) / (trial % 3 == 0 ? 300 : 1);
            Extent expected;
            for (const double sample : std::span(samples).first(end).subspan(first))
                expected.include(std::isfinite(sample) ? sample : NAN);
            Extent joined;
            for (const Extent part : envelope.parts(first, end, 1 + random() % 900))
                joined.include(part);
            QVERIFY(envelope.extent(first, end) == expected && joined == expected);
        }
    }
};

PAGEFIT_SUITE(MeasurementTest);

} // namespace pagefit

#include "measurement_test.moc"
