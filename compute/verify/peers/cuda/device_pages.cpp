#include "compute/verify/peers/cuda/device_pages.h"

#include "compute/solve/check/no_answer.h"

#include <algorithm>

namespace pagefit {

void multiplyPages(const CublasHandle& handle, cublasOperation_t onLeft, const ComplexPages& left,
                   const ComplexPages& right, ComplexPages& product)
{
    const cuDoubleComplex one{1, 0};
    const cuDoubleComplex zero{0, 0};
    checkCublas(cublas().zgemmStridedBatched(handle.get(), onLeft, CUBLAS_OP_N, product.rows, product.columns,
                                             right.rows, &one, left.data(), left.rows, left.stride(),
                                             right.data(), right.rows, right.stride(), &zero, product.data(),
                                             product.rows, product.stride(), product.pages),
                "multiply pages");
}

void voidRefusedPages(const DeviceArray<int>& codes, std::span<Complex> x)
{
    std::vector<int> host(codes.size());
    codes.download(host.data(), host.size());
    const std::size_t perPage = x.size() / host.size();
    for (std::size_t page = 0; page < host.size(); ++page)
        if (host[page] != 0)
            std::fill_n(&x[page * perPage], perPage, noAnswer);
}

DeviceArray<int> clearedCodes(int pages)
{
    DeviceArray<int> codes(pages);
    codes.upload(std::vector<int>(pages).data(), pages);
    return codes;
}

} // namespace pagefit
