#include "io/files/staged_files.h"
#include "io/series/rotor_example.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/commands/file_commands.h"
#include "ui/document/series_session.h"
#include "ui/export/report.h"
#include "ui/style/text.h"

#include <QTableView>

namespace pagefit {

class SeriesWindowTest : public QObject {
    Q_OBJECT

    ScratchFolder m_folder;

    static void waitForSeries(WindowDriver& user, std::size_t members)
    {
        const SeriesSession& session = user.document().series();
        user.waitUntil([&] {
            return session.series() && session.series()->members.size() == members && session.isCurrent() &&
                   session.shownPlace() && user.document().hasResponse();
        });
        user.settle();
    }

private slots:
    void initTestCase()
    {
        std::filesystem::create_directory(m_folder / "speeds");
        StagedFiles files;
        for (const auto& [name, speed] :
             {std::pair{"speeds/b.npz", 12000.0}, {"speeds/a.npz", 15500.0}, {"later.npz", 4000.0}})
            writeDataset(files, m_folder / name, rotorDataset({speed}));
        files.commit();
    }

    void aFolderOfLikeFilesIsOfferedAsASeries()
    {
        WindowDriver user;
        user.window.files().open({fromPath(m_folder / "speeds")});
        user.waitUntil([&] { return user.window.findChild<QPushButton*>("asSeries") != nullptr; });
        user.click("asSeries");
        user.waitUntil([&] { return user.window.findChild<QDialog*>("importDialog") != nullptr; });
        QCOMPARE(user.widget<QDialog>("importDialog").windowTitle(), "Import a.npz");
    }

    void changesReachAllMembersButExclusionsOnlyOne()
    {
        WindowDriver user;
        SeriesSession& session = user.document().series();
        session.open([folder = m_folder / "speeds"](const Progress&) {
            return planSeries({folder}, std::vector<Edit>{{"inputs", "current"},
                                                          {"outputs", "position"},
                                                          {"reference", "excitation"},
                                                          {"model-band", "150:300"}});
        });
        waitForSeries(user, 2);
        QCOMPARE(user.document().dataset()->title, "b.npz");
        QCOMPARE(session.series()->criticalSpeeds.size(), 1U);
        QCOMPARE(user.widget<Plot>("campbell").data().front().values, (std::vector{12000.0, 15500.0}));
        QVERIFY(!user.document().hasUnsavedChanges());

        auto& members = user.widget<QTableView>("members");
        QTest::mouseClick(members.viewport(), Qt::LeftButton, {},
                          members.visualRect(members.model()->index(1, 0)).center());
        user.waitUntil(
            [&] { return user.document().dataset()->title == "a.npz" && user.document().isSolved(); });
        user.document().setRowsExcluded({2}, true);
        user.trigger("Ignore a stretch of lines…");
        user.settle();
        QTest::keyClicks(&user.widget<QLineEdit>("ignore"), "400:410");
        QTest::keyClick(&user.widget<QLineEdit>("ignore"), Qt::Key_Return);
        user.document().applyRemedy({"limit", {{"peak-limit", "1.1"}}});
        session.add({m_folder / "later.npz"});
        waitForSeries(user, 3);
        QVERIFY(members.model()
                    ->index(0, 0)
                    .data(Qt::AccessibleDescriptionRole)
                    .toString()
                    .contains("Over the limit"));
        QVERIFY(user.document().hasUnsavedChanges());
        QVERIFY(reportFile(user.document(), user.window.modelling(), user.window.plots(), false)
                    .startsWith("%PDF"));

        user.window.files().saveAs();
        user.answerFileDialog(m_folder / "all.pagefit");
        user.waitUntil([&] { return !user.document().hasUnsavedChanges(); });
        const Series saved = runSeries(planSeries({m_folder / "all.pagefit"}));
        QCOMPARE(saved.members.size(), 3U);
        for (const Member& member : saved.members) {
            const FitOptions options = member.outcome.value_or(Outcome()).analysis.options;
            QCOMPARE(options.ignored, (std::vector<Band>{{400, 410}}));
            QCOMPARE(options.excludedRows.size(), member.name == "a.npz" ? 1U : 0U);
        }
    }
};

PAGEFIT_SUITE(SeriesWindowTest);

} // namespace pagefit

#include "series_window_test.moc"
