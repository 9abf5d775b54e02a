#include "io/results/example.h"

#include "compute/base/errors.h"
#include "io/formats/arrays.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace pagefit {
namespace {

std::vector<std::string> seriesNames(const std::vector<TimeSeries>& role)
{
    std::vector<std::string> names(role.size());
    std::ranges::transform(role, names.begin(), [](const TimeSeries& series) { return series.channel.name; });
    return names;
}

/// NAME_names and NAME_units, with commas between the columns.
void addChannelTexts(Dataset& dataset, const std::string& array, const std::vector<Channel>& channels)
{
    if (std::ranges::all_of(channels, &std::string::empty, &Channel::unit))
        return;
    std::string names;
    std::string units;
    for (const Channel& channel : channels) {
        const char* comma = &channel == channels.data() ? "" : ",";
        names += comma + channel.name;
        units += comma + channel.unit;
    }
    dataset.texts.push_back({array + "_names", names});
    dataset.texts.push_back({array + "_units", units});
}

} // namespace

Dataset exampleDataset(const Example& example, const std::string& description)
{
    const Batch& batch = example.batch;
    const auto [m, n, k, pages] = batch.shape;
    Dataset dataset{.arrays = {{"A", batch.a, {m, batch.toeplitz ? 1 : n}}, {"B", batch.b, {m, k}}},
                    .texts = {{"description", description}}};
    if (!example.trueX.empty())
        dataset.arrays.push_back({"X_true", example.trueX, {n, k}});
    addChannelTexts(dataset, "A", batch.inputs);
    addChannelTexts(dataset, "B", batch.outputs);
    if (batch.hasAxis) {
        dataset.arrays.push_back({"frequency", batch.axis});
        dataset.texts.push_back({"frequency_units", batch.axisChannel.unit});
    }
    return dataset;
}

LoopExample::LoopExample(Shape shape, std::uint64_t seed)
    : m_segment(2 * (shape.pages - 1)), m_loop{shape.columns, (shape.rows + 1) * (shape.pages - 1), seed}
{
    if (shape.columns != shape.outputs || shape.pages < 3)
        throw InputError(
            "--shape: the simulated loop has as many inputs as outputs, and three pages or more. "
            "Give a shape such as 60x2x2x4097.");
    m_recording = m_loop.record();
    for (std::size_t sample = 0; sample < m_loop.samples; ++sample)
        m_time.push_back(static_cast<double>(sample) / SimulatedLoop::rate);
    for (std::size_t page = 0; page < shape.pages; ++page)
        m_frequency.push_back(static_cast<double>(page) * SimulatedLoop::rate /
                              static_cast<double>(m_segment));
    m_trueX = m_loop.trueResponse(m_frequency);
}

RecordingChoice LoopExample::choice() const
{
    return {.inputs = seriesNames(m_recording.inputs),
            .outputs = seriesNames(m_recording.outputs),
            .references = seriesNames(m_recording.references),
            .spectrum = {.segment = m_segment}};
}

Source LoopExample::source() const
{
    Source source;
    for (const TimeSeries* series : m_recording.channels())
        source.arrays.push_back(makeMemoryArray({.name = series->channel.name,
                                                 .shape = {m_loop.samples},
                                                 .type = "float64",
                                                 .unit = series->channel.unit,
                                                 .step = 1 / SimulatedLoop::rate,
                                                 .file = "the simulated recording"},
                                                {series->samples.begin(), series->samples.end()}));
    return source;
}

Dataset LoopExample::dataset() const
{
    const RecordingChoice roles = choice();
    Dataset dataset{
        .arrays = {{"time", m_time}},
        .texts = {
            {"description",
             fmt::format("A simulated magnetic bearing under feedback, seed {}. X_true is its true response. "
                         "Solve it with --inputs {} --outputs {} --reference {} --segment {}",
                         m_loop.seed, fmt::join(roles.inputs, ","), fmt::join(roles.outputs, ","),
                         fmt::join(roles.references, ","), m_segment)},
            {"time_units", "s"},
            {"frequency_units", "Hz"}}};
    for (const TimeSeries* series : m_recording.channels()) {
        dataset.arrays.push_back({series->channel.name, series->samples});
        dataset.texts.push_back({series->channel.name + "_units", series->channel.unit});
    }
    dataset.arrays.push_back({"frequency", m_frequency});
    dataset.arrays.push_back({"X_true", m_trueX, {m_loop.axes, m_loop.axes}});
    return dataset;
}

} // namespace pagefit
