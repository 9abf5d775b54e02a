#include "compute/estimate/faults/harmonics.h"

#include "compute/base/order_statistics.h"
#include "compute/base/orthonormal.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/estimate/card_spectra.h"
#include "compute/estimate/real_fft.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// The square and the cube of the first input, and those of the output.
constexpr std::size_t powerColumns = 4;

/// An output on its strongest lines. Each array holds the chosen rows of a line's columns, line after line.
struct StrongLines {
    std::size_t output = 0;
    std::vector<std::size_t> lines;
    Buffer<Complex> inputs;
    Buffer<Complex> powers;
    Buffer<Complex> measured;
    std::vector<double> variances; ///< of the samples in each row
};

/// In a page, where these rows of some neighbouring columns lie.
std::vector<std::size_t> placesOfRows(std::span<const std::size_t> rows, std::size_t rowsInPage,
                                      std::size_t firstColumn, std::size_t columns)
{
    std::vector<std::size_t> places(columns * rows.size());
    for (std::size_t place = 0; place < places.size(); ++place)
        places[place] = (firstColumn + place / rows.size()) * rowsInPage + rows[place % rows.size()];
    return places;
}

StrongLines strongLinesOf(const Batch& spectra, const SamplesOnCard* card, std::size_t output,
                          std::span<const std::size_t> rows)
{
    constexpr std::size_t pooledLines = 256;
    const std::vector<std::size_t> places = placesOfRows(rows, spectra.shape.rows, output, 1);
    const Buffer<double> powers = powersAt(spectra, card, places);
    std::vector<std::pair<double, std::size_t>> strongest;
    // The lowest two lines hold the offsets.
    for (std::size_t line = 2; line < powers.size(); ++line)
        if (std::isfinite(powers[line]))
            strongest.emplace_back(-powers[line], line);
    StrongLines strong{output, std::vector<std::size_t>(std::min(strongest.size(), pooledLines))};
    const auto end = strongest.begin() + std::ssize(strong.lines);
    std::partial_sort(strongest.begin(), end, strongest.end());
    std::transform(strongest.begin(), end, strong.lines.begin(),
                   [](const auto& line) { return line.second; });
    strong.inputs = valuesAt(spectra, card, true, strong.lines,
                             placesOfRows(rows, spectra.shape.rows, 0, spectra.shape.columns));
    strong.measured = valuesAt(spectra, card, false, strong.lines, places);
    strong.powers.resize(powerColumns * strong.measured.size());
    strong.variances.resize(rows.size());
    return strong;
}

/// The cube is less three times the row's variance times the channel, so that neither power follows the noise
/// in it.
void addPowers(const Recording& recording, const Cut& cut, std::span<const std::size_t> rows,
               std::span<StrongLines> outputs)
{
    const std::vector<double> window = windowValues(cut.window, cut.length);
    const RealFft fft(cut.length);
    // The input comes after the outputs, and serves them all.
    parallelFor((outputs.size() + 1) * rows.size(), 8192 / cut.length,
                [&](std::size_t begin, std::size_t end) {
                    Buffer<double> room;
                    Buffer<double> samples(cut.length);
                    const auto prepared = makeFftArray<double>(cut.length);
                    const std::span<double> power(prepared.get(), cut.length);
                    const auto lines = makeFftArray<Complex>(cut.length / 2 + 1);
                    for (std::size_t task = begin; task < end; ++task) {
                        const std::size_t row = task % rows.size();
                        const bool isInput = task / rows.size() == outputs.size();
                        const std::span<StrongLines> served =
                            isInput ? outputs : outputs.subspan(task / rows.size(), 1);
                        const std::span<const double> given = recording.samplesOf(
                            isInput ? recording.inputs.front() : recording.outputs[served.front().output],
                            cut.rows[rows[row]], room);
                        if (!isInput)
                            served.front().variances[row] = varianceOf(given);
                        // A slope that all rows share would pass their noise on to the square.
                        prepareSegment(given, Detrend::Linear, {}, samples);
                        const double variance = varianceOf(samples);
                        for (const bool cube : {false, true}) {
                            std::ranges::transform(samples, power.begin(), [&](double value) {
                                return cube ? value * (value * value - 3 * variance) : value * value;
                            });
                            prepareSegment(power, Detrend::Mean, window, power);
                            fft.run(prepared.get(), lines.get());
                            const std::size_t column = (isInput ? 0 : 2) + (cube ? 1 : 0);
                            for (StrongLines& strong : served)
                                for (std::size_t line = 0; line < strong.lines.size(); ++line)
                                    strong.powers[(line * powerColumns + column) * rows.size() + row] =
                                        lines[strong.lines[line]];
                        }
                    }
                });
}

