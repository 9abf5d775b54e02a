#pragma once

#include <QObject>
#include <QTest>

#include <functional>
#include <memory>

namespace pagefit {

bool registerSuite(const char* sourceFile, std::function<std::unique_ptr<QObject>()> make) noexcept;

/// Runs the suite named by the first argument (its file's stem), or all of them. Qt Test gets the rest.
int runSuites(int argc, char** argv);

} // namespace pagefit

/// Adds a Qt Test class to its folder's test program.
#define PAGEFIT_SUITE(Class)                                                                                 \
    const bool registered##Class =                                                                           \
        ::pagefit::registerSuite(__FILE__, [] { return std::make_unique<Class>(); })
