#include "compute/solve/cuda/tile_team.cuh"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/page_offsets.h"

namespace pagefit {
namespace {

/// Each crew takes one page after another. One of several teams takes only one.
template <int Parts>
PAGEFIT_KERNEL void fitWithCrews(const Plan& plan, const PageArrays& pages, const FitArrays& results,
                                 const Crews& crews)
{
    extern __shared__ double2 shared[];
    auto& state = *reinterpret_cast<TeamState*>(shared);
    double* const corner = &shared->x + Crews::stateSize;
    // The crews' first teams come first, so that they spread over the multiprocessors.
    const int crew = blockIdx.x % crews.count;
    if (threadIdx.x == 0) {
        double* const rest = corner + Crews::cornerSize;
        state.plan = plan;
        state.spare = crews.memory + crew * crews.perCrew;
        state.whitened = crews.memory + crews.count * crews.perCrew + blockIdx.x * crews.perTeam;
        state.workspace = crews.workspaceIsShared ? rest : state.spare + plan.spareSize();
        state.block = crews.blockIsShared ? rest + (crews.workspaceIsShared ? plan.size : 0)
                                          : state.whitened + plan.whitenedSize();
        state.mailbox = crews.mailboxes + crew;
        state.posted = 0;
    }
#pragma unroll 1
    for (unsigned page = crew; page < pages.pages; page += crews.count) {
        if (threadIdx.x == 0) {
            state.page = pagesFrom(plan, pages, page);
            state.results = resultsFrom(plan, results, page);
        }
        __syncthreads();
        TileTeam<Parts> team(state, crews, corner);
        if (blockIdx.x >= crews.count) {
            team.serve(blockIdx.x / crews.count);
            return;
        }
        PageFit<TiledRows<TileTeam<Parts>>>(team, state.plan, state.page, state.results).run();
        if (crews.teams > 1)
            team.dismissCrew();
        __syncthreads();
    }
}

/// Whether both ways to multiply give the same bits, on numbers of many sizes whose products reach from the
/// subnormal on.
template <class Value>
__device__ bool sumsInOrder(double* numbers, int side)
{
    const int count = side * side * sizeof(Value) / sizeof(double);
    bool same = hasTensorCode;
#pragma unroll 1
    for (int round = 0; round < 4 && hasTensorCode; ++round) {
        __syncthreads();
        for (int index = threadIdx.x; index < count; index += blockDim.x) {
            unsigned long long bits = (round * count + index + 1) * 0x9e3779b97f4a7c15;
            bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
            numbers[index] = ldexp(static_cast<double>(static_cast<long long>(bits)),
                                   static_cast<int>(bits >> 20 & 7) * round - (round == 1 ? 590 : 63));
        }
        __syncthreads();
        const ProductSide operand = ProductSide::byRows(reinterpret_cast<const Value*>(numbers), side);
        Product<Value> product{reinterpret_cast<Value*>(numbers + count),
                               side,
                               side,
                               side,
                               side,
                               operand,
                               operand.turned(),
                               Chain::Set,
                               round % 2 == 0};
        multiplyPlainly(product);
        product.sums += side * side;
        if constexpr (hasTensorCode)
            multiplyOnTensorCores(product, threadIdx.x / warpThreads);
        __syncthreads();
        for (int index = threadIdx.x; index < count; index += blockDim.x)
            same = same && numbers[count + index] == numbers[2 * count + index];
    }
    return __syncthreads_and(same) != 0;
}

} // namespace

extern "C" __global__ void __launch_bounds__(maxTileThreads, 1)
    tiledFit(Plan plan, PageArrays pages, FitArrays results, Crews crews)
{
    fitWithCrews<2>(plan, pages, results, crews);
}

extern "C" __global__ void __launch_bounds__(maxTileThreads, 1)
    tiledFitReal(Plan plan, PageArrays pages, FitArrays results, Crews crews)
{
    fitWithCrews<1>(plan, pages, results, crews);
}

/// `side` is trialSide. As a constant it would be folded into the product, which then is not the code that
/// the fits run, and in which the assembler of CUDA 12.9 turns max(side - x, 0) into max(x - side, 0).
extern "C" __global__ void __launch_bounds__(maxTileThreads, 1) tryTensorCores(int* passed, int side)
{
    __shared__ double2 numbers[3 * trialSide * trialSide];
    *passed = sumsInOrder<Pair<double>>(&numbers->x, side);
}

} // namespace pagefit
