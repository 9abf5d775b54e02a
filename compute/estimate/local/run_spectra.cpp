#include "compute/estimate/local/run_spectra.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/estimate/real_fft.h"
#include "compute/estimate/window.h"

#include <bit>
#include <map>
#include <numbers>
#include <numeric>

namespace pagefit {
namespace {

/// A transform with a large prime factor takes ten times as long. Beyond this many samples, a length with
/// none lies within half a per cent.
constexpr std::size_t longestAwkwardPiece = 32768;
/// A shorter piece has no more lines than its transient has unknowns.
constexpr std::size_t shortestPiece = 8;

bool hasSmallFactors(std::size_t number)
{
    for (const std::size_t prime : {2, 3, 5, 7, 11, 13})
        while (number % prime == 0)
            number /= prime;
    return number == 1;
}

std::map<std::size_t, RealFft> plansFor(std::span<const PieceSpectra> pieces, RealFft::Direction direction)
{
    std::map<std::size_t, RealFft> plans;
    for (const PieceSpectra& piece : pieces)
        plans.try_emplace(piece.part.samples, piece.part.samples, direction);
    return plans;
}

double meanOf(std::span<const double> samples)
{
    return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

/// How far a channel still moves in the second half of a hold, beyond what its wander explains.
double creepIn(std::span<const double> hold)
{
    constexpr std::size_t blocks = 8;
    const std::size_t length = hold.size() / (2 * blocks);
    if (length == 0)
        return 0;
    std::vector<double> means(blocks);
    for (std::size_t block = 0; block < blocks; ++block)
        means[block] = meanOf(hold.last((blocks - block) * length).first(length));
    const double rise =
        meanOf(std::span(means).last(blocks / 2)) - meanOf(std::span(means).first(blocks / 2));
    std::adjacent_difference(means.begin(), means.end(), means.begin());
    // Of noise alone, the rise has half the deviation of the changes between blocks.
    return std::abs(rise) > 2 * std::sqrt(varianceOf(std::span(means).subspan(1))) ? 2 * std::abs(rise) : 0;
}

/// A channel from its last sample on: each change is `decay` times the one before.
struct Tail {
    double level = 0;
    double change = 0;
    double decay = 0;

    /// The spectrum of the changes to come, where a delay of one sample is `delay`.
    [[nodiscard]] Complex spectrum(Complex delay) const { return change * decay / (1.0 - decay * delay); }
};

/// Through the means of the last three blocks of this length. One that does not slow down goes on straight.
Tail tailOf(std::span<const double> samples, std::size_t length)
{
    const auto mean = [&](std::size_t back) { return meanOf(samples.last(back * length).first(length)); };
    const double ratio = (mean(1) - mean(2)) / (mean(2) - mean(3));
    const auto count = static_cast<double>(length);
    Tail tail{mean(1), 0, std::pow(ratio > 1e-3 ? std::min(ratio, 1.0) : 1e-3, 1 / count)};
    double sum = 0;
    double sums = 0;
    double term = 1;
    for (std::size_t back = 0; back < length; ++back, term /= tail.decay) {
        sums += sum;
        sum += term;
    }
    tail.change = (mean(1) - mean(2)) * count / (sum * sum);
    tail.level += tail.change * sums / count;
    return tail;
}

/// Nothing for an output that has settled by the end of this hold.
std::optional<Tail> forecastOf(const Recording& recording, std::size_t output, Excerpt part, Excerpt lastHold,
                               RunSpectra& runs)
{
    const std::span<const double> hold = recording.samplesOf(recording.outputs[output], lastHold);
    const auto [low, high] = std::ranges::minmax(recording.samplesOf(recording.outputs[output], part));
    const double range = high - low;
    if (!(creepIn(hold) > negligibleEffect * range))
        return std::nullopt;
    const Tail tail = tailOf(hold, hold.size() / 5);
    const Tail other = tailOf(hold, hold.size() / 8);
    const auto apart = [&](Complex delay) {
        return std::abs(tail.level + tail.spectrum(delay) - other.level - other.spectrum(delay)) / range;
    };
    const Forecast own{output,
                       apart(std::polar(1.0, -2 * std::numbers::pi / static_cast<double>(part.samples))),
                       apart(1) < 5 * negligibleEffect};
    const Forecast before = runs.forecast.value_or(own);
    runs.forecast = own.doubt > before.doubt ? own : before;
    runs.forecast->levelsOff = own.levelsOff && before.levelsOff;
    return tail;
}

/// Adds to each channel what its change of level would have brought, had the piece gone on for ever.
void difference(const Study& study, PieceSpectra& piece, RunSpectra& runs)
{
    const Recording& recording = study.recording;
    const Excerpt part = piece.part;
    const std::vector<Excerpt> holds = findHolds(recording, study.drives, part);
    piece.rests = part.start == 0 && holds.size() > 1;
    // The end of the first hold may belong to the step, and the last one takes time to settle.
    const Excerpt before{part.run, part.start, piece.rests ? (3 * holds.front().samples + 3) / 4 : 1};
    const std::size_t settled = piece.rests ? (holds.back().samples + 3) / 4 : 1;
    const Excerpt after{part.run, part.end() - settled, settled};

    const auto count = static_cast<double>(part.samples);
    piece.levelNoise = (shareOf(1, before.samples) + shareOf(1, after.samples)) / count;
    const auto delayAt = [&](Eigen::Index line) {
        return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(line) / count);
    };
    Eigen::VectorXd kept(piece.lines.rows());
    piece.transient.resize(piece.lines.rows());
    for (Eigen::Index line = 0; line < kept.size(); ++line) {
        const Complex change = 1.0 - delayAt(line);
        const double scale = 1 / std::sqrt(std::norm(change) + piece.levelNoise);
        kept[line] = scale * std::abs(change);
        piece.transient[line] = line == 0 ? scale : kept[line] / change;
    }
    const std::vector<const TimeSeries*> channels = recording.channels();
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        const std::size_t output = channel - recording.inputs.size();
        const std::optional<Tail> tail = piece.rests && output < recording.outputs.size()
                                             ? forecastOf(recording, output, part, holds.back(), runs)
                                             : std::nullopt;
        const double rise = (tail ? tail->level : meanOf(recording.samplesOf(*channels[channel], after))) -
                            meanOf(recording.samplesOf(*channels[channel], before));
        auto lines = piece.lines.col(static_cast<Eigen::Index>(channel));
        for (Eigen::Index line = 0; line < lines.size(); ++line) {
            const Complex toCome = tail && (line > 0 || tail->decay < 1) ? tail->spectrum(delayAt(line)) : 0;
            lines[line] =
                lines[line] * kept[line] + (rise + toCome) / std::sqrt(count) * piece.transient[line];
        }
    }
}

/// A converter's rounding is as smooth along the lines as the response that it follows, so no residual shows
/// it.
double roundingOf(const Study& study, std::size_t channel, Excerpt part)
{
    const std::span<const double> samples =
        study.recording.samplesOf(*study.recording.channels()[channel], part);
    const auto first = std::ranges::adjacent_find(samples, std::not_equal_to());
    const auto last = std::adjacent_find(samples.rbegin(), samples.rend(), std::not_equal_to()).base();
    const Levels& levels = study.levels[channel];
    return levels.jitter > 0 || last <= first
               ? 0
               : levels.step * levels.step / 12 * shareOf(last - first, samples.size());
}

/// The delay that all outputs share, where it turns the phase by over half a radian across a wide window. It
/// is the peak of their correlation with the input that they follow best, with all lines weighted alike.
/// Under bursts, another input would show peaks by chance.
std::ptrdiff_t commonLag(const Recording& recording, Excerpt part)
{
    const std::size_t length = std::bit_floor(std::min(part.samples, std::size_t{1} << 17U));
    const auto samples = makeFftArray<double>(length);
    const auto response = makeFftArray<Complex>(length / 2 + 1);
    const auto lines = makeFftArray<Complex>(length / 2 + 1);
    const RealFft forward(length);
    const RealFft backward(length, RealFft::Backward);
    // Without a window, the ends would correlate at no lag.
    const std::vector<double> window = windowValues(Window::Hann, length);
    const auto transform = [&](const TimeSeries& series, Complex* spectrum) {
        prepareSegment(
            recording.samplesOf(series, {part.run, part.start + (part.samples - length) / 2, length}),
            Detrend::Mean, window, {samples.get(), length});
        forward.run(samples.get(), spectrum);
    };
    std::vector<FftArray<Complex>> inputs;
    inputs.reserve(recording.inputs.size());
    for (const TimeSeries& input : recording.inputs)
        transform(input, inputs.emplace_back(makeFftArray<Complex>(length / 2 + 1)).get());
    const auto size = static_cast<std::ptrdiff_t>(length);
    std::ptrdiff_t common = 0;
    for (const TimeSeries& output : recording.outputs) {
        transform(output, response.get());
        double highest = 0;
        std::ptrdiff_t lag = 0;
        for (const FftArray<Complex>& input : inputs) {
            for (std::size_t line = 0; line <= length / 2; ++line) {
                const Complex cross = response[line] * std::conj(input[line]);
                lines[line] = cross == 0.0 ? 0 : cross / std::sqrt(std::norm(cross));
            }
            backward.run(lines.get(), samples.get());
            const double* peak =
                std::max_element(samples.get(), samples.get() + length,
                                 [](double a, double b) { return std::abs(a) < std::abs(b); });
            if (std::abs(*peak) > highest) {
                highest = std::abs(*peak);
                lag = (peak - samples.get() + size / 2) % size - size / 2;
            }
        }
        // Chance reaches six deviations once in 500 million values.
        if (highest * highest < 36 * static_cast<double>(length) ||
            400 * std::abs(lag) < static_cast<std::ptrdiff_t>(recording.samples) || lag * common < 0)
            return 0;
        common = common == 0 || std::abs(lag) < std::abs(common) ? lag : common;
    }
    return common;
}

/// Where the outputs lie that belong to this part of the inputs.
Excerpt lagging(Excerpt part, std::ptrdiff_t lag)
{
    return {part.run, static_cast<std::size_t>(static_cast<std::ptrdiff_t>(part.start) + lag), part.samples};
}

} // namespace

