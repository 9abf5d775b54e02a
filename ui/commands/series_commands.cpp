// The part of FileCommands that opens a series.
#include "compute/base/platform.h"
#include "io/formats/open_source.h"
#include "ui/commands/file_commands.h"
#include "ui/commands/file_dialogs.h"
#include "ui/document/series_session.h"
#include "ui/style/text.h"

#include <QMessageBox>
#include <QPushButton>

namespace pagefit {
namespace {

/// How many members the files would make, or 0 unless the first two that can be read name their arrays alike.
std::size_t likeMembers(const std::vector<std::filesystem::path>& files,
                        std::optional<std::size_t> memoryLimit, const Progress& progress)
{
    if (std::ranges::any_of(files, isAnalysisFile))
        return 0;
    const SeriesPlan plan = planSeries(files);
    std::optional<std::set<std::string>> first;
    for (std::size_t place = 0; plan.members.size() > 1 && place < plan.members.size(); ++place) {
        try {
            std::set<std::string> names;
            for (const auto& array : openSource(plan.members[place].files, progress, memoryLimit).arrays)
                if (array->info.size() > 1)
                    names.insert(array->info.name);
            if (first)
                return *first == names ? plan.members.size() : 0;
            first = std::move(names);
        } catch (const InputError&) {
            // Whichever way the files are opened will tell.
        }
    }
    return 0;
}

} // namespace

void FileCommands::openOrOfferSeries(const std::vector<std::filesystem::path>& files)
{
    if (std::ranges::any_of(files, isSeriesFile))
        return openSeries(files);
    if (std::error_code ignored; files.size() == 1 && !std::filesystem::is_directory(files.front(), ignored))
        return m_document.openFiles(files);
    m_looking.start(
        "Opening",
        [files, limit = m_document.memoryLimit()](const Progress& progress) {
            return likeMembers(files, memoryForData(limit), progress);
        },
        [this, files](std::size_t members) {
            if (members == 0)
                return m_document.openFiles(files);
            auto* question =
                new QMessageBox(QMessageBox::Question, "Open",
                                "Are these " + countText(members) + " a series, or one measurement?",
                                QMessageBox::Cancel, &m_window);
            question->setAttribute(Qt::WA_DeleteOnClose);
            question->setInformativeText(
                "In a series, such as several speeds or months, each has its own response and modes. "
                "The runs or the points of one measurement give one response together.");
            QPushButton* series = question->addButton("A &series", QMessageBox::AcceptRole);
            QPushButton* one = question->addButton("&One measurement", QMessageBox::AcceptRole);
            series->setObjectName("asSeries");
            one->setObjectName("asOne");
            question->setDefaultButton(series);
            connect(series, &QPushButton::clicked, this, [this, files] { openSeries(files); });
            connect(one, &QPushButton::clicked, this, [this, files] { m_document.openFiles(files); });
            question->open();
        });
}

void FileCommands::openSeries(const std::vector<std::filesystem::path>& files)
{
    m_document.series().open([files](const Progress&) { return planSeries(files); },
                             files.size() == 1 && isSeriesFile(files.front()) ? absolutePath(files.front())
                                                                              : std::filesystem::path());
}

void FileCommands::chooseSeries()
{
    askForFiles(&m_window, "Open a series", measurementFilters(), [this](const QStringList& paths) {
        std::vector<std::filesystem::path> files;
        std::ranges::transform(paths, std::back_inserter(files), toPath);
        afterSaving([this, files] { openSeries(files); });
    });
}

} // namespace pagefit
