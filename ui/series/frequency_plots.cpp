// The plots that have the frequency along their bottom.
#include "compute/response/bands.h"
#include "ui/series/series_plot.h"
#include "ui/style/text.h"

namespace pagefit {

void WaterfallPlot::setEntry(bool ofSensitivity, std::size_t input, std::size_t output)
{
    std::tie(m_ofSensitivity, m_input, m_output) = std::tuple(ofSensitivity, input, output);
    refresh();
}

const Response* WaterfallPlot::responseIn(const Member& member) const
{
    if (!member.outcome || !member.value)
        return nullptr;
    const Response* response =
        m_ofSensitivity ? member.outcome->response.sensitivity.get() : &member.outcome->response;
    return response != nullptr && m_input < response->inputs.size() && m_output < response->outputs.size()
               ? response
               : nullptr;
}

QString WaterfallPlot::paperTitle() const
{
    const Response* response = hasData() ? responseIn(series().members.front()) : nullptr;
    return response == nullptr ? "Waterfall"
                               : "Waterfall of " + toQString(response->outputs[m_output].name) + " ← " +
                                     toQString(response->inputs[m_input].name);
}

void WaterfallPlot::rebuild()
{
    arrange({toQString(orderTitle(series()))});
    const Extent values = showOrderOn(valueAxis(0));
    std::vector<std::pair<std::size_t, Curve>> curves;
    Extent hertz;
    Extent decibels;
    for (std::size_t index = 0; index < series().members.size(); ++index)
        if (const Response* response = responseIn(series().members[index])) {
            Curve curve =
                magnitudesOf(*response, m_input, m_output, labelOf(series().members[index]) + " (dB)");
            std::ranges::transform(curve.y, curve.y.begin(),
                                   [](double size) { return size > 0 ? toDecibels(size) : NAN; });
            hertz.include({curve.x.value(0, NAN), curve.x.value(curve.x.size() - 1, NAN)});
            decibels.include(curve.extent());
            curves.emplace_back(index, std::move(curve));
        }
    shareKeys("frequency (Hz)", hertz, 0.01);
    // The whole range of magnitudes is a little over two members high, but never flat.
    const double span = values.high > values.low ? values.high - values.low : 1;
    const double height = span * std::max(2.2 / std::max(static_cast<double>(curves.size()) - 1, 2.2), 0.25);
    const double perDecibel = height / std::max(decibels.high - decibels.low, 1.0);
    // The first curve starts at its member's value, and the others keep their heights against it.
    const double start = curves.empty() ? NAN : curves.front().second.y.value(0, NAN);
    const double level = std::isnan(start) ? decibels.low : start;
    Extent range;
    for (auto each = curves.rbegin(); each != curves.rend(); ++each) {
        auto& [index, curve] = *each;
        Curve raised{{}, curve.x, curve.y};
        for (double& value : raised.y)
            value = series().members[index].value.value_or(0) + perDecibel * (value - level);
        range.include(raised.extent());
        addCurve(0, std::move(raised), memberColour(index));
        addCurve(0, std::move(curve), {})->setVisible(false);
    }
    setHome(valueAxis(0), range, 0.03);
    addLegend(
        {"in dB: the highest lies " + numberText(decibels.high - decibels.low, 2) + " dB above the lowest",
         Qt::transparent});
}

bool SensitivityPlot::hasData() const
{
    return SeriesPlot::hasData() && std::ranges::any_of(series().members, [](const Member& member) {
               return member.outcome && member.outcome->loop;
           });
}

QString SensitivityPlot::paperTitle() const
{
    return hasData() && series().members.size() > 1 ? "Sensitivity of the worst axis" : "Sensitivity";
}

QString SensitivityPlot::emptyText() const
{
    return !SeriesPlot::hasData()
               ? "Click Solve to see the loop."
               : "Nothing tells of a loop yet. If this response is an open loop, a closed loop or a "
                 "sensitivity, say so under “Loop and rotor…”.";
}

void SensitivityPlot::rebuild()
{
    std::vector<std::pair<std::size_t, const Outcome*>> shown;
    for (std::size_t index = 0; index < series().members.size(); ++index)
        if (const std::optional<Outcome>& outcome = series().members[index].outcome; outcome && outcome->loop)
            shown.emplace_back(index, &*outcome);
    const bool coupled = shown.front().second->loop.value().axes.size() > 1;
    arrange(coupled ? QStringList{"|S| of one axis", "all together"} : QStringList{"|S|"});
    if (coupled)
        plotLayout()->setRowStretchFactor(0, 1.25);
    Extent hertz;
    std::array ranges{Extent{0, 1}, Extent{0, 1}};
    const auto add = [&](int panel, Curve curve, const LoopFigure& peak, const QColor& colour) {
        hertz.include({curve.x.value(0, NAN), curve.x.value(curve.x.size() - 1, NAN)});
        // By the peak, so that a line of noise does not set the scale.
        ranges.at(panel).include(peak.value);
        addCurve(panel, std::move(curve), colour);
        addCurve(panel, {{}, {peak.hertz}, {peak.value}}, colour)
            ->setScatterStyle({QCPScatterStyle::ssDisc, colour, 0.45 * em()});
    };
    const bool alone = series().members.size() == 1;
    for (const auto& [index, outcome] : shown) {
        const Loop& loop = outcome->loop.value();
        const QString member = labelOf(series().members[index]);
        const auto worst =
            std::ranges::max_element(loop.axes, {}, [](const LoopAxis& axis) { return axis.peak.value; });
        for (std::size_t axis = 0; axis < loop.axes.size(); ++axis) {
            if (!alone && &loop.axes[axis] != &*worst)
                continue;
            const QString name = toQString(loop.axes[axis].name);
            const QColor colour = alone ? theme().series(axis) : memberColour(index);
            add(0,
                magnitudesOf(*outcome->response.sensitivity, axis, axis, alone ? name : member + ", " + name),
                loop.axes[axis].peak, colour);
            if (shown.size() <= theme().seriesColours.size() || index == shown.front().first ||
                index == shown.back().first)
                addLegend({alone ? name : member, colour, LegendEntry::Shape::Line});
        }
        if (coupled)
            add(1,
                magnitudesOf(loop.singular, 0, 0, (alone ? "" : member + ", ") + "greatest singular value"),
                loop.singularPeak, alone ? theme().text : memberColour(index));
    }
    addPeakLimit(0, ranges[0]);
    shareKeys("frequency (Hz)", hertz, 0.01, true);
    for (int panel = 0; panel < (coupled ? 2 : 1); ++panel)
        setHome(valueAxis(panel), {0, 1.15 * ranges.at(panel).high}, 0);
}

} // namespace pagefit
