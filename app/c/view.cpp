#include "app/c/view.h"

#include "compute/base/parallel.h"
#include "compute/solve/card_pages.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace pagefit {
namespace {

/// Drops axes of one element, and joins neighbours that one step walks through.
ForeignArray withPageAxes(const View& view, std::size_t axes)
{
    constexpr std::array elements{Element::Float64, Element::Complex128, Element::Float32,
                                  Element::Complex64};
    ForeignArray array{view.data, elements.at(view.type - PAGEFIT_FLOAT64)};
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const std::int64_t count = view.shape[axis];
        if (count == 1)
            continue;
        if (array.axes == 0 || array.steps[array.axes - 1] != count * view.strides[axis]) {
            if (array.axes == maxPageAxes)
                throw InputError(fmt::format("{} has more than {} axes of pages that do not follow one "
                                             "another in memory. Reshape it.",
                                             view.name, maxPageAxes));
            array.counts[array.axes++] = 1;
        }
        array.counts[array.axes - 1] *= static_cast<std::size_t>(count);
        array.steps[array.axes - 1] = view.strides[axis];
    }
    return array;
}

template <class Stored, class Value>
Value* copyAxes(const View& view, std::size_t axis, const std::byte* from, Value* to)
{
    const bool scalar = view.shape.empty();
    const std::int64_t count = scalar ? 1 : view.shape[axis];
    const std::int64_t stride = scalar ? 0 : view.strides[axis];
    const bool innermost = axis + 1 >= view.shape.size();
    for (std::int64_t index = 0; index < count; ++index) {
        if (innermost) {
            Stored value;
            std::memcpy(&value, from + index * stride, sizeof value);
            *to++ = value;
        } else {
            to = copyAxes<Stored>(view, axis + 1, from + index * stride, to);
        }
    }
    return to;
}

/// Interleaved series are taken apart a block at a time, within the cache.
template <class Stored>
void copySeries(const View& view, std::span<Buffer<double>> series)
{
    constexpr std::size_t block = 1024;
    const auto samples = static_cast<std::size_t>(view.shape.back());
    const std::size_t blocks = (samples + block - 1) / block;
    parallelFor(series.front().size() / samples * blocks, 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            const std::size_t first = index % blocks * block;
            const std::byte* start = view.data + static_cast<std::int64_t>(first) * view.strides.back();
            auto run = static_cast<std::int64_t>(index / blocks);
            for (std::size_t axis = view.shape.size() - 2; axis > 0; run /= view.shape[axis--])
                start += run % view.shape[axis] * view.strides[axis];
            const auto count = static_cast<std::int64_t>(std::min(block, samples - first));
            for (Buffer<double>& one : series) {
                double* const target = &one[index / blocks * samples + first];
                for (std::int64_t sample = 0; sample < count; ++sample) {
                    Stored value;
                    std::memcpy(&value, start + sample * view.strides.back(), sizeof value);
                    target[sample] = value;
                }
                start += view.strides.front();
            }
        }
    });
}

void requireReal(const View& view)
{
    if (view.isComplex())
        throw InputError(fmt::format("The {} must be real, not complex.", view.name));
}

} // namespace

std::int64_t bytesOf(pagefit_type type)
{
    constexpr std::array<std::int64_t, 8> bytes{8, 16, 4, 8, 4, 8, 1, 1};
    return bytes.at(type - PAGEFIT_FLOAT64);
}

std::size_t elementsIn(std::span<const std::int64_t> shape)
{
    if (std::ranges::count(shape, 0) > 0)
        return 0;
    std::int64_t count = 1;
    for (const std::int64_t size : shape) {
        if (size < 0 || size > (std::int64_t{1} << 56) / count)
            throw InputError("No array can have the shape " + sizesText(shape) + '.');
        count *= size;
    }
    return static_cast<std::size_t>(count);
}

std::string sizesText(std::span<const std::int64_t> shape)
{
    return fmt::format("({})", fmt::join(shape, ", "));
}

View View::broadcastTo(const Sizes& wanted) const
{
    View repeated{name, data, type, wanted, Sizes(wanted.size()), card};
    for (std::size_t back = 1; back <= shape.size(); ++back) {
        const std::int64_t size = shape[shape.size() - back];
        if (back > wanted.size() || (size != 1 && size != wanted[wanted.size() - back]))
            throw InputError(fmt::format("The shape of {} is {}, which does not broadcast to {}.", name,
                                         sizesText(shape), sizesText(wanted)));
        repeated.strides[wanted.size() - back] = size == 1 ? 0 : strides[shape.size() - back];
    }
    return repeated;
}

