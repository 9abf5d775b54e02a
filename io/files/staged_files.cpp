#include "io/files/staged_files.h"

#include "compute/base/errors.h"
#include "compute/base/platform.h"
#include "io/files/paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <mutex>
#include <random>
#include <set>
#include <utility>

namespace pagefit {
namespace {

namespace fs = std::filesystem;

/// Never destroyed, as a signal may come while the program exits.
struct Stagings {
    std::recursive_mutex mutex;
    std::set<const StagedFiles*> all;
};

Stagings& stagings()
{
    static auto* const only = new Stagings;
    return *only;
}

bool isOneOfFiles(const fs::path& file, const std::vector<fs::path>& files)
{
    std::error_code error;
    return std::ranges::any_of(files,
                               [&](const fs::path& other) { return fs::equivalent(file, other, error); });
}

std::string lastSystemError()
{
    return errno == 0 ? "the write failed" : std::generic_category().message(errno);
}

/// The name does not hold the target's, which may be as long as a name can be.
fs::path scratchPathBeside(const fs::path& target)
{
    std::random_device random;
    return target.parent_path() / fmt::format(".pagefit-{:08x}{:08x}.tmp", random(), random());
}

[[noreturn]] void refuseTarget(const fs::path& target, std::string_view cause)
{
    throw InputError(fmt::format("{}: {}", pathText(target), cause));
}

/// The file that a write to `target` should replace, with links followed.
fs::path resolveTarget(const fs::path& target, const std::vector<fs::path>& inputs)
{
    std::error_code error;
    if (isOneOfFiles(target, inputs))
        refuseTarget(target, "this is an input, which pagefit never overwrites. Choose another name.");
    const fs::file_status status = fs::status(target, error);
    if (fs::exists(status) && !fs::is_regular_file(status))
        refuseTarget(target, "this is a folder or a device, not a file. Choose another name.");
    if (fs::exists(status) && (status.permissions() & fs::perms::owner_write) == fs::perms::none)
        refuseTarget(target, "this file is read-only. Choose another name, or allow writing to it.");
    if (isHeldOpen(target))
        refuseTarget(target, "this file is open in another program. Close it there, or choose another name.");
    fs::path file = absolutePath(target);
    // A link may lead to a file that is yet to be written. A ring of links has another status.
    while (status.type() == fs::file_type::not_found && fs::is_symlink(file, error))
        file = file.parent_path() / fs::read_symlink(file);
    if (!fs::is_directory(file.parent_path(), error))
        refuseTarget(target, "its folder does not exist. Create the folder, or choose another.");
    fs::path resolved = realPath(file, error);
    if (error)
        refuseTarget(target, fmt::format("cannot be written ({}). Choose another name.", error.message()));
    return resolved;
}

/// Keeps an earlier file within reach until every rename has worked.
class EarlierFile {
public:
    explicit EarlierFile(fs::path target) : m_target(std::move(target))
    {
        if (!fs::is_regular_file(m_target))
            return;
        m_kept = scratchPathBeside(m_target);
        std::error_code noLinks;
        // A link to a file that is held open could not be removed again.
        if (!isHeldOpen(m_target))
            fs::create_hard_link(m_target, m_kept, noLinks);
        if (!fs::exists(m_kept, noLinks))
            renameFile(m_target, m_kept);
    }

    void restore() const
    {
        std::error_code error;
        if (!m_kept.empty())
            fs::rename(m_kept, m_target, error);
        else if (fs::is_regular_file(m_target, error))
            fs::remove(m_target, error);
        if (!error)
            discard();
    }

    void discard() const
    {
        std::error_code ignored;
        fs::remove(m_kept, ignored);
    }

private:
    fs::path m_target;
    fs::path m_kept;
};

} // namespace

StagedFiles::StagedFiles(std::vector<fs::path> inputs) : m_inputs(std::move(inputs))
{
    const std::scoped_lock lock(stagings().mutex);
    stagings().all.insert(this);
}

StagedFiles::~StagedFiles()
{
    const std::scoped_lock lock(stagings().mutex);
    stagings().all.erase(this);
    std::error_code ignored;
    for (const Entry& entry : m_entries)
        fs::remove(entry.temporary, ignored);
}

void StagedFiles::abandonAll()
{
    stagings().mutex.lock();
    std::error_code ignored;
    for (const StagedFiles* files : stagings().all)
        for (const Entry& entry : files->m_entries)
            fs::remove(entry.temporary, ignored);
}

void StagedFiles::retire(const fs::path& file)
{
    if (std::error_code error; fs::is_regular_file(file, error) && !isOneOfFiles(file, m_inputs))
        m_retired.push_back(file);
}

fs::path StagedFiles::stage(const fs::path& target)
{
    const fs::path resolved = resolveTarget(target, m_inputs);
    if (std::ranges::find(m_entries, resolved, &Entry::target) != m_entries.end())
        refuseTarget(target, "this file is named twice. Name each output once.");
    fs::path temporary = scratchPathBeside(resolved);
    const std::scoped_lock lock(stagings().mutex);
    errno = 0;
    if (!std::ofstream(temporary, std::ios::binary)) {
        if (errno == ENOSPC)
            throw writeFailure(target);
        refuseTarget(target,
                     fmt::format("cannot be written ({}). Choose another folder.", lastSystemError()));
    }
    m_entries.push_back({resolved, temporary});
    std::error_code ignored;
    if (const fs::file_status earlier = fs::status(resolved, ignored); fs::exists(earlier))
        fs::permissions(temporary, earlier.permissions(), ignored);
    return temporary;
}

void StagedFiles::write(const fs::path& target, const std::function<void(std::ostream&)>& fill)
{
    std::ofstream stream(stage(target), std::ios::binary);
    try {
        errno = 0;
        stream.imbue(std::locale::classic());
        stream.exceptions(std::ios::failbit | std::ios::badbit);
        fill(stream);
        stream.close();
    } catch (const std::ios::failure&) {
        throw writeFailure(target);
    }
}

void StagedFiles::write(const fs::path& target, std::string_view content)
{
    write(target, [&](std::ostream& stream) { stream << content; });
}

void StagedFiles::commit()
{
    // Otherwise a power cut could leave an empty file in place of the earlier one.
    for (const Entry& entry : m_entries)
        if (fs::is_regular_file(entry.target) && !flushToDisk(entry.temporary))
            throw writeFailure(entry.target);
    const std::scoped_lock lock(stagings().mutex);
    std::vector<EarlierFile> earlier;
    for (const Entry& entry : m_entries) {
        try {
            earlier.emplace_back(entry.target);
            renameFile(entry.temporary, entry.target);
        } catch (const fs::filesystem_error& error) {
            std::ranges::for_each(earlier, &EarlierFile::restore);
            throw std::runtime_error(fmt::format(
                "{}: cannot be replaced ({}). Close any program that has it open. No file was changed.",
                pathText(entry.target), error.code().message()));
        }
    }
    std::ranges::for_each(earlier, &EarlierFile::discard);
    m_entries.clear();
    std::error_code ignored;
    for (const fs::path& file : std::exchange(m_retired, {}))
        fs::remove(file, ignored);
}

std::runtime_error writeFailure(const fs::path& target)
{
    return std::runtime_error(fmt::format(
        "{}: could not be written ({}). Free some space or choose another folder. No file was changed.",
        pathText(target), lastSystemError()));
}

} // namespace pagefit
