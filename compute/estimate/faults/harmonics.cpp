#include "compute/estimate/faults/harmonics.h"

#include "compute/base/order_statistics.h"
#include "compute/base/orthonormal.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/estimate/card_spectra.h"
#include "compute/estimate/many_samples.h"
#include "compute/estimate/real_fft.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// In a page, where these rows of some neighbouring columns lie.
std::vector<std::size_t> placesOfRows(std::span<const std::size_t> rows, std::size_t rowsInPage,
                                      std::size_t firstColumn, std::size_t columns)
{
    std::vector<std::size_t> places(columns * rows.size());
    for (std::size_t place = 0; place < places.size(); ++place)
        places[place] = (firstColumn + place / rows.size()) * rowsInPage + rows[place % rows.size()];
    return places;
}

std::vector<std::size_t> strongestLines(std::span<const double> powers)
{
    constexpr std::size_t pooledLines = 256;
    std::vector<std::pair<double, std::size_t>> strongest;
    // The lowest two lines hold the offsets.
    for (std::size_t line = 2; line < powers.size(); ++line)
        if (std::isfinite(powers[line]))
            strongest.emplace_back(-powers[line], line);
    std::vector<std::size_t> lines(std::min(strongest.size(), pooledLines));
    const auto end = strongest.begin() + std::ssize(lines);
    std::nth_element(strongest.begin(), end, strongest.end());
    std::transform(strongest.begin(), end, lines.begin(), [](const auto& line) { return line.second; });
    std::ranges::sort(lines);
    return lines;
}

} // namespace

HarmonicsTest::HarmonicsTest(const Study& study, const Cut& cut) : m_recording(study.recording)
{
    const std::size_t inputs = m_recording.inputs.size();
    // Four powers leave 20 degrees of freedom of these.
    constexpr std::size_t spareRows = 24;
    m_rows = spreadIndices(cut.rows.size(), inputs + spareRows);
    // Under feedback, powers of the output hold the disturbance.
    if (m_rows.size() < inputs + spareRows || !m_recording.references.empty())
        return;
    // Rows that hold one level each have no cubes to compare.
    if (!findHolds(m_recording, study.drives, m_recording.wholeRun(0)).empty())
        return;
    // A structure that is not linear shows it in most of its outputs, so a long recording is spared the rest.
    constexpr std::size_t mostSamples = std::size_t{1} << 19U;
    m_outputs = spreadIndices(m_recording.outputs.size(),
                              std::max<std::size_t>(mostSamples / (m_rows.size() * cut.length), 1));
    std::erase_if(m_outputs, [&](std::size_t output) { return study.levels[inputs + output].nonFinite > 0; });
    if (!m_outputs.empty())
        transformPowers(cut);
}

/// The cube is less three times the row's variance times the channel, so that neither power follows the noise
/// in it.
void HarmonicsTest::transformPowers(const Cut& cut)
{
    std::vector<const SampleArray*> series(m_outputs.size() + 1, &m_recording.inputs.front().samples);
    std::ranges::transform(m_outputs, series.begin(),
                           [&](std::size_t output) { return &m_recording.outputs[output].samples; });
    std::vector<std::size_t> starts(m_rows.size());
    std::ranges::transform(m_rows, starts.begin(),
                           [&](std::size_t row) { return m_recording.indexOf(cut.rows[row]); });
    Buffer<double> room;
    const std::vector<const double*> parts = partsOf(series, starts, cut.length, room);
    m_stride = (cut.length / 2 + 4) / 4 * 4;
    m_powers.resize(2 * parts.size() * m_stride);
    m_variances.resize(parts.size());
    const std::vector<double> window = windowValues(cut.window, cut.length);
    const RealFft fft(cut.length);
    parallelFor(parts.size(), 8192 / cut.length, [&](std::size_t begin, std::size_t end) {
        Buffer<double> samples(cut.length);
        Buffer<double> power(cut.length);
        for (std::size_t part = begin; part < end; ++part) {
            m_variances[part] = varianceOf({parts[part], cut.length});
            // A slope that all rows share would pass their noise on to the square.
            prepareSegment({parts[part], cut.length}, Detrend::Linear, {}, samples);
            const double variance = varianceOf(samples);
            for (const std::size_t cube : {0, 1}) {
                std::ranges::transform(samples, power.begin(), [&](double value) {
                    return cube == 1 ? value * (value * value - 3 * variance) : value * value;
                });
                prepareSegment(power, Detrend::Mean, window, power);
                fft.run(power.data(), &m_powers[(2 * part + cube) * m_stride]);
            }
        }
    });
}

