#pragma once

#include "io/run/run.h"

#include <QImage>
#include <QList>

#include <map>

class QWidget;

namespace pagefit {

class Document;
class Plot;
class StagedFiles;
struct Series;

/// The files of a report folder. What must be drawn is drawn at once, so that any thread can then write.
class ReportFolder {
public:
    /// `report` is the content of the PDF.
    ReportFolder(const Document& document, QByteArray report, const QList<Plot*>& plots, QWidget& window);

    /// Creates the folder if need be, and returns the paths that the caller's commit will write.
    std::vector<std::filesystem::path> stage(StagedFiles& files, const std::filesystem::path& folder,
                                             const Progress& progress = {}) const;

    /// Throws InputError where a file stands in the way of the folder.
    static void checkPath(const std::filesystem::path& folder);

private:
    Outcome m_outcome;
    std::shared_ptr<const Series> m_series; ///< where set, the results are its own
    QByteArray m_report;
    std::map<std::string, QImage> m_pictures; ///< by file name; null for a plot that has no data
};

} // namespace pagefit
