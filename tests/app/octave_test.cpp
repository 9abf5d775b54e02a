#include "tests/app/program.h"
#include "tests/support/suite.h"

#include <QStandardPaths>

namespace pagefit {

class OctaveTest : public QObject {
    Q_OBJECT
private slots:
    void pagefitAgreesWithBackslash()
    {
        const QString octave = QStandardPaths::findExecutable("octave-cli");
        if (octave.isEmpty())
            QSKIP("Octave is not installed.");
        const ScratchFolder folder;
        const auto inCheckout = [](const char* name) {
            return QString::fromStdU16String(checkoutFile(name).u16string());
        };
        PAGEFIT_VERIFY_STATUS(runProgram(folder, octave,
                                         {"--norc", "--no-history", "--path", inCheckout("scripts/matlab"),
                                          inCheckout("tests/app/check_pagefit.m")}),
                              0);
        // Its temporary files were made here.
        QVERIFY(folder.names().empty());
    }
};

PAGEFIT_SUITE(OctaveTest);

} // namespace pagefit

#include "octave_test.moc"
