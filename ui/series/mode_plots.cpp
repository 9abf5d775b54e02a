// The plots that have the members along their bottom.
#include "ui/series/series_plot.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

LegendEntry kindOfTrack(const Series& series, const Track& track, const Theme& theme)
{
    constexpr auto dot = LegendEntry::Shape::Dot;
    if (!series.bySpeed())
        return track.changed() ? LegendEntry{"changed", theme.bad, dot}
                               : LegendEntry{"within chance", theme.series(0), dot};
    return track.whirl == Whirl::None ? LegendEntry{"no whirl", theme.mutedText, dot}
                                      : LegendEntry{toQString(whirlName(track.whirl)) + " whirl",
                                                    theme.series(track.whirl == Whirl::Forward ? 0 : 1), dot};
}

} // namespace

QString CampbellPlot::paperTitle() const
{
    return !hasData() || series().bySpeed() ? "Campbell diagram" : "Frequencies of the modes";
}

void CampbellPlot::rebuild()
{
    arrange({"frequency (Hz)"});
    shareMembers();
    Extent range{0, 0};
    QStringList kinds;
    for (std::size_t index = 0; index < series().tracks.size(); ++index) {
        const Track& track = series().tracks[index];
        if (!track.resonates())
            continue;
        Curve curve{"mode " + countText(index + 1) + " (Hz)"};
        for (std::size_t member = 0; member < track.members.size(); ++member)
            if (const std::optional<double> value = series().members[member].value) {
                const Sighting seen = track.members[member].value_or(Sighting{0, NAN});
                curve.add(*value, seen.frequency, seen.frequencyError);
            }
        const LegendEntry kind = kindOfTrack(series(), track, theme());
        if (!kinds.contains(kind.name))
            addLegend(kind);
        kinds.append(kind.name);
        range.include(curve.extent());
        addNumber(0, curve, index, kind.colour);
        addCurve(0, std::move(curve), kind.colour)->setPen(QPen(kind.colour, 1.6));
    }
    range.high = range.high > 0 ? 1.06 * range.high : 100;
    setHome(valueAxis(0), range, 0);
    if (series().bySpeed())
        addOrders(showOrderOn(keyAxis(0)).high, range.high);
}

void CampbellPlot::addOrders(double fastest, double highest)
{
    for (const int order : {1, 2, 3}) {
        const double end = std::min(fastest, 60 * 0.96 * highest / order);
        addCurve(0, {{}, {0, end}, {0, order * end / 60}}, theme().mutedText,
                 order == 1 ? Qt::DashLine : Qt::DotLine);
        // The ends of the lines are left to the numbers of the modes.
        addLabel(0, {0.55 * end, 0.55 * order * end / 60}, countText(order) + "×", theme().mutedText,
                 Qt::AlignLeft | Qt::AlignTop);
    }
    for (const auto& [speed, track] : series().criticalSpeeds) {
        addCurve(0, {{}, {speed}, {speed / 60}}, theme().bad)
            ->setScatterStyle({QCPScatterStyle::ssCircle, QPen(theme().bad, 1.6), Qt::NoBrush, 1.0 * em()});
        addLabel(0, {speed, speed / 60 + highest / 100}, countText(std::llround(speed)) + " rpm", theme().bad,
                 Qt::AlignRight | Qt::AlignBottom);
    }
    if (!series().criticalSpeeds.empty())
        addLegend({"critical speed", theme().bad, LegendEntry::Shape::Ring});
}

void TrendPlot::rebuild()
{
    const std::optional<Loop>& loop = firstOutcomeOf(series()).loop;
    QStringList labels{"damping (%)"};
    if (!series().bySpeed() || !loop)
        labels.prepend("frequency, change (%)");
    if (loop)
        labels = QStringList{"peak of |S|", "phase margin (°)", "gain margin (dB)"} + labels;
    arrange(labels);
    shareMembers();
    if (loop) {
        for (std::size_t axis = 0; axis < loop->axes.size(); ++axis)
            addLegend({toQString(loop->axes[axis].name), theme().series(axis), LegendEntry::Shape::Dot});
        Extent peaks = addAxes(0, "peak", &LoopAxis::peak);
        addPeakLimit(0, peaks);
        setHome(valueAxis(0), peaks, 0.12);
        setHome(valueAxis(1), addAxes(1, "phase margin (°)", &LoopAxis::phaseMargin), 0.12);
        setHome(valueAxis(2),
                addAxes(2, "least gain margin (dB)",
                        [](const LoopAxis& axis) {
                            return !axis.gainMargin || (axis.lowGainMargin &&
                                                        axis.lowGainMargin->value < axis.gainMargin->value)
                                       ? axis.lowGainMargin
                                       : axis.gainMargin;
                        }),
                0.12);
    }
    for (int panel = loop ? 3 : 0; panel < labels.size(); ++panel)
        setHome(valueAxis(panel), addTracks(panel, panel + 1 == labels.size()), 0.12);
}

Extent TrendPlot::addAxes(int panel, const QString& what,
                          const std::function<std::optional<LoopFigure>(const LoopAxis&)>& figureOf)
{
    Extent range;
    const std::vector<LoopAxis>& axes = firstOutcomeOf(series()).loop.value().axes;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        Curve curve{toQString(axes[axis].name) + ", " + what};
        for (const Member& member : series().members) {
            if (!member.value)
                continue;
            const bool has =
                member.outcome && member.outcome->loop && axis < member.outcome->loop->axes.size();
            const LoopFigure figure =
                (has ? figureOf(member.outcome->loop->axes[axis]) : std::nullopt).value_or(LoopFigure{NAN});
            curve.add(*member.value, figure.value, figure.error);
        }
        range.include(curve.extent());
        addCurve(panel, std::move(curve), theme().series(axis));
    }
    return range;
}

Extent TrendPlot::addTracks(int panel, bool ofDamping)
{
    // More numbers than this would not fit in a panel.
    constexpr std::size_t mostNumbered = 8;
    Extent range;
    const auto resonances =
        static_cast<std::size_t>(std::ranges::count_if(series().tracks, &Track::resonates));
    for (std::size_t index = 0; index < series().tracks.size(); ++index) {
        const Track& track = series().tracks[index];
        if (!track.resonates())
            continue;
        Curve curve{"mode " + countText(index + 1) + ", " + valueAxis(panel)->label()};
        const double first = track.first().frequency;
        for (std::size_t member = 0; member < track.members.size(); ++member)
            if (const std::optional<double> value = series().members[member].value) {
                const Sighting seen = track.members[member].value_or(Sighting{0, NAN, 0, NAN});
                curve.add(*value, 100 * (ofDamping ? seen.damping : seen.frequency / first - 1),
                          100 * (ofDamping ? seen.dampingError : seen.frequencyError / first));
            }
        const bool marked =
            !series().bySpeed() && (ofDamping ? track.dampingChanged : track.frequencyChanged);
        const QColor colour = marked ? theme().bad : theme().mutedText;
        range.include(curve.extent());
        if (marked || (ofDamping && resonances <= mostNumbered))
            addNumber(panel, curve, index, colour);
        addCurve(panel, std::move(curve), colour);
    }
    if (ofDamping)
        addLegend({"modes, by number", theme().mutedText, LegendEntry::Shape::Dot});
    if (ofDamping && !series().bySpeed() && std::ranges::any_of(series().tracks, &Track::changed))
        addLegend({"changed", theme().bad, LegendEntry::Shape::Dot});
    return range;
}

} // namespace pagefit
