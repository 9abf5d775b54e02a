#include "io/formats/byte_source.h"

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
    StoredArray(ArrayInfo description, SharedBytes bytes, StoredElements elements,
                std::optional<StoredElements> imaginary)
        : Array(std::move(description)), m_bytes(std::move(bytes)), m_elements(elements),
          m_imaginary(imaginary)
    {
    }

    void read(std::size_t first, std::span<Complex> values) const override
    {
        if (!m_imaginary)
            return readStored(m_elements, first, values);
        joinParts(values, [&](bool imaginary, std::size_t start, std::span<double> parts) {
            readStored(imaginary ? *m_imaginary : m_elements, first + start, parts);
        });
    }
    void readReal(std::size_t first, std::span<double> values) const override
    {
        readStored(m_elements, first, values);
    }
    [[nodiscard]] bool readsInOrder() const override { return m_bytes->readsInOrder(); }
    void finishReading() const override
    {
        // What is not read in blocks may have been unpacked just to be listed.
        if (m_used.exchange(false) || !m_bytes->blockwise())
            m_bytes->finishReading();
    }

private:
    template <class Value>
    void readStored(StoredElements elements, std::size_t first, std::span<Value> values) const
    {
        m_used = true;
        const std::uint64_t start = elements.offset + first * elements.type.bytes();
        readElements(
            [&](std::uint64_t offset, std::span<std::byte> to) { m_bytes->read(start + offset, to); },
            elements.type, values);
    }

    SharedBytes m_bytes;
    StoredElements m_elements;
    std::optional<StoredElements> m_imaginary;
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
    for (const StoredElements part : {elements, imaginary.value_or(elements)})
        bytes->require(part.offset, bytes->file->product(info.shape, part.type.bytes()),
                       "array '" + info.name + "'");
    info.complex = elements.type.complex || imaginary;
    info.blockwise = bytes->blockwise();
    if (info.type.empty())
        info.type = ElementType{elements.type.scalar, info.complex}.name();
    return std::make_shared<StoredArray>(std::move(info), std::move(bytes), elements, imaginary);
}

} // namespace pagefit
