#include "ui/export/plot_exports.h"

#include "io/files/staged_files.h"
#include "io/results/writers/csv_writer.h"
#include "io/series/series_files.h"
#include "ui/commands/file_commands.h"
#include "ui/commands/file_dialogs.h"
#include "ui/document/series_session.h"
#include "ui/export/export_dialogs.h"
#include "ui/export/report_folder.h"
#include "ui/plots/plot.h"
#include "ui/style/text.h"

#include <QClipboard>

namespace pagefit {
namespace {

auto stagingOf(const std::filesystem::path& path, const QByteArray& content)
{
    return [path, content](StagedFiles& files, const Progress&) { files.write(path, content.toStdString()); };
}

/// A header line, and then the columns side by side. Below its end, a shorter column has empty cells.
void writePlotCsv(std::ostream& stream, const std::vector<PlotColumn>& columns, CsvStyle style,
                  const Progress& progress)
{
    if (columns.empty())
        return;
    // Without this byte-order mark, Excel garbles a unit such as µm.
    std::string line = "\xef\xbb\xbf";
    std::size_t length = 0;
    for (const PlotColumn& column : columns) {
        appendCsvText(line, column.name.simplified().toStdString(), style);
        length = std::max(length, column.values.size());
    }
    endCsvLine(line);
    stream << line;
    for (std::size_t index = 0; index < length; ++index) {
        if (index % 1024 == 0)
            progress.report("Writing CSV", static_cast<double>(index) / static_cast<double>(length));
        line.clear();
        for (const PlotColumn& column : columns) {
            if (index < column.values.size())
                appendCsvNumber(line, column.values[index], style);
            else
                line += csvSeparatorOf(style);
        }
        endCsvLine(line);
        stream << line;
    }
}

/// The data can change while a menu or a dialog is open.
Plot& plotStillShown(const QPointer<Plot>& plot)
{
    if (!plot || !plot->hasData())
        throw std::runtime_error("The plot is empty now, so nothing was exported.");
    return *plot;
}

} // namespace

PlotExports::PlotExports(QWidget& window, Document& document, Modelling& modelling,
                         std::function<QList<Plot*>()> plots, FileCommands& files, QMenu& exportMenu)
    : QObject(&window), m_window(window), m_document(document), m_modelling(modelling),
      m_plots(std::move(plots)), m_files(files)
{
    connect(&exportMenu, &QMenu::aboutToShow, this, [this, &exportMenu] { listEntries(exportMenu); });
    connect(&m_document.view(), &ViewState::plotMenuOpening, this, &PlotExports::addPlotEntries);
}

void PlotExports::listEntries(QMenu& menu)
{
    m_entries = std::make_unique<QMenu>();
    m_entries->addSeparator();
    if (m_document.series().series()) {
        addExport(*m_entries, "Series as CSV, MAT, NPZ or HDF5…",
                  [this] { exportSeries(CsvStyle::CommaAndPoint); });
        addExport(*m_entries, "Series as CSV with semicolons…",
                  [this] { exportSeries(CsvStyle::SemicolonAndComma); });
        m_entries->addSeparator();
    }
    if (m_modelling.applies()) {
        addExport(*m_entries, "&Modes as CSV…", [this] { exportModel("_modes.csv", {"CSV (*.csv)"}); });
        addExport(*m_entries, "Modes as CSV with semicolons…",
                  [this] { exportModel("_modes.csv", {"CSV (*.csv)"}, CsvStyle::SemicolonAndComma); });
        addExport(*m_entries, "Model as MAT, NPZ or HDF5…", [this] {
            exportModel("_model.mat", {"MAT (*.mat)", "NPZ (*.npz)", "HDF5 (*.h5)"});
        });
        addExport(*m_entries, "&Shapes as UFF, VTK or CSV…", [this] {
            exportModel("_shapes.uff", {"UFF 55 with the geometry (*.uff)", "VTK, for ParaView (*.vtk)",
                                        "CSV (*.shapes.csv)"});
        });
    }
    m_entries->addSeparator();
    for (Plot* plot : plotsToExport(m_plots()))
        if (plot->isVisible())
            addPlotEntries(plot, m_entries->addMenu(plainMenuText(plot->paperTitle())));
    m_entries->addSeparator();
    addExport(*m_entries, "Report as &PDF…", [this] { prepareReport(ReportForm::Pdf); });
    addExport(*m_entries, "Report &folder, with results and pictures…",
              [this] { prepareReport(ReportForm::Folder); });
    menu.addActions(m_entries->actions());
}

void PlotExports::addPlotEntries(Plot* plot, QMenu* menu)
{
    addExport(*menu, "Export &picture…", [this, plot] { exportPicture(plotStillShown(plot)); });
    menu->addAction("&Copy picture", plot, [this, plot] {
        m_document.activity().attempt([&] { copyPicture(*plot, styleFor(plotStillShown(plot))); });
    });
    addExport(*menu, "Export &data as CSV…",
              [this, plot] { exportPlotData(*plot, CsvStyle::CommaAndPoint); });
    addExport(*menu, "Export data as CSV with &semicolons…",
              [this, plot] { exportPlotData(*plot, CsvStyle::SemicolonAndComma); });
}

void PlotExports::addExport(QMenu& menu, const QString& text, const std::function<void()>& work)
{
    QAction* action = menu.addAction(text, this, [this, work] { m_document.activity().attempt(work); });
    // A second export would cancel the first.
    action->setEnabled(!m_files.isWriting());
}

PictureStyle PlotExports::styleFor(Plot& plot) const
{
    PictureStyle style = usualPictureStyle(plot, m_latest.widthCm);
    style.typePoints = m_latest.typePoints;
    return style;
}

void PlotExports::exportPicture(Plot& plot)
{
    askPictureStyle(&m_window, plot, styleFor(plot),
                    [this, &plot](const PictureStyle& style, PictureUse use) {
                        m_latest = style;
                        if (use == PictureUse::Copy)
                            m_document.activity().attempt([&] { copyPicture(plot, style); });
                        else
                            save("Export the picture", plot.fileStem() + ".png",
                                 {"PNG (*.png)", "PDF (*.pdf)", "SVG (*.svg)"},
                                 [shown = QPointer(&plot), style](const std::filesystem::path& path) {
                                     return stagingOf(path, pictureFile(plotStillShown(shown), style, path));
                                 });
                    });
}

void PlotExports::copyPicture(Plot& plot, const PictureStyle& style)
{
    QGuiApplication::clipboard()->setImage(pictureImage(plotStillShown(&plot), style));
    Q_EMIT m_document.activity().announced("Copied the picture");
}

void PlotExports::exportPlotData(Plot& plot, CsvStyle style)
{
    save("Export the plot's data", plot.fileStem() + ".csv", {"CSV (*.csv)"},
         [shown = QPointer(&plot), style](const std::filesystem::path& path) {
             const auto columns = std::make_shared<std::vector<PlotColumn>>(plotStillShown(shown).data());
             return [path, style, columns](StagedFiles& files, const Progress& progress) {
                 files.write(path,
                             [&](std::ostream& stream) { writePlotCsv(stream, *columns, style, progress); });
             };
         });
}

void PlotExports::exportModel(const QString& ending, const QStringList& filters, CsvStyle style)
{
    m_modelling.whenFitted([=, this] {
        if (!m_modelling.isCurrent()) {
            Q_EMIT m_document.activity().warned("There is no model to export. " + m_modelling.failure());
            return;
        }
        m_files.exportAs(&m_window, "Export the model", ending, filters,
                         [fitted = m_modelling.result(), analysis = m_document.analysis(),
                          style](auto& path, auto& progress) {
                             Outcome outcome = *fitted;
                             outcome.analysis = analysis;
                             writeResults({path}, outcome, progress, style);
                         });
    });
}

void PlotExports::exportSeries(CsvStyle style)
{
    m_document.series().whenCurrent([this, style] {
        m_files.exportAs(
            &m_window, "Export the series", "_modes.csv",
            {"CSV (*.csv)", "MAT (*.mat)", "NPZ (*.npz)", "HDF5 (*.h5)"},
            [plan = m_document.series().plan(), series = m_document.series().series(),
             style](auto& path, auto& progress) { writeSeries({path}, plan, *series, progress, style); });
    });
}

void PlotExports::prepareReport(ReportForm form)
{
    const QString usualTitle = usualReportTitle(m_document);
    const Presentation& saved = m_document.analysis().view;
    ReportChoices before{saved.title.empty() ? usualTitle : toQString(saved.title), toQString(saved.notes),
                         m_modelling.isExpected()};
    if (const std::optional<double> limit = m_document.analysis().loop.peakLimit; m_document.shown()->loop)
        before.peakLimit = limit ? QString::number(*limit) : QString();
    askReportChoices(&m_window, before, m_modelling.applies(),
                     [this, form, usualTitle, before](const ReportChoices& choices) {
                         Analysis analysis = m_document.analysis();
                         analysis.view.title = choices.title == usualTitle ? "" : choices.title.toStdString();
                         analysis.view.notes = choices.notes.toStdString();
                         if (const QString limit = choices.peakLimit.value_or(QString());
                             limit != before.peakLimit.value_or(QString()))
                             analysis.loop.peakLimit =
                                 limit.isEmpty() ? std::nullopt : std::optional(limit.toDouble());
                         m_document.change(std::move(analysis), "change the report's settings");
                         m_document.series().whenCurrent([this, form, withModes = choices.modes] {
                             if (withModes)
                                 m_modelling.whenFitted([this, form] { exportReport(form, true); });
                             else
                                 exportReport(form, false);
                         });
                     });
}

void PlotExports::exportReport(ReportForm form, bool withModes)
{
    const auto pdf = [=, this] { return reportFile(m_document, m_modelling, m_plots(), withModes); };
    if (form == ReportForm::Pdf)
        save("Export the report", "report.pdf", {"PDF (*.pdf)"},
             [pdf](const std::filesystem::path& path) { return stagingOf(path, pdf()); });
    else
        save("Name the report's folder", "report", {"Folder (*)"},
             [this, pdf](const std::filesystem::path& path) {
                 return [path, folder = ReportFolder(m_document, pdf(), m_plots(), m_window)](
                            StagedFiles& files, const Progress& progress) {
                     folder.stage(files, path, progress);
                 };
             });
}

void PlotExports::save(const QString& title, const QString& ending, const QStringList& filters,
                       const Drawing& draw)
{
    const auto write = [this, draw](const QString& path) {
        m_document.activity().attempt([&] {
            m_files.startExport(path, [stage = draw(toPath(path)),
                                       inputs = filesInUse(m_document)](const Progress& progress) {
                StagedFiles files(inputs);
                stage(files, progress);
                progress.report("Writing", 1);
                files.commit();
            });
        });
    };
    askWhereToSave(&m_window, title, suggestedStem(m_document) + '_' + ending, filters, write);
}

} // namespace pagefit
