#include "ui/export/report_folder.h"

#include "compute/base/parallel.h"
#include "compute/base/platform.h"
#include "compute/base/stopwatch.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/results/contents/series_contents.h"
#include "io/series/series_files.h"
#include "ui/document/series_session.h"
#include "ui/export/picture.h"
#include "ui/plots/plot.h"

#include <nlohmann/json.hpp>

#include <atomic>

namespace pagefit {

ReportFolder::ReportFolder(const Document& document, QByteArray report, const QList<Plot*>& plots,
                           QWidget& window)
    : m_outcome(document.outcome()), m_series(document.series().series()),
      m_report(std::move(report)), m_pictures{{"window.png", window.grab().toImage()}}
{
    for (Plot* plot : plots)
        m_pictures[plot->fileStem().toStdString() + ".png"] =
            plot->hasData() ? pictureImage(*plot, usualPictureStyle(*plot)) : QImage();
}

void ReportFolder::checkPath(const std::filesystem::path& folder)
{
    std::error_code error;
    std::filesystem::path nearest = absolutePath(folder);
    while (!std::filesystem::exists(nearest, error) && nearest.has_relative_path())
        nearest = nearest.parent_path();
    if (!std::filesystem::is_directory(nearest, error))
        throw InputError(pathText(folder) + ": a file is in the way of this folder. Choose another name.");
    std::ignore = StagedFiles().stage(nearest / "report.pdf");
}

std::vector<std::filesystem::path>
ReportFolder::stage(StagedFiles& files, const std::filesystem::path& folder, const Progress& progress) const
{
    checkPath(folder);
    std::filesystem::create_directories(folder);
    const Stopwatch clock;
    std::vector<std::filesystem::path> paths;
    const auto next = [&](const std::string& name) { return paths.emplace_back(folder / name); };

    files.write(next("report.pdf"), m_report.toStdString());
    for (const char* name : {"results.csv", "results.mat"}) {
        if (m_series)
            stageSeries(files, next(name), {}, *m_series, progress);
        else
            stageResults(files, next(name), m_outcome, progress);
    }
    files.write(next("summary.json"),
                jsonText(m_series ? seriesJson(*m_series) : summaryJson(m_outcome, clock.seconds())));
    // Packing them takes longer than all the rest of a small report.
    const std::vector<std::pair<std::string, QImage>> pictures(m_pictures.begin(), m_pictures.end());
    std::vector<QByteArray> packed(pictures.size());
    std::atomic<std::size_t> done = 0;
    parallelFor(pictures.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            if (!pictures[index].second.isNull())
                packed[index] = pngFile(pictures[index].second);
            progress.report("Writing pictures",
                            static_cast<double>(++done) / static_cast<double>(pictures.size()));
        }
    });
    for (std::size_t index = 0; index < pictures.size(); ++index) {
        if (!packed[index].isEmpty())
            files.write(next(pictures[index].first), packed[index].toStdString());
        else if (std::filesystem::exists(folder / "report.pdf"))
            files.retire(folder / pictures[index].first);
    }
    return paths;
}

} // namespace pagefit
