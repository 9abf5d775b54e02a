#include "io/formats/arrays.h"

#include <stdexcept>

namespace pagefit {
namespace {

class MemoryArray final : public Array {
public:
    MemoryArray(ArrayInfo description, std::vector<double> numbers)
        : Array(std::move(description)),
          m_numbers(std::move(numbers)), m_type{Scalar::Float64, info.complex, std::endian::native}
    {
        if (m_numbers.size() != info.size() * (info.complex ? 2 : 1))
            throw std::logic_error("An array's numbers do not match its shape.");
    }

    void read(std::size_t first, std::span<Complex> values) const override
    {
        convertElements(at(first), m_type, values);
    }
    void readReal(std::size_t first, std::span<double> values) const override
    {
        convertElements(at(first), m_type, values);
    }

private:
    [[nodiscard]] const std::byte* at(std::size_t element) const
    {
        return reinterpret_cast<const std::byte*>(m_numbers.data()) + element * m_type.bytes();
    }

    std::vector<double> m_numbers;
    ElementType m_type;
};

class FileArray final : public Array {
public:
    FileArray(ArrayInfo description, SharedFile file, std::uint64_t offset, ElementType type)
        : Array(std::move(description)), m_file(std::move(file)), m_offset(offset), m_type(type)
    {
    }

    void read(std::size_t first, std::span<Complex> values) const override
    {
        readElements(*m_file, m_offset + first * m_type.bytes(), m_type, values);
    }
    void readReal(std::size_t first, std::span<double> values) const override
    {
        readElements(*m_file, m_offset + first * m_type.bytes(), m_type, values);
    }

private:
    SharedFile m_file;
    std::uint64_t m_offset;
    ElementType m_type;
};

} // namespace

std::shared_ptr<Array> makeMemoryArray(ArrayInfo info, std::vector<double> numbers)
{
    return std::make_shared<MemoryArray>(std::move(info), std::move(numbers));
}

std::shared_ptr<Array> makeFileArray(ArrayInfo info, SharedFile file, std::uint64_t offset, ElementType type)
{
    file->require(offset, file->product(info.shape, type.bytes()), "array '" + info.name + "'");
    info.complex = type.complex;
    info.type = type.name();
    return std::make_shared<FileArray>(std::move(info), std::move(file), offset, type);
}

} // namespace pagefit
