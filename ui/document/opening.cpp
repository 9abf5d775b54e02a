#include "ui/document/opening.h"

#include "compute/base/platform.h"
#include "compute/base/stopwatch.h"
#include "compute/estimate/recording.h"
#include "io/formats/open_source.h"
#include "io/import/import_response.h"
#include "ui/reduce/response_data.h"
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
    if (dataset.batch().hasAxis && dataset.axis->followsBatchAxis())
        dataset.hertzPerKey = hertzPerUnit(dataset.batch().axisChannel);
    if (const auto& recording = dataset.imported.recording)
        for (const auto* role : {&recording->inputs, &recording->outputs, &recording->references})
            for (const TimeSeries& series : *role)
                dataset.envelopes.emplace_back(series.samples);
    dataset.loadSeconds = clock.seconds();
    return std::make_shared<OpenDataset>(std::move(dataset));
}

OpenDataset finishedDataset(const OpenRequest& request)
{
    const FitOptions& options = request.analysis.options;
    if (options != FitOptions{.outliers = options.outliers, .band = options.band, .ignored = options.ignored})
        throw InputError(titleOfFiles(request.analysis.files).toStdString() +
                         ": this is a finished response, so of the settings of a fit only the band and the "
                         "ignored lines apply. Leave the others out, or open the measurement.");
    ImportedResponse read = importResponse(*request.source);
    read.notes.insert(read.notes.end(), request.changedInputs.begin(), request.changedInputs.end());
    OpenDataset dataset{.imported = {.batch = describeResponse(read.response)}};
    dataset.imported.notes = std::move(read.notes);
    dataset.finished = std::make_shared<const Response>(std::move(read.response));
    return dataset;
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
    // The maps, and the solution that is still shown during a refit.
    request.extraBytesPerCell = 17;
    request.memoryLimit = memoryForData(request.memoryLimit);
    if (!request.source) {
        request.source =
            std::make_shared<const Source>(openSource(analysis.files, progress, request.memoryLimit));
        analysis.files = request.source->files;
    }
    const bool finished = analysis.import == ImportSettings() && holdsResponse(*request.source);
    analysis.options.outliers =
        finished ? OutlierMode::Off : std::max(analysis.options.outliers, OutlierMode::Mark);
    try {
        OpenDataset dataset =
            finished ? finishedDataset(request) : OpenDataset{.imported = openAnalysis(request, progress)};
        dataset.title = analysis.files.empty() ? title : titleOfFiles(analysis.files);
        dataset.source = request.source;
        opened.dataset = completed(std::move(dataset), clock);
    } catch (const ChoiceNeeded&) {
        opened.choiceNeeded = std::current_exception();
    }
    for (std::filesystem::path& file : analysis.files)
        file = absolutePath(file);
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
