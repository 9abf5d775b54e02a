#include "io/files/input_file.h"

#include "compute/base/errors.h"
#include "io/files/limits.h"
#include "io/files/paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <limits>

namespace pagefit {
namespace {

/// A process may hold only so many files open, and a folder may hold thousands.
constexpr std::size_t mostIdleStreams = 128;
std::atomic<std::size_t> idleStreamCount = 0;

bool readWhole(std::filebuf& stream, std::span<std::byte> bytes)
{
    // Windows reads less than 2 GB at a time.
    constexpr std::streamsize most = 1 << 30;
    for (std::streamsize count = 0; !bytes.empty(); bytes = bytes.subspan(count)) {
        count = std::min(std::ssize(bytes), most);
        if (stream.sgetn(reinterpret_cast<char*>(bytes.data()), count) != count)
            return false;
    }
    return true;
}

} // namespace

InputFile::InputFile(std::filesystem::path path, std::optional<std::size_t> memoryLimit)
    : m_path(std::move(path)), m_memory(usableMemory(memoryLimit))
{
    std::error_code error;
    const auto status = std::filesystem::status(m_path, error);
    if (status.type() == std::filesystem::file_type::not_found)
        refuse("there is no such file. Check its name and folder.");
    if (std::filesystem::is_directory(status))
        refuse("this is a folder. Name a file in it.");
    if (!error && !std::filesystem::is_regular_file(status))
        refuse("this is not an ordinary file. Save the data to a file first.");
    m_size = std::filesystem::file_size(m_path, error);
    if (error)
        refuse(fmt::format("the file cannot be opened: {}.", error.message()));
    m_head.resize(std::min<std::uint64_t>(m_size, 4096));
    read(0, m_head);
}

InputFile::~InputFile()
{
    idleStreamCount -= m_idleStreams.size();
}

std::unique_ptr<std::filebuf> InputFile::takeStream() const
{
    std::unique_ptr<std::filebuf> stream;
    if (const std::lock_guard lock(m_mutex); !m_idleStreams.empty()) {
        stream = std::move(m_idleStreams.back());
        m_idleStreams.pop_back();
        --idleStreamCount;
        return stream;
    }
    stream = std::make_unique<std::filebuf>();
    stream->pubsetbuf(nullptr, 0);
    if (!stream->open(m_path, std::ios::in | std::ios::binary))
        refuse("the file cannot be opened. Check that you may read it.");
    return stream;
}

void InputFile::require(std::uint64_t offset, std::uint64_t count, std::string_view what) const
{
    if (offset > m_size || count > m_size - offset)
        refuse(fmt::format("the file is truncated or damaged: it ends after {} bytes, inside {}. "
                           "Copy or save it again.",
                           m_size, what));
}

void InputFile::read(std::uint64_t offset, std::span<std::byte> bytes) const
{
    require(offset, bytes.size());
    auto stream = takeStream();
    const auto position = static_cast<std::streamoff>(offset);
    try {
        if (stream->pubseekpos(position) != position || !readWhole(*stream, bytes))
            refuse("the file became shorter while it was open. Open it again once it is complete.");
    } catch (const std::ios_base::failure& failure) {
        throw std::runtime_error(
            fmt::format("{}: the file cannot be read: {}.", pathText(m_path), failure.code().message()));
    }
    const std::lock_guard lock(m_mutex);
    if (idleStreamCount < mostIdleStreams) {
        m_idleStreams.push_back(std::move(stream));
        ++idleStreamCount;
    }
}

Buffer<std::byte> InputFile::read(std::uint64_t offset, std::uint64_t count) const
{
    require(offset, count);
    requireMemory(count, "its data");
    Buffer<std::byte> bytes(count);
    read(offset, bytes);
    return bytes;
}

std::size_t InputFile::product(std::span<const std::size_t> sizes, std::size_t factor) const
{
    // Leaves room to turn a count into bytes of any element type.
    constexpr std::size_t largest = std::numeric_limits<std::size_t>::max() / 64;
    for (const std::size_t size : sizes) {
        if (size > largest || (size != 0 && factor > largest / size))
            damaged("it states an impossible array size");
        factor *= size;
    }
    return factor;
}

void InputFile::requireMemory(std::uint64_t bytes, std::string_view what) const
{
    if (bytes > m_memory)
        refuse(fmt::format("{} would take {} of memory, and only {} may be used. {}", what, bytesText(bytes),
                           bytesText(m_memory), blockFormatsAdvice));
}

void InputFile::refuse(std::string_view sentences) const
{
    throw InputError(fmt::format("{}: {}", pathText(m_path), sentences));
}

void InputFile::damaged(std::string_view cause) const
{
    refuse(fmt::format("the file is damaged: {}. Copy or save it again.", cause));
}

} // namespace pagefit
