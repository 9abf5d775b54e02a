#include "compute/solve/cuda/device_array.h"
#include "compute/solve/cuda/transfers.h"
#include "compute/solve/toeplitz/cuda/levinson_launch.h"
#include "compute/solve/toeplitz/levinson.h"

#include <algorithm>

extern "C" const unsigned char pagefit_levinson_kernels[];

namespace pagefit {
namespace {

class GpuLevinson final : public LevinsonPeer {
public:
    GpuLevinson(Precision precision, Card& card) : m_single(precision == Precision::Single), m_card(card) {}

    void prepare(const PageBlock& block) override
    {
        m_shape = block.shape;
        const std::size_t columns = m_shape.pages * m_shape.rows;
        const std::size_t entries = problems() * m_shape.rows;
        m_x.growTo(entries, m_card);
        m_reports.growTo(problems(), m_card);
        if (!fitsSharedMemory()) {
            m_memory.growTo(problemsPerLaunch() * workingBytes(), m_card);
            m_states.growTo(problemsPerLaunch() * levinsonStateBytes, m_card);
        }
        m_card.transfers().upload(
            std::array{copyOf(m_columns.growTo(columns, m_card), block.a.values(), columns),
                       copyOf(m_b.growTo(entries, m_card), block.b.values(), entries)},
            nullptr);
        m_card.wait();
    }

    void solve() override
    {
        const std::size_t units = 2 * m_shape.rows;
        for (std::size_t first = 0; first < problems(); first += problemsPerLaunch())
            for (std::size_t unit = 0; unit < units; unit += unitsPerLaunch())
                launch(first, std::min(problemsPerLaunch(), problems() - first), static_cast<int>(unit),
                       static_cast<int>(std::min(unit + unitsPerLaunch(), units)));
        m_card.wait();
    }

    void fetch(std::span<Complex> x) override
    {
        const Transfers::Copy answers{x.data(), m_x.data(), x.size_bytes()};
        m_card.transfers().download({&answers, 1}, nullptr);
    }

    void fetchReports(std::span<LevinsonReport> reports) override
    {
        m_reports.download(reports.data(), reports.size());
    }

private:
    [[nodiscard]] std::size_t problems() const { return m_shape.pages * m_shape.outputs; }
    [[nodiscard]] std::size_t workingBytes() const
    {
        return levinson::workingEntries(m_shape.rows) * 2 * (m_single ? sizeof(float) : sizeof(double));
    }
    [[nodiscard]] bool fitsSharedMemory() const { return workingBytes() <= leastSharedBytes; }

    // A unit passes over up to n entries. These limits keep a launch to a few tenths of a second on a card
    // with slow doubles, well within a display's watchdog.
    [[nodiscard]] std::size_t unitsPerLaunch() const
    {
        return fitsSharedMemory() ? 2 * m_shape.rows : std::max<std::size_t>(10'000'000 / m_shape.rows, 1);
    }
    [[nodiscard]] std::size_t problemsPerLaunch() const
    {
        const std::size_t entries = std::min(unitsPerLaunch(), 2 * m_shape.rows) * m_shape.rows;
        const std::size_t byTime = m_card.limits().multiprocessors * (160'000'000 / entries);
        const std::size_t byMemory = fitsSharedMemory() ? 1U << 20 : (256U << 20) / workingBytes();
        return std::max<std::size_t>(std::min({byTime, byMemory, problems()}), 1);
    }

    void launch(std::size_t firstProblem, std::size_t count, int firstUnit, int lastUnit)
    {
        const std::string kernel = std::string(m_single ? "levinsonSingle" : "levinsonDouble") +
                                   (fitsSharedMemory() ? "" : "InOverflow");
        m_card.launch({pagefit_levinson_kernels, kernel},
                      {count, warpThreads, fitsSharedMemory() ? workingBytes() : 0}, nullptr,
                      LevinsonLaunch{m_columns.data(), m_b.data(), m_x.data(), m_reports.data(),
                                     static_cast<int>(m_shape.rows), m_shape.outputs, firstProblem, firstUnit,
                                     lastUnit, m_memory.data(), levinson::workingEntries(m_shape.rows),
                                     m_states.data()});
    }

    bool m_single;
    Card& m_card;
    Shape m_shape;
    DeviceArray<Complex> m_columns;
    DeviceArray<Complex> m_b;
    DeviceArray<Complex> m_x;
    DeviceArray<LevinsonReport> m_reports;
    DeviceArray<std::byte> m_memory;
    DeviceArray<std::byte> m_states;
};

} // namespace

std::unique_ptr<LevinsonPeer> makeGpuLevinson(Precision precision, CardChoice card)
{
    return std::make_unique<GpuLevinson>(precision, Card::chosen(card));
}

} // namespace pagefit
