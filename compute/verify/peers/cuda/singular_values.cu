#include "compute/verify/peers/cuda/singular_values.h"

namespace pagefit {
namespace {

__global__ void divideRows(cuDoubleComplex* entries, std::size_t count, std::size_t rows, std::size_t perPage,
                           const double* values, double cutoff)
{
    const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (index >= count)
        return;
    const double* ofPage = values + index / perPage * rows;
    const double value = ofPage[index % rows];
    const cuDoubleComplex entry = entries[index];
    entries[index] = value <= cutoff * ofPage[0] ? cuDoubleComplex{0, 0}
                                                 : cuDoubleComplex{entry.x / value, entry.y / value};
}

} // namespace

void divideBySingularValues(ComplexPages& pages, const DevicePages<double>& values, double cutoff)
{
    constexpr unsigned threads = 256;
    const std::size_t count = pages.values.size();
    divideRows<<<static_cast<unsigned>((count + threads - 1) / threads), threads>>>(
        pages.data(), count, pages.rows, pages.stride(), values.data(), cutoff);
    checkCuda(cudaGetLastError(), "divide by the singular values");
}

} // namespace pagefit
