#include "ui/time/time_plot.h"

#include "compute/estimate/recording.h"
#include "ui/plots/painted.h"
#include "ui/style/text.h"

namespace pagefit {

TimePlot::TimePlot(Document& document) : Plot(document, "Recording", "time")
{
    yAxis->setVisible(false);
    xAxis->grid()->setVisible(false);
    new Painted(this, "main", [this](QCPPainter& painter) { paintAll(painter); });
    new Painted(this, "overlay", [this](QCPPainter& painter) { paintSelectedRow(painter); });
    connect(xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this, [this](QCPRange range) {
        const Extent whole = m_timeline.whole();
        const double width = std::max(range.size(), 8 / m_timeline.rate);
        // Bounding the range that results would move it by its rounding again.
        const QSignalBlocker once(xAxis);
        xAxis->setRange(
            QCPRange(range.center() - width / 2, range.center() + width / 2).bounded(whole.low, whole.high));
    });
    connect(&document, &Document::analysisChanged, this, &Plot::refresh);
    connect(&document, &Document::datasetChanged, this, [this] {
        m_dataset = this->document().dataset();
        m_lanes.clear();
        if (const auto& recording = m_dataset->input.recording)
            m_timeline = {recording->rate, recording->startSeconds, recording->samples, recording->runs};
        refresh();
    });
}

bool TimePlot::hasData() const
{
    return m_dataset && !m_dataset->envelopes.empty();
}

void TimePlot::rebuild()
{
    listLanes();
    listLegend();
    xAxis->setTicker(QSharedPointer<TimelineTicker>::create(m_timeline));
    xAxis->ticker()->setTickCount(7);
    xAxis->setLabel(printing() ? "time (s)"
                               : "time (s) · drag to use only a stretch, and turn the wheel to zoom");
    // The labels of the outer ticks reach beyond the panel.
    axisRect()->setAutoMargins(QCP::msTop | QCP::msBottom);
    axisRect()->setMargins({3 * em() / 2, 0, 3 * em() / 2, 0});
    setHome(xAxis, m_timeline.whole(), 0);
    setMinimumHeight(5 * em() + stripHeight() + 3 * em() * static_cast<int>(m_lanes.size()));
}

void TimePlot::listLanes()
{
    const ImportSettings& settings = m_dataset->input.settings;
    const Recording& recording = *m_dataset->input.recording;
    const auto& solution = document().solution();
    m_lanes.clear();
    // The batch has the names that the user typed, and findings may use either.
    const auto add = [&](const std::vector<TimeSeries>& recorded, const std::vector<Channel>& named,
                         const std::vector<double>& gains, const char* role, std::size_t colour) {
        for (std::size_t index = 0; index < recorded.size(); ++index) {
            Lane lane{index < named.size() ? named[index] : recorded[index].channel, role,
                      theme().series(colour), &m_dataset->envelopes[m_lanes.size()],
                      index < gains.size() ? gains[index] : 1};
            for (const Finding& finding : solution ? solution->fit->summary.findings : batch().findings) {
                const Evidence& seen = finding.evidence;
                if (std::ranges::count(seen.channels, lane.channel.name) +
                        std::ranges::count(seen.channels, recorded[index].channel.name) >
                    0)
                    lane.faults.insert(lane.faults.end(), seen.stretches.begin(), seen.stretches.end());
            }
            m_lanes.push_back(std::move(lane));
        }
    };
    add(recording.inputs, batch().inputs, settings.gainsA, "input", 0);
    add(recording.outputs, batch().outputs, settings.gainsB, "output", 1);
    add(recording.references, {}, {}, "reference", 2);
}

void TimePlot::listLegend()
{
    QList<LegendEntry> entries;
    const auto& solution = document().solution();
    const auto& provenance = batch().provenance;
    if (!rows().empty())
        entries.append({countText(rows().size(), "experiment"), withAlpha(theme().accent, 0.45)});
    if (provenance && !provenance->marks.empty())
        entries.append({provenance->rows == Subject::Hits     ? "hit"
                        : provenance->rows == Subject::Blocks ? "step"
                                                              : "period",
                        theme().mutedText, LegendEntry::Shape::Line});
    if (solution && std::ranges::any_of(solution->fit->summary.suspectRows,
                                        [&](std::size_t row) { return solution->blames(row); }))
        entries.append({"suspect", theme().outlier});
    for (const Finding& finding : solution ? solution->fit->summary.findings : batch().findings)
        if (!finding.evidence.channels.empty() && !finding.evidence.stretches.empty())
            if (const QString name = toQString(codeOf(finding.kind)).replace('-', ' ');
                entries.isEmpty() || entries.back().name != name)
                entries.append({name, theme().bad});
    if (!document().analysis().options.excludedRows.empty() ||
        m_dataset->input.settings.recording->spectrum.time)
        entries.append({"left out", theme().greyed});
    // One sheet holds only so many, and those with a fault come first.
    constexpr std::size_t mostLanesOnPaper = 24;
    if (printing() && m_lanes.size() > mostLanesOnPaper) {
        entries.append(
            {countText(mostLanesOnPaper) + " of " + countText(m_lanes.size(), "channel"), Qt::transparent});
        std::stable_partition(m_lanes.begin(), m_lanes.end(),
                              [](const Lane& lane) { return !lane.faults.empty(); });
        m_lanes.resize(mostLanesOnPaper);
    }
    setLegend(entries);
}

std::span<const Stretch> TimePlot::rows() const
{
    return m_dataset->hasExperiments() ? batch().rowOrigins : std::span<const Stretch>();
}

/// Of overlapping rows, the one whose middle is nearest.
std::optional<std::size_t> TimePlot::rowAt(double place) const
{
    std::optional<std::size_t> found;
    double nearest = std::numeric_limits<double>::infinity();
    for (std::size_t row = 0; row < rows().size(); ++row) {
        const auto [low, high] = m_timeline.placeOf(rows()[row]);
        if (const double distance = std::abs(place - (low + high) / 2);
            low <= place && place <= high && distance < nearest) {
            nearest = distance;
            found = row;
        }
    }
    return found;
}

QString TimePlot::describe(const QCPAxisRect& /*panel*/, QPointF at) const
{
    const std::size_t sample = m_timeline.sampleAt(at.x());
    const std::size_t run = m_timeline.runAt(at.x());
    QStringList parts{(m_timeline.runs > 1 ? "Run " + countText(run + 1) + " · " : QString()) +
                      numberText(m_timeline.timeIn(run, m_timeline.placeOf(sample)), 7) + " s"};
    for (std::size_t index = 0; index < m_lanes.size(); ++index)
        if (const Lane& lane = m_lanes[index];
            laneBox(index).contains(xAxis->coordToPixel(at.x()), yAxis->coordToPixel(at.y())))
            parts.append(channelText(lane.channel) + ": " +
                         numberText(lane.gain * lane.envelope->samples()[sample]));
    if (const auto row = rowAt(at.x()))
        parts.append(rowText(batch(), *row));
    return parts.join("   ");
}

void TimePlot::pick(const QCPAxisRect& /*panel*/, QPointF at)
{
    document().view().selectRow(rowAt(at.x()));
}

/// The stretch holds for every run, so a drag over several counts in the one under its middle.
void TimePlot::pickRange(Band range)
{
    const std::size_t run = m_timeline.runAt((range.low + range.high) / 2);
    const auto timeOf = [&](double place) {
        const double seconds =
            std::clamp(m_timeline.timeIn(run, place), m_timeline.start, m_timeline.startOf(1));
        return std::round(seconds * 1e9) / 1e9;
    };
    document().setStretch(Band{timeOf(range.low), timeOf(range.high)});
}

void TimePlot::showStretch(const Stretch& stretch)
{
    replot();
    const auto [low, high] = m_timeline.placeOf(stretch);
    const double room = std::max((high - low) / 4, 50 / m_timeline.rate);
    zoomAxis(xAxis, {low - room, high + room});
}

/// The samples, or the extremes of 65,536 parts where there are over a million.
std::vector<PlotColumn> TimePlot::columns() const
{
    const std::size_t samples = m_timeline.runs * m_timeline.samples;
    const std::size_t lines = samples > 1'000'000 ? 65'536 : samples;
    std::vector<PlotColumn> table{{"run"}, {"time (s)"}};
    for (std::size_t line = 0; line < lines; ++line) {
        const std::size_t sample = line * samples / lines;
        const std::size_t run = sample / m_timeline.samples;
        table[0].values.push_back(static_cast<double>(run + 1));
        table[1].values.push_back(m_timeline.placeOf(sample % m_timeline.samples));
    }
    for (const Lane& lane : m_lanes) {
        PlotColumn least{(lines < samples ? "least " : "") + channelText(lane.channel)};
        PlotColumn greatest{"greatest " + channelText(lane.channel)};
        for (const Extent part : lane.envelope->parts(0, samples, lines)) {
            const Extent scaled = lane.scaled(part);
            least.values.push_back(scaled.low);
            greatest.values.push_back(scaled.high);
        }
        table.push_back(std::move(least));
        if (lines < samples)
            table.push_back(std::move(greatest));
    }
    return table;
}

} // namespace pagefit
