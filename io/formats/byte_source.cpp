#include "io/formats/byte_source.h"

#include "io/formats/arrays.h"

#include <fmt/core.h>

#include <atomic>

namespace pagefit {
namespace {

class WholeFile final : public ByteSource {
public:
    using ByteSource::ByteSource;

    [[nodiscard]] std::uint64_t size() const override { return file->size(); }
    void read(std::uint64_t offset, std::span<std::byte> bytes) const override { file->read(offset, bytes); }
    void require(std::uint64_t offset, std::uint64_t count, std::string_view what) const override
    {
        file->require(offset, count, what);
    }
};

class StoredArray final : public Array {
public:
    StoredArray(ArrayInfo description, SharedBytes bytes, StoredElements elements)
        : Array(std::move(description)), m_bytes(std::move(bytes)), m_elements(elements)
    {
    }

    void read(std::size_t first, std::span<Complex> values) const override { readStored(first, values); }
    void readReal(std::size_t first, std::span<double> values) const override { readStored(first, values); }
    [[nodiscard]] bool readsInOrder() const override { return m_bytes->readsInOrder(); }
    void finishReading() const override
    {
        // What is not read in blocks may have been unpacked just to be listed.
        if (m_used.exchange(false) || !m_bytes->blockwise())
            m_bytes->finishReading();
    }

private:
    template <class Value>
    void readStored(std::size_t first, std::span<Value> values) const
    {
        m_used = true;
        const ElementType type = m_elements.type;
        const std::uint64_t start = m_elements.offset + first * type.bytes();
        if (type == ElementType{Scalar::Float64, std::is_same_v<Value, Complex>, std::endian::native})
            return m_bytes->read(start, std::as_writable_bytes(values));
        Buffer<std::byte> stored(std::min(conversionPiece, values.size()) * type.bytes());
        for (std::size_t done = 0; done < values.size(); done += conversionPiece) {
            const std::size_t count = std::min(conversionPiece, values.size() - done);
            m_bytes->read(start + done * type.bytes(), std::span(stored).first(count * type.bytes()));
            convertElements(stored.data(), type, values.subspan(done, count));
        }
    }

    SharedBytes m_bytes;
    StoredElements m_elements;
    mutable std::atomic<bool> m_used = false;
};

} // namespace

void ByteSource::require(std::uint64_t offset, std::uint64_t count, std::string_view what) const
{
    if (offset > size() || count > size() - offset)
        file->damaged(fmt::format("{} is shorter than it states", what));
}

std::string ByteSource::readText(std::uint64_t offset, std::size_t count, std::string_view what) const
{
    require(offset, count, what);
    file->requireMemory(count, what);
    std::string text(count, '\0');
    read(offset, std::as_writable_bytes(std::span(text)));
    return text;
}

SharedBytes wholeFile(SharedFile file)
{
    return std::make_shared<WholeFile>(std::move(file));
}

std::shared_ptr<Array> makeStoredArray(ArrayInfo info, SharedBytes bytes, StoredElements elements,
                                       std::optional<StoredElements> imaginary)
{
    bytes->require(elements.offset, bytes->file->product(info.shape, elements.type.bytes()),
                   "array '" + info.name + "'");
    info.complex = elements.type.complex;
    info.blockwise = bytes->blockwise();
    if (info.type.empty())
        info.type = elements.type.name();
    auto array = std::make_shared<StoredArray>(info, bytes, elements);
    return imaginary ? makeJoinedArray(info.name, array, makeStoredArray(info, std::move(bytes), *imaginary))
                     : array;
}

} // namespace pagefit
