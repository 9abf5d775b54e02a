#pragma once

#include "compute/base/errors.h"
#include "io/files/input_file.h"
#include "io/source/source.h"

namespace pagefit {

/// A file format. To add one, define a constant of this type in its own file, and name it in
/// format_table.cpp.
struct Format {
    std::string_view name;
    /// Judges by the content, mostly by InputFile::head().
    bool (*recognises)(const InputFile& file);
    /// Adds the file's arrays, skipped items and notes to an empty source. The caller sets ArrayInfo::file.
    void (*list)(const SharedFile& file, Source& source, const Progress& progress);
};

/// A refusal of this file without its path and its full stop, as the reason for skipping something.
[[nodiscard]] std::string reasonOf(const InputFile& file, const InputError& error);

/// Runs `list`. Where that finds damage, the item is skipped with the reason, and the rest of the file stays
/// of use.
void listOrSkip(const InputFile& file, Source& source, const std::string& name,
                const std::function<void()>& list);

/// In the order in which they are tried.
[[nodiscard]] std::span<const Format* const> formats();

} // namespace pagefit
