#include "compute/solve/cuda/device_array.h"
#include "compute/verify/peers/cuda/libraries.h"
#include "compute/verify/selftest/checks.h"

extern "C" const unsigned char pagefit_selftest_kernels[];

namespace pagefit {
namespace {

template <class T>
DeviceArray<T> onGpu(const std::vector<T>& values)
{
    DeviceArray<T> array(values.size());
    array.upload(values.data(), values.size());
    return array;
}

template <class T>
std::vector<T> whenDone(const DeviceArray<T>& array)
{
    std::vector<T> values(array.size());
    array.download(values.data(), values.size());
    return values;
}

template <class Real, class ForFloat, class ForDouble>
auto byPrecision(ForFloat forFloat, ForDouble forDouble)
{
    return std::get<std::is_same_v<Real, double>>(std::pair(forFloat, forDouble));
}

} // namespace

template <class Real>
ProbeResults<Real> runProbesOnGpu()
{
    const DeviceArray<ProbeResults<Real>> results(1);
    Card::chosen().launch({pagefit_selftest_kernels, byPrecision<Real>("probeFloats", "probeDoubles")},
                          {1, 1}, nullptr, ProbeInputs<Real>(), results.data());
    return whenDone(results).front();
}

OrderedSums sumOnGpu(const std::vector<double>& terms)
{
    const DeviceArray<double> uploaded = onGpu(terms);
    const DeviceArray<OrderedSums> sums(1);
    Card::chosen().launch({pagefit_selftest_kernels, "sumThreeWays"}, {1, 256}, nullptr, uploaded.data(),
                          sums.data());
    return whenDone(sums).front();
}

template <class Real>
std::vector<Real> scaleOnGpu(ScaleRoutine routine, Real factor, const std::vector<Real>& values)
{
    const int count = static_cast<int>(values.size());
    const DeviceArray<Real> x = onGpu(values);
    if (routine == ScaleRoutine::Kernel) {
        Card::chosen().launch({pagefit_selftest_kernels, byPrecision<Real>("scaleFloats", "scaleDoubles")},
                              {1, 256}, nullptr, factor, x.data(), count);
        return whenDone(x);
    }
    const CublasHandle handle = openCublas();
    if (routine == ScaleRoutine::CublasScal) {
        const auto scal = byPrecision<Real>(cublas().sscal, cublas().dscal);
        checkCublas(scal(handle.get(), count, &factor, x.data(), 1), "run scal");
        return whenDone(x);
    }
    const DeviceArray<Real> y = onGpu(std::vector<Real>(values.size(), 0));
    const auto axpy = byPrecision<Real>(cublas().saxpy, cublas().daxpy);
    checkCublas(axpy(handle.get(), count, &factor, x.data(), 1, y.data(), 1), "run axpy");
    return whenDone(y);
}

template ProbeResults<float> runProbesOnGpu();
template ProbeResults<double> runProbesOnGpu();
template std::vector<float> scaleOnGpu(ScaleRoutine, float, const std::vector<float>&);
template std::vector<double> scaleOnGpu(ScaleRoutine, double, const std::vector<double>&);

} // namespace pagefit
