#include "compute/base/platform.h"
#include "tests/support/suite.h"

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>

int main(int argc, char** argv)
{
    qputenv("QT_QPA_PLATFORM", pagefit::screenForReports());
    // The system's own dialogs cannot be driven.
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(argc, argv);
    // The tests must neither read nor change the preferences of whoever runs them.
    const QTemporaryDir preferences;
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, preferences.path());
    return pagefit::runSuites(argc, argv);
}
