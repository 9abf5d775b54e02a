#include "io/formats/arrays.h"

#include <stdexcept>

namespace pagefit {
namespace {

class JoinedArray final : public Array {
public:
    JoinedArray(ArrayInfo description, std::shared_ptr<Array> real, std::shared_ptr<Array> imaginary)
        : Array(std::move(description)), m_real(std::move(real)), m_imaginary(std::move(imaginary))
    {
    }

    void read(std::size_t first, std::span<Complex> values) const override
    {
        joinParts(values, [&](bool imaginary, std::size_t start, std::span<double> parts) {
            (imaginary ? m_imaginary : m_real)->readReal(first + start, parts);
        });
    }
    void readReal(std::size_t first, std::span<double> values) const override
    {
        m_real->readReal(first, values);
    }
    [[nodiscard]] bool readsInOrder() const override
    {
        return m_real->readsInOrder() || m_imaginary->readsInOrder();
    }
    void finishReading() const override
    {
        m_real->finishReading();
        m_imaginary->finishReading();
    }

private:
    std::shared_ptr<Array> m_real;
    std::shared_ptr<Array> m_imaginary;
};

class StackedArray final : public Array {
public:
    StackedArray(ArrayInfo description, std::vector<std::shared_ptr<Array>> pages)
        : Array(std::move(description)), m_pages(std::move(pages))
    {
    }

    void read(std::size_t first, std::span<Complex> values) const override
    {
        readAcross(&Array::read, first, values);
    }
    void readReal(std::size_t first, std::span<double> values) const override
    {
        readAcross(&Array::readReal, first, values);
    }
    void finishReading() const override
    {
        for (const auto& page : m_pages)
            page->finishReading();
    }

private:
    template <class Reader, class Value>
    void readAcross(Reader reader, std::size_t first, std::span<Value> values) const
    {
        const std::size_t perPage = info.shape[0] * info.shape[1];
        while (!values.empty()) {
            const std::size_t count = std::min(values.size(), perPage - first % perPage);
            std::invoke(reader, *m_pages[first / perPage], first % perPage, values.first(count));
            first += count;
            values = values.subspan(count);
        }
    }

    std::vector<std::shared_ptr<Array>> m_pages;
};

} // namespace

std::shared_ptr<Array> makeMemoryArray(ArrayInfo info, std::vector<double> numbers)
{
    if (numbers.size() != info.size() * (info.complex ? 2 : 1))
        throw std::logic_error("An array's numbers do not match its shape.");
    const ElementType type{Scalar::Float64, info.complex, std::endian::native};
    return makeArray(std::move(info), [type, numbers = std::move(numbers)](std::size_t first, auto values) {
        convertElements(std::as_bytes(std::span(numbers)).data() + first * type.bytes(), type, values);
    });
}

std::shared_ptr<Array> makeJoinedArray(std::string name, std::shared_ptr<Array> real,
                                       std::shared_ptr<Array> imaginary)
{
    ArrayInfo info = real->info;
    info.name = std::move(name);
    info.complex = true;
    info.elements.clear();
    info.type = info.type == "float64"   ? "complex128"
                : info.type == "float32" ? "complex64"
                                         : "complex " + info.type;
    info.blockwise = info.blockwise && imaginary->info.blockwise;
    return std::make_shared<JoinedArray>(std::move(info), std::move(real), std::move(imaginary));
}

std::shared_ptr<Array> makeStackedArray(std::string name, std::vector<std::shared_ptr<Array>> pages)
{
    // MATLAB drops the imaginary part of a page where it is zero, so any complex page sets the type.
    const auto complex =
        std::find_if(pages.begin(), pages.end(), [](const auto& page) { return page->info.complex; });
    ArrayInfo info = (complex != pages.end() ? *complex : pages.front())->info;
    info.name = std::move(name);
    info.shape.push_back(pages.size());
    info.layoutKnown = true;
    return std::make_shared<StackedArray>(std::move(info), std::move(pages));
}

} // namespace pagefit
