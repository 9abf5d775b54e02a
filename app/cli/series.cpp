#include "app/cli/job.h"
#include "io/results/contents/series_contents.h"
#include "io/series/series_files.h"

#include <nlohmann/json.hpp>

namespace pagefit {
namespace {

ExitStatus runSeriesCommand(Invocation& invocation)
{
    AnalysisOptions options(
        invocation.arguments,
        {"Write the series as .csv, .mat, .npz, .h5 or .pagefit; may be repeated", requireSeriesFormat});
    options.offer(SettingGroup::Model);
    options.offer(SettingGroup::Series);
    options.offerApply();
    invocation.arguments.parse();
    const SeriesPlan plan = options.seriesPlan();
    const Series series = runSeries(plan, invocation.progress());
    writeSeries(options.outputs(), plan, series, invocation.progress());
    invocation.print(seriesJson(series), seriesText(series) + writtenText(options.outputs()));
    return exitStatusOf(series);
}

} // namespace

const Command seriesCommand{"series", "Follow modes and margins through many measurements: speeds, months",
                            "series january.h5 february.h5 march.h5 --out modes.csv", runSeriesCommand};

} // namespace pagefit
