#include "compute/estimate/faults/harmonics.h"

#include "compute/base/order_statistics.h"
#include "compute/base/orthonormal.h"
#include "compute/base/wording.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// The square and the cube of a channel, as two columns a line. The cube is less three times the row's
/// variance times the channel, so that neither follows the noise in it.
Buffer<Complex> powersOf(const Recording& recording, const TimeSeries& series, const Cut& cut,
                         std::span<const std::size_t> rows)
{
    const Recording layout{.samples = cut.length, .runs = rows.size()};
    Cut each{cut.length, {}, cut.window};
    Buffer<double> squares(rows.size() * cut.length);
    Buffer<double> cubes(squares.size());
    const std::vector<double> flat(cut.length, 1);
    std::vector<double> samples(cut.length);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        each.rows.push_back(layout.wholeRun(row));
        // A slope that all rows share would pass their noise on to the square.
        prepareSegment(recording.samplesOf(series, cut.rows[rows[row]]), Detrend::Linear, flat, samples);
        const double variance = varianceOf(samples);
        for (std::size_t at = 0; at < cut.length; ++at) {
            const double value = samples[at];
            squares[row * cut.length + at] = value * value;
            cubes[row * cut.length + at] = value * (value * value - 3 * variance);
        }
    }
    Buffer<Complex> powers((cut.length / 2 + 1) * 2 * rows.size());
    transformColumns(layout, each, Detrend::Mean,
                     {{{squares.data(), powers.data(), 2 * rows.size()},
                       {cubes.data(), &powers[rows.size()], 2 * rows.size()}}},
                     {});
    return powers;
}

/// The amplitude of what the powers explain beyond chance, beside that of the output, on its strongest lines.
double shareOfHarmonics(const Batch& spectra, std::size_t output, std::span<const std::size_t> rows,
                        std::span<const Buffer<Complex>* const> powers)
{
    constexpr std::size_t pooledLines = 256;
    const auto count = std::ssize(rows);
    const auto inputs = static_cast<Eigen::Index>(spectra.shape.columns);
    const auto measured = [&](std::size_t line, std::size_t row) {
        return spectra.b[line * spectra.bPerPage() + output * spectra.shape.rows + row];
    };
    std::vector<std::pair<double, std::size_t>> strongest;
    // The lowest two lines hold the offsets.
    for (std::size_t line = 2; line < spectra.shape.pages; ++line) {
        double power = 0;
        for (const std::size_t row : rows)
            power += std::norm(measured(line, row));
        if (std::isfinite(power))
            strongest.emplace_back(-power, line);
    }
    std::ranges::sort(strongest);
    strongest.resize(std::min(strongest.size(), pooledLines));

    double all = 0;
    double surplus = 0;
    std::vector<double> ratios;
    Eigen::MatrixXcd columns(count, inputs + 2 * std::ssize(powers) + 1);
    Eigen::MatrixXcd triangle;
    const Eigen::Index last = columns.cols() - 1;
    for (const auto& [negated, line] : strongest) {
        for (Eigen::Index row = 0; row < count; ++row) {
            for (Eigen::Index input = 0; input < inputs; ++input)
                columns(row, input) =
                    spectra.a[line * spectra.aPerPage() + input * spectra.shape.rows + rows[row]];
            for (Eigen::Index power = 0; inputs + power < last; ++power)
                columns(row, inputs + power) = (*powers[power / 2])[(2 * line + power % 2) * count + row];
            columns(row, last) = measured(line, rows[row]);
        }
        orthonormalise(columns, &triangle);
        const double explained = triangle.col(last).segment(inputs, last - inputs).squaredNorm();
        const double chance = std::norm(triangle(last, last)) * shareOf(last - inputs, count - last);
        all -= negated;
        surplus += explained - chance;
        if (chance > 0)
            ratios.push_back(explained / chance);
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

void findHarmonics(const Study& study, const Cut& cut, const Batch& spectra, std::vector<Finding>& findings)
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
    const Buffer<Complex> ofInput = powersOf(recording, recording.inputs.front(), cut, rows);
    // A structure that is not linear shows it in most of its outputs, so a long recording is spared the rest.
    constexpr std::size_t mostSamples = std::size_t{1} << 19U;
    Evidence evidence;
    double worst = 0;
    for (const std::size_t output :
         spreadIndices(k, std::max<std::size_t>(mostSamples / (rows.size() * cut.length), 1))) {
        std::vector<double> variances;
        variances.reserve(rows.size());
        for (const std::size_t row : rows)
            variances.push_back(varianceOf(recording.samplesOf(recording.outputs[output], cut.rows[row])));
        // The powers of one loud row would explain whatever is amiss in it. At three times the usual
        // amplitude, its square outweighs those of all others threefold.
        constexpr double loudestRow = 9;
        if (study.levels[n + output].nonFinite > 0 ||
            std::ranges::max(variances) > loudestRow * medianOf(variances))
            continue;
        const Buffer<Complex> ofOutput = powersOf(recording, recording.outputs[output], cut, rows);
        if (const double share = shareOfHarmonics(spectra, output, rows, std::array{&ofInput, &ofOutput});
            share > worst) {
            worst = share;
            evidence.channels = {recording.outputs[output].channel.name};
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
