#include "io/series/rotor_example.h"

#include "io/formats/arrays.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

constexpr std::pair<const char*, std::vector<TimeSeries> Recording::*> rotorRoles[] = {
    {"current", &Recording::inputs},
    {"position", &Recording::outputs},
    {"excitation", &Recording::references}};

/// For each sample, a column-major matrix of channels by runs.
template <class Value>
std::vector<Value> bySample(const Recording& recording, const std::vector<TimeSeries>& role)
{
    std::vector<Value> values;
    values.reserve(recording.samples * recording.runs * role.size());
    for (std::size_t sample = 0; sample < recording.samples; ++sample)
        for (std::size_t run = 0; run < recording.runs; ++run)
            for (const TimeSeries& series : role)
                values.push_back(static_cast<Value>(series.samples[run * recording.samples + sample]));
    return values;
}

} // namespace

Dataset rotorDataset(const SimulatedRotor& rotor)
{
    const Recording recording = rotor.record();
    Dataset dataset{
        .texts = {{"description", fmt::format("A simulated rotor on magnetic bearings, seed {}. Open it with "
                                              "--inputs current --outputs position --reference excitation",
                                              rotor.seed)}}};
    dataset.arrays = {{"fs", dataset.keep(std::vector{recording.rate})},
                      {"rpm", dataset.keep(std::vector{rotor.speed})}};
    for (const auto& [name, role] : rotorRoles) {
        const std::vector<TimeSeries>& channels = recording.*role;
        std::string names;
        for (const TimeSeries& series : channels)
            names += (names.empty() ? "" : ",") + series.channel.name;
        dataset.arrays.push_back(
            {name, dataset.keep(bySample<float>(recording, channels)), {channels.size(), recording.runs}});
        dataset.texts.push_back({name + std::string("_names"), names});
        dataset.texts.push_back({name + std::string("_units"), channels[0].channel.unit});
    }
    return dataset;
}

SeriesPlan rotorExamplePlan(const Progress& progress)
{
    SeriesPlan plan;
    plan.analysis.import.recording = {{"current"}, {"position"}, {"excitation"}};
    plan.analysis.loop.peakLimit = 3;
    for (const double speed : rotorExampleSpeeds) {
        progress.report("Simulating", speed / rotorExampleSpeeds.back());
        const Recording recording = SimulatedRotor{speed}.record();
        const std::string name = fmt::format("Simulated rotor at {} rpm", speed);
        Source source{.arrays = {makeMemoryArray(
                          {.name = "rpm", .shape = {1}, .type = "float64", .file = name}, {speed})}};
        for (const auto& [array, role] : rotorRoles) {
            const std::vector<TimeSeries>& channels = recording.*role;
            ArrayInfo info{.name = array,
                           .shape = {channels.size(), recording.runs, recording.samples},
                           .columnMajor = true,
                           .type = "float64",
                           .step = 1 / recording.rate,
                           .file = name};
            for (const TimeSeries& series : channels)
                info.columns.push_back(series.channel);
            source.arrays.push_back(makeMemoryArray(std::move(info), bySample<double>(recording, channels)));
        }
        plan.members.push_back({name});
        plan.sources.push_back(std::make_shared<const Source>(std::move(source)));
    }
    return plan;
}

} // namespace pagefit
