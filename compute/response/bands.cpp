#include "compute/response/bands.h"

#include "compute/base/parallel.h"
#include "compute/base/student.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace pagefit {
namespace {

constexpr double degreesPerRadian = 180 / std::numbers::pi;

/// Real data, such as the line at 0 Hz, give an X with no imaginary part at all, and noisy complex data never
/// do.
bool answerIsReal(const Fit& fit, std::size_t page)
{
    const auto x = std::span(fit.x).subspan(fit.entry(page, 0, 0), fit.shape.columns * fit.shape.outputs);
    return std::ranges::all_of(x, [](Complex entry) { return entry.imag() == 0; });
}

/// Whether the phase of a line is more than noise. By its band, noise passes on e⁻¹² of the lines. Without a
/// band the phase must move evenly over seven lines, which noise does on 4⁻⁵ of them.
bool phaseIsKnown(const ResponseEntry& entry, std::span<const std::size_t> pageOrder, std::size_t position)
{
    const std::size_t page = pageOrder[position];
    if (!entry.radius.empty() && !std::isnan(entry.radius[page]))
        return 4 * entry.radius[page] * entry.radius[page] < std::norm(entry.value[page]);
    const auto phaseAt = [&](std::size_t place) { return entry.phase[pageOrder[place]]; };
    for (std::size_t at = std::max<std::size_t>(position, 3) - 2;
         at < position + 3 && at + 1 < pageOrder.size(); ++at)
        if (std::abs(std::remainder(phaseAt(at - 1) - 2 * phaseAt(at) + phaseAt(at + 1), 360)) > 45)
            return false;
    return true;
}

/// Only lines whose phase is known add turns. A few lines in a row that are not, as in a sharp peak, are
/// followed one by one.
void unwrapPhase(std::span<const std::uint8_t> excited, std::span<const std::size_t> pageOrder,
                 ResponseEntry& entry)
{
    constexpr std::size_t longestBridge = 12;
    std::vector<double>& phase = entry.phase;
    const auto counts = [&](std::size_t page) { return excited[page] != 0 && std::isfinite(phase[page]); };
    std::vector<std::size_t> leading;
    leading.reserve(pageOrder.size());
    for (std::size_t position = 0; position < pageOrder.size(); ++position)
        if (counts(pageOrder[position]) && phaseIsKnown(entry, pageOrder, position))
            leading.push_back(position);
    double last = leading.empty() ? 0 : phase[pageOrder[leading.front()]];
    // A negative real value, as at 0 Hz, is by custom a lag.
    if (last == 180)
        last = -180;
    double turned = 0; // seldom changes, and rounding is slow
    auto next = leading.begin();
    for (std::size_t position = 0; position < pageOrder.size(); ++position) {
        const std::size_t page = pageOrder[position];
        if (!(std::abs(last - (phase[page] + turned)) < 179))
            turned = 360 * std::round((last - phase[page]) / 360);
        phase[page] += turned;
        const bool leads = next != leading.end() && *next == position;
        const bool bridged = next != leading.begin() && next != leading.end() &&
                             *next - next[-1] <= longestBridge &&
                             (entry.radius.empty() || !(entry.radius[page] > entry.magnitude[page]));
        if (leads || (bridged && counts(page)))
            last = phase[page];
        next += leads ? 1 : 0;
    }
}

} // namespace

double confidenceFactor(double freedom, bool real)
{
    if (!(freedom > 0))
        return std::numeric_limits<double>::quiet_NaN();
    // A plain array, because MinGW frees a thread's storage before it runs the destructors.
    thread_local std::array<std::array<double, 2>, 128> known{};
    auto& [knownFor, factor] =
        known[static_cast<std::size_t>(std::min(freedom, 1e9)) % 64 * 2 + (real ? 1 : 0)];
    if (std::exchange(knownFor, freedom) != freedom)
        factor =
            real ? studentLimit(freedom, 0.025) : std::sqrt(freedom * std::expm1(-std::log(0.05) / freedom));
    return factor;
}

Buffer<double> confidenceRadii(const Fit& fit)
{
    Buffer<double> radii(fit.x.size());
    parallelFor(fit.shape.pages, 8192 / fit.entry(1, 0, 0), [&](std::size_t begin, std::size_t end) {
        std::pair<float, bool> known{0.0F, false};
        double factor = NAN;
        for (std::size_t page = begin; page < end; ++page) {
            const bool real = answerIsReal(fit, page);
            for (std::size_t output = 0; output < fit.shape.outputs; ++output) {
                if (const std::pair kind{fit.freedom[page * fit.shape.outputs + output], real};
                    std::exchange(known, kind) != kind)
                    factor = confidenceFactor(kind.first, real);
                for (std::size_t entry = fit.entry(page, 0, output); entry < fit.entry(page, 0, output + 1);
                     ++entry)
                    radii[entry] = factor * fit.standardError[entry];
            }
        }
    });
    return radii;
}

double coherence(const Fit& fit, std::size_t page, std::size_t output)
{
    const double relres = fit.relres[page * fit.shape.outputs + output];
    return relres > 1 ? 0 : 1 - relres * relres;
}

double ResponseEntry::phaseRadius(std::size_t page) const
{
    const double share = radius[page] / magnitude[page];
    return share >= 1 ? 180 : std::asin(share) * degreesPerRadian;
}

ResponseEntry responseEntry(std::vector<Complex> values, std::vector<double> radii,
                            std::span<const std::uint8_t> excited, std::span<const std::size_t> pageOrder)
{
    const std::size_t pages = values.size();
    ResponseEntry entry{std::move(values), std::move(radii), std::vector<double>(pages),
                        std::vector<double>(pages)};
    parallelFor(pages, 4096, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page) {
            const Complex value = entry.value[page];
            entry.magnitude[page] = std::abs(value);
            entry.phase[page] =
                value == 0.0 ? std::numeric_limits<double>::quiet_NaN() : std::arg(value) * degreesPerRadian;
        }
    });
    unwrapPhase(excited, pageOrder, entry);
    double greatest = 0;
    for (std::size_t page = 0; page < pages; ++page)
        if (excited[page] != 0 && entry.magnitude[page] > greatest) {
            greatest = entry.magnitude[page];
            entry.peak = page;
        }
    const auto driven = [&](std::size_t page) { return excited[page] != 0; };
    entry.peakAtEdge =
        entry.peak && (*entry.peak == *std::find_if(pageOrder.begin(), pageOrder.end(), driven) ||
                       *entry.peak == *std::find_if(pageOrder.rbegin(), pageOrder.rend(), driven));
    return entry;
}

double toDecibels(double magnitude)
{
    return 20 * std::log10(magnitude);
}

double fromDecibels(double decibels)
{
    return std::pow(10.0, decibels / 20);
}

} // namespace pagefit
