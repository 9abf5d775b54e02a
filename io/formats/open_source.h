#pragma once

#include "io/source/source.h"

namespace pagefit {

/// Recognises each file by its content and lists it. A folder stands for the files in it. Throws InputError,
/// also for a file that would have to be held in more memory than `memoryLimit` bytes.
[[nodiscard]] Source openSource(const std::vector<std::filesystem::path>& files,
                                const Progress& progress = {}, std::optional<std::size_t> memoryLimit = {});

/// The files of the commonest kind, as people sort them. Others are notes, pictures and results. Throws
/// InputError where there are none.
[[nodiscard]] std::vector<std::filesystem::path> filesInFolder(const std::filesystem::path& folder,
                                                               std::vector<std::string>& notes);

} // namespace pagefit
