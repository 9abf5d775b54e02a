#include "io/formats/open_source.h"

#include "compute/base/errors.h"
#include "compute/base/platform.h"
#include "io/files/limits.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/formats/foreign.h"
#include "io/formats/format.h"
#include "io/formats/tidy.h"
#include "io/formats/vendors.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace pagefit {
namespace {

[[noreturn]] void refuseUnknownFormat(const InputFile& file)
{
    if (file.head().starts_with("MATLAB "))
        file.refuse("the file is truncated or damaged: its MAT header is unreadable. Copy or save it again.");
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
    refuseForeignFormat(*file);
    const auto format = std::find_if(formats().begin(), formats().end(),
                                     [&](const Format* candidate) { return candidate->recognises(*file); });
    if (format == formats().end())
        refuseUnknownFormat(*file);

    Source source{.files = {path}};
    (*format)->list(file, source, progress);
    const auto damaged = std::ranges::find_if(source.skipped, &SkippedItem::damaged);
    if (source.arrays.empty() && damaged != source.skipped.end())
        file->refuse(damaged->reason + '.');
    tidyListing(source);
    describeVendorChannels(source);
    for (const auto& array : source.arrays) {
        array->info.file = path;
        for (const auto& element : array->info.elements)
            element->info.file = path;
    }
    for (const auto& column : source.columns)
        column->info.file = path;
    for (SkippedItem& item : source.skipped)
        item.file = path;
    for (StatedRate& rate : source.rates)
        rate.file = path;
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
    for (const auto& entry : std::filesystem::directory_iterator(absolutePath(path).parent_path(), ignored)) {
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
void qualifySharedNames(const Arrays& arrays)
{
    std::map<std::string, std::vector<ArrayInfo*>> holders;
    for (const auto& array : arrays)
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

std::string reasonOf(const InputFile& file, const InputError& error)
{
    // Every refusal of a file is its path, a colon and whole sentences.
    std::string_view reason = error.cause();
    reason.remove_prefix(std::min(reason.size(), pathText(file.path()).size() + 2));
    reason.remove_suffix(reason.ends_with('.') ? 1 : 0);
    return std::string(reason);
}

void listOrSkip(const InputFile& file, Source& source, const std::string& name,
                const std::function<void()>& list)
{
    const std::size_t arrays = source.arrays.size();
    try {
        list();
    } catch (const InputError& error) {
        if (source.arrays.size() + source.skipped.size() > maxListed)
            throw;
        const std::string reason = reasonOf(file, error);
        source.arrays.resize(arrays);
        source.skipped.push_back({.name = name, .reason = reason, .damaged = true});
        source.notes.push_back(fmt::format("{} is skipped: {}.", name, reason));
    }
}

std::vector<std::filesystem::path> filesInFolder(const std::filesystem::path& folder,
                                                 std::vector<std::string>& notes)
{
    std::map<std::string, std::vector<std::filesystem::path>> kinds;
    std::size_t count = 0;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
        const std::string name = pathText(entry.path().filename());
        const std::string kind = lowerCase(pathText(entry.path().extension()));
        if (entry.is_regular_file(ignored) && !name.starts_with('.') && !name.starts_with("~$") &&
            !isAmong(kind, {".pagefit", ".tdms_index", ".png", ".jpg", ".bmp", ".svg", ".pdf"})) {
            kinds[kind].push_back(entry.path());
            ++count;
        }
    }
    if (kinds.empty())
        throw InputError(pathText(folder) +
                         ": this folder holds no files to open. Name the one that holds the measurement.");
    auto& [kind, files] =
        *std::ranges::max_element(kinds, {}, [](const auto& each) { return each.second.size(); });
    std::ranges::sort(files);
    std::ranges::stable_sort(files, naturallyBefore,
                             [](const auto& file) { return pathText(file.filename()); });
    if (files.size() < count)
        notes.push_back(
            plainText(fmt::format("Of the {} files in {}, only the {} that end in '{}' are opened.", count,
                                  pathText(folder), files.size(), kind)));
    return std::move(files);
}

Source openSource(const std::vector<std::filesystem::path>& files, const Progress& progress,
                  std::optional<std::size_t> memoryLimit)
{
    std::vector<std::filesystem::path> paths =
        files.size() == 1 ? companionsOf(files.front()) : decltype(paths)();
    Source source;
    std::vector<std::filesystem::path> named;
    std::error_code ignored;
    for (const auto& file : files) {
        auto inside = std::filesystem::is_directory(file, ignored) ? filesInFolder(file, source.notes)
                                                                   : std::vector{file};
        moveToEnd(named, inside);
    }
    paths.insert(paths.begin(), named.begin(), named.end());
    std::set<std::filesystem::path> opened;
    for (const auto& path : paths) {
        if (!opened.insert(realPath(path, ignored)).second && !ignored)
            continue;
        progress.report("Opening", 0);
        source.savedAt.push_back(std::filesystem::last_write_time(path, ignored));
        Source part = listFile(path, progress, memoryLimit);
        moveToEnd(source.files, part.files);
        moveToEnd(source.arrays, part.arrays);
        moveToEnd(source.columns, part.columns);
        moveToEnd(source.skipped, part.skipped);
        moveToEnd(source.rates, part.rates);
        if (!source.geometry.add(part.geometry))
            part.notes.emplace_back("Its geometry puts nodes elsewhere than an earlier file's, which holds.");
        if (source.shapes.modes.empty())
            source.shapes = std::move(part.shapes);
        for (const std::string& note : part.notes)
            source.notes.push_back(named.size() > 1 ? plainText(pathText(path.filename())) + ": " + note
                                                    : note);
    }
    qualifySharedNames(source.arrays);
    qualifySharedNames(source.columns);
    joinSplitArrays(source);
    applyChannelTexts(source);
    return source;
}

} // namespace pagefit
