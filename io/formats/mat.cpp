#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "io/files/limits.h"
#include "io/formats/format.h"
#include "io/formats/inflate.h"
#include "io/formats/mat_element.h"
#include "io/formats/objects/objects.h"

#include <fmt/core.h>

#include <atomic>

/// MAT files of versions 5 to 7.
namespace pagefit {
namespace {

constexpr std::size_t matHeaderBytes = 128;
constexpr std::uint64_t zlibHeaderBytes = 2;

/// A variable as it lies in the file.
struct MatRecord {
    bool compressed = false;
    std::uint64_t offset = 0; ///< after its tag
    std::uint64_t storedSize = 0;
    std::uint64_t size = 0; ///< unpacked, with the tag of its matrix element
};

/// Unpacked as a whole, which is several times faster than as a stream, and kept until the reading is
/// finished.
class CompressedMatVariable final : public ByteSource {
public:
    CompressedMatVariable(SharedFile container, MatRecord record)
        : ByteSource(std::move(container)), m_record(record)
    {
    }

    [[nodiscard]] std::uint64_t size() const override { return m_record.size; }
    [[nodiscard]] bool blockwise() const override { return false; }

    void read(std::uint64_t offset, std::span<std::byte> bytes) const override
    {
        const auto contents = unpacked();
        // Octave overstates the length of some variables, so only reading past the true end is a fault.
        if (offset + bytes.size() > contents->size())
            file->damaged("a compressed variable is shorter than it states");
        std::copy_n(contents->data() + offset, bytes.size(), bytes.data());
    }

    void finishReading() const override
    {
        const std::lock_guard lock(m_mutex);
        m_unpacked.reset();
    }

private:
    [[nodiscard]] std::shared_ptr<const Buffer<std::byte>> unpacked() const
    {
        const std::lock_guard lock(m_mutex);
        if (m_unpacked)
            return m_unpacked;
        auto contents = std::make_shared<Buffer<std::byte>>(m_record.size + 7); // with room for padding
        const auto written = inflateWhole(file->read(m_record.offset, m_record.storedSize), *contents);
        if (!written)
            file->damaged(
                fmt::format("the compressed variable at byte {} fails its checksum", m_record.offset));
        contents->resize(*written);
        return m_unpacked = contents;
    }

