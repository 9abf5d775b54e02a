#include "ui/export/report.h"

#include "compute/base/build_info.h"
#include "ui/document/series_session.h"
#include "ui/export/acceptance_sheet.h"
#include "ui/export/report_shapes.h"
#include "ui/model/model_plot.h"
#include "ui/series/series_plot.h"
#include "ui/style/text.h"

#include <QBuffer>
#include <QDateTime>

namespace pagefit {
namespace {

/// Entries each way that are still easy to read on a page.
constexpr std::size_t mostInputsOnPaper = 4;
constexpr std::size_t mostOutputsOnPaper = 4;

double figureHeightCm(const ResponseSettings& settings, std::size_t outputs)
{
    constexpr std::array<double, mostOutputsOnPaper> heights{10.5, 15, 19, 22};
    return heights.at(settings.together ? 0 : channelGroups(outputs, mostOutputsOnPaper).front().count - 1) *
           (settings.phase ? 1 : 0.6);
}

class Report {
public:
    Report(ReportPages& pages, Document& document, const QList<Plot*>& plots)
        : m_pages(pages), m_document(document), m_source(document.shown()),
          m_overlays(document.analysis().view.overlays), m_plots(plotsToExport(plots))
    {
        for (const Plot* plot : plots)
            if (plot->fileStem() == "response")
                m_onScreen = static_cast<const EntryPlot*>(plot)->settings();
    }

    void addVerdict(const QString& heading);
    void addResponses();
    void addLoop();
    void addModes(const Modelling& modelling);
    void addEvidence();
    void addSettings(const Outcome& outcome);

private:
    void addStatement(const Statement& statement) { pagefit::addStatement(m_pages, statement); }
    void addLines(const std::vector<SummaryLine>& lines);
    /// The switches and overlays of the Response tab, and its typed limits if they are for this scene.
    [[nodiscard]] ResponseSettings settingsFor(ResponseScene scene) const;
    /// As many figures as all entries take. The plot must read `settings`.
    void addEntries(Plot& plot, ResponseSettings& settings, const std::vector<ChannelSpan>& inputs);
    void addQuantity(ResponseScene scene);

