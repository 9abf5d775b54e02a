#include "ui/document/series_session.h"

#include "compute/base/platform.h"
#include "io/formats/open_source.h"
#include "ui/document/document.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

struct SeriesStart {
    SeriesPlan plan;
    std::shared_ptr<const Series> series = {}; ///< null where the user must choose first
    OpenRequest asking = {};
    std::exception_ptr why = {};
};

SeriesStart startSeries(SeriesPlan plan, const Progress& progress)
{
    plan.analysis.options.outliers = std::max(plan.analysis.options.outliers, OutlierMode::Mark);
    // The document knows its own by their whole paths.
    for (MemberFiles& member : plan.members)
        std::ranges::transform(member.files, member.files.begin(), absolutePath);
    plan.analysis.files = plan.members.front().files;
    // The first member that can be read tells whether the settings suffice.
    for (std::size_t place = 0; place < plan.members.size() && !plan.analysis.import.recording; ++place) {
        OpenRequest request = plan.requestFor(place);
        try {
            std::ignore = openAnalysis(request, progress);
            break;
        } catch (const ChoiceNeeded&) {
            return {std::move(plan), nullptr, std::move(request), std::current_exception()};
        } catch (const InputError&) {
            // Its place in the list will tell.
        }
    }
    auto series = std::make_shared<const Series>(runSeries(plan, progress));
    return {std::move(plan), std::move(series)};
}

std::size_t firstReadable(const Series& series)
{
    return std::ranges::find_if(series.members,
                                [](const Member& member) { return member.outcome.has_value(); })
        ->place;
}

} // namespace

SeriesSession::SeriesSession(Document& document) : m_document(document), m_jobs(&document.activity())
{
    connect(&document, &Document::analysisChanged, this, &SeriesSession::followDocument);
}

void SeriesSession::open(std::function<SeriesPlan(const Progress&)> plan, std::filesystem::path savedIn)
{
    m_jobs.start(
        "Opening the series",
        [plan = std::move(plan), limit = m_document.memoryLimit()](const Progress& progress) {
            SeriesPlan made = plan(progress);
            made.memoryLimit = memoryForData(limit);
            return startSeries(std::move(made), progress);
        },
        [this, savedIn = std::move(savedIn)](const SeriesStart& start) {
            if (!start.series) {
                const auto proceed = [this, start](const ImportSettings& settings) {
                    open([start, settings](const Progress&) {
                        SeriesStart chosen = start;
                        chosen.asking.analysis.import = settings;
                        chosen.plan.apply(chosen.asking.analysis);
                        return chosen.plan;
                    });
                };
                Q_EMIT choiceNeeded(*start.asking.source, start.asking.analysis.import, proceed, start.why);
                return;
            }
            m_adopt = [this, start] {
                m_saved = m_plan = start.plan;
                m_series = start.series;
                m_current = true;
                QMetaObject::invokeMethod(this, &SeriesSession::opened, Qt::QueuedConnection);
            };
            m_document.openMember(start.plan, firstReadable(*start.series), savedIn);
        });
}

void SeriesSession::show(std::size_t place)
{
    if (place == m_shown || place >= m_plan.members.size())
        return;
    m_adopt = {};
    m_document.openMember(m_plan, place, m_document.analysisFile());
}

void SeriesSession::documentOpened(std::optional<std::size_t> place)
{
    const std::function<void()> adopt = std::exchange(m_adopt, {});
    if (!place) {
        m_jobs.cancel();
        m_saved = m_plan = {};
        m_series.reset();
        m_current = true;
    } else if (adopt) {
        adopt();
    }
    m_shown = place;
    m_followed = m_document.analysis();
    Q_EMIT changed();
}

void SeriesSession::followDocument()
{
    if (!m_shown || m_document.analysis() == m_followed)
        return;
    Analysis now = m_document.analysis();
    Analysis before = std::exchange(m_followed, now);
    m_plan.members[*m_shown].own = takeOwnChoices(now, m_plan.analysis);
    takeOwnChoices(before, m_plan.analysis);
    // Only what changed, since the rest holds what was chosen for this member alone.
    const Analysis all = m_plan.analysis;
    m_plan.apply(now);
    m_plan.analysis.view = now.view;
    m_plan.analysis.by = all.by;
    m_plan.analysis.options = now.options != before.options ? now.options : all.options;
    if (now.import == before.import)
        m_plan.analysis.import = all.import;
    runAgain();
}

void SeriesSession::runAgain()
{
    m_current = false;
    m_jobs.start(
        "Running the series",
        [plan = m_plan, earlier = m_series](const Progress& progress) {
            return std::make_shared<const Series>(runSeries(plan, progress, earlier.get()));
        },
        [this](std::shared_ptr<const Series> series) {
            m_series = std::move(series);
            m_current = true;
            if (!m_shown)
                show(firstReadable(*m_series));
            Q_EMIT changed();
            if (const std::function<void()> then = std::exchange(m_then, {}))
                then();
        });
    m_then = {};
    Q_EMIT changed();
    Q_EMIT m_document.stateChanged();
}

void SeriesSession::whenCurrent(std::function<void()> then)
{
    if (m_current)
        return then();
    if (!m_jobs.busy())
        runAgain();
    m_then = std::move(then);
}

void SeriesSession::add(const std::vector<std::filesystem::path>& paths)
{
    m_plan.add(paths);
    runAgain();
}

void SeriesSession::remove(std::size_t place)
{
    if (!m_current || std::ranges::none_of(m_series->members, [&](const Member& member) {
            return member.outcome && member.place != place;
        }))
        return;
    m_plan.remove(place);
    if (m_shown == place)
        m_shown.reset();
    else if (m_shown > place)
        --*m_shown;
    runAgain();
}

void SeriesSession::setOrder(const std::string& by)
{
    if (std::exchange(m_plan.analysis.by, by) != by)
        runAgain();
}

bool SeriesSession::hasUnsavedChanges() const
{
    return m_plan.sources.empty() && m_saved != m_plan;
}

std::shared_ptr<const Series> shownAsSeries(const Document& document)
{
    if (!document.shown())
        return nullptr;
    const Outcome outcome = document.outcome();
    const std::optional<double> speed = outcome.response.conditions.speed;
    return std::make_shared<const Series>(
        Series{outcome.analysis,
               speed ? "speed" : "name",
               {{document.dataset()->title.toStdString(), 0, std::abs(speed.value_or(1)), outcome}}});
}

} // namespace pagefit
