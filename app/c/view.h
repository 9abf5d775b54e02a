#pragma once

#include "app/c/pagefit.h"
#include "compute/base/errors.h"
#include "compute/pages/batch.h"

#include <algorithm>
#include <cstring>

namespace pagefit {

using Sizes = std::vector<std::int64_t>;

/// A struct from a caller whose header may be older or newer than ours. `firstSize` is that of release 1.
template <class Struct>
[[nodiscard]] Struct readStruct(const Struct& given, std::size_t firstSize, const std::string& name)
{
    if (given.size < firstSize || given.size > 4096)
        throw InputError("The `size` of " + name + " must be that of its struct.");
    Struct known{};
    std::memcpy(&known, &given, std::min(given.size, sizeof known));
    const auto* bytes = reinterpret_cast<const char*>(&given);
    if (std::any_of(bytes + std::min(given.size, sizeof known), bytes + given.size,
                    [](char byte) { return byte != 0; }))
        throw InputError("A field of " + name + " is set that this version of pagefit does not know.");
    return known;
}

[[nodiscard]] std::int64_t bytesOf(pagefit_type type);

/// Throws InputError where it overflows.
[[nodiscard]] std::size_t elementsIn(std::span<const std::int64_t> shape);

/// "(500, 60, 2)"
[[nodiscard]] std::string sizesText(std::span<const std::int64_t> shape);

/// A pagefit_array that owns its sizes. The strides count bytes.
struct View {
    std::string name; ///< for messages
    const std::byte* data = nullptr;
    pagefit_type type = PAGEFIT_FLOAT64;
    Sizes shape;
    Sizes strides;
    std::optional<int> card; ///< none in host memory

    [[nodiscard]] bool isComplex() const { return type == PAGEFIT_COMPLEX128 || type == PAGEFIT_COMPLEX64; }

    /// The same numbers, repeated to this shape by NumPy's rules. Throws InputError where those forbid it.
    [[nodiscard]] View broadcastTo(const Sizes& wanted) const;
    /// Of a view with two axes or more, whose last two are the matrices.
    [[nodiscard]] ForeignArray asPages() const;
    /// A copy in host memory, in C's order. `stream` is that of a view on a card.
    [[nodiscard]] Buffer<double> realValues(void* stream) const;
    [[nodiscard]] Buffer<Complex> complexValues(void* stream) const;
    /// The same, apart for each index of the first of two or more axes, none of which is empty.
    [[nodiscard]] std::vector<Buffer<double>> realSeries(void* stream) const;
};

/// Throws InputError unless the struct is sound.
[[nodiscard]] View viewOf(const pagefit_array* array, std::string name);

/// The same, and it must hold floating-point numbers.
[[nodiscard]] View argumentOf(const pagefit_array* array, std::string name);

} // namespace pagefit
