#include "compute/solve/cuda/launcher.h"
#include "compute/verify/peers/cuda/device_pages.h"
#include "compute/verify/peers/peers.h"

#include <algorithm>
#include <cmath>
#include <limits>

extern "C" const unsigned char pagefit_svd_kernels[];

namespace pagefit {
namespace {

struct LibraryHandles {
    CublasHandle blas = openCublas();
    CusolverHandle solver = openCusolver();
};

/// Solves AᴴA X = AᴴB.
class CholeskySlice final : public Peer {
public:
    explicit CholeskySlice(LibraryHandles handles) : m_handles(std::move(handles)) {}

    static std::size_t bytesPerPage(Shape shape)
    {
        return (shape.rows + shape.columns + 1) * (shape.columns + shape.outputs) * sizeof(Complex);
    }

    void prepare(const PageBlock& block) override
    {
        if (m_a.data() == nullptr)
            allocate(LibraryShape(block.shape));
        m_a.upload(block.a.values());
        m_b.upload(block.b.values());
    }

    void solve() override
    {
        const int n = m_gram.rows;
        const int pages = m_gram.pages;
        multiplyPages(m_handles.blas, CUBLAS_OP_C, m_a, m_a, m_gram);
        multiplyPages(m_handles.blas, CUBLAS_OP_C, m_a, m_b, m_x);
        checkCusolver(cusolver().zpotrfBatched(m_handles.solver.get(), CUBLAS_FILL_MODE_LOWER, n,
                                               m_gramAddresses.data(), n, m_codes.data(), pages),
                      "run potrfBatched");
        // potrsBatched takes one right-hand side.
        for (std::size_t first = 0; first < m_xAddresses.size(); first += pages)
            checkCusolver(cusolver().zpotrsBatched(m_handles.solver.get(), CUBLAS_FILL_MODE_LOWER, n, 1,
                                                   m_gramAddresses.data(), n, m_xAddresses.data() + first, n,
                                                   m_argumentCode.data(), pages),
                          "run potrsBatched");
        Card::chosen().wait();
    }

    void fetch(std::span<Complex> x) override
    {
        m_x.downloadTop(x.data(), m_x.rows);
        voidRefusedPages(m_codes, x);
    }

private:
    void allocate(LibraryShape size)
    {
        m_a = {size.m, size.n, size.pages};
        m_b = {size.m, size.k, size.pages};
        m_gram = {size.n, size.n, size.pages};
        m_x = {size.n, size.k, size.pages};
        m_gramAddresses = m_gram.addresses();
        m_xAddresses = m_x.addresses(size.k);
        m_codes = clearedCodes(size.pages);
        m_argumentCode = clearedCodes(1);
    }

    LibraryHandles m_handles;
    ComplexPages m_a;
    ComplexPages m_b;
    ComplexPages m_gram;
    ComplexPages m_x;
    DeviceArray<cuDoubleComplex*> m_gramAddresses;
    DeviceArray<cuDoubleComplex*> m_xAddresses;
    DeviceArray<int> m_codes;
    DeviceArray<int> m_argumentCode;
};

/// A with each non-finite page replaced by the identity, since an iteration on NaN can fail the whole call.
Buffer<Complex> finitePagesOf(const PageBlock& block)
{
    Buffer<Complex> a(block.shape.pages * block.aPerPage());
    std::copy_n(block.a.values(), a.size(), a.begin());
    const auto isFinite = [](Complex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); };
    for (std::size_t first = 0; first < a.size(); first += block.aPerPage()) {
        const std::span page(&a[first], block.aPerPage());
        if (!std::all_of(page.begin(), page.end(), isFinite))
            for (std::size_t entry = 0; entry < page.size(); ++entry)
                page[entry] = entry % block.shape.rows == entry / block.shape.rows ? 1 : 0;
    }
    return a;
}

/// X = V Σ⁺ UᴴB, by gesvdjBatched where the page is small enough, and otherwise by the approximate gesvda.
class SvdSlice final : public Peer {
public:
    explicit SvdSlice(LibraryHandles handles) : m_handles(std::move(handles)) {}

    static std::size_t bytesPerPage(Shape shape)
    {
        // The workspace is known only once there are arrays to ask about; this is a generous guess.
        const std::size_t span = shape.columns + shape.outputs;
        return (4096 + 4 * (shape.rows + shape.columns) * span) * sizeof(Complex);
    }

