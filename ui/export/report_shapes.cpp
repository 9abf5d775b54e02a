#include "ui/export/report_shapes.h"

#include "ui/document/modelling.h"
#include "ui/response/overview_plot.h"
#include "ui/shapes/indicator_plot.h"
#include "ui/shapes/mac_plot.h"
#include "ui/shapes/shape_plot.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

/// More would fill over four pages.
constexpr std::size_t mostEntriesOnPaper = 36;

void addFigureOf(ReportPages& pages, Plot& plot, double heightCm)
{
    pages.plot(plot, {plot.paperTitle(), ReportPages::textWidthCm, heightCm, 8});
}

} // namespace

void addShapes(ReportPages& pages, Document& document, const Modelling& modelling)
{
    if (!modelling.isCurrent())
        return;
    const std::shared_ptr<const Solution>& fitted = modelling.result();
    const std::vector<SummaryLine> lines = shapeLines(*fitted);
    if (lines.empty() && fitted->response.entries() <= mostEntriesOnPaper)
        return;
    pages.heading("Shapes", 8);
    for (const SummaryLine& line : lines)
        pages.entry(toQString(line.label), toQString(line.text));
    for (const Finding& finding : fitted->shapes->findings)
        pages.statement(lightTheme().caution, toQString(finding.headline), toQString(finding.message));
    IndicatorPlot indicator(document);
    indicator.setModel(fitted);
    addFigureOf(pages, indicator, 6);
    constexpr std::size_t shapesInFigure = 6;
    const std::vector<std::size_t> modes = physicalModes(fitted->shapes->shapes);
    const std::shared_ptr<const Mesh> mesh = meshOf(*fitted);
    ShapePlot plot(document);
    for (const ChannelSpan group : channelGroups(modes.size(), shapesInFigure)) {
        std::vector<ShownShape> shapes;
        for (const std::size_t mode : std::span(modes).subspan(group.first, group.count))
            shapes.push_back(shownMode(fitted->shapes->shapes, mode));
        plot.setShapes(mesh, std::move(shapes));
        addFigureOf(pages, plot, group.count > 2 ? 9 : 6.5);
    }
    MacPlot likeness(document);
    likeness.setModel(fitted);
    if (likeness.hasData())
        addFigureOf(pages, likeness, 9);
}

bool addOverview(ReportPages& pages, Document& document, const ResponseSettings& settings)
{
    if (settings.scene->data.response.entries() <= mostEntriesOnPaper)
        return false;
    if (OverviewPlot plot(document, settings); !settings.scene->model)
        addFigureOf(pages, plot, 12);
    return true;
}

} // namespace pagefit
