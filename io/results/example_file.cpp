#include "io/results/example_file.h"

#include <algorithm>

namespace pagefit {
namespace {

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

} // namespace pagefit
