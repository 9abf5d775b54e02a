#include "compute/solve/cpu/cpu_solver.h"

#include "compute/solve/check/careful.h"
#include "compute/solve/check/host_arrays.h"
#include "compute/solve/cpu/kernels.h"
#include "compute/solve/kernel/page_offsets.h"

namespace pagefit {
namespace {

class CpuSolver : public Solver, public Searcher {
public:
    void fit(const PageBlock& block, Fit& fit) override
    {
        const Plan plan = planFit(block.shape);
        PageArrays pages = pageArrays(block);
        if (block.first == 0)
            m_factor.clear();
        if (sharesFactor(plan, pages)) {
            if (m_factor.empty()) {
                m_factor.resize(plan.factorSize());
                FitArrays results = fitArrays(fit, block.first);
                results.factor = m_factor.data();
                fitOnCpu(plan, pageArrays(block.slice({0, 1})), results);
            }
            pages.factor = m_factor.data();
        }
        fitOnCpu(plan, pages, fitArrays(fit, block.first));
        redoFailedPages(block, fit);
    }

    void search(const PageBlock& block, const SearchRules& rules, SearchResults& results) override
    {
        searchOnCpu(planSearch(block.shape), pageArrays(block), searchArrays(rules, results, block));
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
