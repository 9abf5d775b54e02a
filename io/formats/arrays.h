#pragma once

#include "io/formats/elements.h"
#include "io/source/source.h"

namespace pagefit {

/// An array whose reads are all `fill(first, values)`, with a span of doubles or of complex numbers.
template <class Fill>
[[nodiscard]] std::shared_ptr<Array> makeArray(ArrayInfo description, Fill fill)
{
    struct Filled final : Array {
        Filled(ArrayInfo about, Fill how) : Array(std::move(about)), filler(std::move(how)) {}
        void read(std::size_t first, std::span<Complex> values) const override { filler(first, values); }
        void readReal(std::size_t first, std::span<double> values) const override { filler(first, values); }
        Fill filler;
    };
    return std::make_shared<Filled>(std::move(description), std::move(fill));
}

/// Numbers that were parsed when their file was opened. A complex one is two doubles.
[[nodiscard]] std::shared_ptr<Array> makeMemoryArray(ArrayInfo info, std::vector<double> numbers);

/// One complex array from two real ones of the same shape and order.
[[nodiscard]] std::shared_ptr<Array> makeJoinedArray(std::string name, std::shared_ptr<Array> real,
                                                     std::shared_ptr<Array> imaginary);

/// Column-major matrices of one shape as the pages of one array.
[[nodiscard]] std::shared_ptr<Array> makeStackedArray(std::string name,
                                                      std::vector<std::shared_ptr<Array>> pages);

} // namespace pagefit
