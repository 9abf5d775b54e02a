#pragma once

#include "compute/estimate/kernel/tallies.h"
#include "compute/pages/page_view.h"

/// A job is a kernel with its arguments. Each thread calls it with its own number, and waits for no other.
namespace pagefit {

/// Takes another program's array apart into channels of doubles, `stride` apart. A thread for each sample.
struct PackSamples {
    static constexpr const char* name = "runPackSamples";

    ForeignArray given; ///< a page for each run, with a row for each sample and a column for each channel
    std::size_t samples = 0;
    std::size_t channels = 0;
    double* target = nullptr;
    std::size_t stride = 0;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const char* from =
            given.startOf(index / samples) + static_cast<std::ptrdiff_t>(index % samples) * given.rowStep;
        for (std::size_t channel = 0; channel < channels; ++channel, from += given.columnStep)
            target[channel * stride + index] = given.isSingle() ? *reinterpret_cast<const float*>(from)
                                                                : *reinterpret_cast<const double*>(from);
    }
};

/// A thread for each of `shares` interleaved shares of each series.
template <class Tally>
struct TallyShares {
    static constexpr const char* name =
        std::is_same_v<Tally, RangeTally> ? "runTallyRanges" : "runTallyBends";

    const double* const* series = nullptr;
    std::size_t first = 0;
    std::size_t end = 0;
    std::size_t shares = 1;
    Tally* tallies = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const double* const samples = series[index / shares];
        Tally tally;
        for (std::size_t at = first + index % shares; at < end; at += shares)
            tally.add(samples, at);
        tallies[index] = tally;
    }
};

/// A thread for each `count` tallies.
template <class Tally>
struct JoinTallies {
    static constexpr const char* name = std::is_same_v<Tally, RangeTally> ? "runJoinRanges" : "runJoinBends";

    const Tally* tallies = nullptr;
    std::size_t count = 1;
    Tally* joined = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        Tally tally;
        for (std::size_t part = index * count; part < (index + 1) * count; ++part)
            tally.add(tallies[part]);
        joined[index] = tally;
    }
};

using TallyRanges = TallyShares<RangeTally>;
using TallyBends = TallyShares<BendTally>;
using JoinRanges = JoinTallies<RangeTally>;
using JoinBends = JoinTallies<BendTally>;

/// A thread for each chosen sample of each series.
struct PickSamples {
    static constexpr const char* name = "runPickSamples";

    const double* const* series = nullptr;
    const std::size_t* places = nullptr;
    std::size_t count = 1;
    std::size_t length = 1; ///< from each place on
    std::size_t last = 0;   ///< of a series
    double* picked = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const std::size_t part = index / length;
        const std::size_t at = places[part % count] + index % length;
        picked[index] = series[part / count][at < last ? at : last];
    }
};

/// A thread for each chosen value of each chosen page.
struct PickValues {
    static constexpr const char* name = "runPickValues";

    const Pair<double>* pages = nullptr;
    std::size_t pageStride = 0;
    const std::size_t* lines = nullptr;
    const std::size_t* places = nullptr; ///< within a page
    std::size_t count = 1;
    Pair<double>* picked = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        picked[index] = pages[lines[index / count] * pageStride + places[index % count]];
    }
};

/// A thread for each page, which sums the power of the chosen values.
struct SumPowers {
    static constexpr const char* name = "runSumPowers";

    const Pair<double>* pages = nullptr;
    std::size_t pageStride = 0;
    const std::size_t* places = nullptr; ///< within a page
    std::size_t count = 1;
    double* powers = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t page) const
    {
        double power = 0;
        for (std::size_t place = 0; place < count; ++place)
            power += squared(pages[page * pageStride + places[place]]);
        powers[page] = power;
    }
};

/// B += A X, with the X of another page for each. A thread for each value of B.
struct AddAnswer {
    static constexpr const char* name = "runAddAnswer";

    Shape shape;
    const Pair<double>* a = nullptr;
    const Pair<double>* x = nullptr;
    const std::size_t* pageOfLine = nullptr;
    Pair<double>* b = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const std::size_t column = index / shape.rows;
        const std::size_t line = column / shape.outputs;
        const Pair<double>* const inputs = a + line * shape.columns * shape.rows + index % shape.rows;
        const Pair<double>* const gains =
            x + (pageOfLine[line] * shape.outputs + column % shape.outputs) * shape.columns;
        Pair<double> sum = b[index];
        for (std::size_t input = 0; input < shape.columns; ++input)
            sum = plusProduct(sum, inputs[input * shape.rows], gains[input]);
        b[index] = sum;
    }
};

} // namespace pagefit
