#pragma once

#include "io/formats/input_file.h"
#include "io/source.h"

namespace pagefit {

/// A file format. To add one, define a constant of this type in its own file, and name it in
/// format_table.cpp.
struct Format {
    std::string_view name;
    /// Judges by the first 4096 bytes, or all of a shorter file.
    bool (*recognises)(std::string_view head);
    /// Adds the file's arrays, skipped items and notes to an empty source. The caller sets ArrayInfo::file.
    void (*list)(const SharedFile& file, Source& source, const Progress& progress);
    /// Only for a format whose signature may lie beyond those first bytes.
    bool (*recognisesFurtherIn)(const InputFile& file) = nullptr;
};

/// In the order in which they are tried.
[[nodiscard]] std::span<const Format* const> formats();

} // namespace pagefit
