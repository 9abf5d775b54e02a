#include "compute/cpu/output_slices.h"

#include "compute/cpu/prefetcher.h"

#include <algorithm>
#include <vector>

namespace pagefit {
namespace {

Plan withOutputs(const Plan& plan, int outputs)
{
    const Shape shape{static_cast<std::size_t>(plan.rows), static_cast<std::size_t>(plan.columns),
                      static_cast<std::size_t>(outputs)};
    Plan slice = layOut(shape, plan.order, false);
    slice.storedOutputs = plan.storedOutputs;
    return slice;
}

/// The results that differ from slice to slice.
class SliceResults {
public:
    SliceResults(const Plan& plan, std::size_t pages)
        : m_x(2 * pages * plan.columns * plan.outputs), m_standardError(m_x.size() / 2),
          m_relres(pages * plan.outputs), m_backwardError(pages), m_errorBound(pages), m_status(pages)
    {
    }

    [[nodiscard]] FitArrays arrays(const FitArrays& results, std::size_t firstPage, int columns)
    {
        return {m_x.data(),
                m_standardError.data(),
                m_relres.data(),
                results.cond + firstPage,
                m_backwardError.data(),
                m_errorBound.data(),
                results.columnNorm + firstPage * columns,
                results.rank + firstPage,
                results.dominantRow + firstPage,
                m_status.data()};
    }

    void mergeInto(const FitArrays& results, const Plan& slice, PageRange range, int firstOutput) const
    {
        const std::size_t n = slice.columns;
        const std::size_t k = slice.outputs;
        for (std::size_t index = 0; index < range.count; ++index) {
            const std::size_t page = range.first + index;
            const std::size_t output = page * slice.storedOutputs + firstOutput;
            std::copy_n(&m_x[2 * index * k * n], 2 * k * n, results.x + 2 * output * n);
            std::copy_n(&m_standardError[index * k * n], k * n, results.standardError + output * n);
            std::copy_n(&m_relres[index * k], k, results.relres + output);
            const auto keepWorst = [&](auto* worst, const auto& own) {
                worst[page] = firstOutput == 0 ? own[index] : std::max(worst[page], own[index]);
            };
            keepWorst(results.backwardError, m_backwardError);
            keepWorst(results.errorBound, m_errorBound);
            keepWorst(results.status, m_status);
        }
    }

private:
    std::vector<double> m_x;
    std::vector<double> m_standardError;
    std::vector<double> m_relres;
    std::vector<double> m_backwardError;
    std::vector<double> m_errorBound;
    std::vector<std::uint8_t> m_status;
};

} // namespace

Plan planSlice(const Plan& plan)
{
    // Each slice repeats the work on A, so it takes at least as many outputs as A has columns.
    constexpr int mostColumns = 3;
    const int most = std::max(valuesInCache / plan.rows - plan.columns, plan.columns);
    const int slices = (plan.outputs + most - 1) / most;
    const int outputs = (plan.outputs + slices - 1) / slices;
    const bool pays = plan.rows > plan.order.blockRows && plan.columns <= mostColumns &&
                      outputs < plan.outputs && plan.rows * (plan.columns + outputs) <= valuesInCache * 3 / 2;
    return pays ? withOutputs(plan, outputs) : plan;
}

void fitInSlices(const Plan& firstSlice, const PageArrays& pages, const FitArrays& results, PageRange range,
                 const SliceFitter& fitSlice)
{
    const int outputs = firstSlice.storedOutputs;
    SliceResults own(firstSlice, range.count);
    PageArrays part = pagesFrom(firstSlice, pages, range.first);
    part.pages = range.count;
    for (int first = 0; first < outputs; first += firstSlice.outputs) {
        const Plan slice = withOutputs(firstSlice, std::min(firstSlice.outputs, outputs - first));
        PageArrays following = part;
        following.b += 2 * static_cast<std::size_t>(slice.rows) * slice.outputs;
        if (first + slice.outputs == outputs)
            following = pagesFrom(slice, pages, range.end());
        fitSlice(slice, part, own.arrays(results, range.first, slice.columns), following);
        part = following;
        own.mergeInto(results, slice, range, first);
    }
}

} // namespace pagefit
