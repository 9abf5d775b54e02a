#include "ui/model/model_plot.h"

#include "ui/plots/key_mark.h"
#include "ui/plots/trace_line.h"
#include "ui/response/response_columns.h"

namespace pagefit {

ResponseScene sceneOfModel(const std::shared_ptr<const Solution>& fitted)
{
    ResponseScene scene = sceneOf(fitted);
    const Response& measured = fitted->response;
    Response curve{measured.hertz, measured.inputs, measured.outputs, {fitted->model->fitted, fitted->model}};
    for (const double hertz : curve.hertz)
        curve.usable.push_back(fitted->model->band.holds(hertz) ? 1 : 0);
    scene.model = {scene.data.axis, std::move(curve)};
    return scene;
}

ModelPlot::ModelPlot(Document& document, const ResponseSettings& settings, const Modelling& modelling)
    : BodePlot(document, settings, "model"), m_modelling(modelling)
{
    setTitle("Model");
    setAccessibleName("Model");
}

double ModelPlot::misfit(std::size_t page, std::size_t input, std::size_t output) const
{
    const Model& model = *fitted().model;
    return model.misfit[fitted().response.entry(page, input, output)] * (model.hasNoise ? 1 : 100);
}

void ModelPlot::fillStrip(EntryPanel& panel)
{
    const bool hasNoise = fitted().model->hasNoise;
    Extent range{0, hasNoise ? 3.0 : 0.0};
    for (std::size_t output = settings().outputs.first; output < settings().outputs.end(); ++output) {
        const auto trace = std::make_shared<const Trace>(
            scene().data.axis, [&](std::size_t page) { return misfit(page, panel.column, output); },
            scene().data.excited());
        range.include(trace->finiteExtent(Trace::Part::Excited));
        addTrace(&panel, trace,
                 "misfit of " + scene().symbol(panel.column, output) + " (" + misfitUnit() + ')',
                 theme().series(output))
            ->setPen(theme().series(output));
    }
    label(panel, {hasNoise ? "misfit (s.e.)" : "misfit (%)", hasNoise ? "misfit\n(s.e.)" : "misfit\n(%)"});
    setHome(panel.axis(QCPAxis::atLeft), range);
}

void ModelPlot::mark(const EntryPanel& panel)
{
    constexpr double endless = std::numeric_limits<double>::infinity();
    if (const std::optional<Band>& band = fitted().analysis.model.band) {
        new KeyMark(&panel, -endless, scene().keyAt(band->low), withAlpha(theme().greyed, 0.3));
        new KeyMark(&panel, scene().keyAt(band->high), endless, withAlpha(theme().greyed, 0.3));
    }
    // An unstable pole often has a stable twin, which must not hide it.
    for (const bool unstable : {false, true})
        for (const Mode& mode : fitted().model->modes)
            if (mode.isPhysical() && (mode.damping < 0) == unstable)
                new KeyMark(&panel, scene().keyAt(mode.frequency), unstable ? theme().bad : theme().greyed);
}

std::vector<PlotColumn> ModelPlot::columns() const
{
    std::vector<PlotColumn> table = BodePlot::columns();
    const ResponseData& drawn = scene().data;
    for (std::size_t input = 0; input < drawn.response.inputs.size(); ++input) {
        for (std::size_t output = 0; output < drawn.response.outputs.size(); ++output) {
            table.push_back({entryColumnName(scene(), input, output) + " misfit (" + misfitUnit() + ')', {}});
            for (std::size_t page = 0; page < drawn.axis->size(); ++page)
                table.back().values.push_back(misfit(page, input, output));
        }
    }
    return table;
}

void ModelPlot::pick(const QCPAxisRect& panel, QPointF at)
{
    const std::size_t page = pageUnder(panel, at);
    document().view().selectPage(page);
    Q_EMIT clickedAt(fitted().response.hertz[page]);
}

void ModelPlot::pickRange(Band range)
{
    const double unit = scene().source->dataset->hertzPerKey;
    Q_EMIT bandPicked({std::max(range.low * unit, 0.0), range.high * unit});
}

void ModelPlot::extendMenu(QMenu& menu)
{
    if (const auto page = hoveredPage(); page && *page < fitted().response.hertz.size())
        Q_EMIT menuOpeningAt(fitted().response.hertz[*page], &menu);
}

} // namespace pagefit
