#include "compute/rotation/tones.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/estimate/real_fft.h"
#include "compute/rotation/tone_fit.h"

#include <fmt/core.h>

#include <numbers>
#include <set>

namespace pagefit {
namespace {

constexpr int highestOrder = 12;
/// A motor slips by about so much, and a speed is stated no better.
constexpr double speedTolerance = 0.02;
/// A sine this pure proves a rotor by itself. A resonance could do as well only if its amplitude stayed
/// within a fifth through the stretch, and it lay within a thirtieth of a line from one that is driven.
constexpr double purityOfProof = 30;
/// For a sine that is expected: noise gives this at one of a dozen orders, in a dozen channels, once in
/// 1,000.
constexpr double evidenceOfExpected = 12;
/// The same where its frequency has to be sought among a few hundred bins.
constexpr double evidenceOfSought = 18;

/// 0 where the frequency is no multiple of the speed. Both are in the same unit.
int orderOf(double frequency, double speed)
{
    const double order = std::round(frequency / speed);
    return order <= highestOrder &&
                   std::abs(frequency / speed - order) <= std::min(speedTolerance * order, 0.1)
               ? static_cast<int>(order)
               : 0;
}

class ToneRemoval {
public:
    ToneRemoval(const Recording& recording, std::size_t period, const Progress& progress)
        : m_recording(recording), m_progress(progress),
          m_drives(recording.references.empty() ? recording.inputs : recording.references),
          m_channels(recording.channels()), m_stated(std::abs(recording.speed.value_or(0)) / 60),
          m_period(period)
    {
        m_channels.resize(recording.inputs.size() + recording.outputs.size());
        if (recording.references.empty())
            m_channels.erase(m_channels.begin(), m_channels.end() - std::ssize(recording.outputs));
        // Long enough to tell a tone from the lines beside it, and short enough for the speed to wander
        // little.
        const std::size_t longest =
            m_period > 0
                ? std::max<std::size_t>(16 * m_period, 4096)
                : std::max<std::size_t>(32768, static_cast<std::size_t>(std::min(4 * recording.rate, 1e6)));
        const std::size_t shortest =
            recording.lengths.empty() ? recording.samples : std::ranges::min(recording.lengths);
        const std::size_t parts = (shortest + longest - 1) / longest;
        m_length = (shortest + parts - 1) / parts;
        for (std::size_t run = 0; run < recording.runs; ++run)
            for (std::size_t start = 0, end = recording.wholeRun(run).samples; start < end; start += m_length)
                m_stretches.push_back({run, start, std::min(m_length, end - start)});
        m_found.resize(m_stretches.size());
        m_fft.emplace(m_length);
    }

    [[nodiscard]] std::optional<WithoutTones> run()
    {
        // A rotor turns throughout, so most recordings are done with after one stretch.
        const std::size_t probe = m_found.size() / 2;
        search(probe);
        if (m_found[probe].empty() || speedShown(std::span(m_found).subspan(probe, 1)) == 0)
            return std::nullopt;
        forEachStretch([&](std::size_t index) {
            if (index != probe)
                search(index);
        });
        const double speed = speedShown(m_found);
        if (speed == 0)
            return std::nullopt;
        WithoutTones mended{m_recording};
        forEachStretch([&](std::size_t index) {
            m_found[index] = familyIn(index, speed);
            for (const FittedTone& tone : m_found[index])
                subtract(tone, index, mended.recording);
        });
        mended.rotation = describe(speed);
        return mended;
    }

private:
    void forEachStretch(const std::function<void(std::size_t)>& work) const
    {
        parallelFor(m_found.size(), 1, [&](std::size_t begin, std::size_t end) {
            for (std::size_t index = begin; index < end; ++index) {
                m_progress.report("Taking out the rotor's tones", shareOf(index, m_found.size()));
                work(index);
            }
        });
    }

    /// The last stretch of a run is fitted with samples of the one before, so that all are equally long.
    [[nodiscard]] std::size_t firstSampleOf(std::size_t index) const
    {
        return m_recording.indexOf(m_stretches[index]) + m_stretches[index].samples - m_length;
    }

    [[nodiscard]] double binsOf(double hertz) const
    {
        return hertz * static_cast<double>(m_length) / m_recording.rate;
    }

    /// The nearest multiple of the frequency at which the drive repeats, in bins.
    [[nodiscard]] double lineNear(const FittedTone& tone) const
    {
        const double spacing = shareOf(m_length, m_period);
        return std::round(tone.course.bins / spacing) * spacing;
    }

    /// It gains less than half a cycle on the drive, so whole periods cannot tell it from the response.
    [[nodiscard]] bool repeatsWithDrive(const FittedTone& tone) const
    {
        return m_period > 0 && std::abs(tone.course.bins - lineNear(tone)) < 0.5;
    }

