#include "compute/base/parallel.h"
#include "compute/verify/peers/cuda/device_pages.h"
#include "compute/verify/peers/peers.h"

namespace pagefit {
namespace {

/// Real or complex pages for a batched routine, which overwrites A and leaves X in the top rows of B.
template <class T>
class BatchedSlice : public Peer {
public:
    explicit BatchedSlice(CublasHandle handle) : m_handle(std::move(handle)) {}

    void prepare(const PageBlock& block) override { upload(block.shape, block.a.values(), block.b.values()); }

    void fetch(std::span<Complex> x) override
    {
        m_b.downloadTop(x.data(), m_a.columns);
        voidRefusedPages(m_codes, x);
    }

protected:
    void upload(Shape shape, const void* a, const void* b)
    {
        if (m_a.data() == nullptr) {
            const LibraryShape size(shape);
            m_a = {size.m, size.n, size.pages};
            m_b = {size.m, size.k, size.pages};
            m_aAddresses = m_a.addresses();
            m_bAddresses = m_b.addresses();
            m_codes = clearedCodes(size.pages);
        }
        m_a.upload(a);
        m_b.upload(b);
    }

    template <class Gels>
    void solveBy(Gels gels)
    {
        int badArgument = 0;
        checkCublas(gels(m_handle.get(), CUBLAS_OP_N, m_a.rows, m_a.columns, m_b.columns, m_aAddresses.data(),
                         m_a.rows, m_bAddresses.data(), m_b.rows, &badArgument, m_codes.data(), m_a.pages),
                    "run gelsBatched");
        if (badArgument != 0)
            throw std::runtime_error("cuBLAS refused argument " + std::to_string(-badArgument) +
                                     " of gelsBatched.");
        Card::chosen().wait();
    }

    CublasHandle m_handle;
    DevicePages<T> m_a;
    DevicePages<T> m_b;
    DeviceArray<T*> m_aAddresses;
    DeviceArray<T*> m_bAddresses;
    DeviceArray<int> m_codes;
};

class ComplexGelsSlice final : public BatchedSlice<cuDoubleComplex> {
public:
    using BatchedSlice::BatchedSlice;

    static std::size_t bytesPerPage(Shape shape)
    {
        return (shape.rows * (shape.columns + shape.outputs) + 2) * sizeof(Complex);
    }

    void solve() override { solveBy(cublas().zgelsBatched); }
};

/// Writes a column, or i times it, as its real parts above its imaginary parts.
void stackParts(const Complex* column, std::size_t rows, bool timesI, double* stacked)
{
    for (std::size_t row = 0; row < rows; ++row) {
        stacked[row] = timesI ? -column[row].imag() : column[row].real();
        stacked[rows + row] = timesI ? column[row].real() : column[row].imag();
    }
}

/// Solves [Re A, −Im A; Im A, Re A] [Re X; Im X] ≈ [Re B; Im B].
class RealGelsSlice final : public BatchedSlice<double> {
public:
    using BatchedSlice::BatchedSlice;

    static std::size_t bytesPerPage(Shape shape) { return 2 * ComplexGelsSlice::bytesPerPage(shape); }

    void prepare(const PageBlock& block) override
    {
        const std::size_t m = block.shape.rows;
        const std::size_t n = block.shape.columns;
        const std::size_t k = block.shape.outputs;
        Buffer<double> a(block.shape.pages * 4 * m * n);
        Buffer<double> b(block.shape.pages * 2 * m * k);
        parallelFor(block.shape.pages, 16, [&](std::size_t begin, std::size_t end) {
            for (std::size_t page = begin; page < end; ++page) {
                for (std::size_t column = 0; column < 2 * n; ++column)
                    stackParts(block.a.values(page, column % n), m, column >= n,
                               &a[(page * 2 * n + column) * 2 * m]);
                for (std::size_t column = page * k; column < (page + 1) * k; ++column)
                    stackParts(block.b.values() + column * m, m, false, &b[column * 2 * m]);
            }
        });
        upload({2 * m, 2 * n, k, block.shape.pages}, a.data(), b.data());
    }

    void solve() override { solveBy(cublas().dgelsBatched); }

    void fetch(std::span<Complex> x) override
    {
        Buffer<double> stacked(2 * x.size());
        m_b.downloadTop(stacked.data(), m_a.columns);
        const auto n = static_cast<std::size_t>(m_a.columns / 2);
        for (std::size_t entry = 0; entry < x.size(); ++entry) {
            const std::size_t real = 2 * entry - entry % n;
            x[entry] = {stacked[real], stacked[real + n]};
        }
        voidRefusedPages(m_codes, x);
    }
};

/// getrfBatched and getrsBatched, on square pages.
class LuSlice final : public BatchedSlice<cuDoubleComplex> {
public:
    using BatchedSlice::BatchedSlice;

    static std::size_t bytesPerPage(Shape shape)
    {
        return ComplexGelsSlice::bytesPerPage(shape) + shape.rows * sizeof(int);
    }

    void prepare(const PageBlock& block) override
    {
        BatchedSlice::prepare(block);
        m_pivots.growTo(block.shape.pages * block.shape.rows, Card::chosen());
    }

    void solve() override
    {
        const int n = m_a.rows;
        int badArgument = 0;
        checkCublas(cublas().zgetrfBatched(m_handle.get(), n, m_aAddresses.data(), n, m_pivots.data(),
                                           m_codes.data(), m_a.pages),
                    "run getrfBatched");
        checkCublas(cublas().zgetrsBatched(m_handle.get(), CUBLAS_OP_N, n, m_b.columns, m_aAddresses.data(),
                                           n, m_pivots.data(), m_bAddresses.data(), n, &badArgument,
                                           m_a.pages),
                    "run getrsBatched");
        Card::chosen().wait();
    }

private:
    DeviceArray<int> m_pivots;
};

} // namespace

std::unique_ptr<Peer> makeCublasPeer()
{
    return slicedOnGpu<ComplexGelsSlice>(openCublas());
}

std::unique_ptr<Peer> makeCublasLuPeer()
{
    return slicedOnGpu<LuSlice>(openCublas());
}

std::unique_ptr<Peer> makeCublasRealPeer()
{
    return slicedOnGpu<RealGelsSlice>(openCublas());
}

} // namespace pagefit
