#include "compute/base/parallel.h"
#include "compute/solve/cpu/lane_kernels.h"
#include "compute/solve/cpu/lane_workspace.h"
#include "compute/solve/cpu/row_team.h"
#include "compute/solve/kernel/dispatch.h"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/page_offsets.h"
#include "compute/solve/kernel/staged_rows.h"

/// A tall page with many outputs would leave the cache between the fit and its check, so it is taken a slice
/// of its outputs at a time. Outputs do not affect one another, so that changes no bit.
namespace pagefit::PAGEFIT_LANES {
namespace {

/// See runLanes() for why the arguments are copies.
template <class Tag, int N>
[[gnu::flatten, gnu::noinline]] void fitSlice(Plan plan, PageArrays page, FitArrays results,
                                              PageArrays following, double* workspace)
{
    RowTeam<Tag, N> team(plan, page, following, workspace);
    PageFit<StagedRows<RowTeam<Tag, N>, N>>(team, plan, page, results).run();
}

using SliceKernel = decltype(&fitSlice<LaneTag, 1>);

SliceKernel sliceKernelFor(const Plan& plan)
{
    SliceKernel kernel = nullptr;
    // With more columns, one output's sums no longer fit in sixteen registers, and tiles are faster.
    withFixedColumns<maxSmallColumns>(plan.columns, [&](auto fixed) {
        constexpr int columns = decltype(fixed)::value;
        kernel = plan.order.chains >= laneCount ? fitSlice<LaneTag, columns>
                                                : fitSlice<simd::CappedTag<double, rowLanes>, columns>;
    });
    return kernel;
}

std::vector<Plan> planSlices(const Plan& plan)
{
    constexpr int valuesPerSlice = 16384; // 256 KiB
    // Each slice repeats the work on A, which should stay the smaller part.
    const int most = std::max(valuesPerSlice / plan.rows - plan.columns, 2 * plan.columns);
    std::vector<Plan> slices((plan.outputs + most - 1) / most);
    for (std::size_t index = 0; index < slices.size(); ++index) {
        const std::size_t outputs = (plan.outputs + slices.size() - 1 - index) / slices.size();
        slices[index] =
            layOut({static_cast<std::size_t>(plan.rows), static_cast<std::size_t>(plan.columns), outputs},
                   plan.order, plan.family);
    }
    return slices;
}

/// The results that are those of a page's worst output.
struct WorstOutput {
    double backwardError = 0;
    double errorBound = 0;
    std::uint8_t status = statusOk;

    /// Takes in what a slice wrote, and writes the worst so far in its place.
    void merge(const FitArrays& slice)
    {
        *slice.status = status = std::max(status, *slice.status);
        if (slice.isPlain())
            return;
        *slice.backwardError = backwardError = std::max(backwardError, *slice.backwardError);
        *slice.errorBound = errorBound = std::max(errorBound, *slice.errorBound);
    }
};

} // namespace

void fitTallPages(const Plan& plan, const PageArrays& pages, const FitArrays& results)
{
    const SliceKernel kernel = sliceKernelFor(plan);
    const std::vector<Plan> slices = planSlices(plan);
    parallelFor(pages.pages, 1, [&](std::size_t begin, std::size_t end) {
        const LaneWorkspace workspace(RowBlock<LaneTag, 0>::workspaceSize(slices.front()));
        for (std::size_t page = begin; page < end; ++page) {
            WorstOutput worst;
            int output = 0;
            for (const Plan& slice : slices) {
                const PageArrays inputs = pagesFrom(plan, pages, page, output);
                const FitArrays own = resultsFrom(plan, results, page, output);
                output += slice.outputs;
                kernel(slice, inputs, own,
                       output < plan.outputs ? pagesFrom(plan, pages, page, output)
                                             : pagesFrom(plan, pages, page + 1),
                       workspace.as<double>());
                worst.merge(own);
            }
        }
    });
}

} // namespace pagefit::PAGEFIT_LANES
