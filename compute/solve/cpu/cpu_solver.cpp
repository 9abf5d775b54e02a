#include "compute/solve/cpu/cpu_solver.h"

#include "compute/solve/check/careful.h"
#include "compute/solve/check/host_arrays.h"
#include "compute/solve/cpu/kernels.h"

namespace pagefit {
namespace {

class CpuSolver : public Solver, public Searcher {
public:
    void fit(const PageBlock& block, Fit& fit) override
    {
        fitOnCpu(planFit(block.shape), pageArrays(block), fitArrays(fit, block.first));
        redoFailedPages(block, fit);
    }

    void search(const PageBlock& block, const SearchRules& rules, SearchResults& results) override
    {
        searchOnCpu(planSearch(block.shape), pageArrays(block), searchArrays(rules, results, block));
    }
};

} // namespace

std::unique_ptr<Solver> makeCpuSolver()
{
    return std::make_unique<CpuSolver>();
}

} // namespace pagefit