std::vector<Excerpt> piecesWithout(const Recording& recording, std::span<const Excerpt> leftOut)
{
    std::vector<Excerpt> pieces;
    const auto add = [&](std::size_t run, std::size_t start, std::size_t end) {
        if (end >= start + shortestPiece)
            pieces.push_back({run, start, end - start});
    };
    auto next = leftOut.begin();
    for (std::size_t run = 0; run < recording.runs; ++run) {
        std::size_t start = 0;
        for (; next != leftOut.end() && next->run == run; ++next) {
            add(run, start, next->start);
            start = std::max(start, next->end());
        }
        add(run, start, recording.wholeRun(run).samples);
    }
    return pieces;
}

RunSpectra transformPieces(const Study& study, std::span<const Excerpt> pieces, bool differenced)
{
    const Recording& recording = study.recording;
    const std::vector<const TimeSeries*> channels = recording.channels();
    const auto inputs = std::ssize(recording.inputs);
    const auto outputs = std::ssize(recording.outputs);
    const auto references = std::ssize(recording.references);
    RunSpectra runs{
        .drives = references > 0 ? ChannelRange{inputs + outputs, references} : ChannelRange{0, inputs},
        .responses = references > 0 ? ChannelRange{0, inputs + outputs} : ChannelRange{inputs, outputs},
        .differenced = differenced};
    // A loop's outputs answer its disturbances too, and a step's delay is short beside its hold.
    const Excerpt longest = std::ranges::max(pieces, {}, &Excerpt::samples);
    runs.lag = references > 0 || differenced ? 0 : commonLag(recording, longest);
    const auto lost = static_cast<std::size_t>(std::abs(runs.lag));
    if (4 * lost > std::ranges::min(pieces, {}, &Excerpt::samples).samples)
        runs.lag = 0;
    for (const Excerpt& whole : pieces) {
        Excerpt part{whole.run, whole.start + (runs.lag < 0 ? lost : 0),
                     whole.samples - (runs.lag == 0 ? 0 : lost)};
        while (part.samples > longestAwkwardPiece && !hasSmallFactors(part.samples))
            --part.samples;
        runs.pieces.push_back(
            {.part = part,
             .density = shareOf(part.samples, recording.samples),
             .lines = Eigen::MatrixXcd(static_cast<Eigen::Index>(part.samples / 2 + 1), std::ssize(channels)),
             .rests = whole.start == 0 && returnsToRest(recording, study.drives, part)});
    }
    for (Eigen::Index response = 0; response < runs.responses.count; ++response)
        runs.rounding.push_back(roundingOf(study, runs.responses.first + response, longest));
    std::vector<Detrend> detrends(pieces.size(), differenced ? Detrend::Mean : study.settings.detrend);
    // A ramp looks like a transient, and would hide the rest of the drive. Its response is a ramp too.
    for (std::size_t piece = 0; piece < pieces.size() && !differenced; ++piece)
        if (detrends[piece] == Detrend::Mean && followsRamp(recording, study.drives, runs.pieces[piece].part))
            detrends[piece] = Detrend::Linear;
    const std::map<std::size_t, RealFft> plans = plansFor(runs.pieces, RealFft::Forward);
    const std::vector<double> window = windowValues(Window::None, recording.samples);
    parallelFor(channels.size() * pieces.size(), 1, [&](std::size_t begin, std::size_t end) {
        const auto prepared = makeFftArray<double>(recording.samples);
        const auto spectrum = makeFftArray<Complex>(recording.samples / 2 + 1);
        for (std::size_t task = begin; task < end; ++task) {
            study.progress.report("Transforming", shareOf(task, channels.size() * pieces.size()));
            PieceSpectra& piece = runs.pieces[task % pieces.size()];
            const std::size_t count = piece.part.samples;
            prepareSegment(
                recording.samplesOf(
                    *channels[task / pieces.size()],
                    lagging(piece.part, task / pieces.size() < recording.inputs.size() ? 0 : runs.lag)),
                detrends[task % pieces.size()], std::span(window).first(count), {prepared.get(), count});
            plans.at(count).run(prepared.get(), spectrum.get());
            piece.lines.col(static_cast<Eigen::Index>(task / pieces.size())) =
                Eigen::VectorXcd::Map(spectrum.get(), piece.lines.rows()) *
                (1 / std::sqrt(static_cast<double>(count)));
        }
    });
    if (differenced)
        for (PieceSpectra& piece : runs.pieces)
            difference(study, piece, runs);
    return runs;
}

