#include "compute/solve/cpu/cpu_solver.h"

#include "compute/solve/check/careful.h"
#include "compute/solve/check/host_arrays.h"
#include "compute/solve/cpu/kernels.h"
#include "compute/solve/kernel/page_offsets.h"

namespace pagefit {
namespace {

/// Wider vectors gain only where there are pages for their lanes, and cache for those pages.
const CpuKernels& kernelsFor(const Plan& plan, std::size_t pages)
{
    constexpr int mostDoubles = 16384;
    // Where the work is mostly to write X, and each page's falls on the same sets of the cache, more lanes
    // only evict one another's.
    const int unknowns = plan.columns * plan.outputs;
    const bool collide = unknowns % 128 == 0 && unknowns / (plan.columns + plan.outputs) >= 3 * plan.rows;
    const bool wide =
        plan.family == KernelFamily::TallFit || (pages > 4 && plan.size <= mostDoubles && !collide);
    return wide ? cpuKernels().back() : cpuKernels().front();
}

class CpuSolver : public Solver, public Searcher {
public:
    void fit(const PageBlock& block, Fit& fit) override
    {
        const Plan plan = planFit(block.shape);
        const CpuKernels& kernels = kernelsFor(plan, block.shape.pages);
        PageArrays pages = pageArrays(block);
        if (block.first == 0)
            m_factor.clear();
        if (sharesFactor(plan, pages)) {
            if (m_factor.empty()) {
                m_factor.resize(plan.factorSize());
                FitArrays results = fitArrays(fit, block.first);
                results.factor = m_factor.data();
                kernels.fit(plan, pageArrays(block.slice({0, 1})), results);
            }
            pages.factor = m_factor.data();
        }
        kernels.fit(plan, pages, fitArrays(fit, block.first));
        redoFailedPages(block, fit);
    }

    void search(const PageBlock& block, const SearchRules& rules, SearchResults& results) override
    {
        const Plan plan = planSearch(block.shape);
        kernelsFor(plan, block.shape.pages)
            .search(plan, pageArrays(block), searchArrays(rules, results, block));
    }

private:
    std::vector<double> m_factor; ///< of one A for all pages, from the first block of this fit
};

} // namespace

std::unique_ptr<Solver> makeCpuSolver()
{
    return std::make_unique<CpuSolver>();
}

} // namespace pagefit