/// The amplitude of what the powers explain beyond chance, beside that of the output.
double shareOfHarmonics(const StrongLines& strong, std::size_t inputs)
{
    const auto rows = std::ssize(strong.variances);
    const auto first = static_cast<Eigen::Index>(inputs);
    const auto last = static_cast<Eigen::Index>(inputs + powerColumns);
    std::vector<double> explained(strong.lines.size());
    std::vector<double> chance(strong.lines.size());
    parallelFor(strong.lines.size(), 16, [&](std::size_t begin, std::size_t end) {
        Eigen::MatrixXcd columns(rows, last + 1);
        Eigen::MatrixXcd triangle;
        for (std::size_t line = begin; line < end; ++line) {
            Complex* next = columns.data();
            for (const Buffer<Complex>* values : {&strong.inputs, &strong.powers, &strong.measured}) {
                const std::size_t count = values->size() / strong.lines.size();
                next = std::copy_n(&(*values)[line * count], count, next);
            }
            orthonormalise(columns, &triangle);
            explained[line] = triangle.col(last).segment(first, last - first).squaredNorm();
            chance[line] = std::norm(triangle(last, last)) * shareOf(last - first, rows - last);
        }
    });
    double all = 0;
    for (const Complex value : strong.measured)
        all += std::norm(value);
    double surplus = 0;
    std::vector<double> ratios;
    for (std::size_t line = 0; line < strong.lines.size(); ++line) {
        surplus += explained[line] - chance[line];
        if (chance[line] > 0)
            ratios.push_back(explained[line] / chance[line]);
    }
    // Overlapping and unequal rows take chance some way above 1, but not the upper quarter of the lines to 3.
    constexpr double mostOverChance = 3;
    // That quarter then holds two lines.
    constexpr std::size_t leastLines = 8;
    std::ranges::sort(ratios);
    return ratios.size() >= leastLines && ratios[3 * ratios.size() / 4] > mostOverChance && surplus > 0
               ? std::sqrt(surplus / all)
               : 0;
}

} // namespace

void findHarmonics(const Study& study, const Cut& cut, const Batch& spectra, const SamplesOnCard* card,
                   std::vector<Finding>& findings)
{
    const Recording& recording = study.recording;
    const auto [m, n, k, lines] = spectra.shape;
    // Four powers leave 20 degrees of freedom of these.
    constexpr std::size_t spareRows = 24;
    const std::vector<std::size_t> rows = spreadIndices(m, n + spareRows);
    // Under feedback, powers of the output hold the disturbance.
    if (rows.size() < n + spareRows || spectra.references > 0)
        return;
    // Rows that hold one level each have no cubes to compare.
    if (!findHolds(recording, study.drives, recording.wholeRun(0)).empty())
        return;
    // A structure that is not linear shows it in most of its outputs, so a long recording is spared the rest.
    constexpr std::size_t mostSamples = std::size_t{1} << 19U;
    std::vector<StrongLines> outputs;
    for (const std::size_t output :
         spreadIndices(k, std::max<std::size_t>(mostSamples / (rows.size() * cut.length), 1)))
        if (study.levels[n + output].nonFinite == 0)
            outputs.push_back(strongLinesOf(spectra, card, output, rows));
    addPowers(recording, cut, rows, outputs);
    Evidence evidence;
    double worst = 0;
    for (const StrongLines& strong : outputs) {
        // The powers of one loud row would explain whatever is amiss in it. At three times the usual
        // amplitude, its square outweighs those of all others threefold.
        constexpr double loudestRow = 9;
        if (std::ranges::max(strong.variances) > loudestRow * medianOf(strong.variances))
            continue;
        if (const double share = shareOfHarmonics(strong, n); share > worst) {
            worst = share;
            evidence.channels = {recording.outputs[strong.output].channel.name};
        }
    }
    if (worst < negligibleEffect)
        return;
    const std::string message = fmt::format(
        "Squares and cubes of the signals explain {} of '{}'. X is the best linear fit at this level of the "
        "drive, and would differ at another. Drive more gently.",
        asPercent(worst), evidence.channels.front());
    findings.push_back({.kind = FindingKind::Distortion,
                        .headline = "The response is not quite linear.",
                        .message = message,
                        .evidence = std::move(evidence),
                        .effect = worst});
}

} // namespace pagefit
