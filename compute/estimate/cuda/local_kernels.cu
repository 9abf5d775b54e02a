#include "compute/estimate/kernel/local_search.h"

#include <type_traits>

namespace pagefit {

/// A warp as a team of kernel/local_window.h. A thread has every 32nd row.
struct WindowWarp {
    using Real = double;
    static constexpr int width = 1;
    static constexpr int threads = 32;

    [[nodiscard]] static PAGEFIT_KERNEL int lane() { return static_cast<int>(threadIdx.x % threads); }

    template <class Body>
    PAGEFIT_KERNEL void forRows(int first, int count, Body body) const
    {
#pragma unroll 2
        for (int row = first + ((lane() - first) & (threads - 1)); row < first + count; row += threads)
            body(row);
    }

    [[nodiscard]] static PAGEFIT_KERNEL double numbersFrom(int row)
    {
        return row;
    }

    [[nodiscard]] static PAGEFIT_KERNEL LineValue load(const double* column, int row)
    {
        return reinterpret_cast<const LineValue*>(column)[row];
    }

    static PAGEFIT_KERNEL void store(double* column, int row, LineValue value)
    {
        reinterpret_cast<LineValue*>(column)[row] = value;
    }

    [[nodiscard]] static PAGEFIT_KERNEL LineValue valueAt(const double* column, int row)
    {
        return load(column, row);
    }

    [[nodiscard]] static PAGEFIT_KERNEL LineValue fetch(const LineValue* values, int /*left*/)
    {
        return *values;
    }

    /// Addition commutes, so all threads get the same bits, and go the same way.
    [[nodiscard]] PAGEFIT_KERNEL double total(double sum) const
    {
        PAGEFIT_UNROLL
        for (int distance = threads / 2; distance > 0; distance /= 2)
            sum += __shfl_xor_sync(~0U, sum, distance);
        return sum;
    }

    PAGEFIT_KERNEL void meet() const
    {
        __syncwarp();
    }

    template <class T>
    PAGEFIT_KERNEL void put(T& place, const std::type_identity_t<T>& value) const
    {
        if (lane() == 0)
            place = value;
    }

    template <class Body>
    PAGEFIT_KERNEL void each(int count, Body body) const
    {
        meet();
#pragma unroll 1
        for (int index = lane(); index < count; index += threads)
            body(index);
        meet();
    }

    template <class Body>
    PAGEFIT_KERNEL void once(Body body) const
    {
        each(1, [&](int) { body(); });
    }
};

} // namespace pagefit

using namespace pagefit;

#define PAGEFIT_LOCAL_ENTRY(Stage)                                                                           \
    extern "C" __global__ void __launch_bounds__(128, 4) run##Stage(Stage stage, std::size_t threads)        \
    {                                                                                                        \
        if (const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; thread < threads) \
            stage.run<WindowWarp>(thread / WindowWarp::threads);                                             \
    }

PAGEFIT_LOCAL_ENTRY(LocalSurvey)
PAGEFIT_LOCAL_ENTRY(LocalAnswers)
