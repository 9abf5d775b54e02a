#include "compute/estimate/faults/harmonics.h"

#include "compute/base/order_statistics.h"
#include "compute/base/orthonormal.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/estimate/card_fft.h"
#include "compute/estimate/card_spectra.h"
#include "compute/estimate/kernel/fft_jobs.h"
#include "compute/estimate/real_fft.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// Four powers leave 20 degrees of freedom of these.
constexpr std::size_t spareRows = 24;

/// A structure that is not linear shows it in most of its outputs, so a long recording is spared the rest.
std::size_t outputsToTest(const Recording& recording, const Cut& cut)
{
    constexpr std::size_t mostSamples = std::size_t{1} << 19U;
    return std::clamp<std::size_t>(mostSamples / ((recording.inputs.size() + spareRows) * cut.length), 1,
                                   recording.outputs.size());
}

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

HarmonicsTest::HarmonicsTest(const Study& study, const Cut& cut, const SamplesOnCard* card)
    : m_recording(study.recording), m_card(card)
{
    const std::size_t inputs = m_recording.inputs.size();
    m_rows = spreadIndices(cut.rows.size(), inputs + spareRows);
    // Under feedback, powers of the output hold the disturbance.
    if (m_rows.size() < inputs + spareRows || !m_recording.references.empty())
        return;
    // Rows that hold one level each have no cubes to compare.
    if (!findHolds(m_recording, study.drives, m_recording.wholeRun(0)).empty())
        return;
    m_outputs = spreadIndices(m_recording.outputs.size(), outputsToTest(m_recording, cut));
    std::erase_if(m_outputs, [&](std::size_t output) { return study.levels[inputs + output].nonFinite > 0; });
    if (!m_outputs.empty())
        transformPowers(cut);
}

Effort HarmonicsTest::effort(const Study& study, const Cut& cut)
{
    const std::size_t rows = study.recording.inputs.size() + spareRows;
    const std::size_t samples = (outputsToTest(study.recording, cut) + 1) * rows * cut.length;
    // Two powers of each, and their lines.
    return {.bytes = rows <= cut.rows.size() ? 4 * samples * sizeof(double) : 0};
}

void HarmonicsTest::transformPowers(const Cut& cut)
{
    const std::vector<const SampleArray*> channels = m_recording.allSamples();
    std::vector<const double*> parts;
    parts.reserve((m_outputs.size() + 1) * m_rows.size());
    for (std::size_t series = 0; series <= m_outputs.size(); ++series) {
        const std::size_t channel =
            series < m_outputs.size() ? m_recording.inputs.size() + m_outputs[series] : 0;
        const double* const samples =
            m_card != nullptr ? m_card->channels[channel].onCard() : channels[channel]->data();
        for (const std::size_t row : m_rows)
            parts.push_back(samples + m_recording.indexOf(cut.rows[row]));
    }
    m_stride = (cut.length / 2 + 4) / 4 * 4;
    m_variances.resize(parts.size());
    const std::vector<double> window = windowValues(cut.window, cut.length);
    m_card != nullptr ? raiseOnCard(parts, window) : raiseOnHost(parts, window);
}

void HarmonicsTest::raiseOnHost(std::span<const double* const> parts, std::span<const double> window)
{
    const std::size_t length = window.size();
    const auto room = std::make_shared<Buffer<Complex>>(2 * parts.size() * m_stride);
    m_powers = {room, room->data()};
    const RealFft fft(length);
    parallelFor(parts.size(), 8192 / length, [&](std::size_t begin, std::size_t end) {
        Buffer<double> samples(length);
        Buffer<double> power(length);
        for (std::size_t part = begin; part < end; ++part) {
            m_variances[part] = varianceOf({parts[part], length});
            // A slope that all rows share would pass their noise on to the square.
            prepareSegment({parts[part], length}, Detrend::Linear, {}, samples);
            const double variance = varianceOf(samples);
            for (const std::size_t cube : {0, 1}) {
                std::ranges::transform(samples, power.begin(), [&](double value) {
                    return cube == 1 ? cubeWithoutItself(value, variance) : value * value;
                });
                prepareSegment(power, Detrend::Mean, window, power);
                fft.run(power.data(), &(*room)[(2 * part + cube) * m_stride]);
            }
        }
    });
}