    void prepare(const PageBlock& block) override
    {
        if (m_a.data() == nullptr)
            allocate(block.shape);
        m_a.upload(finitePagesOf(block).data());
        m_b.upload(block.b.values());
    }

    void solve() override
    {
        const int workSize = static_cast<int>(m_work.size());
        checkCusolver(m_jacobi
                          ? callJacobi(cusolver().zgesvdjBatched, m_work.data(), workSize, m_codes.data())
                          : callApproximate(cusolver().zgesvdaBatched, m_work.data(), workSize,
                                            m_codes.data(), nullptr),
                      "run the batched SVD");
        multiplyPages(m_handles.blas, CUBLAS_OP_C, m_u, m_b, m_projected);
        const std::size_t count = m_projected.values.size();
        Card::chosen().launch({pagefit_svd_kernels, "divideRows"}, threadsFor(count, 1), nullptr,
                              m_projected.data(), count, static_cast<std::size_t>(m_projected.rows),
                              static_cast<std::size_t>(m_projected.stride()), m_values.data(),
                              std::max(m_a.rows, m_a.columns) * std::numeric_limits<double>::epsilon());
        multiplyPages(m_handles.blas, CUBLAS_OP_N, m_v, m_projected, m_x);
        Card::chosen().wait();
    }

    void fetch(std::span<Complex> x) override
    {
        m_x.downloadTop(x.data(), m_x.rows);
        voidRefusedPages(m_codes, x);
    }

private:
    // A routine and the query for its workspace start and end with the same arguments.
    template <class Routine, class... Middle>
    cusolverStatus_t callJacobi(Routine routine, Middle... middle)
    {
        return routine(m_handles.solver.get(), CUSOLVER_EIG_MODE_VECTOR, m_a.rows, m_a.columns, m_a.data(),
                       m_a.rows, m_values.data(), m_u.data(), m_u.rows, m_v.data(), m_v.rows, middle...,
                       m_jacobi.get(), m_a.pages);
    }

    template <class Routine, class... Middle>
    cusolverStatus_t callApproximate(Routine routine, Middle... middle)
    {
        return routine(m_handles.solver.get(), CUSOLVER_EIG_MODE_VECTOR, m_values.rows, m_a.rows, m_a.columns,
                       m_a.data(), m_a.rows, m_a.stride(), m_values.data(), m_values.stride(), m_u.data(),
                       m_u.rows, m_u.stride(), m_v.data(), m_v.rows, m_v.stride(), middle..., m_a.pages);
    }

    void allocate(Shape shape)
    {
        const LibraryShape size(shape);
        const int rank = std::min(size.m, size.n);
        if (std::max(shape.rows, shape.columns) <= maxJacobiSize) {
            gesvdjInfo_t settings = nullptr;
            checkCusolver(cusolver().createJacobiSettings(&settings), "set up the SVD");
            m_jacobi.reset(settings, cusolver().destroyJacobiSettings);
        }
        m_a = {size.m, size.n, size.pages};
        m_b = {size.m, size.k, size.pages};
        m_u = {size.m, m_jacobi ? size.m : rank, size.pages};
        m_v = {size.n, size.n, size.pages};
        m_values = {rank, 1, size.pages};
        m_projected = {rank, size.k, size.pages};
        m_x = {size.n, size.k, size.pages};
        m_codes = clearedCodes(size.pages);

        int workSize = 0;
        checkCusolver(m_jacobi ? callJacobi(cusolver().zgesvdjBatchedSize, &workSize)
                               : callApproximate(cusolver().zgesvdaBatchedSize, &workSize),
                      "size the workspace of the SVD");
        m_work = DeviceArray<cuDoubleComplex>(std::max(workSize, 1));
    }

    LibraryHandles m_handles;
    std::shared_ptr<gesvdjInfo> m_jacobi; ///< null for gesvda
    ComplexPages m_a;
    ComplexPages m_b;
    ComplexPages m_u;
    ComplexPages m_v;
    DevicePages<double> m_values;
    ComplexPages m_projected;
    ComplexPages m_x;
    DeviceArray<cuDoubleComplex> m_work;
    DeviceArray<int> m_codes;
};

} // namespace

std::unique_ptr<Peer> makeCusolverPeer()
{
    return slicedOnGpu<CholeskySlice>(LibraryHandles());
}

std::unique_ptr<Peer> makeCusolverSvdPeer()
{
    return slicedOnGpu<SvdSlice>(LibraryHandles());
}

} // namespace pagefit
