#include "app/options/program.h"

#include "app/options/arguments.h"
#include "compute/base/errors.h"
#include "compute/base/platform.h"
#include "io/files/staged_files.h"

#include <iostream>

namespace pagefit {
namespace {

const char* runningProgram = "";

/// Tells of the exception in flight, and allocates nothing to do so.
ExitStatus tellFailure(const std::function<void(const char*)>& alsoTell)
{
    try {
        throw;
    } catch (const std::exception& error) {
        const char* message =
            dynamic_cast<const std::bad_alloc*>(&error) != nullptr
                ? "There is not enough memory. Take fewer pages with --pages, or set --memory-limit."
                : error.what();
        std::cerr << runningProgram << ": " << message << '\n';
        if (alsoTell)
            alsoTell(message);
        return dynamic_cast<const InputError*>(&error) != nullptr ? ExitStatus::Refused : ExitStatus::Failed;
    }
}

} // namespace

int runMain(const char* program, const std::function<ExitStatus()>& work,
            const std::function<void(const char*)>& alsoTell)
{
    runningProgram = program;
    // Libraries let an exception escape from their threads when memory runs out.
    std::set_terminate([] {
        StagedFiles::abandonAll();
        if (std::current_exception())
            std::_Exit(static_cast<int>(tellFailure({})));
        std::abort();
    });
    try {
        prepareProcess(StagedFiles::abandonAll);
        const ExitStatus status = work();
        if (!std::cout.flush())
            throw std::runtime_error("Standard output could not be written.");
        return static_cast<int>(status);
    } catch (const HelpShown&) {
        return 0;
    } catch (const std::exception&) {
        return static_cast<int>(tellFailure(alsoTell));
    }
}

} // namespace pagefit
