#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/findings/examination.h"
#include "compute/pages/places.h"

#include <cmath>

namespace pagefit {
namespace {

/// Excited pages whose relres is over three times the median of the 25 excited pages on each side, as from
/// mains hum. In page order.
std::vector<std::size_t> noisyPages(const Fit& fit)
{
    constexpr std::size_t reach = 25;
    // Rounding, in data that fit exactly, is not noise.
    constexpr double leastNoise = 1e-5;
    // From five degrees of freedom on, chance never takes a residual to this many times its median.
    constexpr double leastOverMedian = 3;
    std::vector<std::size_t> pages;
    for (std::size_t page = 0; page < fit.shape.pages; ++page)
        if (fit.excited[page] != 0 && fit.status[page] != PageStatus::NonFinite)
            pages.push_back(page);

    std::vector<std::uint8_t> noisy(pages.size());
    parallelFor(pages.size(), 1024, [&](std::size_t begin, std::size_t end) {
        const std::size_t from = begin - std::min(begin, reach);
        std::vector<double> relres(std::min(end + reach, pages.size()) - from);
        for (std::size_t output = 0; output < fit.shape.outputs; ++output) {
            for (std::size_t at = 0; at < relres.size(); ++at)
                relres[at] = fit.relres[pages[from + at] * fit.shape.outputs + output];
            for (std::size_t at = begin - from; at < end - from; ++at) {
                const std::size_t first = at - std::min(at, reach);
                const std::size_t last = std::min(at + reach, relres.size() - 1);
                // A value is over the median of others when over half of them lie below it.
                const std::size_t needed = (last - first) / 2 + 1;
                std::size_t others = 0;
                for (std::size_t other = first; other <= last && others + needed <= last - first + 1; ++other)
                    others += leastOverMedian * relres[other] < relres[at] ? 0 : 1;
                if (others + needed <= last - first + 1 && relres[at] > leastNoise)
                    noisy[from + at] = 1;
            }
        }
    });
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < pages.size(); ++index)
        if (noisy[index] != 0)
            found.push_back(pages[index]);
    return found;
}

/// Whether marked rows that stay in the fit hold most of a page's squared error.
bool isDueToMarks(const Fit& fit, std::size_t page)
{
    if (fit.options.outliers != OutlierMode::Mark || fit.outlier.empty())
        return false;
    double marked = 0;
    double others = 0;
    for (std::size_t cell = page * fit.shape.rows; cell < (page + 1) * fit.shape.rows; ++cell)
        if (const double score = fit.score[cell]; !std::isnan(score))
            (fit.outlier[cell] != 0 ? marked : others) += score * score;
    return marked > others;
}

/// Three times a small residual is still small. And at an antiresonance, or a notch of the drive, it is the
/// response that is weak, while the noise is as on the pages around.
bool isDisturbed(const Fit& fit, std::size_t page)
{
    // Beyond the skirts of a tone under a window.
    constexpr std::size_t beside = 6;
    // The disturbance then has a tenth of the output's power.
    constexpr double leastRelres = 0.3;
    constexpr float leastFreedom = 5;
    const std::size_t below = page - std::min(page, beside);
    const std::size_t above = std::min(page + beside, fit.shape.pages - 1);
    for (std::size_t output = 0; output < fit.shape.outputs; ++output) {
        const auto noise = [&](std::size_t at) {
            return fit.standardError[fit.entry(at, 0, output)] * fit.columnNorm[at * fit.shape.columns];
        };
        if (fit.relres[page * fit.shape.outputs + output] > leastRelres &&
            fit.freedom[page * fit.shape.outputs + output] > leastFreedom &&
            noise(page) > 2 * std::max(noise(below), noise(above)))
            return true;
    }
    return false;
}

} // namespace

/// Part of the outlier search, since only that tells a noisy page from one with a spike.
void findNoisyPages(Examination& exam)
{
    if (exam.fit.options.outliers == OutlierMode::Off)
        return;
    std::vector<std::size_t> pages = noisyPages(exam.fit);
    std::erase_if(pages, [&](std::size_t page) { return isDueToMarks(exam.fit, page); });
    if (pages.empty())
        return;
    const bool grave = exam.batch.references == 0 && std::ranges::any_of(pages, [&](std::size_t page) {
                           return isDisturbed(exam.fit, page);
                       });
    exam.add({FindingKind::NoisyPages,
              grave ? Severity::Caution : Severity::Note,
              counted(pages.size(), "noisy page") + '.',
              "The residual stands out " + describePages(exam.batch, pages) +
                  (exam.batch.hasAxis ? ", as from mains hum or a weak response." : "."),
              {.pages = pages}});
}

} // namespace pagefit
