#pragma once

#include "tests/support/scratch_folder.h"
#include "tests/support/system.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

namespace pagefit {

struct ProgramRun {
    int status = -1; ///< -1 after a crash
    QString output;
    QString messages;

    [[nodiscard]] QJsonValue operator[](const char* key) const
    {
        return QJsonDocument::fromJson(output.toUtf8())[key];
    }
};

[[nodiscard]] inline QString builtProgram(const QString& name)
{
    return QCoreApplication::applicationDirPath() + '/' + name;
}

/// Runs a program in the folder, with no display.
inline ProgramRun runProgram(const ScratchFolder& folder, const QString& program, const QStringList& words)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    // Wine needs its display.
    if (!onWindows)
        for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
            environment.remove(name);
    environment.insert("PAGEFIT_CLI", builtProgram("pagefit-cli"));
    environment.insert("TMPDIR", folder.text());
    QProcess process;
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(folder.text());
    process.start(program, words, QIODevice::ReadWrite | QIODevice::Text);
    const bool ended = process.waitForFinished(600'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput(), process.readAllStandardError()};
}

inline ProgramRun runCli(const ScratchFolder& folder, const QString& line)
{
    return runProgram(folder, builtProgram("pagefit-cli"), QProcess::splitCommand(line));
}

} // namespace pagefit

/// Shows what the program said, where its exit status is not the one expected.
#define PAGEFIT_VERIFY_STATUS(run, expected)                                                                 \
    do {                                                                                                     \
        const ::pagefit::ProgramRun ended = (run);                                                           \
        QVERIFY2(ended.status == (expected),                                                                 \
                 qPrintable(QString::number(ended.status) + ": " + ended.messages + ended.output));          \
    } while (false)