    ReportPages& m_pages;
    Document& m_document;
    std::shared_ptr<const Solution> m_source;
    Overlays m_overlays;
    QList<Plot*> m_plots;
    ResponseSettings m_onScreen;
};

void Report::addLines(const std::vector<SummaryLine>& lines)
{
    for (const SummaryLine& line : lines)
        m_pages.entry(toQString(line.label), toQString(line.text));
}

void Report::addVerdict(const QString& heading)
{
    m_pages.heading(heading, 4);
    const Verdict verdict = describeFit(*m_source);
    for (const Statement& statement :
         QList{verdict.computed, verdict.fitted, verdict.measured} + verdict.findings)
        if (!statement.headline.isEmpty())
            addStatement(statement);
    if (!verdict.leftOut.isEmpty())
        addStatement({.headline = verdict.leftOut});
}

ResponseSettings Report::settingsFor(ResponseScene scene) const
{
    ResponseSettings settings = m_onScreen;
    if (!settings.scene || settings.scene->quantity != scene.quantity || scene.model) {
        settings.magnitudeLimits = {};
        settings.phaseLimits = {};
    }
    settings.scene = std::make_shared<const ResponseScene>(std::move(scene));
    return settings;
}

void Report::addEntries(Plot& plot, ResponseSettings& settings, const std::vector<ChannelSpan>& inputs)
{
    if (addOverview(m_pages, m_document, settings))
        return;
    for (const ChannelSpan outputs :
         channelGroups(settings.scene->data.response.outputs.size(), mostOutputsOnPaper)) {
        for (const ChannelSpan across : inputs) {
            settings.inputs = across;
            settings.outputs = outputs;
            m_pages.figure(plot, figureHeightCm(settings, outputs.count));
        }
    }
}

void Report::addQuantity(ResponseScene scene)
{
    ResponseSettings settings = settingsFor(std::move(scene));
    settings.phase = settings.phase && settings.scene->quantity != Quantity::Sensitivity;
    BodePlot plot(m_document, settings);
    addEntries(plot, settings, channelGroups(settings.scene->data.response.inputs.size(), mostInputsOnPaper));
}

void Report::addResponses()
{
    // Pages without an axis are no response, and may have thousands of entries.
    if (!m_source->dataset->batch().hasAxis)
        return;
    const bool inverse = m_onScreen.scene && m_onScreen.scene->quantity == Quantity::Inverse;
    for (const Quantity quantity :
         inverse ? QList{Quantity::Response, Quantity::Inverse} : QList{Quantity::Response}) {
        ResponseScene scene = sceneOf(m_source, quantity, m_overlays);
        m_pages.heading(quantityTitle(quantity),
                        0.7 * figureHeightCm(m_onScreen, scene.data.response.outputs.size()));
        for (const Statement& statement : scene.statements)
            addStatement(statement);
        addQuantity(std::move(scene));
    }
}

void Report::addLoop()
{
    if (!m_source->loop || !hasQuantity(*m_source->dataset, Quantity::Sensitivity))
        return;
    ResponseScene sensitivity = sceneOf(m_source, Quantity::Sensitivity, m_overlays);
    m_pages.heading("The loop", 10);
    for (const Statement& statement : sensitivity.statements)
        addStatement(statement);
    addQuantity(std::move(sensitivity));
    ResponseSettings open = settingsFor(sceneOf(m_source, Quantity::OpenLoop, m_overlays));
    open.together = true;
    BodePlot plot(m_document, open);
    addEntries(plot, open, {ChannelSpan()});
}

void Report::addModes(const Modelling& modelling)
{
    if (!modelling.isCurrent() && modelling.failure().isEmpty())
        return;
    m_pages.heading("Modes", 5);
    if (!modelling.isCurrent())
        return addStatement({Tone::Caution, "No model could be fitted.", modelling.failure()});
    const Solution& fitted = *modelling.result();
    addLines(modelLines(*fitted.model));
    const TextTable rows = modeTable(*fitted.model, false, fitted.whirls);
    if (rows.size() > 1)
        addTable(m_pages, rows);
    m_pages.paragraph(rows.size() == 1 ? "The model has no modes."
                                       : "The intervals are of 95%. In the plots a dashed line "
                                         "marks each mode, in red if it is unstable.");
    if (const std::string folded = foldedModesText(*fitted.model); !folded.empty())
        m_pages.paragraph(toQString("The model also has " + folded + '.'));
    for (const Finding& finding : fitted.model->findings)
        addStatement(statementOf(finding));
    ResponseSettings settings = settingsFor(sceneOfModel(modelling.result()));
    settings.together = settings.phase = true;
    settings.bands = false;
    ModelPlot plot(m_document, settings, modelling);
    addEntries(plot, settings, channelGroups(fitted.response.inputs.size(), 1));
}

void Report::addEvidence()
{
    QStringList stems{"residuals", "error_map", "outlier_map", "time", "solver_errors"};
    if (!m_source->dataset->batch().hasAxis)
        stems.append("response");
    bool first = true;
    for (Plot* plot : m_plots) {
        if (!stems.contains(plot->fileStem()) && !(plot->fileStem() == "nyquist" && plot->isVisible()))
            continue;
        const double heightCm = usualPictureStyle(*plot, ReportPages::textWidthCm).heightCm;
        if (std::exchange(first, false))
            m_pages.heading("Evidence", 0.8 * heightCm);
        m_pages.figure(*plot, heightCm);
    }
}

void Report::addSettings(const Outcome& outcome)
{
    m_pages.heading("Method and settings", 3);
    addLines(settingsLines(outcome));
}

} // namespace

QList<Plot*> plotsToExport(QList<Plot*> plots)
{
    plots.removeIf([](const Plot* plot) { return !plot->hasData(); });
    // Any other plot follows these.
    const QStringList order{"residuals", "error_map", "outlier_map", "overview",
                            "response",  "nyquist",   "model",       "time"};
    std::stable_sort(plots.begin(), plots.end(), [&](const Plot* first, const Plot* second) {
        return std::ranges::find(order, first->fileStem()) < std::ranges::find(order, second->fileStem());
    });
    return plots;
}

QString usualReportTitle(const Document& document)
{
    const std::shared_ptr<const Series>& series = document.series().series();
    return !series ? document.dataset()->title
                   : "A series of " +
                         countText(series->members.size(), series->bySpeed() ? "speed" : "measurement");
}

QByteArray reportFile(Document& document, const Modelling& modelling, const QList<Plot*>& plots,
                      bool withModes)
{
    if (!document.hasResponse() || !document.series().isCurrent())
        throw std::runtime_error("The fit is not finished, so no report was written.");
    const QString typed = toQString(document.analysis().view.title).simplified();
    const std::shared_ptr<const Series> whole = document.series().series();
    const std::shared_ptr<const Series> series = whole ? whole : shownAsSeries(document);
    const QString title = typed.isEmpty() ? usualReportTitle(document) : typed;
    QBuffer content;
    content.open(QIODevice::WriteOnly);
    {
        ReportPages pages(
            content, title,
            QString("%1 · pagefit %2 · %3")
                .arg(title, version, QDateTime::currentDateTime().toString("yyyy-MM-dd hh:mm")));
        pages.title(title);
        if (const QString notes = toQString(document.analysis().view.notes).trimmed(); !notes.isEmpty())
            pages.paragraph(notes);
        addMachine(pages, *series);
        if (firstOutcomeOf(*series).loop)
            addAcceptance(pages, document, series);
        if (whole)
            addSeries(pages, document, whole);
        Report report(pages, document, plots);
        report.addVerdict(whole ? "One member in detail: " + document.dataset()->title : "Verdict");
        Outcome outcome = document.outcome();
        if (withModes && modelling.isCurrent())
            outcome.model = modelling.result()->model;
        report.addSettings(outcome);
        report.addResponses();
        report.addLoop();
        if (withModes) {
            report.addModes(modelling);
            addShapes(pages, document, modelling);
        }
        report.addEvidence();
    }
    return content.data();
}

} // namespace pagefit
