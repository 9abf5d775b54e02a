#pragma once

#include "io/import/open_analysis.h"

namespace pagefit {

/// An analysis on another day's files, in place of its own. What belongs to the old measurement alone is left
/// behind: the experiments that were excluded, and the notes. An array that is named after a file follows to
/// the new file of a like name, and a note says which. Throws InputError where the names do not tell.
[[nodiscard]] OpenRequest requestApplying(Analysis analysis, std::vector<std::filesystem::path> files,
                                          std::span<const Edit> edits = {});

} // namespace pagefit