void HarmonicsTest::raiseOnCard(std::span<const double* const> parts, std::span<const double> window)
{
    CardQueue& card = *m_card->queue;
    const FftLength length{window.size()};
    const auto powers = card.allocate<double>(2 * parts.size() * length.samples);
    std::vector<const double*> rows(2 * parts.size());
    std::vector<const double*> squares(parts.size());
    for (std::size_t row = 0; row < rows.size(); ++row)
        rows[row] = powers.get() + row * length.samples;
    for (std::size_t part = 0; part < parts.size(); ++part)
        squares[part] = rows[2 * part];
    const auto givenRows = card.put(parts);
    const auto squaredRows = card.put(squares);
    const auto trends = trendsOnCard(card, givenRows.get(), parts.size(), length.samples, Detrend::Linear);
    const PreparedRows level{givenRows.get(), length, trends.get()};
    card.run(RaiseRows{level, nullptr, powers.get()}, parts.size() * length.samples);
    const auto ofSquares = trendsOnCard(card, squaredRows.get(), parts.size(), length.samples, Detrend::Mean);
    card.run(RaiseRows{level, ofSquares.get(), powers.get()}, parts.size() * length.samples);
    m_powers = card.allocate<Complex>(rows.size() * m_stride);
    transformOnCard(card, rows, length.samples, {Detrend::Mean, window}, {m_powers.get(), 1, m_stride});

    std::vector<Trend> lines(parts.size());
    std::vector<Trend> aboutLines(parts.size());
    card.get(trends.get(), lines);
    card.get(ofSquares.get(), aboutLines);
    for (std::size_t part = 0; part < parts.size(); ++part)
        m_variances[part] =
            aboutLines[part].level + std::pow(lines[part].slope, 2) * length.varianceOfPlaces();
}

/// The amplitude of what the powers explain beyond chance, beside that of the output, on its strongest lines.
double HarmonicsTest::shareOfHarmonics(const Batch& spectra, std::size_t index) const
{
    const std::size_t rows = m_rows.size();
    // The powers of one loud row would explain whatever is amiss in it. At three times the usual
    // amplitude, its square outweighs those of all others threefold.
    constexpr double loudestRow = 9;
    const std::vector<double> variances(&m_variances[index * rows], &m_variances[index * rows] + rows);
    if (std::ranges::max(variances) > loudestRow * medianOf(variances))
        return 0;
    const std::size_t inputs = spectra.shape.columns;
    // The square and the cube of the input, and those of the output.
    constexpr Eigen::Index powerColumns = 4;
    std::vector<std::size_t> placesOfPowers(powerColumns * rows);
    for (std::size_t place = 0; place < placesOfPowers.size(); ++place) {
        const std::size_t series = place / rows < 2 ? m_outputs.size() : index;
        placesOfPowers[place] = (2 * (series * rows + place % rows) + place / rows % 2) * m_stride;
    }
    const std::array sources{
        placesIn(spectra, true, placesOfRows(m_rows, spectra.shape.rows, 0, inputs)),
        PagePlaces{m_powers.get(), 1, std::move(placesOfPowers)},
        placesIn(spectra, false, placesOfRows(m_rows, spectra.shape.rows, m_outputs[index], 1))};
    CardQueue* const card = m_card != nullptr ? m_card->queue.get() : nullptr;
    const std::vector<std::size_t> lines =
        strongestLines(powersAt(card, sources.back(), spectra.shape.pages));
    const std::vector<Buffer<Complex>> values = valuesAt(card, sources, lines);

    const auto last = static_cast<Eigen::Index>(inputs) + powerColumns;
    std::vector<double> explained(lines.size());
    std::vector<double> chance(lines.size());
    parallelFor(lines.size(), 16, [&](std::size_t begin, std::size_t end) {
        Eigen::MatrixXcd columns(std::ssize(m_rows), last + 1);
        Eigen::MatrixXcd triangle;
        for (std::size_t line = begin; line < end; ++line) {
            Complex* next = columns.data();
            for (const Buffer<Complex>& source : values)
                next = std::copy_n(&source[line * (source.size() / lines.size())],
                                   source.size() / lines.size(), next);
            orthonormalise(columns, &triangle);
            explained[line] = triangle.col(last).segment(last - powerColumns, powerColumns).squaredNorm();
            chance[line] = std::norm(triangle(last, last)) * shareOf(powerColumns, rows - last);
        }
    });
    double all = 0;
    for (const Complex value : values.back())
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

void HarmonicsTest::judge(const Batch& spectra, std::vector<Finding>& findings) const
{
    std::vector<double> shares(m_outputs.size());
    parallelFor(shares.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index)
            shares[index] = shareOfHarmonics(spectra, index);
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
