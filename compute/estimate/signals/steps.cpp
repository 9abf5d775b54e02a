#include "compute/estimate/signals/steps.h"

#include "compute/base/order_statistics.h"
#include "compute/estimate/real_fft.h"

#include <bit>
#include <numbers>

namespace pagefit {
namespace {

constexpr std::size_t phaseBlock = 8;
/// How far, in radians, the phase of a step may stray from a straight line, unless its noise takes it
/// further.
constexpr double phaseTolerance = 0.3;
/// The amplitude of noise, or of several tones, wavers by about 0.5. This is midway to a single tone.
constexpr double mostWaver = 0.25;

/// The settled half of a step should hold two cycles. The blocks at its ends take a quarter of one away.
constexpr double leastCyclesOfStep = 3.75;
/// A generator's pauses and slews leave steps for most of the time, and a sweep has none.
constexpr double leastShareOfSteps = 0.6;
/// In this many blocks a line and its bend can be told apart, in a piece as in its parts.
constexpr std::size_t leastBlocksOfPiece = 8;

/// The unwrapped phase of the drives' analytic signal, and its power, as means over blocks of samples.
struct PhaseTrack {
    std::vector<double> phase;
    std::vector<double> power;
};

PhaseTrack trackPhase(std::span<const Drive> drives, std::size_t first, std::size_t count)
{
    const std::size_t length = std::bit_ceil(count);
    const auto quadrature = makeFftArray<double>(length);
    const auto lines = makeFftArray<Complex>(length / 2 + 1);
    const RealFft forward(length);
    const RealFft backward(length, RealFft::Backward);
    std::vector<Complex> turn(count);
    for (const Drive& drive : drives) {
        for (std::size_t i = 0; i < length; ++i)
            quadrature[i] = i < count ? drive[first + i] : 0;
        forward.run(quadrature.get(), lines.get());
        for (std::size_t line = 0; line <= length / 2; ++line)
            lines[line] *= Complex(0, line % (length / 2) == 0 ? 0 : -1 / static_cast<double>(length));
        backward.run(lines.get(), quadrature.get());
        for (std::size_t i = 1; i < count; ++i)
            turn[i] +=
                Complex(drive[first + i], quadrature[i]) * Complex(drive[first + i - 1], -quadrature[i - 1]);
    }
    PhaseTrack track{std::vector<double>(count / phaseBlock), std::vector<double>(count / phaseBlock)};
    double phase = 0;
    for (std::size_t i = 0; i < track.phase.size() * phaseBlock; ++i) {
        // The phase only advances, so near half the rate noise cannot turn it back by a cycle.
        const double angle = std::arg(turn[i]);
        phase += angle < -std::numbers::pi / 2 ? angle + 2 * std::numbers::pi : angle;
        track.phase[i / phaseBlock] += phase / phaseBlock;
        track.power[i / phaseBlock] += std::sqrt(std::norm(turn[i])) / phaseBlock;
    }
    return track;
}

/// The deviation of the amplitude beside itself, from its changes over two cycles while the drive is on.
/// Noise moves the phase by as many radians.
double waverOf(const PhaseTrack& track)
{
    const double on = amplitudeOfOn * amplitudeOfOn * std::ranges::max(track.power);
    std::vector<double> changes;
    for (const std::size_t block : spreadIndices(track.power.size(), 1024)) {
        const auto later = static_cast<std::size_t>(
            std::lower_bound(track.phase.begin() + static_cast<std::ptrdiff_t>(block), track.phase.end(),
                             track.phase[block] + 4 * std::numbers::pi) -
            track.phase.begin());
        if (later < track.power.size() && track.power[block] > on && track.power[later] > 0)
            changes.push_back(std::abs(std::log(track.power[later] / track.power[block])));
    }
    // From powers to amplitudes, from a difference to one value, and from a median to a deviation.
    return changes.empty() ? 0 : medianOf(std::move(changes)) / 2 / std::numbers::sqrt2 / 0.6745;
}

/// Three samples of a tone, of any frequency, obey x[-1] + x[1] = c x[0]. Broadband noise leaves twice its
/// power unexplained, which spares it the search.
bool mayBeTone(const Recording& recording, std::span<const Drive> drives, Excerpt part)
{
    constexpr std::size_t stretch = 128;
    double unexplained = 0;
    double all = 0;
    for (const Drive& drive : drives)
        for (const std::size_t place : spreadIndices(part.samples / stretch, 64)) {
            const std::size_t first = recording.indexOf(part) + place * stretch;
            double outer = 0;
            double inner = 0;
            double both = 0;
            std::array<double, stretch> values{};
            for (std::size_t i = 0; i < stretch; ++i)
                values[i] = drive[first + i];
            for (std::size_t i = 1; i + 1 < stretch; ++i) {
                outer += std::pow(values[i - 1] + values[i + 1], 2);
                inner += values[i] * values[i];
                both += (values[i - 1] + values[i + 1]) * values[i];
            }
            unexplained += inner > 0 ? outer - both * both / inner : 0;
            all += inner;
        }
    return unexplained <= all;
}

struct BlockRange {
    std::size_t first = 0;
    std::size_t last = 0;
};

/// The block that lies farthest from the chord, if it lies too far.
std::optional<std::size_t> cornerOf(const std::vector<double>& phase, BlockRange range, double tolerance)
{
    const double slope =
        (phase[range.last] - phase[range.first]) / static_cast<double>(range.last - range.first);
    std::optional<std::size_t> corner;
    double farthest = tolerance;
    for (std::size_t block = range.first + 1; block < range.last; ++block) {
        const double off =
            phase[block] - phase[range.first] - slope * static_cast<double>(block - range.first);
        if (std::abs(off) > farthest) {
            farthest = std::abs(off);
            corner = block;
        }
    }
    return corner;
}

/// Splits at corners until every piece is straight.
void addStraightPieces(const std::vector<double>& phase, BlockRange whole, double tolerance,
                       std::vector<BlockRange>& pieces)
{
    std::vector<BlockRange> open{whole};
    while (!open.empty()) {
        const BlockRange range = open.back();
        open.pop_back();
        if (range.last < range.first + 4)
            continue;
        if (const auto corner = cornerOf(phase, range, tolerance))
            open.insert(open.end(), {{*corner, range.last}, {range.first, *corner}});
        else if (!pieces.empty() && pieces.back().last == range.first &&
                 !cornerOf(phase, {pieces.back().first, range.last}, tolerance))
            pieces.back().last = range.last;
        else
            pieces.push_back(range);
    }
}

/// Radians a sample, by a straight line through a part of a piece.
double toneOf(const std::vector<double>& phase, BlockRange piece, double from, double to)
{
    const auto blockAt = [&](double share) {
        return piece.first + static_cast<std::size_t>(share * static_cast<double>(piece.last - piece.first));
    };
    const double middle = static_cast<double>(blockAt(from) + blockAt(to)) / 2;
    double rise = 0;
    double squares = 0;
    for (std::size_t block = blockAt(from); block <= blockAt(to); ++block) {
        const double offset = static_cast<double>(block) - middle;
        rise += offset * (phase[block] - phase[piece.first]);
        squares += offset * offset;
    }
    return rise / squares / phaseBlock;
}

/// By the turn of the drives from one part of the step to the next, which neither noise nor an offset biases.
void refineTone(const Recording& recording, std::span<const Drive> drives, SineStep& step)
{
    const std::size_t count = 3 * step.excerpt.samples / 8;
    const std::size_t first = recording.indexOf(step.excerpt) + step.excerpt.samples / 5;
    std::vector<std::array<Complex, 2>> parts(drives.size());
    double weights = 0;
    double energy = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double weight = shareOf(i, count) * shareOf(count - i, count);
        const Complex wave = std::polar(weight * weight, -step.tone * static_cast<double>(i));
        weights += weight * weight;
        for (std::size_t drive = 0; drive < drives.size(); ++drive)
            for (const std::size_t part : {0, 1}) {
                const double value = drives[drive][first + part * count + i];
                parts[drive].at(part) += wave * value;
                energy += weight * weight * value * value;
            }
    }
    Complex turn;
    for (const auto& [earlier, later] : parts)
        turn += later * std::conj(earlier);
    step.purity = 4 * std::abs(turn) / (weights * energy);
    step.tone += std::arg(turn * std::polar(1.0, -step.tone * static_cast<double>(count))) /
                 static_cast<double>(count);
}

struct FoundTones {
    std::vector<SineStep> steps; ///< none unless they fill most of the time
    bool sweeps = false;
};

FoundTones tonesIn(const Recording& recording, std::span<const Drive> drives, Excerpt part)
{
    if (part.samples < 2 * leastBlocksOfPiece * phaseBlock || !mayBeTone(recording, drives, part))
        return {};
    const PhaseTrack track = trackPhase(drives, recording.indexOf(part), part.samples);
    const double waver = waverOf(track);
    if (waver > mostWaver)
        return {};
    // Noise reaches four deviations in a long step, and so may the ends of the chord the other way.
    const double tolerance = std::max(phaseTolerance, 8 * waver);
    // A step may be 30 dB weaker than the strongest, as on a resonance, but twice as strong as the noise.
    constexpr double weakestStep = 1e-3;
    const double silence = std::max(weakestStep, 4 * waver * waver) * std::ranges::max(track.power);
    std::vector<BlockRange> pieces;
    std::size_t active = 0;
    for (std::size_t first = 0, end = 0; end <= track.power.size(); ++end) {
        if (end < track.power.size() && track.power[end] > silence)
            continue;
        if (end > first + leastBlocksOfPiece) {
            addStraightPieces(track.phase, {first, end - 1}, tolerance, pieces);
            active += end - first;
        }
        first = end + 1;
    }
    std::erase_if(pieces, [&](BlockRange piece) {
        return piece.last < piece.first + leastBlocksOfPiece ||
               track.phase[piece.last] - track.phase[piece.first] < std::numbers::pi;
    });

    std::vector<SineStep> steps;
    std::size_t covered = 0;
    std::size_t onward = 0;
    const auto settledTone = [&](std::size_t index) { return toneOf(track.phase, pieces[index], 0.3, 0.95); };
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        const BlockRange piece = pieces[index];
        const std::size_t samples = (piece.last - piece.first) * phaseBlock;
        const double tone = settledTone(index);
        // Narrow noise has straight pieces too, but their tones go to and fro.
        if (index > 0 && index + 1 < pieces.size() &&
            (settledTone(index + 1) - tone) * (tone - settledTone(index - 1)) > 0)
            onward += piece.last - piece.first;
        // In a piece of a sweep, the tone glides between these parts by 0.4 of the way to the next piece's.
        constexpr double mostGlide = 0.4 / 4;
        const double glide =
            std::abs(toneOf(track.phase, piece, 0.65, 0.95) - toneOf(track.phase, piece, 0.25, 0.55));
        const double jump = std::abs(settledTone(index > 0 ? index - 1 : 1 % pieces.size()) - tone);
        if ((glide * static_cast<double>(samples) > tolerance / 2 && glide > mostGlide * jump) ||
            tone * static_cast<double>(samples) < leastCyclesOfStep * 2 * std::numbers::pi)
            continue;
        steps.push_back({{part.run, part.start + piece.first * phaseBlock + phaseBlock / 2, samples}, tone});
        refineTone(recording, drives, steps.back());
        covered += piece.last - piece.first;
    }
    if (shareOf(covered, active) > leastShareOfSteps)
        return {std::move(steps)};
    // Of pieces in random order a third lie between their neighbours, and of eight hardly ever twice as many.
    constexpr std::size_t leastPieces = 8;
    constexpr double leastOnward = 2.0 / 3;
    return {{}, pieces.size() >= leastPieces && shareOf(onward, active) > leastOnward};
}

