#pragma once

#include "compute/solve/kernel/real_values.h"

#include <algorithm>
#include <array>

namespace pagefit {

/// Adds the upper half of the chains onto the lower, until the first holds the total.
template <class Real, int Count>
void addUpByHalves(RowSums<Real, Count>* partial, int chains)
{
    for (int half = chains / 2; half > 0; half /= 2)
        for (int chain = 0; chain < half; ++chain) {
            PAGEFIT_UNROLL
            for (int i = 0; i < Count; ++i)
                partial[chain][i] = partial[chain][i] + partial[chain + half][i];
        }
}

/// The part of a Team (kernel/staged_page.h) that is plain loops where one thread does all the work.
template <class Real, int Parts = 2>
struct SerialTeam {
    static constexpr int parts = Parts;
    static constexpr bool leads = true;
    static constexpr bool pairsWork = false;
    static constexpr bool eliminates = false;

    static void synchronise() {}

    template <class Body>
    static void forEach(int count, Body body)
    {
        for (int item = 0; item < count; ++item)
            body(item);
    }

    template <class Body>
    static void forEachCell(int rows, int columns, Body body)
    {
        for (int i = 0; i < rows; ++i)
            for (int j = 0; j < columns; ++j)
                body(i, j);
    }

    /// Each step of a series waits for the last, so several series advance together.
    template <class First, class Start, class Step, class Finish>
    static void forEachSeries(int count, First first, int end, Start start, Step step, Finish finish)
    {
        constexpr int together = 4;
        const auto upTo = [&](int item, int last) {
            auto sum = start(item);
            for (int term = first(item); term < last; ++term)
                sum = step(sum, item, term);
            return sum;
        };
        int item = 0;
        for (; item + together <= count; item += together) {
            const int joint = std::max({first(item), first(item + 1), first(item + 2), first(item + 3)});
            std::array<RealOrPair<Parts, Real>, together> sums;
            PAGEFIT_UNROLL
            for (int i = 0; i < together; ++i)
                sums[i] = upTo(item + i, joint);
            for (int term = joint; term < end; ++term) {
                PAGEFIT_UNROLL
                for (int i = 0; i < together; ++i)
                    sums[i] = step(sums[i], item + i, term);
            }
            PAGEFIT_UNROLL
            for (int i = 0; i < together; ++i)
                finish(item + i, sums[i]);
        }
        for (; item < count; ++item)
            finish(item, upTo(item, end));
    }

    template <class ValueOf>
    static Real largest(int rows, ValueOf valueOf)
    {
        Real most(0);
        for (int row = 0; row < rows; ++row)
            most = atLeast(most, valueOf(row));
        return most;
    }
};

} // namespace pagefit
