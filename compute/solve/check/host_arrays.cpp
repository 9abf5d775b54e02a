#include "compute/solve/check/host_arrays.h"

namespace pagefit {

static_assert(static_cast<int>(PageStatus::Ok) == statusOk);
static_assert(static_cast<int>(PageStatus::RankDeficient) == statusRankDeficient);
static_assert(static_cast<int>(PageStatus::Failed) == statusUndecided);

PageArrays pageArrays(const PageBlock& block)
{
    return {block.shape.pages,
            block.a,
            block.b,
            block.excluded,
            block.rejected,
            block.weights,
            static_cast<int>(block.weightStep)};
}

FitArrays fitArrays(Fit& fit, std::size_t firstPage)
{
    const std::size_t firstEntry = fit.entry(firstPage, 0, 0);
    return {.x = reinterpret_cast<double*>(fit.x.data() + firstEntry),
            .standardError = fit.standardError.data() + firstEntry,
            .relres = fit.relres.data() + firstPage * fit.shape.outputs,
            .cond = fit.cond.data() + firstPage,
            .backwardError = fit.backwardError.data() + firstPage,
            .errorBound = fit.errorBound.data() + firstPage,
            .columnNorm = fit.columnNorm.data() + firstPage * fit.shape.columns,
            .rank = fit.rank.data() + firstPage,
            .dominantRow = fit.dominantRow.data() + firstPage,
            .status = reinterpret_cast<std::uint8_t*>(fit.status.data() + firstPage)};
}

SearchArrays searchArrays(const SearchRules& rules, SearchResults& results, const PageBlock& block)
{
    const std::size_t firstCell = block.first * block.shape.rows;
    return {.limits = rules.limits.data(),
            .rowScale = rules.rowScale.empty() ? nullptr : rules.rowScale.data(),
            .cutoff = rules.cutoff,
            .score = results.score.data() + firstCell,
            .level = results.level.data() + firstCell,
            .outlier = results.outlier.data() + firstCell,
            .verdict = results.verdict.data() + block.first};
}

} // namespace pagefit
