#pragma once

#include "io/results/results.h"
#include "ui/export/picture.h"
#include "ui/export/report.h"

#include <QMenu>

namespace pagefit {

class FileCommands;

/// The menu entries that export plots and reports, in the Export menu and in every plot's context menu.
class PlotExports : public QObject {
public:
    /// The window owns it. `plots` lists every plot, in sight or not.
    PlotExports(QWidget& window, Document& document, Modelling& modelling,
                std::function<QList<Plot*>()> plots, FileCommands& files, QMenu& exportMenu);

private:
    enum class ReportForm { Pdf, Folder };
    /// Runs on the worker, and so must own what it touches.
    using Staging = std::function<void(StagedFiles&, const Progress&)>;
    /// Runs at once, since only this thread may draw.
    using Drawing = std::function<Staging(const std::filesystem::path&)>;

    void listEntries(QMenu& menu);
    void addPlotEntries(Plot* plot, QMenu* menu);
    void addExport(QMenu& menu, const QString& text, const std::function<void()>& work);
    [[nodiscard]] PictureStyle styleFor(Plot& plot) const;

    void exportPicture(Plot& plot);
    void copyPicture(Plot& plot, const PictureStyle& style);
    void exportPlotData(Plot& plot, CsvStyle style);
    void exportSeries(CsvStyle style);
    void exportModel(const QString& ending, const QStringList& filters,
                     CsvStyle style = CsvStyle::CommaAndPoint);
    /// Asks for title and notes, and waits for the model if the report is to have it.
    void prepareReport(ReportForm form);
    void exportReport(ReportForm form, bool withModes);

    /// Asks for a path whose name ends in `ending`, unless the user changes it.
    void save(const QString& title, const QString& ending, const QStringList& filters, const Drawing& draw);

    QWidget& m_window;
    Document& m_document;
    Modelling& m_modelling;
    std::function<QList<Plot*>()> m_plots;
    FileCommands& m_files;
    std::unique_ptr<QMenu> m_entries; ///< owns what was added to the Export menu
    PictureStyle m_latest; ///< its width and type size carry over, so that the figures of one paper match
};

} // namespace pagefit
