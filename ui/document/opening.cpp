#include "ui/document/opening.h"

#include "compute/base/platform.h"
#include "compute/base/stopwatch.h"
#include "compute/estimate/recording.h"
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

std::shared_ptr<const OpenDataset> completed(OpenDataset dataset, const Stopwatch& clock)
{
    dataset.axis = std::make_shared<PageAxis>(dataset.batch());
    if (const auto& recording = dataset.imported.recording)
        for (const auto* role : {&recording->inputs, &recording->outputs, &recording->references})
            for (const TimeSeries& series : *role)
                dataset.envelopes.emplace_back(series.samples);
    dataset.loadSeconds = clock.seconds();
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
    const Stopwatch clock;
    OpenRequest& request = opened.request;
    Analysis& analysis = request.analysis;
    analysis.options.outliers = std::max(analysis.options.outliers, OutlierMode::Mark);
    // The maps, and the solution that is still shown during a refit.
    request.extraBytesPerCell = 17;
    request.memoryLimit = memoryForData(request.memoryLimit);
    try {
        Imported imported = openAnalysis(request, progress);
        opened.dataset = completed({.title = analysis.files.empty() ? title : titleOfFiles(analysis.files),
                                    .source = request.source,
                                    .imported = std::move(imported)},
                                   clock);
    } catch (const ChoiceNeeded&) {
        opened.choiceNeeded = std::current_exception();
    }
    for (std::filesystem::path& file : analysis.files)
        file = std::filesystem::absolute(file);
    return opened;
}

std::shared_ptr<const OpenDataset> makeExample(const ExampleEntry& entry, const Progress& progress)
{
    const Stopwatch clock;
    OpenDataset dataset = entry.make(progress);
    dataset.title = entry.title;
    return completed(std::move(dataset), clock);
}

} // namespace pagefit
