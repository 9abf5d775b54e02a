#include "compute/solve/cuda/transfers.h"
#include "compute/solve/toeplitz/levinson.h"

#include <algorithm>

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

/// A problem is one output of one page. Its work is 2n units: n steps, and then n rows of the check.
template <class Real>
struct LevinsonLaunch {
    const double2* columns;
    const double2* b;
    double2* x;
    LevinsonReport* reports;
    int n;
    std::size_t outputs;
    std::size_t firstProblem;
    int firstUnit;
    int lastUnit;
    // One share for each block, where a problem does not fit in shared memory.
    Pair<Real>* memory;
    std::size_t entriesPerProblem;
    typename WarpRecursion<Real>::State* states;
};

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
__global__ void __launch_bounds__(32) runLevinson(const LevinsonLaunch<Real> launch)
{
    extern __shared__ double2 sharedMemory[];
    const int n = launch.n;
    const std::size_t problem = launch.firstProblem + blockIdx.x;
    const double2* column = launch.columns + problem / launch.outputs * n;
    const int columnExponent = warpScaleExponent(column, n);
    const int bExponent = warpScaleExponent(launch.b + problem * n, n);
    const ScaledVector<Real> t(column, columnExponent);
    const ScaledVector<Real> b(launch.b + problem * n, bExponent);

    WarpRecursion<Real> recursion(inSharedMemory ? reinterpret_cast<Pair<Real>*>(sharedMemory)
                                                 : launch.memory + blockIdx.x * launch.entriesPerProblem,
                                  n);
    if (launch.firstUnit == 0) {
        for (int i = static_cast<int>(threadIdx.x); i < n; i += 32) {
            recursion.t[i] = t(i);
            recursion.x[i] = b(i);
        }
        recursion.start();
    } else {
        recursion.state = launch.states[blockIdx.x];
    }

    recursion.advance(launch.firstUnit, min(launch.lastUnit, n));
    if (launch.firstUnit < n && launch.lastUnit >= n) {
        storeAnswer(recursion.x, n, bExponent - columnExponent, launch.x + problem * n);
        recursion.startCheck();
    }
    recursion.check(max(launch.firstUnit - n, 0), launch.lastUnit - n, b);

    __syncwarp();
    if (threadIdx.x != 0)
        return;
    if (launch.lastUnit < 2 * n)
        launch.states[blockIdx.x] = recursion.state;
    else
        launch.reports[problem] = {
            recursion.state.sums.converted([](Real value) { return static_cast<double>(value); }),
            columnExponent};
}

template <class T>
void growTo(DeviceArray<T>& array, std::size_t count)
{
    if (array.size() >= count)
        return;
    array = {};
    array = DeviceArray<T>(count);
}

template <class Real>
class GpuLevinson final : public LevinsonPeer {
public:
    GpuLevinson()
    {
        int device = 0;
        int multiprocessors = 0;
        checkCuda(cudaGetDevice(&device), "find the GPU");
        checkCuda(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device),
                  "count the multiprocessors");
        m_multiprocessors = multiprocessors;
    }

    void prepare(const PageBlock& block) override
    {
        m_shape = block.shape;
        const std::size_t n = m_shape.rows;
        growTo(m_columns, m_shape.pages * n);
        growTo(m_b, problems() * n);
        growTo(m_x, problems() * n);
        growTo(m_reports, problems());
        if (!fitsSharedMemory()) {
            growTo(m_memory, problemsPerLaunch() * levinson::workingEntries(n));
            growTo(m_states, problemsPerLaunch());
        }
        const Transfers::Copy inputs[]{{m_columns.data(), block.a.first, m_shape.pages * n * sizeof(Complex)},
                                       {m_b.data(), block.b.first, problems() * n * sizeof(Complex)}};
        Transfers::instance().upload(inputs, nullptr);
        checkCuda(cudaDeviceSynchronize(), "upload Toeplitz pages");
    }

    void solve() override
    {
        const std::size_t units = 2 * m_shape.rows;
        for (std::size_t first = 0; first < problems(); first += problemsPerLaunch())
            for (std::size_t unit = 0; unit < units; unit += unitsPerLaunch())
                launch(first, std::min(problemsPerLaunch(), problems() - first), static_cast<int>(unit),
                       static_cast<int>(std::min(unit + unitsPerLaunch(), units)));
        checkCuda(cudaDeviceSynchronize(), "finish Levinson's recursion");
    }

    void fetch(std::span<Complex> x) override
    {
        const Transfers::Copy answers{x.data(), m_x.data(), x.size_bytes()};
        Transfers::instance().download({&answers, 1}, nullptr);
    }

    void fetchReports(std::span<LevinsonReport> reports) override
    {
        m_reports.download(reports.data(), reports.size());
    }

private:
    [[nodiscard]] std::size_t problems() const { return m_shape.pages * m_shape.outputs; }
    [[nodiscard]] std::size_t workingBytes() const
    {
        return levinson::workingEntries(m_shape.rows) * sizeof(Pair<Real>);
    }
    /// Every card has this much for a block.
    [[nodiscard]] bool fitsSharedMemory() const { return workingBytes() <= 48 * 1024; }

    // A unit passes over up to n entries. These limits keep a launch to a few tenths of a second on a card
    // with slow doubles, well within a display's watchdog.
    [[nodiscard]] std::size_t unitsPerLaunch() const
    {
        return fitsSharedMemory() ? 2 * m_shape.rows : std::max<std::size_t>(10'000'000 / m_shape.rows, 1);
    }
    [[nodiscard]] std::size_t problemsPerLaunch() const
    {
        const std::size_t entries = std::min(unitsPerLaunch(), 2 * m_shape.rows) * m_shape.rows;
        const std::size_t byTime = m_multiprocessors * (160'000'000 / entries);
        const std::size_t byMemory = fitsSharedMemory() ? 1U << 20 : (256U << 20) / workingBytes();
        return std::max<std::size_t>(std::min({byTime, byMemory, problems()}), 1);
    }

    void launch(std::size_t firstProblem, std::size_t count, int firstUnit, int lastUnit)
    {
        const LevinsonLaunch<Real> arguments{reinterpret_cast<const double2*>(m_columns.data()),
                                             reinterpret_cast<const double2*>(m_b.data()),
                                             reinterpret_cast<double2*>(m_x.data()),
                                             m_reports.data(),
                                             static_cast<int>(m_shape.rows),
                                             m_shape.outputs,
                                             firstProblem,
                                             firstUnit,
                                             lastUnit,
                                             m_memory.data(),
                                             levinson::workingEntries(m_shape.rows),
                                             m_states.data()};
        const auto blocks = static_cast<unsigned>(count);
        if (fitsSharedMemory())
            runLevinson<Real, true><<<blocks, 32, workingBytes()>>>(arguments);
        else
            runLevinson<Real, false><<<blocks, 32>>>(arguments);
        checkCuda(cudaGetLastError(), "start Levinson's recursion");
    }

    std::size_t m_multiprocessors = 0;
    Shape m_shape;
    DeviceArray<Complex> m_columns;
    DeviceArray<Complex> m_b;
    DeviceArray<Complex> m_x;
    DeviceArray<LevinsonReport> m_reports;
    DeviceArray<Pair<Real>> m_memory;
    DeviceArray<typename WarpRecursion<Real>::State> m_states;
};

} // namespace

std::unique_ptr<LevinsonPeer> makeGpuLevinson(Precision precision, CardChoice /*card*/)
{
    if (precision == Precision::Single)
        return std::make_unique<GpuLevinson<SingleReal>>();
    return std::make_unique<GpuLevinson<double>>();
}

} // namespace pagefit
