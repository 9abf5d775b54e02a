#include "compute/estimate/local/run_spectra.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/estimate/card_fft.h"
#include "compute/estimate/many_samples.h"
#include "compute/estimate/window.h"

#include <bit>
#include <numbers>
#include <numeric>

namespace pagefit {
namespace {

/// A transform with a large prime factor takes ten times as long. Beyond this many samples, a length with
/// none lies within half a per cent.
constexpr std::size_t longestAwkwardPiece = 32768;
/// A shorter piece has no more lines than its transient has unknowns.
constexpr std::size_t shortestPiece = 8;

/// So many lines, rounded up so that what follows them is aligned as FFTW's plans expect.
std::size_t wholeCacheLines(std::size_t lines)
{
    return (lines + 3) / 4 * 4;
}

bool hasSmallFactors(std::size_t number)
{
    for (const std::size_t prime : {2, 3, 5, 7, 11, 13})
        while (number % prime == 0)
            number /= prime;
    return number == 1;
}

std::map<std::size_t, RealFft> plansFor(std::span<const Excerpt> parts, RealFft::Direction direction)
{
    std::map<std::size_t, RealFft> plans;
    for (const Excerpt& part : parts)
        plans.try_emplace(part.samples, part.samples, direction);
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
    // A quicker decay has nothing left to forecast.
    constexpr double leastRatio = 1e-3;
    const auto mean = [&](std::size_t back) { return meanOf(samples.last(back * length).first(length)); };
    const double ratio = (mean(1) - mean(2)) / (mean(2) - mean(3));
    const auto count = static_cast<double>(length);
    Tail tail{mean(1), 0, std::pow(ratio > leastRatio ? std::min(ratio, 1.0) : leastRatio, 1 / count)};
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
    // The widest band that still excuses a finding.
    constexpr double mostDoubt = 5 * negligibleEffect;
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
                       apart(1) < mostDoubt};
    const Forecast before = runs.forecast.value_or(own);
    runs.forecast = own.doubt > before.doubt ? own : before;
    runs.forecast->levelsOff = own.levelsOff && before.levelsOff;
    return tail;
}

/// Adds to each channel what its change of level would have brought, had the piece gone on for ever.
void difference(const Study& study, std::size_t index, RunSpectra& runs)
{
    const Recording& recording = study.recording;
    const Excerpt part = runs.parts[index];
    LocalPiece& piece = runs.pieces[index];
    const std::vector<Excerpt> holds = findHolds(recording, study.drives, part);
    piece.rests = part.start == 0 && holds.size() > 1;
    // The end of the first hold may belong to the step, and the last one takes time to settle.
    const Excerpt before{part.run, part.start, piece.rests ? (3 * holds.front().samples + 3) / 4 : 1};
    const std::size_t settled = piece.rests ? (holds.back().samples + 3) / 4 : 1;
    const Excerpt after{part.run, part.end() - settled, settled};

    const auto count = static_cast<double>(part.samples);
    piece.levelNoise = (shareOf(1, before.samples) + shareOf(1, after.samples)) / count;
    const auto delayAt = [&](std::size_t line) {
        return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(line) / count);
    };
    std::vector<double> kept(piece.lines);
    Complex* const transient = &runs.transient[piece.first];
    for (std::size_t line = 0; line < kept.size(); ++line) {
        const Complex change = 1.0 - delayAt(line);
        const double scale = 1 / std::sqrt(std::norm(change) + piece.levelNoise);
        kept[line] = scale * std::abs(change);
        transient[line] = line == 0 ? scale : kept[line] / change;
    }
    const std::vector<const TimeSeries*> channels = recording.channels();
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        const std::size_t output = channel - recording.inputs.size();
        const std::optional<Tail> tail = piece.rests && output < recording.outputs.size()
                                             ? forecastOf(recording, output, part, holds.back(), runs)
                                             : std::nullopt;
        const double rise = (tail ? tail->level : meanOf(recording.samplesOf(*channels[channel], after))) -
                            meanOf(recording.samplesOf(*channels[channel], before));
        Complex* const lines = runs.lines.get() + channel * runs.stride + piece.first;
        for (std::size_t line = 0; line < kept.size(); ++line) {
            const Complex toCome = tail && (line > 0 || tail->decay < 1) ? tail->spectrum(delayAt(line)) : 0;
            lines[line] = lines[line] * kept[line] + (rise + toCome) / std::sqrt(count) * transient[line];
        }
    }
}