std::vector<Buffer<double>> samplesOfSpectra(const Recording& recording, const RunSpectra& runs,
                                             std::span<const Eigen::MatrixXcd> spectra)
{
    std::vector<Buffer<double>> series(spectra.front().cols());
    const std::map<std::size_t, RealFft> plans = plansFor(runs.pieces, RealFft::Backward);
    parallelFor(series.size(), 1, [&](std::size_t begin, std::size_t end) {
        const auto samples = makeFftArray<double>(recording.samples);
        const auto spectrum = makeFftArray<Complex>(recording.samples / 2 + 1);
        for (std::size_t column = begin; column < end; ++column) {
            series[column].assign(recording.runs * recording.samples, 0);
            for (std::size_t piece = 0; piece < spectra.size(); ++piece) {
                const Excerpt part = runs.pieces[piece].part;
                Eigen::VectorXcd::Map(spectrum.get(), spectra[piece].rows()) =
                    spectra[piece].col(static_cast<Eigen::Index>(column)) *
                    (1 / std::sqrt(static_cast<double>(part.samples)));
                spectrum[0] = 0;
                plans.at(part.samples).run(spectrum.get(), samples.get());
                std::copy_n(samples.get(), part.samples,
                            &series[column][recording.indexOf(lagging(part, runs.lag))]);
            }
        }
    });
    return series;
}

} // namespace pagefit