ForeignArray View::asPages() const
{
    const std::size_t rows = shape.size() - 2;
    ForeignArray array = withPageAxes(*this, rows);
    // The stride of an axis with one element means nothing, and the kernels are quickest on packed pages.
    array.rowStep = shape[rows] == 1 ? bytesOf(type) : strides[rows];
    array.columnStep = shape.back() == 1 ? shape[rows] * bytesOf(type) : strides.back();
    return array;
}

Buffer<double> View::realValues(void* stream) const
{
    requireReal(*this);
    Buffer<double> values(elementsIn(shape));
    if (card)
        fetchRealNumbers(withPageAxes(*this, shape.size()), stream, {&values, 1});
    else if (type == PAGEFIT_FLOAT32)
        copyAxes<float>(*this, 0, data, values.data());
    else
        copyAxes<double>(*this, 0, data, values.data());
    return values;
}

std::vector<Buffer<double>> View::realSeries(void* stream) const
{
    requireReal(*this);
    std::vector<Buffer<double>> series(shape.front());
    for (Buffer<double>& one : series)
        one.resize(elementsIn(shape) / series.size());
    if (card)
        fetchRealNumbers(withPageAxes(*this, shape.size()), stream, series);
    else
        (type == PAGEFIT_FLOAT32 ? copySeries<float> : copySeries<double>)(*this, series);
    return series;
}

Buffer<Complex> View::complexValues(void* stream) const
{
    constexpr std::array copiers{copyAxes<double, Complex>, copyAxes<Complex, Complex>,
                                 copyAxes<float, Complex>, copyAxes<std::complex<float>, Complex>};
    Buffer<Complex> values(elementsIn(shape));
    if (!card) {
        copiers.at(type - PAGEFIT_FLOAT64)(*this, 0, data, values.data());
    } else if (!values.empty()) {
        // Each number travels as a page of its own, and so in order with the stream.
        const ForeignArray numbers = withPageAxes(*this, shape.size());
        borrowCardPages({{1, 1, 1, values.size()}, numbers, numbers, true, stream})
            .readPages({0, values.size()}, values, {});
    }
    return values;
}

View viewOf(const pagefit_array* array, std::string name)
{
    constexpr int mostAxes = 64;
    if (array == nullptr)
        throw InputError("No array is given for " + name + '.');
    const auto given = readStruct(*array, offsetof(pagefit_array, card) + sizeof array->card, name);
    if (given.type < PAGEFIT_FLOAT64 || given.type > PAGEFIT_BOOL)
        throw InputError(fmt::format("The type of {} is {}, which is no pagefit_type.", name, given.type));
    if (given.axes < 0 || given.axes > mostAxes || (given.axes > 0 && given.shape == nullptr))
        throw InputError(fmt::format("There must be a shape of up to {} axes for {}.", mostAxes, name));
    View view{std::move(name),
              static_cast<const std::byte*>(given.data),
              static_cast<pagefit_type>(given.type),
              Sizes(given.shape, given.shape + given.axes),
              Sizes(given.axes),
              given.on_gpu != 0 ? std::optional(given.card) : std::nullopt};
    if (std::ranges::any_of(view.shape, [](std::int64_t size) { return size < 0; }))
        throw InputError(fmt::format("The shape of {} is {}.", view.name, sizesText(view.shape)));
    if (elementsIn(view.shape) == 0)
        return view;
    if (view.data == nullptr)
        throw InputError("There are no data for " + view.name + '.');
    std::int64_t packed = bytesOf(view.type);
    for (int axis = given.axes - 1; axis >= 0; --axis) {
        view.strides[axis] = given.strides != nullptr ? given.strides[axis] : packed;
        packed *= view.shape[axis];
    }
    return view;
}

View argumentOf(const pagefit_array* array, std::string name)
{
    View view = viewOf(array, std::move(name));
    if (view.type > PAGEFIT_COMPLEX64)
        throw InputError("The type of " + view.name + " must be a floating-point one.");
    return view;
}

} // namespace pagefit
