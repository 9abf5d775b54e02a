#include "compute/estimate/method.h"

#include "compute/estimate/many_samples.h"

namespace pagefit {
namespace {

/// The samples in which a period is sought first.
constexpr std::size_t quickReach = std::size_t{1} << 17U;

/// Whether the recognisers will read only a little of the drives, if those are noise.
bool glimpsesSuffice(const Recording& recording, const SpectrumSettings& settings)
{
    return settings.method == segmentsMethod.name && recording.runs == 1 && recording.lengths.empty() &&
           recording.samples > reachesInLongRun * quickReach;
}

/// What they read of noise.
std::vector<Excerpt> partsToRecognise(Excerpt run)
{
    // Noise is on within a few samples of each end, which moves its middle as far.
    constexpr std::size_t edge = 512;
    std::vector<Excerpt> parts = partsThatRuleOutHolds(run);
    parts.insert(parts.end(),
                 {{0, 0, quickReach},
                  {0, (run.samples - samplesToTellMotion - edge) / 2, samplesToTellMotion + edge},
                  {0, run.samples - edge, edge}});
    return parts;
}

} // namespace

Study::Study(std::shared_ptr<const Recording> samples, const SpectrumSettings& asked, std::size_t bytes,
             const Progress& watcher)
    : shared(std::move(samples)), recording(*shared), settings(asked), memory(bytes), progress(watcher)
{
    const std::vector<const TimeSeries*> channels = recording.channels();
    for (const TimeSeries* series : channels)
        if (series->samples.size() != recording.runs * recording.samples)
            throw std::invalid_argument("A channel's length disagrees with its recording.");
    const std::size_t first =
        recording.references.empty() ? 0 : channels.size() - recording.references.size();
    const std::size_t count = first == 0 ? recording.inputs.size() : recording.references.size();
    const std::vector<const SampleArray*> series = recording.allSamples();
    const SeriesList driving = std::span(series).subspan(first, count);
    const bool glimpses =
        glimpsesSuffice(recording, settings) && std::ranges::none_of(driving, &SampleArray::isOnHost);
    levels = measureLevels(series, [&] {
        if (glimpses)
            m_glimpses = Glimpses(driving, partsToRecognise(recording.wholeRun(0)));
        else
            for (const SampleArray* drive : driving)
                std::ignore = drive->data();
    });
    for (Levels& one : levels)
        for (const std::size_t length : recording.lengths)
            one.nonFinite -= recording.samples - length;
    for (std::size_t index = first; index < first + count; ++index)
        if (!levels[index].isConstant())
            drives.push_back(
                glimpses ? Drive{*channels[index], levels[index], nullptr, m_glimpses.of(index - first)}
                         : Drive{*channels[index], levels[index]});
}

std::vector<double> Study::roundingOver(std::size_t samples) const
{
    std::vector<double> variances(recording.outputs.size());
    for (std::size_t output = 0; output < variances.size(); ++output)
        if (const Levels& own = levels[recording.inputs.size() + output]; !own.hasFewValues())
            variances[output] = own.step * own.step / 12 * static_cast<double>(samples);
    return variances;
}

const std::vector<Hit>& Study::hits()
{
    if (!m_hits)
        m_hits = findHits(recording, drives);
    return *m_hits;
}

const std::vector<SineStep>& Study::steps()
{
    if (!m_steps)
        m_steps = findSineSteps(recording, drives);
    return *m_steps;
}

std::optional<std::size_t> Study::levelChanges()
{
    if (!m_levelChanges)
        m_levelChanges.emplace(countLevelChanges(recording, drives));
    return *m_levelChanges;
}

ToneMotion Study::toneMotion()
{
    if (!m_toneMotion)
        m_toneMotion = findToneMotion(recording, drives);
    return *m_toneMotion;
}

const std::optional<Periods>& Study::periods()
{
    if (m_periods)
        return *m_periods;
    std::optional<Periods> found = findPeriods(recording, drives, quickReach);
    // To segments, a period that is longer than any of them is as good as noise.
    if (!found && recording.samples > quickReach && settings.method != segmentsMethod.name &&
        mayRepeatLate(recording, drives, quickReach / 2, 16 * quickReach))
        found = findPeriods(recording, drives, 32 * quickReach);
    // A step that is taken again in each run is no period.
    return m_periods.emplace(found || levelChanges() ? std::move(found)
                                                     : findRunsAsPeriods(recording, drives));
}

Remedy switchTo(const Method& method, const SpectrumSettings& settings)
{
    Remedy remedy{"Use " + std::string(method.title), {{"method", std::string(method.name)}}};
    for (const auto& [name, given] : {std::pair{"segment", settings.segment.has_value()},
                                      {"overlap", settings.overlap.has_value()},
                                      {"window", settings.window.has_value()}})
        if (given)
            remedy.edits.push_back({name, "auto"});
    return remedy;
}

} // namespace pagefit
