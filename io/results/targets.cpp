#include "io/results/targets.h"

#include "compute/base/errors.h"
#include "io/analysis/analysis_file.h"
#include "io/files/input_file.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/formats/open_source.h"

#include <algorithm>

namespace pagefit {
namespace {

bool holdsMeasurement(const std::filesystem::path& path)
{
    try {
        // Text is known by its start, which spares reading it all.
        const InputFile file(path);
        for (const std::string_view start : {"page,axis,", "page;axis;", "\"mode\"", "{"})
            if (file.head().starts_with(start))
                return false;
        if (file.head().find("\npagefit") != std::string_view::npos && file.head().starts_with("    -1"))
            return false;
        const Source source = openSource({path});
        return !source.arrays.empty() && std::ranges::none_of(source.skipped, [](const SkippedItem& item) {
            return !item.texts.empty() && item.texts.front().find("\"pagefit_version\"") != std::string::npos;
        });
    } catch (const InputError&) {
        return false;
    }
}

} // namespace

void checkTargets(const std::vector<std::filesystem::path>& paths,
                  const std::vector<std::filesystem::path>& inputs, bool overwrite)
{
    StagedFiles trial(inputs);
    for (const std::filesystem::path& path : paths) {
        std::ignore = trial.stage(path);
        if (!overwrite && holdsMeasurement(path))
            throw InputError(pathText(path) + ": this file holds a measurement, and no result of pagefit's.",
                             {{"Choose another name, or replace it all the same", {{"overwrite"}}}});
    }
}

} // namespace pagefit
