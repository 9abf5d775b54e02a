#include <cuComplex.h>

#include <cstddef>

/// Divides row i of each page by that page's singular value i, or clears the row where the value is at most
/// `cutoff` times the first.
extern "C" __global__ void divideRows(cuDoubleComplex* entries, std::size_t count, std::size_t rows,
                                      std::size_t perPage, const double* values, double cutoff)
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
