#include "ui/document/opening.h"

#include "compute/base/platform.h"
#include "io/analysis/analysis_file.h"
#include "io/formats/open_source.h"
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

Opened finishOpening(OpenDataset dataset, Analysis analysis, const Stopwatch& clock)
{
    dataset.axis = std::make_shared<PageAxis>(dataset.batch());
    dataset.loadSeconds = clock.seconds();
    analysis.import = dataset.imported.settings;
    const auto source = dataset.source;
    return {.analysis = std::move(analysis),
            .source = source,
            .dataset = std::make_shared<OpenDataset>(std::move(dataset))};
}

} // namespace

Opened Opener::arrays(std::shared_ptr<const Source> source, Analysis analysis, const QString& title) const
{
    // The rest is for the results and the maps.
    const std::size_t limit = memoryLimit.value_or(physicalMemory() / 4 * 3);
    try {
        OpenDataset dataset{.title = analysis.files.empty() ? title : titleOfFiles(analysis.files),
                            .source = source,
                            .imported = importBatch(*source, analysis.import, progress, limit)};
        return finishOpening(std::move(dataset), std::move(analysis), clock);
    } catch (const ChoiceNeeded& choice) {
        return {.analysis = std::move(analysis),
                .source = std::move(source),
                .choiceNeeded = toQString(choice.what())};
    }
}

Opened Opener::analysisFile(const std::filesystem::path& path) const
{
    const SavedAnalysis saved = loadAnalysis(path);
    Opened opened = inputs(saved.analysis);
    opened.analysisFile = std::filesystem::absolute(path);
    for (const std::string& sentence : saved.changedInputs)
        opened.changedInputs.append(toQString(sentence));
    return opened;
}

Opened Opener::inputs(Analysis analysis) const
{
    auto source = std::make_shared<const Source>(openSource(analysis.files, progress));
    analysis.files = source->files;
    for (std::filesystem::path& file : analysis.files)
        file = std::filesystem::absolute(file);
    return arrays(std::move(source), std::move(analysis));
}

Opened Opener::example(const ExampleEntry& entry) const
{
    OpenDataset dataset = entry.make(progress);
    dataset.title = entry.title;
    return finishOpening(std::move(dataset), {}, clock);
}

} // namespace pagefit
