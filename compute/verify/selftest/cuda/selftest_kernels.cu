#include "compute/verify/selftest/arithmetic.h"

namespace pagefit {

extern "C" __global__ void probeFloats(ProbeInputs<float> inputs, ProbeResults<float>* results)
{
    *results = runProbes(inputs);
}

extern "C" __global__ void scaleFloats(float factor, float* values, int count)
{
    for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x))
        values[i] *= factor;
}

extern "C" __global__ void probeDoubles(ProbeInputs<double> inputs, ProbeResults<double>* results)
{
    *results = runProbes(inputs);
}

extern "C" __global__ void scaleDoubles(double factor, double* values, int count)
{
    for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x))
        values[i] *= factor;
}

extern "C" __global__ void sumThreeWays(const double* terms, OrderedSums* sums)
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

} // namespace pagefit
