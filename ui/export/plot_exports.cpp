#include "ui/export/plot_exports.h"

#include "io/files/staged_files.h"
#include "io/results/results.h"
#include "ui/commands/file_commands.h"
#include "ui/commands/file_dialogs.h"
#include "ui/document/document.h"
#include "ui/export/picture_dialog.h"
#include "ui/export/plot_data.h"
#include "ui/export/report_dialog.h"
#include "ui/export/report_folder.h"
#include "ui/style/text.h"

#include <QClipboard>
#include <QMenu>

namespace pagefit {
namespace {

auto stagingOf(const std::filesystem::path& path, const QByteArray& content)
{
    return [path, content](StagedFiles& files, const Progress&) { files.write(path, content.toStdString()); };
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
    const auto addModel = [this](const QString& text, const QString& ending, const QStringList& filters,
                                 CsvStyle style) {
        if (m_modelling.applies())
            m_entries->addAction(text, this, [=, this] { exportModel(ending, filters, style); })
                ->setEnabled(canWrite());
    };
    addModel("&Modes as CSV…", "_modes.csv", {"CSV (*.csv)"}, CsvStyle::CommaAndPoint);
    addModel("Modes as CSV with semicolons…", "_modes.csv", {"CSV (*.csv)"}, CsvStyle::SemicolonAndComma);
    addModel("Model as MAT, NPZ or HDF5…", "_model.mat", {"MAT (*.mat)", "NPZ (*.npz)", "HDF5 (*.h5)"}, {});
    m_entries->addSeparator();
    for (Plot* plot : plotsToExport(m_plots()))
        if (plot->isVisible())
            addPlotEntries(plot, m_entries->addMenu(plainMenuText(plot->paperTitle())));
    m_entries->addSeparator();
    m_entries->addAction("Report as &PDF…", this, [this] { prepareReport(&PlotExports::exportReport); })
        ->setEnabled(canWrite());
    m_entries
        ->addAction("Report &folder, with results and pictures…", this,
                    [this] { prepareReport(&PlotExports::exportReportFolder); })
        ->setEnabled(canWrite());
    menu.addActions(m_entries->actions());
}

void PlotExports::addPlotEntries(Plot* plot, QMenu* menu)
{
    menu->addAction("Export &picture…", plot,
                    [this, plot] { reportFailureOf([&] { exportPicture(plotStillShown(plot)); }); })
        ->setEnabled(canWrite());
    menu->addAction("&Copy picture", plot, [this, plot] {
        reportFailureOf([&] { copyPicture(*plot, styleFor(plotStillShown(plot))); });
    });
    const auto addData = [&](const QString& text, CsvStyle style) {
        menu->addAction(text, plot, [this, plot, style] { exportPlotData(*plot, style); })
            ->setEnabled(canWrite());
    };
    addData("Export &data as CSV…", CsvStyle::CommaAndPoint);
    addData("Export data as CSV with &semicolons…", CsvStyle::SemicolonAndComma);
}

bool PlotExports::canWrite() const
{
    // A second export would cancel the first.
    return !m_files.isWriting();
}

PictureStyle PlotExports::styleFor(Plot& plot) const
{
    PictureStyle style = usualPictureStyle(plot, m_latest.widthCm);
    style.typePoints = m_latest.typePoints;
    return style;
}

void PlotExports::exportPicture(Plot& plot)
{
    auto* dialog = new PictureDialog(plot, styleFor(plot), &m_window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &PictureDialog::copyRequested, &plot, [this, dialog, &plot] {
        m_latest = dialog->pictureStyle();
        dialog->accept();
        copyPicture(plot, m_latest);
    });
    connect(dialog, &PictureDialog::saveRequested, &plot, [this, dialog, shown = QPointer(&plot)] {
        m_latest = dialog->pictureStyle();
        dialog->accept();
        save("Export the picture", shown->fileStem() + ".png", {"PNG (*.png)", "PDF (*.pdf)", "SVG (*.svg)"},
             [shown, style = m_latest](const std::filesystem::path& path) {
                 return stagingOf(path, pictureFile(plotStillShown(shown), style, path));
             });
    });
    dialog->open();
}

void PlotExports::copyPicture(Plot& plot, const PictureStyle& style)
{
    reportFailureOf([&] {
        QGuiApplication::clipboard()->setImage(pictureImage(plotStillShown(&plot), style));
        Q_EMIT m_document.activity().announced("Copied the picture");
    });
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

void PlotExports::prepareReport(void (PlotExports::*write)())
{
    const QString usualTitle = m_document.dataset()->title;
    const Presentation& saved = m_document.analysis().view;
    askReportChoices(&m_window,
                     {saved.title.empty() ? usualTitle : toQString(saved.title), toQString(saved.notes),
                      m_modelling.isExpected()},
                     m_modelling.applies(), [this, write, usualTitle](const ReportChoices& choices) {
                         Presentation view = m_document.analysis().view;
                         view.title = choices.title == usualTitle ? "" : choices.title.toStdString();
                         view.notes = choices.notes.toStdString();
                         m_document.setPresentation(std::move(view), "change the title or the notes");
                         m_reportsModes = choices.modes;
                         if (choices.modes)
                             m_modelling.whenFitted([this, write] { (this->*write)(); });
                         else
                             (this->*write)();
                     });
}

void PlotExports::exportReport()
{
    save("Export the report", "report.pdf", {"PDF (*.pdf)"}, [this](const std::filesystem::path& path) {
        return stagingOf(path, reportFile(m_document, m_modelling, m_plots(), m_reportsModes));
    });
}

void PlotExports::exportReportFolder()
{
    save("Name the report's folder", "report", {"Folder (*)"}, [this](const std::filesystem::path& path) {
        return [path, folder = ReportFolder(m_document.outcome(),
                                            reportFile(m_document, m_modelling, m_plots(), m_reportsModes),
                                            m_plots(), m_window)](
                   StagedFiles& files, const Progress& progress) { folder.stage(files, path, progress); };
    });
}

void PlotExports::save(const QString& title, const QString& ending, const QStringList& filters,
                       const Drawing& draw)
{
    const auto write = [this, draw](const QString& path) {
        reportFailureOf([&] {
            m_files.startExport(path, [stage = draw(toPath(path)),
                                       inputs = m_document.analysis().files](const Progress& progress) {
                StagedFiles files(inputs);
                stage(files, progress);
                progress.report("Writing", 1);
                files.commit();
            });
        });
    };
    askWhereToSave(&m_window, title, suggestedStem(m_document) + '_' + ending, filters, write);
}

void PlotExports::reportFailureOf(const std::function<void()>& work)
{
    try {
        work();
    } catch (const std::exception&) {
        Q_EMIT m_document.activity().failed(std::current_exception());
    }
}

} // namespace pagefit
