#include "io/source/source.h"

#include "compute/base/errors.h"
#include "io/files/paths.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <numeric>

namespace pagefit {

std::size_t ArrayInfo::size() const
{
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

std::optional<std::filesystem::path> changedFile(const Source& source)
{
    for (std::size_t i = 0; i < source.savedAt.size(); ++i) {
        std::error_code gone;
        if (std::filesystem::last_write_time(source.files[i], gone) != source.savedAt[i] && !gone)
            return source.files[i];
    }
    return std::nullopt;
}

void requireUnchanged(const Source& source)
{
    if (const auto file = changedFile(source))
        throw InputError(pathText(*file) + ": the file has changed since it was opened. Open it again.");
}

void refuseSkipped(const Source& source, const SkippedItem& item)
{
    throw InputError(fmt::format("{}: {} cannot be used: {}.",
                                 item.file.empty() ? filesText(source) : pathText(item.file), item.name,
                                 item.reason));
}

} // namespace pagefit
