#pragma once

#include "compute/estimate/kernel/values.h"

#include <cstddef>

/// What one pass over samples gathers. Tallies of parts, in any order, add up to that of the whole.
namespace pagefit {

/// The end of a channel's range on one side.
struct Extreme {
    double value = 0;
    std::size_t count = 0;
    std::size_t adjacent = 0;  ///< of those, the samples that follow another
    std::size_t nextCount = 0; ///< of the nearest other value
};

/// Follows the two greatest values of a series.
struct TopTwo {
    Extreme top{-HUGE_VAL};
    double next = -HUGE_VAL;

    PAGEFIT_KERNEL void add(double value, std::size_t count, std::size_t adjacent)
    {
        if (value > top.value) {
            next = top.value;
            top = {value, count, adjacent, top.count};
        } else if (value == top.value) {
            top.count += count;
            top.adjacent += adjacent;
        } else if (value >= next) {
            top.nextCount = value == next ? top.nextCount + count : count;
            next = value;
        }
    }

    PAGEFIT_KERNEL void add(const TopTwo& other)
    {
        add(other.top.value, other.top.count, other.top.adjacent);
        add(other.next, other.top.nextCount, 0);
    }
};

struct RangeTally {
    TopTwo high;
    TopTwo low; ///< of the negated samples
    std::size_t nonFinite = 0;

    PAGEFIT_KERNEL void add(const double* samples, std::size_t index)
    {
        const double value = samples[index];
        if (value < high.next && -value < low.next)
            return;
        if (!std::isfinite(value)) {
            ++nonFinite;
            return;
        }
        const std::size_t adjacent = index > 0 && samples[index - 1] == value ? 1 : 0;
        high.add(value, 1, adjacent);
        low.add(-value, 1, adjacent);
    }

    PAGEFIT_KERNEL void add(const RangeTally& other)
    {
        high.add(other.high);
        low.add(other.low);
        nonFinite += other.nonFinite;
    }
};

/// Of second differences, to which a slow signal adds nothing.
struct BendTally {
    double power = 0;
    double greatest = 0;
    std::size_t place = 0; ///< the first with that

    PAGEFIT_KERNEL void add(const double* samples, std::size_t index)
    {
        const double bend = std::abs(samples[index - 1] - 2 * samples[index] + samples[index + 1]);
        add({bend * bend, bend, index});
    }

    PAGEFIT_KERNEL void add(const BendTally& other)
    {
        power += other.power;
        if (other.greatest >= greatest && (other.greatest > greatest || other.place < place)) {
            greatest = other.greatest;
            place = other.place;
        }
    }
};

} // namespace pagefit
