#pragma once

#include "compute/solve/kernel/plan.h"
#include "compute/solve/kernel/real_values.h"

namespace pagefit {

/// The threads that share the rows of one sum, a chain each. They lie `spacing` lanes apart in a warp, so
/// that neighbours work on different sums of the same row and read A together. The whole warp must take part.
struct ThreadGroup {
    int chain;
    int chains;
    int spacing;
    int firstLane; ///< that of chain 0
    bool leads;

    template <class Exchange>
    PAGEFIT_KERNEL void fold(Exchange exchange) const
    {
#pragma unroll 1
        for (int distance = chains / 2; distance > 0; distance /= 2)
            exchange([partner = firstLane + (chain ^ distance) * spacing](auto value) {
                return __shfl_sync(0xffffffff, value, partner);
            });
    }

    template <int Count, class Add>
    PAGEFIT_KERNEL RowSums<double, Count> sum(int rows, Add add) const
    {
        RowSums<double, Count> sums{};
        constexpr int unrolled = Count <= 9 ? 4 : Count <= 13 ? 2 : 1;
#pragma unroll unrolled
        for (int row = chain; row < rows; row += chains)
            add(row, sums);
        fold([&](auto partners) {
            PAGEFIT_UNROLL
            for (int i = 0; i < Count; ++i)
                sums[i] += partners(sums[i]);
        });
        return sums;
    }

    template <class ValueOf>
    PAGEFIT_KERNEL double largest(int rows, ValueOf valueOf) const
    {
        double most = 0;
#pragma unroll 1
        for (int row = chain; row < rows; row += chains)
            most = atLeast(most, valueOf(row));
        fold([&](auto partners) { most = atLeast(most, partners(most)); });
        return most;
    }

    template <class Test>
    PAGEFIT_KERNEL double count(int rows, Test test) const
    {
        int total = 0;
#pragma unroll 4
        for (int row = chain; row < rows; row += chains)
            total += test(row) ? 1 : 0;
        fold([&](auto partners) { total += partners(total); });
        return total;
    }
};

} // namespace pagefit
