#include "compute/examples/bearing.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/commands/file_dialogs.h"
#include "ui/document/examples.h"
#include "ui/window/dock_state.h"

namespace pagefit {
namespace {

QString preferencesFile()
{
    return QSettings(QSettings::IniFormat, QSettings::UserScope, "pagefit", "pagefit").fileName();
}

/// Copies, key by key, what release 1.0.0 wrote.
void storeVersion1()
{
    const QSettings released(QDir(checkoutFile("tests/ui/samples/preferences_1.ini")).path(),
                             QSettings::IniFormat);
    QSettings stored(preferencesFile(), QSettings::IniFormat);
    stored.clear();
    for (const QString& key : released.allKeys())
        stored.setValue(key, released.value(key));
}

} // namespace

class PreferencesTest : public QObject {
    Q_OBJECT
private slots:
    void cleanup()
    {
        QSettings(preferencesFile(), QSettings::IniFormat).clear();
        applyTheme(lightTheme());
    }

    void readsVersion1Whole()
    {
        storeVersion1();
        QCOMPARE(Preferences(Memory::Remember).recentFiles(), QList<QStringList>{{"/data/bearing.npz"}});
        // Qt drops the geometry of a screen of quite another width.
        if (QApplication::primaryScreen()->size().width() == 800)
            QCOMPARE(MainWindow().height(), 700);
        WindowDriver user(Memory::Remember);
        QVERIFY(currentTheme().dark);
        QCOMPARE(dialogFolder(), "/data");
        user.open(simulateBearing(21).batch);
        QVERIFY(user.view().logAxis());
        QVERIFY(user.window.findChild<QDockWidget*>("Experiments")->isHidden());
        QVERIFY(!user.window.findChild<QDockWidget*>("Data")->isHidden());
    }

    void theInspectorOpensOnAClickAndThenStaysAsItIsLeft()
    {
        for (const bool first : {true, false}) {
            WindowDriver user(Memory::Remember);
            user.open(simulateBearing(21).batch);
            auto* inspector = user.window.findChild<QDockWidget*>("Page inspector");
            QVERIFY(inspector->isHidden());
            auto& plot = user.widget<Plot>("residuals");
            QTest::mouseClick(&plot, Qt::LeftButton, {}, plot.axisRect()->center());
            QCOMPARE(inspector->isVisible(), first);
            inspector->close();
            QVERIFY(user.window.close());
        }
    }

    void leavesALaterVersionAlone()
    {
        storeVersion1();
        QSettings(preferencesFile(), QSettings::IniFormat).setValue("version", Preferences::version + 1);
        QVERIFY(MainWindow().close());
        QVERIFY(!currentTheme().dark);
        QCOMPARE(QSettings(preferencesFile(), QSettings::IniFormat).value("version").toInt(),
                 Preferences::version + 1);
    }

    void keepsEveryLayoutThatTheUserCanMake()
    {
        QMainWindow window;
        QList<QDockWidget*> docks;
        const QStringList names{"Data", "Experiments", "Page inspector"};
        for (const QString& name : names) {
            docks.append(new QDockWidget(&window));
            docks.back()->setObjectName(name);
            window.addDockWidget(Qt::RightDockWidgetArea, docks.back());
        }
        window.setCentralWidget(new QWidget);
        window.show();
        QVERIFY(isSoundDockState(window.saveState(), names));
        window.tabifyDockWidget(docks[0], docks[1]);
        QVERIFY(isSoundDockState(window.saveState(), names));
        window.addDockWidget(Qt::LeftDockWidgetArea, docks[2]);
        docks[2]->hide();
        const QByteArray state = window.saveState();
        QVERIFY(isSoundDockState(state, names));
        for (qsizetype size = 0; size < state.size(); ++size)
            QVERIFY(!isSoundDockState(state.first(size), names));
    }

    void damageNeverGivesAWindowLargerThanTheScreen()
    {
        const int largest = std::max(1500, QApplication::primaryScreen()->size().width() + 100);
        // Each round spoils other bytes of every stored layout.
        for (qsizetype first = 0; first < 44; ++first) {
            storeVersion1();
            QSettings stored(preferencesFile(), QSettings::IniFormat);
            stored.setValue("theme", "light");
            const QStringList keys = stored.allKeys().filter("layout/");

            for (const QString& key : keys) {
                QByteArray bytes = stored.value(key).toByteArray();
                for (qsizetype place = first; place < bytes.size(); place += 44)
                    bytes[place] = 0x7f;
                stored.setValue(key, bytes);
            }
            stored.sync();
            MainWindow window;
            window.show();
            window.document().openExample(bearingEntry(5), AfterOpening::Wait);
            QVERIFY(QTest::qWaitFor([&] { return !window.document().isBusy(); }));
            QApplication::processEvents();
            for (const QWidget* shown : QApplication::topLevelWidgets())
                QVERIFY2(!shown->isVisible() || std::max(shown->width(), shown->height()) < largest,
                         qPrintable(QString::number(first)));
        }
    }
};

PAGEFIT_SUITE(PreferencesTest);

} // namespace pagefit

#include "preferences_test.moc"
