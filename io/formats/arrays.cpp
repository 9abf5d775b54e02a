#include "io/formats/arrays.h"

#include <stdexcept>

namespace pagefit {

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
    info.type = complexTypeName(info.type);
    info.blockwise = info.blockwise && imaginary->info.blockwise;
    const auto fill = [real, imaginary]<class Value>(std::size_t first, std::span<Value> values) {
        if constexpr (std::is_same_v<Value, Complex>)
            joinParts(values, [&](bool isImaginary, std::size_t start, std::span<double> parts) {
                (isImaginary ? imaginary : real)->readReal(first + start, parts);
            });
        else
            real->readReal(first, values);
    };
    return makeArray(std::move(info), fill, {std::move(real), std::move(imaginary)});
}

std::shared_ptr<Array> makeStackedArray(std::string name, const Arrays& pages)
{
    // MATLAB drops the imaginary part of a page where it is zero, so any complex page sets the type.
    const auto complex = std::ranges::find_if(pages, [](const auto& page) { return page->info.complex; });
    ArrayInfo info = (complex != pages.end() ? *complex : pages.front())->info;
    const auto fill = [pages, perPage = info.size()](std::size_t first, auto values) {
        while (!values.empty()) {
            const std::size_t count = std::min(values.size(), perPage - first % perPage);
            readValues(*pages[first / perPage], first % perPage, values.first(count));
            first += count;
            values = values.subspan(count);
        }
    };
    info.name = std::move(name);
    info.shape.push_back(pages.size());
    info.layoutKnown = true;
    return makeArray(std::move(info), fill, pages);
}

} // namespace pagefit
