#include "tests/support/suite.h"

#include <filesystem>
#include <iostream>
#include <map>
#include <string>

namespace pagefit {
namespace {

auto& suites()
{
    static std::map<std::string, std::function<std::unique_ptr<QObject>()>> all;
    return all;
}

} // namespace

bool registerSuite(const char* sourceFile, std::function<std::unique_ptr<QObject>()> make) noexcept
{
    return suites().emplace(std::filesystem::path(sourceFile).stem().string(), std::move(make)).second;
}

int runSuites(int argc, char** argv)
{
    // After a crash Qt would attach a debugger, which can hang the run for good.
    qputenv("QTEST_DISABLE_STACK_DUMP", "1");
    if (argc > 1 && argv[1][0] != '-') {
        const auto suite = suites().find(argv[1]);
        if (suite == suites().end()) {
            std::cerr << "There is no suite named " << argv[1] << ".\n";
            return 1;
        }
        argv[1] = argv[0];
        return QTest::qExec(suite->second().get(), argc - 1, argv + 1) == 0 ? 0 : 1;
    }
    int failures = 0;
    for (const auto& [name, make] : suites())
        failures += QTest::qExec(make().get(), argc, argv);
    return failures == 0 ? 0 : 1;
}

} // namespace pagefit
