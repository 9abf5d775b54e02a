#include "compute/estimate/method.h"

#include "compute/base/parallel.h"

namespace pagefit {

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
    levels = measureLevels(series, std::span(series).subspan(first, count));
    for (Levels& one : levels)
        for (const std::size_t length : recording.lengths)
            one.nonFinite -= recording.samples - length;
    for (std::size_t index = first; index < first + count; ++index)
        if (!levels[index].isConstant())
            drives.push_back({*channels[index], levels[index]});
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
    constexpr std::size_t quickReach = std::size_t{1} << 17U;
    std::optional<Periods> found = findPeriods(recording, drives, quickReach);
    // To segments, a period that is longer than any of them is as good as noise.
    if (!found && recording.samples > quickReach && settings.method != segmentsMethod.name &&
        mayRepeatLate(recording, drives, quickReach / 2, 16 * quickReach))
        found = findPeriods(recording, drives, 32 * quickReach);
    // A step that is taken again in each run is no period.
    return m_periods.emplace(found || levelChanges() ? std::move(found)
                                                     : findRunsAsPeriods(recording, drives));
}

void sideBySide(const std::function<void()>& work, const std::function<void()>& recognise)
{
    parallelFor(2, 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t task = begin; task < end; ++task)
            task == 0 ? work() : recognise();
    });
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
