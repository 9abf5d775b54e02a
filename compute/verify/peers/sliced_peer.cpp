#include "compute/verify/peers/sliced_peer.h"

#include <algorithm>

namespace pagefit {
namespace {

class SlicedPeer final : public Peer {
public:
    explicit SlicedPeer(Slicing slicing) : m_slicing(std::move(slicing)) {}

    void prepare(const PageBlock& block) override
    {
        if (block.shape != m_block.shape)
            plan(block.shape);
        m_block = block;
        for (std::size_t slice = 0; slice < m_resident.size(); ++slice)
            m_resident[slice]->prepare(block.slice(m_ranges[slice]));
    }

    void solve() override
    {
        if (m_resident.empty())
            passThrough();
        for (const auto& slice : m_resident)
            slice->solve();
    }

    void fetch(std::span<Complex> x) override
    {
        std::copy(m_passedX.begin(), m_passedX.end(), x.begin());
        for (std::size_t slice = 0; slice < m_resident.size(); ++slice)
            m_resident[slice]->fetch(part(x, m_ranges[slice]));
    }

private:
    void plan(Shape shape)
    {
        // Batched routines may put the page on a grid axis that stops here, and may index with 32 bits.
        constexpr std::size_t maxPages = 65'535;
        constexpr std::size_t maxBytes = std::size_t{1} << 30;

        m_resident.clear();
        m_ranges.clear();
        m_passedX.clear();
        const std::size_t pageBytes = m_slicing.bytesPerPage(shape);
        const std::size_t budget = m_slicing.freeBytes() / 2;
        const auto pages = std::clamp<std::size_t>(std::min(budget, maxBytes) / pageBytes, 1, maxPages);
        for (std::size_t first = 0; first < shape.pages; first += pages)
            m_ranges.push_back({first, std::min(pages, shape.pages - first)});
        if (shape.pages * pageBytes <= budget)
            std::generate_n(std::back_inserter(m_resident), m_ranges.size(), m_slicing.makeSlice);
    }

    void passThrough()
    {
        m_passedX.resize(m_block.shape.pages * m_block.shape.columns * m_block.shape.outputs);
        for (const PageRange range : m_ranges) {
            const PageBlock pages = m_block.slice(range);
            const auto slice = m_slicing.makeSlice();
            slice->prepare(pages);
            slice->solve();
            slice->fetch(part(m_passedX, range));
        }
    }

    [[nodiscard]] std::span<Complex> part(std::span<Complex> x, PageRange range) const
    {
        const std::size_t perPage = m_block.shape.columns * m_block.shape.outputs;
        return x.subspan(range.first * perPage, range.count * perPage);
    }

    Slicing m_slicing;
    PageBlock m_block;
    std::vector<PageRange> m_ranges;
    std::vector<std::unique_ptr<Peer>> m_resident; ///< one for each range, or none
    Buffer<Complex> m_passedX;
};

} // namespace

std::unique_ptr<Peer> slicedPeer(Slicing slicing)
{
    return std::make_unique<SlicedPeer>(std::move(slicing));
}

} // namespace pagefit
