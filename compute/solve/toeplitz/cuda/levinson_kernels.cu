#include "compute/solve/toeplitz/cuda/levinson_launch.h"

namespace pagefit {
namespace {

constexpr unsigned wholeWarp = 0xffffffffU;

/// A float with the operations of kernel/arithmetic.h. A plain one would be widened to double there.
struct SingleReal {
    float raw;

    SingleReal() = default;
    __device__ explicit SingleReal(double value) : raw(static_cast<float>(value)) {}
    __device__ explicit SingleReal(float value) : raw(value) {}
    __device__ explicit operator double() const { return raw; }

    __device__ friend SingleReal operator+(SingleReal a, SingleReal b) { return SingleReal(a.raw + b.raw); }
    __device__ friend SingleReal operator-(SingleReal a, SingleReal b) { return SingleReal(a.raw - b.raw); }
    __device__ friend SingleReal operator*(SingleReal a, SingleReal b) { return SingleReal(a.raw * b.raw); }
    __device__ friend SingleReal operator/(SingleReal a, SingleReal b) { return SingleReal(a.raw / b.raw); }
    __device__ friend SingleReal mulAdd(SingleReal a, SingleReal b, SingleReal c)
    {
        return SingleReal(fmaf(a.raw, b.raw, c.raw));
    }
    __device__ friend SingleReal negMulAdd(SingleReal a, SingleReal b, SingleReal c)
    {
        return SingleReal(fmaf(-a.raw, b.raw, c.raw));
    }
};

/// The value of the lane whose number differs in the bits of `distance`.
__device__ double partnerValue(double value, int distance)
{
    return __shfl_xor_sync(wholeWarp, value, distance);
}

__device__ SingleReal partnerValue(SingleReal value, int distance)
{
    return SingleReal(__shfl_xor_sync(wholeWarp, value.raw, distance));
}

/// A block is one warp, so the recursion needs no barrier wider than that, and many blocks share a
/// multiprocessor.
template <class Scalar>
struct WarpTeam {
    using Real = Scalar;
    static constexpr int width = 32;

    __device__ static int lane() { return static_cast<int>(threadIdx.x); }
    __device__ static void sync() { __syncwarp(); }

    __device__ static Real sum(Real value)
    {
        for (int distance = width / 2; distance > 0; distance /= 2)
            value = value + partnerValue(value, distance);
        return value;
    }
};

template <class Real>
using WarpRecursion = levinson::Recursion<WarpTeam<Real>>;

__device__ int warpScaleExponent(const double2* values, int n)
{
    double largest = 0;
    for (int i = static_cast<int>(threadIdx.x); i < n; i += 32)
        largest = fmax(largest, fmax(fabs(values[i].x), fabs(values[i].y)));
    for (int distance = 16; distance > 0; distance /= 2)
        largest = fmax(largest, partnerValue(largest, distance));
    return levinson::scaleExponent(largest);
}

template <class Real>
struct ScaledVector {
    const double2* values;
    levinson::PowerOfTwo scale;

    __device__ ScaledVector(const double2* vector, int exponent) : values(vector), scale(-exponent) {}

    __device__ Pair<Real> operator()(int i) const
    {
        const double2 value = values[i];
        return {static_cast<Real>(scale(value.x)), static_cast<Real>(scale(value.y))};
    }
};

/// Reads the stored answer back, so that the check sees any overflow or underflow in it.
template <class Real>
__device__ void storeAnswer(Pair<Real>* x, int n, int exponent, double2* answer)
{
    const levinson::PowerOfTwo unscale(exponent);
    const ScaledVector<Real> stored(answer, exponent);
    for (int i = static_cast<int>(threadIdx.x); i < n; i += 32) {
        answer[i] = {unscale(static_cast<double>(x[i].re)), unscale(static_cast<double>(x[i].im))};
        x[i] = stored(i);
    }
}

template <class Real, bool inSharedMemory>
__device__ void runLevinson(const LevinsonLaunch& launch)
{
    extern __shared__ double2 sharedMemory[];
    const int n = launch.n;
    const std::size_t problem = launch.firstProblem + blockIdx.x;
    const double2* column = static_cast<const double2*>(launch.columns) + problem / launch.outputs * n;
    const double2* rightSide = static_cast<const double2*>(launch.b) + problem * n;
    auto* const states = static_cast<typename WarpRecursion<Real>::State*>(launch.states);
    static_assert(sizeof *states <= levinsonStateBytes);
    const int columnExponent = warpScaleExponent(column, n);
    const int bExponent = warpScaleExponent(rightSide, n);
    const ScaledVector<Real> t(column, columnExponent);
    const ScaledVector<Real> b(rightSide, bExponent);

    WarpRecursion<Real> recursion(inSharedMemory ? reinterpret_cast<Pair<Real>*>(sharedMemory)
                                                 : static_cast<Pair<Real>*>(launch.memory) +
                                                       blockIdx.x * launch.entriesPerProblem,
                                  n);
    if (launch.firstUnit == 0) {
        for (int i = static_cast<int>(threadIdx.x); i < n; i += 32) {
            recursion.t[i] = t(i);
            recursion.x[i] = b(i);
        }
        recursion.start();
    } else {
        recursion.state = states[blockIdx.x];
    }

    recursion.advance(launch.firstUnit, min(launch.lastUnit, n));
    if (launch.firstUnit < n && launch.lastUnit >= n) {
        storeAnswer(recursion.x, n, bExponent - columnExponent,
                    static_cast<double2*>(launch.x) + problem * n);
        recursion.startCheck();
    }
    recursion.check(max(launch.firstUnit - n, 0), launch.lastUnit - n, b);

    __syncwarp();
    if (threadIdx.x != 0)
        return;
    if (launch.lastUnit < 2 * n)
        states[blockIdx.x] = recursion.state;
    else
        launch.reports[problem] = {
            recursion.state.sums.converted([](Real value) { return static_cast<double>(value); }),
            columnExponent};
}

} // namespace

extern "C" __global__ void __launch_bounds__(32) levinsonDouble(const LevinsonLaunch launch)
{
    runLevinson<double, true>(launch);
}

extern "C" __global__ void __launch_bounds__(32) levinsonDoubleInOverflow(const LevinsonLaunch launch)
{
    runLevinson<double, false>(launch);
}

extern "C" __global__ void __launch_bounds__(32) levinsonSingle(const LevinsonLaunch launch)
{
    runLevinson<SingleReal, true>(launch);
}

extern "C" __global__ void __launch_bounds__(32) levinsonSingleInOverflow(const LevinsonLaunch launch)
{
    runLevinson<SingleReal, false>(launch);
}

} // namespace pagefit
