#include "ui/response/response_columns.h"

#include "ui/response/entry_views.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

PlotColumn columnOverPages(const QString& name, std::size_t pages,
                           const std::function<double(std::size_t)>& valueOf)
{
    PlotColumn column{name, std::vector<double>(pages)};
    for (std::size_t page = 0; page < pages; ++page)
        column.values[page] = valueOf(page);
    return column;
}

PlotColumn columnOfTrace(const QString& name, const Trace& trace)
{
    return columnOverPages(name, trace.axis().size(), [&](std::size_t page) { return trace.ofPage(page); });
}

} // namespace

QString entryColumnName(const ResponseScene& scene, std::size_t input, std::size_t output)
{
    return scene.symbol(input, output) + ' ' + scene.channelsText(input, output).replace(" ← ", " / ");
}

std::vector<PlotColumn> responseColumns(std::vector<PlotColumn> table, const ResponseSettings& settings)
{
    const ResponseScene& scene = *settings.scene;
    const ResponseData& data = scene.data;
    std::vector<PlotColumn> bands;
    std::vector<PlotColumn> model;
    std::vector<std::vector<PlotColumn>> others;
    for (const ResponseScene::Other& other : scene.others) {
        const PageAxis& axis = *other.data.axis;
        others.push_back({columnOverPages(other.name + ' ' + channelText(data.axis->channel()), axis.size(),
                                          [&](std::size_t page) { return axis.keyOf(page); })});
    }
    const ResponseView::Detail detail{.bands = settings.bands && data.hasBands()};
    for (std::size_t entry = 0; entry < data.response.inputs.size() * data.response.outputs.size(); ++entry) {
        const std::size_t input = entry / data.response.outputs.size();
        const std::size_t output = entry % data.response.outputs.size();
        const EntryViews views = viewsOf(scene, input, output, detail);
        for (const bool phase : {false, true}) {
            const auto lineOf = [&](const ResponseView& view) {
                return phase ? view.phase(settings.wrapped) : view.magnitude(settings.decibels);
            };
            const QString unit = phase ? "°" : scene.magnitudeUnit(input, output, settings.decibels);
            const QString name = entryColumnName(scene, input, output) + (phase ? " phase" : " magnitude") +
                                 (unit.isEmpty() ? QString() : " (" + unit + ')');
            const ResponseView::Banded own = lineOf(views.own);
            table.push_back(columnOfTrace(name, *own.value));
            if (own.upper) {
                bands.push_back(columnOfTrace(name + ", 95% from", *own.lower));
                bands.push_back(columnOfTrace(name + ", 95% to", *own.upper));
            }
            if (views.model)
                model.push_back(columnOfTrace("model " + name, *lineOf(*views.model).value));
            for (std::size_t index = 0; index < others.size(); ++index)
                others[index].push_back(
                    columnOfTrace(scene.others[index].name + ' ' + name, *lineOf(views.others[index]).value));
        }
    }
    if (settings.coherence && data.fit)
        for (std::size_t output = 0; output < data.response.outputs.size(); ++output)
            table.push_back(columnOverPages(
                "coherence of " + toQString(data.response.outputs[output].name), data.axis->size(),
                [&](std::size_t page) { return coherence(*data.fit, page, output); }));
    std::ranges::move(bands, std::back_inserter(table));
    std::ranges::move(model, std::back_inserter(table));
    for (std::vector<PlotColumn>& columns : others)
        std::ranges::move(columns, std::back_inserter(table));
    return table;
}

} // namespace pagefit
