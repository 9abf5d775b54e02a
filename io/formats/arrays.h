#pragma once

#include "io/formats/elements.h"
#include "io/source/source.h"

namespace pagefit {

/// An array whose reads are all `fill(first, values)`, with a span of doubles or of complex numbers.
/// `drawsOn` names the arrays that `fill` reads.
template <class Fill>
[[nodiscard]] std::shared_ptr<Array> makeArray(ArrayInfo description, Fill fill, Arrays drawsOn = {})
{
    struct Filled final : Array {
        Filled(ArrayInfo about, Fill how, Arrays from)
            : Array(std::move(about)), filler(std::move(how)), parts(std::move(from))
        {
        }
        void read(std::size_t first, std::span<Complex> values) const override { filler(first, values); }
        void readReal(std::size_t first, std::span<double> values) const override { filler(first, values); }
        [[nodiscard]] bool readsInOrder() const override
        {
            // Parts that lie end to end can still be read at the same time.
            return std::ranges::any_of(parts, [this](const auto& part) {
                return part->info.size() == info.size() && part->readsInOrder();
            });
        }
        void finishReading() const override { std::ranges::for_each(parts, &Array::finishReading); }
        Fill filler;
        Arrays parts;
    };
    return std::make_shared<Filled>(std::move(description), std::move(fill), std::move(drawsOn));
}

/// Numbers that were parsed when their file was opened. A complex one is two doubles.
[[nodiscard]] std::shared_ptr<Array> makeMemoryArray(ArrayInfo info, std::vector<double> numbers);

/// One complex array from two real ones of the same shape and order.
[[nodiscard]] std::shared_ptr<Array> makeJoinedArray(std::string name, std::shared_ptr<Array> real,
                                                     std::shared_ptr<Array> imaginary);

/// Column-major matrices of one shape as the pages of one array.
[[nodiscard]] std::shared_ptr<Array> makeStackedArray(std::string name, const Arrays& pages);

} // namespace pagefit
