#include "compute/base/platform.h"
#include "io/files/letters/wildcards.h"
#include "io/files/paths.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/support/system.h"

namespace pagefit {

class PathsTest : public QObject {
    Q_OBJECT
    using Paths = std::vector<std::filesystem::path>;

private slots:
    void wildcardsGiveFilesInNaturalOrder()
    {
        const ScratchFolder folder;
        for (const char* day : {"день 1", "день 2"})
            std::filesystem::create_directory(folder / day);
        for (const char* name : {"run10.csv", "RUN2.CSV", "run1.csv", "run1.txt", ".hidden.csv", "~$run1.csv",
                                 "день 1/測定.mat", "день 2/測定.mat", "день 2/other.mat"})
            folder.write(name, "");
        QCOMPARE(pathsMatching(folder / "*.csv"),
                 (Paths{folder / "run1.csv", folder / "RUN2.CSV", folder / "run10.csv"}));
        QCOMPARE(pathsMatching(folder / "run?.csv"), (Paths{folder / "run1.csv", folder / "RUN2.CSV"}));
        QCOMPARE(pathsMatching(folder / "день */測定.mat"),
                 (Paths{folder / "день 1/測定.mat", folder / "день 2/測定.mat"}));
        for (const char* itself : {"run1.txt", "*.wav", "missing.csv", "missing/*.csv"})
            QCOMPARE(pathsMatching(folder / itself), Paths{folder / itself});
    }

    void aWayLeadsBack_data()
    {
        QTest::addColumn<QString>("folder");
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("way");
        const auto add = [](const char* folder, const char* file, const char* way) {
            QTest::newRow(way) << folder << file << way;
        };
        if (!onWindows)
            return add("/rig/fits", "/rig/data/a.mat", "../data/a.mat");
        add(R"(C:\rig\fits)", R"(C:\rig\data\a.mat)", R"(..\data\a.mat)");
        add(R"(C:\)", R"(C:\b.mat)", "b.mat");
        add(R"(C:\rig)", R"(D:\rig\a.mat)", R"(D:\rig\a.mat)");
        add(R"(C:\rig)", R"(\\lab\rig\a.mat)", R"(\\lab\rig\a.mat)");
        add(R"(\\lab\rig\fits)", R"(\\lab\rig\a.mat)", R"(..\a.mat)");
        add(R"(\\lab\rig\fits)", R"(\\lab\other\a.mat)", R"(\\lab\other\a.mat)");
        add(R"(\\lab\rig\fits)", R"(C:\a.mat)", R"(C:\a.mat)");
    }

    void aWayLeadsBack()
    {
        QFETCH(QString, folder);
        QFETCH(QString, file);
        QFETCH(QString, way);
        QCOMPARE(pathText(wayFrom(folder.toStdString(), file.toStdString())), way.toStdString());
        const QString stored = way.replace('\\', '/');
        QCOMPARE(pathText(endOfWay(folder.toStdString(), stored.toStdString())), file.toStdString());
        QCOMPARE(pathText(absolutePath(file.toStdString())), file.toStdString());
    }
};

PAGEFIT_SUITE(PathsTest);

} // namespace pagefit

#include "paths_test.moc"
