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
    const bool wide = plan.family == KernelFamily::TallFit || plan.family == KernelFamily::TiledFit ||
                      (pages > 4 && plan.size <= mostDoubles && !collide);
    return wide ? cpuKernels().back() : cpuKernels().front();
}

/// The quickest of the families that give the bits of planFit(). Blocks that share a factor get the same.
Plan planOnCpu(Shape shape, const PageArrays& pages)
{
    Plan plan = planFit(shape, pages.parts());
    const bool fillsLanes = pages.pages >= rowLanes && pages.a.pageStep != 0;
    const auto values = static_cast<std::size_t>(plan.rows) * (plan.columns + plan.outputs);
    // Tiles would be mostly edges, and lanes without an output.
    if (plan.family == KernelFamily::TiledFit && fillsLanes && values <= 8192 && plan.columns <= 64 &&
        plan.outputs <= 2 * plan.columns)
        return layOutStaged(plan);
    if (plan.family != KernelFamily::TallFit || plan.parts == 2)
        return plan;
    // Only a page in each lane has real arithmetic, and it needs cache for all of them.
    if (!fillsLanes || values > 16384)
        return planFit(shape);
    plan.family = KernelFamily::PageFit;
    return plan;
}

class CpuSolver : public Solver, public Searcher {
public:
    void fit(const PageBlock& block, Fit& fit) override
    {
        m_kernels.fit(block, fitArrays(fit, block.first));
        redoFailedPages(block, fit);
    }

    void search(const PageBlock& block, const SearchRules& rules, SearchResults& results) override
    {
        const Plan plan = planSearch(block.shape);
        kernelsFor(plan, block.shape.pages)
            .search(plan, pageArrays(block), searchArrays(rules, results, block));
    }

private:
    CpuKernelRunner m_kernels;
};

} // namespace

void CpuKernelRunner::fit(const PageBlock& block, const FitArrays& results)
{
    PageArrays pages = pageArrays(block);
    const Plan plan = planOnCpu(block.shape, pages);
    const CpuKernels& kernels = kernelsFor(plan, block.shape.pages);
    if (block.first == 0)
        m_factor.clear();
    if (sharesFactor(plan, pages)) {
        if (m_factor.empty()) {
            m_factor.resize(plan.factorSize());
            FitArrays keeping = results;
            keeping.factor = m_factor.data();
            kernels.fit(plan, pageArrays(block.slice({0, 1})), keeping);
        }
        pages.factor = m_factor.data();
    }
    kernels.fit(plan, pages, results);
}

std::unique_ptr<Solver> makeCpuSolver()
{
    return std::make_unique<CpuSolver>();
}

} // namespace pagefit