    [[nodiscard]] StretchSpectra spectraOf(std::size_t index) const
    {
        // At least 4 kHz in a stretch of four seconds.
        const auto bins = static_cast<Eigen::Index>(std::min<std::size_t>(m_length / 2, 16384));
        const auto samples = makeFftArray<double>(m_length);
        const auto lines = makeFftArray<Complex>(m_length / 2 + 1);
        const auto transformed = [&](const TimeSeries& series) {
            std::ranges::transform(std::span(series.samples).subspan(firstSampleOf(index), m_length),
                                   samples.get(),
                                   [](double sample) { return std::isfinite(sample) ? sample : 0; });
            m_fft->run(samples.get(), lines.get());
            lines[0] = 0;
            return Eigen::VectorXcd::Map(lines.get(), bins);
        };
        StretchSpectra spectra{{bins, std::ssize(m_drives)}, {bins, std::ssize(m_channels)}};
        for (Eigen::Index channel = 0; channel < spectra.channels.cols(); ++channel)
            spectra.channels.col(channel) = transformed(*m_channels[channel]);
        for (Eigen::Index drive = 0; drive < spectra.drives.cols(); ++drive)
            spectra.drives.col(drive) = transformed(m_drives[drive]);
        spectra.drivePower = spectra.drives.rowwise().squaredNorm();
        // A drive that is 60 dB down rests in this run.
        Eigen::Index active = 0;
        for (Eigen::Index drive = 0; drive < spectra.drives.cols(); ++drive)
            if (spectra.drives.col(drive).squaredNorm() > 1e-6 * spectra.drivePower.sum())
                spectra.drives.col(active++) = spectra.drives.col(drive).eval();
        spectra.drives.conservativeResize(bins, active);
        return spectra;
    }

    /// Keeps the sines that prove a rotor, and one at the stated speed.
    void search(std::size_t index)
    {
        // The distortion of a few sines is a few sines too.
        constexpr double fewestBroadLines = 30;
        const StretchSpectra spectra = spectraOf(index);
        const bool broad = effectiveLines(spectra.drivePower) >= fewestBroadLines;
        m_found[index] = searchTones(spectra);
        std::erase_if(m_found[index], [&](const FittedTone& tone) {
            const int order = m_stated > 0 ? orderOf(tone.course.bins, binsOf(m_stated)) : 0;
            const bool mayBeDistortion = !broad || (repeatsWithDrive(tone) && !tone.driven);
            return !(order == 1 && tone.evidence > evidenceOfSought) &&
                   !(tone.purity > purityOfProof && (order > 0 || !mayBeDistortion));
        });
    }

    /// Hum has one phase in all outputs, where unbalance runs round an orbit. The mains keep within 0.5%.
    [[nodiscard]] bool isHum(const FittedTone& tone) const
    {
        const auto outputs = tone.amplitudes.tail(std::ssize(m_recording.outputs));
        return std::abs(outputs.cwiseProduct(outputs).sum()) > 0.7 * outputs.squaredNorm() &&
               std::ranges::any_of(std::array{50.0, 60.0}, [&](double mains) {
                   return std::abs(tone.course.bins / binsOf(mains) - 1) < 0.005;
               });
    }

    /// In bins: the stated speed if most stretches have a multiple of it, and else the tone that has the most
    /// multiples. 0 for none.
    [[nodiscard]] double speedShown(std::span<const std::vector<FittedTone>> stretches) const
    {
        const auto multiplesOf = [&](double speed) {
            std::size_t tones = 0;
            std::size_t showing = 0;
            for (const std::vector<FittedTone>& stretch : stretches) {
                const auto count = std::ranges::count_if(
                    stretch, [&](const FittedTone& tone) { return orderOf(tone.course.bins, speed) > 0; });
                tones += count;
                showing += count > 0 ? 1 : 0;
            }
            return 2 * showing > stretches.size() ? tones : 0;
        };
        if (m_stated > 0 && multiplesOf(binsOf(m_stated)) > 0)
            return binsOf(m_stated);
        const std::vector<FittedTone>& candidates = stretches[stretches.size() / 2];
        const auto hum =
            std::ranges::find_if(candidates, [&](const FittedTone& tone) { return isHum(tone); });
        std::pair<std::size_t, double> best{0, 0};
        for (const FittedTone& tone : candidates)
            if (hum == candidates.end() || orderOf(tone.course.bins, hum->course.bins) == 0)
                best = std::max(best, {multiplesOf(tone.course.bins), -tone.course.bins});
        return std::abs(best.second);
    }

    /// The clearest tone first. Orders that the search missed follow its course.
    [[nodiscard]] std::vector<FittedTone> familyIn(std::size_t index, double speed) const
    {
        std::vector<FittedTone> found = m_found[index];
        std::ranges::sort(found, std::greater(), &FittedTone::evidence);
        std::vector<FittedTone> family;
        std::set<int> orders{0};
        for (const FittedTone& tone : found)
            if (orders.insert(orderOf(tone.course.bins, speed)).second)
                family.push_back(tone);
        if (family.empty())
            return family;
        const StretchSpectra spectra = spectraOf(index);
        const ToneCourse turning = family[0].course.times(1.0 / orderOf(family[0].course.bins, speed));
        for (int order = 1; order <= highestOrder; ++order)
            if (const auto tone =
                    orders.contains(order) ? std::nullopt : toneOnCourse(spectra, turning.times(order));
                tone && tone->evidence > evidenceOfExpected && tone->purity > 1)
                family.push_back(*tone);
        return family;
    }