/// The amplitude of what the powers explain beyond chance, beside that of the output, on its strongest lines.
double HarmonicsTest::shareOfHarmonics(const Batch& spectra, const SamplesOnCard* card,
                                       std::size_t index) const
{
    const std::size_t rows = m_rows.size();
    // The powers of one loud row would explain whatever is amiss in it. At three times the usual
    // amplitude, its square outweighs those of all others threefold.
    constexpr double loudestRow = 9;
    const std::vector<double> variances(&m_variances[index * rows], &m_variances[index * rows] + rows);
    if (std::ranges::max(variances) > loudestRow * medianOf(variances))
        return 0;
    const std::vector<std::size_t> places = placesOfRows(m_rows, spectra.shape.rows, m_outputs[index], 1);
    const std::vector<std::size_t> lines = strongestLines(powersAt(spectra, card, places));
    const std::size_t inputs = spectra.shape.columns;
    const Buffer<Complex> given =
        valuesAt(spectra, card, true, lines, placesOfRows(m_rows, spectra.shape.rows, 0, inputs));
    const Buffer<Complex> measured = valuesAt(spectra, card, false, lines, places);

    // The square and the cube of the input, and those of the output.
    constexpr Eigen::Index powerColumns = 4;
    const auto last = static_cast<Eigen::Index>(inputs) + powerColumns;
    std::vector<double> explained(lines.size());
    std::vector<double> chance(lines.size());
    parallelFor(lines.size(), 16, [&](std::size_t begin, std::size_t end) {
        Eigen::MatrixXcd columns(std::ssize(m_rows), last + 1);
        Eigen::MatrixXcd triangle;
        for (std::size_t line = begin; line < end; ++line) {
            Complex* next = std::copy_n(&given[line * inputs * rows], inputs * rows, columns.data());
            for (const std::size_t series : {m_outputs.size(), index})
                for (const std::size_t cube : {0, 1})
                    for (std::size_t row = 0; row < rows; ++row)
                        *next++ = m_powers[(2 * (series * rows + row) + cube) * m_stride + lines[line]];
            std::copy_n(&measured[line * rows], rows, next);
            orthonormalise(columns, &triangle);
            explained[line] = triangle.col(last).segment(last - powerColumns, powerColumns).squaredNorm();
            chance[line] = std::norm(triangle(last, last)) * shareOf(powerColumns, rows - last);
        }
    });
    double all = 0;
    for (const Complex value : measured)
        all += std::norm(value);
    double surplus = 0;
    std::vector<double> ratios;
    for (std::size_t line = 0; line < lines.size(); ++line) {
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

void HarmonicsTest::judge(const Batch& spectra, const SamplesOnCard* card,
                          std::vector<Finding>& findings) const
{
    std::vector<double> shares(m_outputs.size());
    parallelFor(shares.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index)
            shares[index] = shareOfHarmonics(spectra, card, index);
    });
    Evidence evidence;
    double worst = 0;
    for (std::size_t index = 0; index < shares.size(); ++index)
        if (shares[index] > worst) {
            worst = shares[index];
            evidence.channels = {m_recording.outputs[m_outputs[index]].channel.name};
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
