#include "io/formats/open_source.h"

#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/formats/format.h"
#include "io/formats/tidy.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace pagefit {
namespace {

[[noreturn]] void refuseUnknownFormat(const InputFile& file)
{
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 7> known{{
        {"MATLAB ", "the file is truncated or damaged: its MAT header is unreadable. Copy or save it again."},
        {"Octave-1-", "this is Octave's own binary format. Save it with save -v7 or save -hdf5."},
        {"\x1f\x8b", "the file is packed with gzip. Unpack it first."},
        {"\xd0\xcf\x11\xe0", "this is a workbook or another office document. Save the sheet as CSV."},
        {"\x80\x04", "this is a Python pickle, which is never read. Save the arrays with numpy.savez."},
        {"\x80\x05", "this is a Python pickle, which is never read. Save the arrays with numpy.savez."},
        {"PAR1", "this is a Parquet file. Save the table as CSV."},
    }};
    for (const auto& [signature, advice] : known)
        if (file.head().starts_with(signature))
            file.refuse(advice);
    std::string names;
    for (const Format* format : formats())
        names += fmt::format("{}{}", names.empty() ? "" : ", ", format->name);
    file.refuse(fmt::format("the file is damaged, or in a format that pagefit does not read. Save it as one "
                            "of: {}, with text in UTF-8.",
                            names));
}

Source listFile(const std::filesystem::path& path, const Progress& progress,
                std::optional<std::size_t> memoryLimit)
{
    const auto file = std::make_shared<const InputFile>(path, memoryLimit);
    if (file->size() == 0)
        file->refuse("the file is empty. Copy or save it again.");
    const auto format = std::find_if(formats().begin(), formats().end(),
                                     [&](const Format* candidate) { return candidate->recognises(*file); });
    if (format == formats().end())
        refuseUnknownFormat(*file);

    Source source{.files = {path}};
    (*format)->list(file, source, progress);
    tidyListing(source);
    for (const auto& array : source.arrays)
        array->info.file = path;
    return source;
}

std::string withoutPart(const std::string& name)
{
    const auto part = splitPartName(name);
    return part ? part->whole : name;
}

/// B.npy beside A.npy, or run1_B.npy beside run1_A.npy; their parts, such as A_im.npy; and a frequency axis.
std::vector<std::filesystem::path> companionsOf(const std::filesystem::path& path)
{
    const std::string stem = withoutPart(pathText(path.stem()));
    const std::size_t side = stem.empty() ? std::string::npos : std::string_view("ABab").find(stem.back());
    const std::string prefix = stem.substr(0, stem.size() - 1);
    if (lowerCase(pathText(path.extension())) != ".npy" || side == std::string::npos ||
        !(prefix.empty() || prefix.ends_with('_') || prefix.ends_with('-')))
        return {};
    std::vector<std::filesystem::path> found;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(
             std::filesystem::absolute(path, ignored).parent_path(), ignored)) {
        const std::string name = withoutPart(pathText(entry.path().stem()));
        if (entry.path().extension() == path.extension() && name.starts_with(prefix) &&
            (name == stem || name == prefix + "BAba"[side] ||
             frequencyNameRank(name.substr(prefix.size()))) &&
            entry.is_regular_file(ignored))
            found.push_back(path.parent_path() / entry.path().filename());
    }
    std::ranges::sort(found);
    return found;
}

/// Puts STEM: before each name that several files hold, or the whole path where their stems agree too.
void qualifySharedNames(Source& source)
{
    std::map<std::string, std::vector<ArrayInfo*>> holders;
    for (const auto& array : source.arrays)
        holders[array->info.name].push_back(&array->info);
    for (const auto& [name, infos] : holders) {
        std::set<std::filesystem::path> files;
        std::set<std::filesystem::path> stems;
        for (const ArrayInfo* info : infos) {
            files.insert(info->file);
            stems.insert(info->file.stem());
        }
        if (files.size() == 1)
            continue;
        for (ArrayInfo* info : infos)
            info->name = plainText(pathText(stems.size() == files.size() ? info->file.stem() : info->file)) +
                         ":" + name;
    }
}

template <class T>
void moveToEnd(std::vector<T>& to, std::vector<T>& from)
{
    std::move(from.begin(), from.end(), std::back_inserter(to));
}

} // namespace

Source openSource(const std::vector<std::filesystem::path>& files, const Progress& progress,
                  std::optional<std::size_t> memoryLimit)
{
    std::vector<std::filesystem::path> paths =
        files.size() == 1 ? companionsOf(files.front()) : decltype(paths)();
    paths.insert(paths.begin(), files.begin(), files.end());
    Source source;
    for (const auto& path : paths) {
        std::error_code ignored;
        const auto isSame = [&](const auto& other) {
            return std::filesystem::equivalent(path, other, ignored);
        };
        if (std::any_of(source.files.begin(), source.files.end(), isSame))
            continue;
        progress.report("Opening", 0);
        source.savedAt.push_back(std::filesystem::last_write_time(path, ignored));
        Source part = listFile(path, progress, memoryLimit);
        moveToEnd(source.files, part.files);
        moveToEnd(source.arrays, part.arrays);
        moveToEnd(source.skipped, part.skipped);
        moveToEnd(source.notes, part.notes);
    }
    qualifySharedNames(source);
    joinSplitArrays(source);
    applyChannelTexts(source);
    return source;
}

} // namespace pagefit
