#pragma once

#include "io/analysis/analysis_file.h"
#include "io/import/import.h"

/// The one way from what the user names to an input.
namespace pagefit {

struct OpenRequest : SavedAnalysis {
    std::shared_ptr<const Source> source = {}; ///< null until the files have been listed
    std::optional<std::size_t> memoryLimit = {};
    std::size_t extraBytesPerCell = 0;   ///< what the caller will keep for each row of each page
    std::vector<std::string> notes = {}; ///< for those of the import
};

/// The saved analysis among the files or else `start`, with the other files and the edits on top.
[[nodiscard]] OpenRequest requestFor(std::vector<std::filesystem::path> files, std::span<const Edit> edits,
                                     Analysis start = {});

/// Lists and imports the files, leaves room for the fit within the memory limit, and fills in the request's
/// open choices. After ChoiceNeeded the request holds its source, and can be edited and opened again.
[[nodiscard]] Input openAnalysis(OpenRequest& request, const Progress& progress = {});

} // namespace pagefit
