#pragma once

#include "compute/base/buffer.h"

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

namespace pagefit {

using Bytes = std::span<const std::byte>;

[[nodiscard]] inline std::string_view asText(Bytes bytes)
{
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A file that several threads may read at once. A read past its end is refused, never padded.
/// Every failure is an InputError that starts with the file's path.
class InputFile {
public:
    explicit InputFile(std::filesystem::path path, std::optional<std::size_t> memoryLimit = {});
    ~InputFile();

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }
    [[nodiscard]] std::uint64_t size() const { return m_size; }
    /// The first 4096 bytes, or all of a shorter file.
    [[nodiscard]] std::string_view head() const { return asText(m_head); }

    /// Refuses the file as cut short unless it holds these bytes. `what` lies there: "array 'B'".
    void require(std::uint64_t offset, std::uint64_t count, std::string_view what = "its data") const;
    void read(std::uint64_t offset, std::span<std::byte> bytes) const;
    /// Checks the count against the file and the memory before it allocates.
    [[nodiscard]] Buffer<std::byte> read(std::uint64_t offset, std::uint64_t count) const;

    /// The product of sizes that the file states. Refuses the file where it overflows.
    [[nodiscard]] std::size_t product(std::span<const std::size_t> sizes, std::size_t factor = 1) const;
    /// Refuses the file where `what` needs more memory than the machine has, or than the limit allows.
    void requireMemory(std::uint64_t bytes, std::string_view what) const;

    /// "PATH: cause and remedy."
    [[noreturn]] void refuse(std::string_view sentences) const;
    /// "PATH: the file is damaged: cause. Copy or save it again."
    [[noreturn]] void damaged(std::string_view cause) const;

private:
    [[nodiscard]] std::unique_ptr<std::filebuf> takeStream() const;

    std::filesystem::path m_path;
    std::size_t m_memory;
    std::uint64_t m_size = 0;
    std::vector<std::byte> m_head;
    mutable std::mutex m_mutex;
    mutable std::vector<std::unique_ptr<std::filebuf>> m_idleStreams;
};

using SharedFile = std::shared_ptr<const InputFile>;

} // namespace pagefit
