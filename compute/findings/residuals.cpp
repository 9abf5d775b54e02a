#include "compute/findings/residuals.h"

#include "compute/base/order_statistics.h"

#include <numeric>

namespace pagefit {

ResidualStatistics residualStatistics(const Fit& fit, PageCover cover, std::optional<std::size_t> output)
{
    const std::size_t first = output.value_or(0);
    const std::size_t end = output ? first + 1 : fit.shape.outputs;
    ResidualStatistics statistics;
    std::vector<double> values;
    values.reserve(fit.shape.pages * (end - first));
    for (std::size_t page = 0; page < fit.shape.pages; ++page) {
        if (cover == PageCover::Excited && fit.excited[page] == 0)
            continue;
        const std::size_t before = values.size();
        for (std::size_t index = first; index < end; ++index)
            if (const double relres = fit.relres[page * fit.shape.outputs + index]; std::isfinite(relres))
                values.push_back(relres);
        statistics.pages += values.size() > before ? 1 : 0;
    }
    if (values.empty())
        return statistics;
    const auto count = static_cast<double>(values.size());
    statistics.mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double squares = 0;
    statistics.max = 0;
    for (const double value : values) {
        squares += (value - statistics.mean) * (value - statistics.mean);
        statistics.max = std::max(statistics.max, value);
    }
    statistics.deviation = std::sqrt(squares / count);
    statistics.median = medianOf(std::move(values));
    return statistics;
}

} // namespace pagefit
