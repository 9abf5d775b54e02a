#include "ui/document/opening.h"

#include "compute/base/platform.h"
#include "compute/estimate/recording.h"
#include "compute/response/units.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

QString titleOfFiles(const std::vector<std::filesystem::path>& files)
{
    const QString first = fromPath(files.front().filename());
    if (files.size() == 2)
        return first + " and " + fromPath(files.back().filename());
    return files.size() == 1 ? first : first + " and " + countText(files.size() - 1, "other file");
}

std::shared_ptr<const OpenDataset> completed(OpenDataset dataset)
{
    dataset.axis = std::make_shared<PageAxis>(dataset.batch());
    if (dataset.batch().hasAxis && dataset.axis->followsBatchAxis())
        dataset.hertzPerKey = hertzIn(dataset.batch().axisChannel.unit).value_or(0);
    if (const auto& recording = dataset.input.recording)
        for (const auto* role : {&recording->inputs, &recording->outputs, &recording->references})
            for (const TimeSeries& series : *role)
                dataset.envelopes.emplace_back(series.samples);

    return std::make_shared<OpenDataset>(std::move(dataset));
}

} // namespace

std::size_t memoryForData(std::optional<std::size_t> limit)
{
    // For threads and pictures. Qt does not survive running out.
    constexpr std::size_t windowBytes = 256 << 20;
    const std::size_t allowed = allowedMemory();
    if (allowed <= windowBytes)
        throw std::bad_alloc();
    return std::min(limit.value_or(allowed), allowed - windowBytes);
}

Opened openDataset(Opened opened, const Progress& progress, const QString& title)
{
    OpenRequest& request = opened.request;
    Analysis& analysis = request.analysis;
    // The maps, and the solution that is still shown during a refit.
    request.extraBytesPerCell = 17;
    request.memoryLimit = memoryForData(request.memoryLimit);
    analysis.options.outliers = std::max(analysis.options.outliers, OutlierMode::Mark);
    try {
        OpenDataset dataset{.input = openAnalysis(request, progress)};
        dataset.title = analysis.files.empty() ? title : titleOfFiles(analysis.files);
        if (!dataset.input.visits.empty() && analysis.files.size() > 2)
            dataset.title = fromPath(absolutePath(analysis.files.back()).parent_path().filename());
        dataset.source = request.source;
        opened.dataset = completed(std::move(dataset));
    } catch (const ChoiceNeeded&) {
        opened.choiceNeeded = std::current_exception();
    }
    for (std::filesystem::path& file : analysis.files)
        file = absolutePath(file);
    return opened;
}

std::shared_ptr<const OpenDataset> makeExample(const ExampleEntry& entry, const Progress& progress)
{
    OpenDataset dataset = entry.make(progress);
    dataset.title = entry.title;
    return completed(std::move(dataset));
}

} // namespace pagefit
