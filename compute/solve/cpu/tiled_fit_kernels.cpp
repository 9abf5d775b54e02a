#include "compute/solve/cpu/lane_kernels.h"
#include "compute/solve/cpu/lane_workspace.h"
#include "compute/solve/cpu/tile_team.h"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/page_offsets.h"

#include <atomic>

namespace pagefit::PAGEFIT_LANES {
namespace {

/// Teams that fit one page after another, with their memory.
template <int Parts>
class TileCrew {
public:
    TileCrew(const Plan& plan, std::size_t teams)
        : m_plan(plan),
          m_memory(plan.size + plan.spareSize() + teams * (plan.blockSize() + plan.whitenedSize()))
    {
        auto* const workspace = m_memory.as<double>();
        double* own = workspace + plan.size + plan.spareSize();
        m_teams.reserve(teams);
        for (; m_teams.size() < teams; own += plan.blockSize() + plan.whitenedSize())
            m_teams.push_back({{},
                               m_plan,
                               m_page,
                               {m_teams.data(), teams},
                               workspace,
                               workspace + plan.size,
                               own,
                               own + plan.blockSize(),
                               m_corner.data()});
    }

    [[gnu::flatten, gnu::noinline]] void fit(const PageArrays& page, const FitArrays& results)
    {
        m_page = page;
        for (TileTeam<Parts>& team : m_teams)
            team.stagedInputs = team.stagedOutputs = -1;
        PageFit<TiledRows<TileTeam<Parts>>>(m_teams.front(), m_plan, m_page, results).run();
    }

private:
    alignas(Lanes) std::array<RealOrPair<Parts, double>, (panelRows + 1) * panelRows> m_corner{};
    Plan m_plan;
    PageArrays m_page;
    LaneWorkspace m_memory;
    std::vector<TileTeam<Parts>> m_teams;
};

template <int Parts>
void fitWithCrews(const Plan& plan, const PageArrays& pages, const FitArrays& results)
{
    // A thread's turn should outweigh the cost of calling it in.
    constexpr std::size_t valuesPerTurn = 8192;
    const std::size_t values = static_cast<std::size_t>(plan.rows) * (plan.columns + plan.outputs);
    const std::size_t turn = valuesPerTurn / values + 1;
    const std::size_t threads = std::min(threadCount(), pages.pages * values / valuesPerTurn + 1);
    // Threads that have no page of their own, or none left, help with the others'.
    const std::size_t teams = threads > 1 && plan.isShareable() && pages.pages < 4 * threads
                                  ? std::min<std::size_t>(4 * threads / pages.pages + 1, 2 * threads)
                                  : 1;
    std::atomic<std::size_t> next = 0;
    parallelFor(std::min(threads, pages.pages), 1, [&](std::size_t, std::size_t) {
        TileCrew<Parts> crew(plan, teams);
        for (std::size_t first = 0; (first = next.fetch_add(turn)) < pages.pages;)
            for (std::size_t page = first; page < std::min(first + turn, pages.pages); ++page)
                crew.fit(pagesFrom(plan, pages, page), resultsFrom(plan, results, page));
    });
}

} // namespace

void fitTiledPages(const Plan& plan, const PageArrays& pages, const FitArrays& results)
{
    (plan.parts == 1 ? fitWithCrews<1> : fitWithCrews<2>)(plan, pages, results);
}

} // namespace pagefit::PAGEFIT_LANES
