#include "compute/base/errors.h"
#include "io/files/staged_files.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/support/system.h"

#include <thread>

namespace pagefit {

class StagedFilesTest : public QObject {
    Q_OBJECT
    using Names = std::set<std::string>;

private slots:
    void changesNothingBeforeTheCommit()
    {
        const ScratchFolder folder;
        folder.write("old", "earlier");
        for (const bool committing : {false, true}) {
            {
                StagedFiles files;
                files.write(folder / "old", "later");
                files.write(folder / "new", "fresh");
                QCOMPARE(folder.read("old"), "earlier");
                if (committing)
                    files.commit();
            }
            QCOMPARE(folder.read("old"), committing ? "later" : "earlier");
            QCOMPARE(folder.names(), (committing ? Names{"new", "old"} : Names{"old"}));
        }
    }

    void followsALinkToAFileThatIsYetToBeWritten()
    {
        PAGEFIT_SKIP_ON_WINDOWS("Only an administrator may make a link on Windows.");
        const ScratchFolder folder;
        std::filesystem::create_directory(folder / "store");
        std::filesystem::create_symlink("store/result", folder / "link");
        std::filesystem::create_symlink("missing/result", folder / "astray");
        std::filesystem::create_symlink("ring", folder / "ring");
        StagedFiles files;
        QVERIFY_THROWS_EXCEPTION(InputError, files.write(folder / "astray", "lost"));
        QVERIFY_THROWS_EXCEPTION(InputError, files.write(folder / "ring", "lost"));
        files.write(folder / "link", "fresh");
        files.commit();
        QVERIFY(std::filesystem::is_symlink(folder / "link"));
        QCOMPARE(folder.read("store/result"), "fresh");
    }

    void undoesEarlierRenamesWhenOneFails()
    {
        const ScratchFolder folder;
        folder.write("old", "earlier");
        {
            StagedFiles files;
            for (const char* name : {"old", "new", "blocked"})
                files.write(folder / name, "later");
            std::filesystem::create_directory(folder / "blocked");
            QVERIFY_THROWS_EXCEPTION(std::runtime_error, files.commit());
        }
        QCOMPARE(folder.read("old"), "earlier");
        QCOMPARE(folder.names(), (Names{"blocked", "old"}));
    }

    void losesNothingWhileAnotherProgramHoldsAFile()
    {
        if (!onWindows)
            QSKIP("Only Windows keeps an open file from being replaced.");
        const ScratchFolder folder;
        folder.write("old", "earlier");
        folder.write("sheet", "earlier");
        {
            StagedFiles files;
            for (const char* name : {"old", "new", "sheet"})
                files.write(folder / name, "later");
            const std::ifstream spreadsheet(folder / "sheet");
            QVERIFY_THROWS_EXCEPTION(InputError, StagedFiles().write(folder / "sheet", "later"));
            QVERIFY_THROWS_EXCEPTION(std::runtime_error, files.commit());
        }
        QCOMPARE(folder.read("old") + folder.read("sheet"), "earlierearlier");
        QCOMPARE(folder.names(), (Names{"old", "sheet"}));
    }

    void waitsForAScannerThatHoldsTheNewFile()
    {
        const ScratchFolder folder;
        StagedFiles files;
        const std::filesystem::path temporary = files.stage(folder / "new");
        std::ofstream(temporary) << "later";
        std::ifstream scanner(temporary);
        const std::jthread scan([&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(200));
            scanner.close();
        });
        files.commit();
        QCOMPARE(folder.read("new"), "later");
    }

    void refusesBadTargets()
    {
        const ScratchFolder folder;
        folder.write("input", "data");
        folder.write("locked", "data");
        std::filesystem::permissions(folder / "locked", std::filesystem::perms::owner_read);
        if (onWindows)
            std::filesystem::create_hard_link(folder / "input", folder / "link");
        else
            std::filesystem::create_symlink("input", folder / "link");
        std::filesystem::create_directory(folder / "inner");
        StagedFiles files({folder / "input"});
        files.write(folder / "twice", "");
        for (const char* name :
             {"input", "link", "inner/../input", "inner", "missing/file", "input/file", "locked", "./twice"})
            QVERIFY_THROWS_EXCEPTION(InputError, files.write(folder / name, "results"));
    }

    void keepsLinksAndPermissions()
    {
        PAGEFIT_SKIP_ON_WINDOWS("Only an administrator may make a link on Windows.");
        const ScratchFolder folder;
        const auto ownerOnly = std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;
        folder.write("private", "earlier");
        std::filesystem::permissions(folder / "private", ownerOnly);
        std::filesystem::create_symlink("private", folder / "link");
        StagedFiles files;
        files.write(folder / "link", "later");
        files.commit();
        QVERIFY(std::filesystem::is_symlink(folder / "link"));
        QCOMPARE(folder.read("private"), "later");
        QCOMPARE(std::filesystem::status(folder / "private").permissions(), ownerOnly);
    }
};

PAGEFIT_SUITE(StagedFilesTest);

} // namespace pagefit

#include "staged_files_test.moc"
