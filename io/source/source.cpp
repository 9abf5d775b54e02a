#include "io/source/source.h"

#include "compute/base/errors.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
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

std::shared_ptr<Array> findArray(const Source& source, const std::string& name)
{
    const auto matching = [&](auto test) {
        std::vector<std::shared_ptr<Array>> found;
        std::copy_if(source.arrays.begin(), source.arrays.end(), std::back_inserter(found),
                     [&](const auto& array) { return test(array->info); });
        return found;
    };
    const auto means = [&](const std::string& listed) { return listed == name || listed == "/" + name; };
    auto found = matching([&](const ArrayInfo& info) { return means(info.name); });
    if (found.empty())
        found = matching([&](const ArrayInfo& info) {
            return info.name.ends_with(":" + name) || pathText(info.file.stem()) + ":" + info.name == name;
        });
    for (const SkippedItem& item : source.skipped)
        if (found.empty() && means(item.name))
            refuseSkipped(source, item);
    if (found.empty())
        found = matching([&](const ArrayInfo& info) { return lowerCase(info.name) == lowerCase(name); });

    if (found.size() == 1)
        return found.front();
    if (found.size() > 1)
        throw InputError(fmt::format("{}: '{}' could mean any of {}. Give one full name.", filesText(source),
                                     name, listArrays(found)));
    throw InputError(fmt::format("{}: there is no array named '{}'. {}", filesText(source), name,
                                 source.arrays.empty() ? "It holds no numbers."
                                                       : "Choose from: " + listArrays(source.arrays) + "."));
}

void refuseSkipped(const Source& source, const SkippedItem& item)
{
    throw InputError(fmt::format("{}: {} cannot be used: {}.", filesText(source), item.name, item.reason));
}

} // namespace pagefit