    void subtract(const FittedTone& tone, std::size_t index, Recording& mended) const
    {
        std::vector<Complex> turns(m_stretches[index].samples);
        for (std::size_t sample = 0; sample < turns.size(); ++sample) {
            const double cycles = tone.course.cyclesAt(shareOf(m_length - turns.size() + sample, m_length));
            turns[sample] = std::polar(2 / static_cast<double>(m_length),
                                       2 * std::numbers::pi * std::remainder(cycles, 1));
        }
        const std::size_t inputs = m_channels.size() - mended.outputs.size();
        for (std::size_t channel = 0; channel < m_channels.size(); ++channel) {
            TimeSeries& series = channel < inputs ? mended.inputs[channel] : mended.outputs[channel - inputs];
            double* samples = &series.samples[m_recording.indexOf(m_stretches[index])];
            const Complex amplitude = tone.amplitudes[static_cast<Eigen::Index>(channel)];
            for (std::size_t sample = 0; sample < turns.size(); ++sample)
                samples[sample] -=
                    amplitude.real() * turns[sample].real() - amplitude.imag() * turns[sample].imag();
        }
    }

    [[nodiscard]] Rotation describe(double speed) const
    {
        std::vector<double> speeds;
        std::set<int> orders;
        std::set<double> lines;
        for (const std::vector<FittedTone>& family : m_found) {
            if (family.empty())
                continue;
            speeds.push_back(family[0].course.bins / orderOf(family[0].course.bins, speed));
            for (const FittedTone& tone : family) {
                orders.insert(static_cast<int>(std::lround(tone.course.bins / speeds.back())));
                if (repeatsWithDrive(tone) && tone.driven)
                    lines.insert(lineNear(tone) / binsOf(1));
            }
        }
        Rotation rotation{medianOf(std::move(speeds)) / binsOf(1), {orders.begin(), orders.end()}};
        for (const double line : lines) {
            const double reach = m_recording.rate / static_cast<double>(4 * m_period);
            rotation.spoilt.push_back({line - reach, line + reach});
        }
        return rotation;
    }

    const Recording& m_recording;
    const Progress& m_progress;
    const std::vector<TimeSeries>& m_drives;
    std::vector<const TimeSeries*> m_channels; ///< that may hold tones
    double m_stated;                           ///< in hertz, or 0
    std::size_t m_period;                      ///< of the drives, or 0
    std::vector<Excerpt> m_stretches;
    std::size_t m_length = 0; ///< of a stretch
    std::optional<RealFft> m_fft;
    std::vector<std::vector<FittedTone>> m_found; ///< for each stretch
};

} // namespace

std::optional<WithoutTones> removeTones(Study& study)
{
    const Recording& recording = study.recording;
    if ((recording.speed ? *recording.speed == 0 : recording.references.empty()) ||
        !recording.rates.empty() || std::ranges::count(recording.lengths, 0) > 0)
        return std::nullopt;
    const std::optional<Periods>& periods = study.periods();
    return ToneRemoval(recording, periods ? periods->length : 0, study.progress).run();
}

Finding rotationNote(const Rotation& rotation, std::optional<double> statedSpeed,
                     std::span<const double> axis)
{
    Evidence evidence;
    std::vector<std::string> tones;
    for (const int order : rotation.orders) {
        const double hertz = order * rotation.hertz;
        tones.push_back(fmt::format("{:.4g}", hertz));
        evidence.pages.push_back(static_cast<std::size_t>(
            std::ranges::min_element(axis, {}, [&](double line) { return std::abs(line - hertz); }) -
            axis.begin()));
    }
    const bool agrees = !statedSpeed || orderOf(60 * rotation.hertz, std::abs(*statedSpeed)) == 1;
    std::string message =
        fmt::format("The tones show a speed of {} rpm{}. The {} at {} Hz {} taken out of the samples.",
                    grouped(static_cast<std::size_t>(std::llround(60 * rotation.hertz))),
                    agrees ? "" : fmt::format(", though {:g} rpm is stated", *statedSpeed),
                    tones.size() == 1 ? "one" : "ones", listed(tones), tones.size() == 1 ? "was" : "were");
    if (const std::vector<Band>& lines = rotation.spoilt; !lines.empty())
        message += fmt::format(
            " The test signal has {} at {} Hz too, so {} left out.", lines.size() == 1 ? "a line" : "lines",
            firstFew(lines.size(),
                     [&](std::size_t line) {
                         return fmt::format("{:.6g}", (lines[line].low + lines[line].high) / 2);
                     }),
            lines.size() == 1 ? "that is" : "those are");
    return {FindingKind::Rotation,
            Severity::Note,
            fmt::format("Unbalance at {:.4g} Hz was taken out.", rotation.hertz),
            std::move(message),
            std::move(evidence),
            Remedy{"Keep the tones", {{"tones", "keep"}}}};
}

} // namespace pagefit