    MatRecord m_record;
    mutable std::mutex m_mutex;
    mutable std::shared_ptr<const Buffer<std::byte>> m_unpacked;
};

std::uint64_t unpackedMatSize(const InputFile& file, const MatRecord& record, std::endian order)
{
    std::array<std::byte, matTagBytes> tag{};
    const std::uint64_t header = std::min(zlibHeaderBytes, record.storedSize);
    InflateStream stream(file, record.offset + header, record.storedSize - header);
    const bool complete = stream.read(tag) == tag.size();
    const std::uint64_t size = matTagBytes + loadScalar<std::uint32_t>(&tag[4], order);
    if (!complete || loadScalar<std::uint32_t>(tag.data(), order) != matMatrixType ||
        size / maxInflation > record.storedSize)
        file.damaged(fmt::format("the compressed variable at byte {} is unreadable", record.offset));
    return size;
}

std::vector<MatRecord> findMatRecords(const InputFile& file, std::endian order)
{
    std::vector<MatRecord> records;
    for (std::uint64_t position = matHeaderBytes; position < file.size();) {
        if (records.size() == maxListed)
            refuseAsTooMany(file);
        const std::string what = fmt::format("variable number {}", records.size() + 1);
        file.require(position, matTagBytes, what);
        const auto tag = file.read(position, matTagBytes);
        const auto type = loadScalar<std::uint32_t>(tag.data(), order);
        if (type != matMatrixType && type != matCompressedType)
            file.damaged(what + " has an unreadable tag");
        MatRecord record{type == matCompressedType, position + matTagBytes,
                         loadScalar<std::uint32_t>(&tag[4], order)};
        file.require(record.offset, record.storedSize, what);
        if (record.compressed)
            record.size = unpackedMatSize(file, record, order);
        records.push_back(record);
        position = record.offset + (record.compressed ? record.storedSize : (record.storedSize + 7) / 8 * 8);
    }
    return records;
}

NamedVariable parseMatRecord(const SharedFile& file, const MatRecord& record, std::endian order)
{
    if (!record.compressed)
        return parseMatMatrix(wholeFile(file), order, record.offset, record.offset + record.storedSize);
    return parseMatMatrix(std::make_shared<CompressedMatVariable>(file, record), order, matTagBytes,
                          record.size);
}

/// The name follows the flags and the sizes. Without it, nothing says that the job can do without the
/// variable.
std::string nameOfDamagedVariable(const InputFile& file, const MatRecord& record, std::endian order,
                                  const std::exception_ptr& failure)
{
    Buffer<std::byte> head = file.read(record.offset, std::min<std::uint64_t>(record.storedSize, 512));
    if (record.compressed) {
        head.resize(512);
        head.resize(InflateStream(file, record.offset + zlibHeaderBytes, record.storedSize - zlibHeaderBytes)
                        .read(head));
    }
    try {
        ByteCursor cursor(file, head, order);
        cursor.take((record.compressed ? 3 : 2) * matTagBytes + 4);
        cursor.take((cursor.next<std::uint32_t>() + std::uint64_t{7}) / 8 * 8);
        const std::uint32_t shortSize = cursor.next<std::uint32_t>() >> 16;
        const std::string_view name =
            asText(cursor.take(shortSize != 0 ? shortSize : cursor.next<std::uint32_t>()));
        if (!name.empty())
            return std::string(name);
    } catch (const InputError&) {
        // The first failure says more.
    }
    std::rethrow_exception(failure);
}

/// Every compressed variable is unpacked here, all at the same time. That verifies the whole file, and the
/// import that follows finds the numbers ready.
void listMatFile(const SharedFile& file, Source& source, const Progress& progress)
{
    const auto order =
        asText(file->read(matHeaderBytes - 2, 2)) == "IM" ? std::endian::little : std::endian::big;
    const std::vector<MatRecord> records = findMatRecords(*file, order);
    std::uint64_t memory = 0;
    for (const MatRecord& record : records)
        memory += record.compressed ? record.size + record.storedSize : 0;
    file->requireMemory(memory, "unpacking it");

    std::vector<NamedVariable> variables(records.size());
    std::vector<std::exception_ptr> failures(records.size());
    std::atomic<std::uint64_t> done = 0;
    parallelFor(records.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            progress.report("Unpacking", static_cast<double>(done) / static_cast<double>(file->size()));
            try {
                variables[i] = parseMatRecord(file, records[i], order);
            } catch (const InputError&) {
                failures[i] = std::current_exception();
            }
            done += records[i].storedSize;
        }
    });
    ObjectReader objects(*file, [&] {
        const auto store = std::ranges::find_if(
            variables, [](const NamedVariable& each) { return each.readStore != nullptr; });
        return store != variables.end() ? store->readStore() : Variable();
    });
    for (std::size_t i = 0; i < records.size(); ++i) {
        objects.expand(variables[i].variable);
        if (failures[i])
            listOrSkip(*file, source, nameOfDamagedVariable(*file, records[i], order, failures[i]),
                       [&] { std::rethrow_exception(failures[i]); });
        else if (!variables[i].name.empty()) // The one without a name holds the insides of MATLAB's objects.
            listVariable(*file, variables[i].name, variables[i].variable, source);
    }
}

bool isMatFile(const InputFile& file)
{
    const std::string_view head = file.head();
    using namespace std::string_view_literals;
    const std::string_view mark = head.size() < matHeaderBytes ? "" : head.substr(matHeaderBytes - 4, 4);
    return mark == "\0\1IM"sv || mark == "\1\0MI"sv;
}

} // namespace

extern const Format matFormat{"MAT", isMatFile, listMatFile};

} // namespace pagefit
