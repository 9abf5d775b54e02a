#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace pagefit {

/// Writes files all or none. Each goes to a temporary file beside its target, and commit() renames them.
/// Without a commit the temporary files are removed, and earlier files are as they were.
class StagedFiles {
public:
    /// `inputs` are never overwritten, under whatever name.
    explicit StagedFiles(std::vector<std::filesystem::path> inputs = {});
    StagedFiles(const StagedFiles&) = delete;
    StagedFiles& operator=(const StagedFiles&) = delete;
    ~StagedFiles();

    /// Returns the empty temporary file to fill, for a library that wants a path. Throws InputError for a
    /// target that is an input, a folder, named twice, or in a folder that is missing or closed to writing.
    [[nodiscard]] std::filesystem::path stage(const std::filesystem::path& target);

    /// The same through a binary stream. A failed write throws, and names the target and the cause.
    void write(const std::filesystem::path& target, const std::function<void(std::ostream&)>& fill);
    void write(const std::filesystem::path& target, std::string_view content);

    /// Has the commit delete a file that the new ones outdate, unless it is an input.
    void retire(const std::filesystem::path& file);

    void commit();

    /// For a process that is about to end: waits for any commit, removes every temporary file, and lets no
    /// other thread stage or commit again.
    static void abandonAll();

private:
    struct Entry {
        std::filesystem::path target;
        std::filesystem::path temporary;
    };

    std::vector<std::filesystem::path> m_inputs;
    std::vector<std::filesystem::path> m_retired;
    std::vector<Entry> m_entries;
};

/// The error for a write that has just failed, with the cause that errno holds.
[[nodiscard]] std::runtime_error writeFailure(const std::filesystem::path& target);

} // namespace pagefit
