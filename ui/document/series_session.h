#pragma once

#include "io/series/series_plan.h"
#include "ui/document/job_runner.h"

namespace pagefit {

class Document;
using ImportAnswer = std::function<void(const ImportSettings&)>;

/// The series of which the document shows one member. What the user changes there is done to all members,
/// but for the rows, the stretch and the poles that they chose.
class SeriesSession : public QObject {
    Q_OBJECT
public:
    explicit SeriesSession(Document& document);

    /// Makes the plan on a worker, and runs it. If that fails, what was shown stays.
    void open(std::function<SeriesPlan(const Progress&)> plan, std::filesystem::path savedIn = {});
    void add(const std::vector<std::filesystem::path>& paths);
    void remove(std::size_t place);
    void setOrder(const std::string& by);
    /// Opens a member, by its place in the plan.
    void show(std::size_t place);

    /// Null unless a series is open.
    [[nodiscard]] const std::shared_ptr<const Series>& series() const { return m_series; }
    /// With the settings as they are now, which series() may not have caught up with.
    [[nodiscard]] const SeriesPlan& plan() const { return m_plan; }
    [[nodiscard]] std::optional<std::size_t> shownPlace() const { return m_shown; }
    [[nodiscard]] bool isCurrent() const { return m_current; }
    /// Runs it again if need be. After Cancel or a failure, `then` is not called.
    void whenCurrent(std::function<void()> then);

    [[nodiscard]] bool hasUnsavedChanges() const;
    void markSaved(const SavedSeries& saved) { m_saved = saved; }
    /// For the document: the member at this place is open now or, with none, something else is.
    void documentOpened(std::optional<std::size_t> place);

signals:
    /// Of series(), shownPlace() or isCurrent().
    void changed();
    /// A new series, with its first member on show.
    void opened();
    /// The members do not say which arrays or channels to use. Answer by calling `proceed`.
    void choiceNeeded(const pagefit::Source& source, const pagefit::ImportSettings& settings,
                      const pagefit::ImportAnswer& proceed, const std::exception_ptr& why);

private:
    void followDocument();
    void runAgain();

    Document& m_document;
    SeriesPlan m_plan;
    SavedSeries m_saved;
    std::shared_ptr<const Series> m_series;
    std::optional<std::size_t> m_shown;
    Analysis m_followed; ///< the document's, as it was last seen
    bool m_current = true;
    std::function<void()> m_adopt; ///< takes on a new series, once its first member has opened
    std::function<void()> m_then;
    JobRunner m_jobs;
};

/// The document's response as a series of one, for the tables and plots that take a series. Null without one.
[[nodiscard]] std::shared_ptr<const Series> shownAsSeries(const Document& document);

} // namespace pagefit
