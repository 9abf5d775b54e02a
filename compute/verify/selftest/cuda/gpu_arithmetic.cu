#include "compute/verify/selftest/gpu_arithmetic.h"

#include "compute/solve/cuda/device.h"
#include "compute/verify/peers/cuda/libraries.h"

namespace pagefit {
namespace {

template <class Real>
__global__ void probeKernel(ProbeInputs<Real> inputs, ProbeResults<Real>* results)
{
    *results = runProbes(inputs);
}

__global__ void sumKernel(const double* terms, OrderedSums* sums)
{
    __shared__ double partial[sumTerms];
    for (unsigned i = threadIdx.x; i < sumTerms; i += blockDim.x)
        partial[i] = terms[i];
    for (unsigned half = sumTerms / 2; half > 0; half /= 2) {
        __syncthreads();
        for (unsigned i = threadIdx.x; i < half; i += blockDim.x)
            partial[i] += partial[i + half];
    }
    if (threadIdx.x == 0) {
        *sums = sumInOrder(terms);
        sums->tree = partial[0];
    }
}

template <class Real>
__global__ void scaleKernel(Real factor, Real* values, int count)
{
    for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x))
        values[i] *= factor;
}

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
    checkCuda(cudaGetLastError(), "start a self-test");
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
    probeKernel<<<1, 1>>>(ProbeInputs<Real>(), results.data());
    return whenDone(results).front();
}

OrderedSums sumOnGpu(const std::vector<double>& terms)
{
    const DeviceArray<double> uploaded = onGpu(terms);
    const DeviceArray<OrderedSums> sums(1);
    sumKernel<<<1, 256>>>(uploaded.data(), sums.data());
    return whenDone(sums).front();
}

template <class Real>
std::vector<Real> scaleOnGpu(ScaleRoutine routine, Real factor, const std::vector<Real>& values)
{
    const int count = static_cast<int>(values.size());
    const DeviceArray<Real> x = onGpu(values);
    if (routine == ScaleRoutine::Kernel) {
        scaleKernel<<<1, 256>>>(factor, x.data(), count);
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