Excerpt middleOfSignal(const Recording& recording, std::span<const Drive> drives, std::size_t most)
{
    const Excerpt active = activePart(recording, drives, 0);
    const std::size_t samples = std::min(active.samples, most);
    return {0, active.start + (active.samples - samples) / 2, samples};
}

} // namespace

bool hasSteadyAmplitude(std::span<const Drive> drives, std::size_t first, std::size_t count)
{
    // Means over blocks smooth the beats of a wide band, so only a much steadier amplitude tells.
    return count >= 2 * leastBlocksOfPiece * phaseBlock &&
           waverOf(trackPhase(drives, first, count)) < mostWaver / 3;
}

ToneMotion findToneMotion(const Recording& recording, std::span<const Drive> drives)
{
    const Excerpt part = middleOfSignal(recording, drives, samplesToTellMotion);
    if (drives.empty())
        return ToneMotion::None;
    const FoundTones tones = tonesIn(recording, drives, part);
    // Two tones differ where they part by a radian in a step.
    const auto differs = [](const SineStep& first, const SineStep& next) {
        return std::abs(next.tone - first.tone) * static_cast<double>(next.excerpt.samples) > 1;
    };
    return tones.sweeps                                                            ? ToneMotion::Sweeps
           : std::ranges::adjacent_find(tones.steps, differs) != tones.steps.end() ? ToneMotion::Steps
                                                                                   : ToneMotion::None;
}

std::vector<SineStep> findSineSteps(const Recording& recording, std::span<const Drive> drives)
{
    constexpr std::size_t probe = std::size_t{1} << 20U;
    if (drives.empty())
        return {};
    // A look at the middle spares a long recording of noise the whole search.
    if (recording.samples > 2 * probe &&
        tonesIn(recording, drives, middleOfSignal(recording, drives, probe)).steps.empty())
        return {};
    std::vector<SineStep> steps;
    for (std::size_t run = 0; run < recording.runs; ++run) {
        const std::vector<SineStep> found = tonesIn(recording, drives, recording.wholeRun(run)).steps;
        if (found.empty())
            return {};
        steps.insert(steps.end(), found.begin(), found.end());
    }
    return steps;
}

} // namespace pagefit
