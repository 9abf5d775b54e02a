#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/results/writers/writers.h"

#include <fmt/ranges.h>
#include <zip.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <list>

namespace pagefit {
namespace {

/// In the order of DatasetArray::values.
constexpr std::array npyTypeCodes{"<c16", "<f8", "<f4", "<i8", "<i4", "|u1", "|b1"};

std::string npyPreamble(std::string_view type, const std::string& sizes)
{
    constexpr std::size_t fixedBytes = 10;
    constexpr std::size_t alignment = 64;
    std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, sizes);
    text.append(alignment - 1 - (fixedBytes + text.size()) % alignment, ' ').push_back('\n');
    return std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(text.size() % 256) +
           static_cast<char>(text.size() / 256) + text;
}

/// One .npy file, made a chunk at a time as libzip asks for it.
class NpzMember {
public:
    NpzMember(const DatasetArray& array, const BytesWritten& written) : m_array(&array), m_written(&written)
    {
        start(npyPreamble(npyTypeCodes.at(array.values.index()),
                          fmt::format("{}, {}", array.pages(), fmt::join(array.pageShape, ", "))));
        m_size += array.bytes();
    }

    explicit NpzMember(const NamedText& text)
    {
        std::u32string letters = pathFromText(text.text).u32string();
        letters.resize(std::max<std::size_t>(letters.size(), 1));
        start(npyPreamble(fmt::format("<U{}", letters.size()), "")
                  .append(reinterpret_cast<const char*>(letters.data()), letters.size() * sizeof(char32_t)));
    }

    static zip_int64_t serve(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command)
    {
        auto& member = *static_cast<NpzMember*>(self);
        switch (command) {
        case ZIP_SOURCE_READ:
            return member.read({static_cast<std::byte*>(data), length});
        case ZIP_SOURCE_STAT:
            return member.describe(*static_cast<zip_stat_t*>(data));
        case ZIP_SOURCE_SUPPORTS:
            return ZIP_SOURCE_SUPPORTS_READABLE;
        case ZIP_SOURCE_ERROR: {
            const zip_error_t error{.zip_err = ZIP_ER_CANCELLED};
            return zip_error_to_data(&error, data, length);
        }
        default:
            return 0;
        }
    }

    void rethrow() const
    {
        if (m_failure)
            std::rethrow_exception(m_failure);
    }

private:
    void start(const std::string& content)
    {
        m_chunk.resize(content.size());
        std::ranges::copy(std::as_bytes(std::span(content)), m_chunk.begin());
        m_size = content.size();
    }

    zip_int64_t describe(zip_stat_t& stat) const
    {
        zip_stat_init(&stat);
        stat.size = m_size;
        stat.valid |= ZIP_STAT_SIZE;
        return sizeof stat;
    }

    zip_int64_t read(std::span<std::byte> target)
    {
        // An exception must not cross libzip's C frames.
        try {
            if (m_served == m_chunk.size() && m_array != nullptr && m_nextPage < m_array->pages()) {
                m_chunk = m_array->rowMajorChunk(m_nextPage);
                m_nextPage += m_array->pagesPerChunk();
                m_served = 0;
                (*m_written)(m_chunk.size());
            }
        } catch (...) {
            m_failure = std::current_exception();
            return -1;
        }
        const std::size_t count = std::min(target.size(), m_chunk.size() - m_served);
        std::copy_n(m_chunk.data() + m_served, count, target.data());
        m_served += count;
        return static_cast<zip_int64_t>(count);
    }

    const DatasetArray* m_array = nullptr;
    const BytesWritten* m_written = nullptr;
    std::size_t m_size = 0;
    std::size_t m_nextPage = 0;
    Buffer<std::byte> m_chunk;
    std::size_t m_served = 0;
    std::exception_ptr m_failure;
};

/// The staged file as libzip's target. Given a path, it would fill a temporary file of its own, which a
/// signal leaves behind.
zip_int64_t serveStream(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command)
{
    auto& stream = *static_cast<std::ofstream*>(self);
    switch (command) {
    case ZIP_SOURCE_WRITE:
        return stream.write(static_cast<char*>(data), static_cast<std::streamsize>(length))
                   ? static_cast<zip_int64_t>(length)
                   : -1;
    case ZIP_SOURCE_SEEK_WRITE: // always from the start
        return stream.seekp(static_cast<zip_source_args_seek_t*>(data)->offset) ? 0 : -1;
    case ZIP_SOURCE_TELL_WRITE:
        return stream.tellp();
    case ZIP_SOURCE_COMMIT_WRITE:
        stream.close();
        return stream ? 0 : -1;
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_ERROR: {
        const zip_error_t error{.zip_err = ZIP_ER_WRITE, .sys_err = errno};
        return zip_error_to_data(&error, data, length);
    }
    default:
        return 0;
    }
}

bool addNpzMember(zip_t* archive, const std::string& name, NpzMember& member)
{
    zip_source_t* source = zip_source_function(archive, &NpzMember::serve, &member);
    const zip_int64_t index = zip_file_add(archive, (name + ".npy").c_str(), source, ZIP_FL_ENC_UTF_8);
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    // A fixed date, 1 January 1980, gives the same results the same bytes.
    constexpr zip_uint16_t firstDosDate = 0x21;
    return zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_dostime(archive, index, 0, firstDosDate, 0) == 0;
}

} // namespace

void writeNpz(StagedFiles& files, const std::filesystem::path& path, const Dataset& dataset,
              const BytesWritten& written)
{
    std::list<NpzMember> members;
    std::ofstream stream(files.stage(path), std::ios::binary | std::ios::in);
    std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
        zip_open_from_source(zip_source_function_create(serveStream, &stream, nullptr), ZIP_TRUNCATE,
                             nullptr),
        &zip_discard);
    if (!archive)
        throw writeFailure(path);
    bool added = true;
    for (const DatasetArray& array : dataset.arrays)
        added = added && addNpzMember(archive.get(), array.name, members.emplace_back(array, written));
    for (const NamedText& text : dataset.texts)
        added = added && addNpzMember(archive.get(), text.name, members.emplace_back(text));
    if (!added || zip_close(archive.get()) != 0) {
        std::ranges::for_each(members, &NpzMember::rethrow);
        errno = zip_error_code_system(zip_get_error(archive.get()));
        throw writeFailure(path);
    }
    std::ignore = archive.release(); // NOLINT(bugprone-unused-return-value): zip_close has freed it
}

} // namespace pagefit