/// A converter's rounding is as smooth along the lines as the response that it follows, so no residual shows
/// it.
double roundingOf(const Study& study, std::size_t channel, Excerpt part)
{
    const Levels& levels = study.levels[channel];
    if (levels.jitter > 0)
        return 0;
    const std::span<const double> samples =
        study.recording.samplesOf(*study.recording.channels()[channel], part);
    const auto first = std::ranges::adjacent_find(samples, std::not_equal_to());
    const auto last = std::adjacent_find(samples.rbegin(), samples.rend(), std::not_equal_to()).base();
    return last <= first ? 0 : levels.step * levels.step / 12 * shareOf(last - first, samples.size());
}

/// The delay that all outputs share, where it turns the phase by over half a radian across a wide window. It
/// is the peak of their correlation with the input that they follow best, with all lines weighted alike.
/// Under bursts, another input would show peaks by chance.
std::ptrdiff_t commonLag(const Recording& recording, Excerpt part)
{
    // A lag of this part of the run turns the phase by half a radian in 32 lines.
    constexpr std::ptrdiff_t partsOfLeastLag = 400;
    // Of a peak among lags that hold only chance.
    constexpr double leastDeviations = 6;
    const std::size_t length = std::bit_floor(std::min(part.samples, std::size_t{1} << 17U));
    const RealFft forward(length);
    const RealFft backward(length, RealFft::Backward);
    // Without a window, the ends would correlate at no lag.
    const std::vector<double> window = windowValues(Window::Hann, length);
    // The inputs' spectra, and after them that of one output.
    const std::size_t inputs = recording.inputs.size();
    const std::size_t stride = wholeCacheLines(length / 2 + 1);
    Buffer<Complex> spectra((inputs + 1) * stride);
    const auto size = static_cast<std::ptrdiff_t>(length);
    std::vector<std::pair<double, std::ptrdiff_t>> peaks(inputs);
    std::ptrdiff_t common = 0;
    for (const TimeSeries& output : recording.outputs) {
        const std::size_t first = common == 0 ? 0 : inputs;
        parallelFor(inputs + 1 - first, 1, [&](std::size_t begin, std::size_t end) {
            Buffer<double> room;
            Buffer<double> samples(length);
            for (std::size_t channel = first + begin; channel < first + end; ++channel) {
                prepareSegment(
                    recording.samplesOf(channel < inputs ? recording.inputs[channel] : output,
                                        {part.run, part.start + (part.samples - length) / 2, length}, room),
                    Detrend::Mean, window, samples);
                forward.run(samples.data(), &spectra[channel * stride]);
            }
        });
        parallelFor(inputs, 1, [&](std::size_t begin, std::size_t end) {
            Buffer<Complex> lines(stride);
            Buffer<double> samples(length);
            for (std::size_t input = begin; input < end; ++input) {
                for (std::size_t line = 0; line <= length / 2; ++line) {
                    const Complex cross =
                        spectra[inputs * stride + line] * std::conj(spectra[input * stride + line]);
                    lines[line] = cross == 0.0 ? 0 : cross / std::sqrt(std::norm(cross));
                }
                backward.run(lines.data(), samples.data());
                const auto peak =
                    std::ranges::max_element(samples, {}, [](double value) { return std::abs(value); });
                peaks[input] = {std::fmax(std::abs(*peak), 0),
                                (peak - samples.begin() + size / 2) % size - size / 2};
            }
        });
        const auto [highest, lag] = std::ranges::max(peaks, {}, [](const auto& peak) { return peak.first; });
        // Chance reaches six deviations once in 500 million values.
        if (highest * highest < leastDeviations * leastDeviations * static_cast<double>(length) ||
            partsOfLeastLag * std::abs(lag) < static_cast<std::ptrdiff_t>(recording.samples) ||
            lag * common < 0)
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

/// Of that channel's piece, among its samples.
std::size_t startOfPiece(const Recording& recording, const RunSpectra& runs, std::size_t channel,
                         std::size_t piece)
{
    return recording.indexOf(lagging(runs.parts[piece], channel < recording.inputs.size() ? 0 : runs.lag));
}

double scaleOf(Excerpt part)
{
    return 1 / std::sqrt(static_cast<double>(part.samples));
}

std::shared_ptr<Complex> roomForLines(CardQueue* card, std::size_t count)
{
    if (card != nullptr)
        return card->allocate<Complex>(count);
    const auto memory = std::make_shared<Buffer<Complex>>(count);
    return {memory, memory->data()};
}

/// Fresh memory costs more than a transform, so the samples are prepared in the room of the residual. A long
/// transform's plan takes a core as long as the transform, and so is made beside other work.
void transformPiecesOnHost(const Study& study, std::span<const Detrend> detrends, RunSpectra& runs)
{
    const std::vector<const SampleArray*> channels = study.recording.allSamples();
    const std::size_t pieces = runs.parts.size();
    const auto forEachPiece = [&](const auto& meanwhile, const auto& work) {
        parallelFor(channels.size() * pieces + 1, 1, [&](std::size_t begin, std::size_t end) {
            if (begin == 0)
                meanwhile();
            for (std::size_t task = std::max<std::size_t>(begin, 1) - 1; task + 1 < end; ++task) {
                study.progress.report("Transforming", 0);
                const std::size_t first = task / pieces * runs.stride + runs.pieces[task % pieces].first;
                work(task / pieces, task % pieces, reinterpret_cast<double*>(runs.residual.get() + first),
                     std::span(runs.lines.get() + first, runs.pieces[task % pieces].lines));
            }
        });
    };
    std::map<std::size_t, RealFft> plans;
    forEachPiece(
        [&] { plans = plansFor(runs.parts, RealFft::Forward); },
        [&](std::size_t channel, std::size_t piece, double* prepared, std::span<Complex> lines) {
            const std::size_t count = runs.parts[piece].samples;
            prepareSegment(
                {channels[channel]->data() + startOfPiece(study.recording, runs, channel, piece), count},
                detrends[piece], {}, {prepared, count});
            // Their memory is touched now, while cores would wait for the plan.
            std::ranges::fill(lines, 0);
        });
    forEachPiece([&] { runs.waysBack = plansFor(runs.parts, RealFft::Backward); },
                 [&](std::size_t /*channel*/, std::size_t piece, double* prepared, std::span<Complex> lines) {
                     plans.at(runs.parts[piece].samples).run(prepared, lines.data());
                     const double scale = scaleOf(runs.parts[piece]);
                     for (Complex& line : lines)
                         line *= scale;
                 });
}

void transformPiecesOnCard(const Study& study, const SamplesOnCard& card, std::span<const Detrend> detrends,
                           RunSpectra& runs)
{
    std::vector<const double*> rows(card.channels.size());
    for (std::size_t piece = 0; piece < runs.parts.size(); ++piece) {
        study.progress.report("Transforming", shareOf(piece, runs.parts.size()));
        for (std::size_t channel = 0; channel < rows.size(); ++channel)
            rows[channel] =
                card.channels[channel].onCard() + startOfPiece(study.recording, runs, channel, piece);
        transformOnCard(*card.queue, rows, runs.parts[piece].samples,
                        {.detrend = detrends[piece], .scale = scaleOf(runs.parts[piece])},
                        {runs.lines.get() + runs.pieces[piece].first, 1, runs.stride});
    }
}

/// The samples pass through the room of the lines, and end in that of the residual.
void transformBackOnHost(const Recording& recording, const RunSpectra& runs)
{
    parallelFor(recording.outputs.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t output = begin; output < end; ++output) {
            Complex* const residual = runs.residual.get() + output * runs.stride;
            const auto samplesOf = [&](std::size_t piece) {
                return reinterpret_cast<double*>(runs.lines.get() + output * runs.stride +
                                                 runs.pieces[piece].first);
            };
            for (std::size_t piece = 0; piece < runs.parts.size(); ++piece) {
                residual[runs.pieces[piece].first] = 0;
                runs.waysBack.at(runs.parts[piece].samples)
                    .run(residual + runs.pieces[piece].first, samplesOf(piece));
            }
            auto* const series = reinterpret_cast<double*>(residual);
            double* done = series;
            for (std::size_t piece = 0; piece < runs.parts.size(); ++piece) {
                const Excerpt part = runs.parts[piece];
                double* const start = series + recording.indexOf(lagging(part, runs.lag));
                std::fill(done, start, 0);
                done = std::transform(samplesOf(piece), samplesOf(piece) + part.samples, start,
                                      [scale = scaleOf(part)](double sample) { return scale * sample; });
            }
            std::fill(done, series + recording.runs * recording.samples, 0);
        }
    });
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

RunSpectra transformPieces(const Study& study, std::span<const Excerpt> pieces, bool differenced,
                           const SamplesOnCard* card)
{
    // Taking out a lag costs as many samples, and three quarters must stay.
    constexpr std::size_t partsOfMostLag = 4;
    const Recording& recording = study.recording;
    const std::size_t inputs = recording.inputs.size();
    const std::size_t outputs = recording.outputs.size();
    const std::size_t references = recording.references.size();
    RunSpectra runs{
        .drives = references > 0 ? ChannelRange{inputs + outputs, references} : ChannelRange{0, inputs},
        .responses = references > 0 ? ChannelRange{0, inputs + outputs} : ChannelRange{inputs, outputs},
        .differenced = differenced};
    // A loop's outputs answer its disturbances too, and a step's delay is short beside its hold.
    const Excerpt longest = std::ranges::max(pieces, {}, &Excerpt::samples);
    runs.lag = references > 0 || differenced ? 0 : commonLag(recording, longest);
    const auto lost = static_cast<std::size_t>(std::abs(runs.lag));
    if (partsOfMostLag * lost > std::ranges::min(pieces, {}, &Excerpt::samples).samples)
        runs.lag = 0;
    for (const Excerpt& whole : pieces) {
        Excerpt part{whole.run, whole.start + (runs.lag < 0 ? lost : 0),
                     whole.samples - (runs.lag == 0 ? 0 : lost)};
        while (part.samples > longestAwkwardPiece && !hasSmallFactors(part.samples))
            --part.samples;
        runs.parts.push_back(part);
        runs.pieces.push_back({.first = static_cast<std::int64_t>(runs.stride),
                               .lines = static_cast<std::int64_t>(part.samples / 2 + 1),
                               .density = shareOf(part.samples, recording.samples),
                               .rests = whole.start == 0 && returnsToRest(recording, study.drives, part)});
        runs.stride += wholeCacheLines(part.samples / 2 + 1);
    }
    // There must be room for a whole series, too.
    runs.stride = std::max(runs.stride, wholeCacheLines(recording.runs * recording.samples / 2 + 1));
    for (std::size_t response = 0; response < runs.responses.count; ++response)
        runs.rounding.push_back(roundingOf(study, runs.responses.first + response, longest));
    std::vector<Detrend> detrends(pieces.size(), differenced ? Detrend::Mean : study.settings.detrend);
    // A ramp looks like a transient, and would hide the rest of the drive. Its response is a ramp too.
    for (std::size_t piece = 0; piece < pieces.size() && !differenced; ++piece)
        if (detrends[piece] == Detrend::Mean && followsRamp(recording, study.drives, runs.parts[piece]))
            detrends[piece] = Detrend::Linear;

    if (card != nullptr && !differenced &&
        std::ranges::all_of(runs.parts, [](Excerpt part) { return cardTransforms(part.samples); }))
        runs.card = card->queue;
    const std::size_t channels = inputs + outputs + references;
    runs.lines = roomForLines(runs.card.get(), channels * runs.stride);
    runs.residual = roomForLines(runs.card.get(), (runs.card ? outputs : channels) * runs.stride);
    runs.card ? transformPiecesOnCard(study, *card, detrends, runs)
              : transformPiecesOnHost(study, detrends, runs);
    runs.transient.resize(differenced ? runs.stride : 0);
    for (std::size_t piece = 0; piece < pieces.size() && differenced; ++piece)
        difference(study, piece, runs);
    return runs;
}

std::vector<SampleArray> samplesOfResidual(const Recording& recording, RunSpectra runs)
{
    const std::size_t outputs = recording.outputs.size();
    const std::shared_ptr<Complex> room = runs.card ? runs.lines : runs.residual;
    const std::shared_ptr<double> series(room, reinterpret_cast<double*>(room.get()));
    if (runs.card) {
        runs.card->clear(room.get(), outputs * runs.stride * sizeof(Complex));
        for (std::size_t piece = 0; piece < runs.parts.size(); ++piece) {
            const Excerpt part = runs.parts[piece];
            transformBackOnCard(*runs.card, runs.residual.get() + runs.pieces[piece].first, runs.stride,
                                outputs, part.samples, scaleOf(part),
                                series.get() + recording.indexOf(lagging(part, runs.lag)), 2 * runs.stride);
        }
    } else {
        transformBackOnHost(recording, runs);
    }
    return seriesIn(series, outputs, 2 * runs.stride, recording.runs * recording.samples, runs.card);
}

} // namespace pagefit
