#include "compute/findings/residuals.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"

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

std::vector<std::size_t> noisyPages(const Fit& fit)
{
    constexpr std::size_t reach = 25;
    // Rounding, in data that fit exactly, is not noise.
    constexpr double leastNoise = 1e-5;
    std::vector<std::size_t> pages;
    for (std::size_t page = 0; page < fit.shape.pages; ++page)
        if (fit.excited[page] != 0 && fit.status[page] != PageStatus::NonFinite)
            pages.push_back(page);

    std::vector<std::uint8_t> noisy(pages.size());
    parallelFor(pages.size(), 1024, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            const std::size_t first = index - std::min(index, reach);
            const std::size_t last = std::min(index + reach, pages.size() - 1);
            for (std::size_t output = 0; output < fit.shape.outputs; ++output) {
                const auto relres = [&](std::size_t at) {
                    return fit.relres[pages[at] * fit.shape.outputs + output];
                };
                // A value is over the median of others when over half of them lie below it.
                std::size_t farBelow = 0;
                for (std::size_t other = first; other <= last; ++other)
                    farBelow += 3 * relres(other) < relres(index) ? 1 : 0;
                if (2 * farBelow > last - first && relres(index) > leastNoise)
                    noisy[index] = 1;
            }
        }
    });
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < pages.size(); ++index)
        if (noisy[index] != 0)
            found.push_back(pages[index]);
    return found;
}

} // namespace pagefit
