#include "ui/outliers/score_map_plot.h"

#include "ui/plots/painted.h"
#include "ui/style/text.h"

namespace pagefit {

ScoreMapPlot::ScoreMapPlot(Document& document) : MapPlot(document, "Score in noise deviations", "outlier_map")
{
    new Painted(this, "axes", [this](QCPPainter& painter) { paintRings(painter); });
}

bool ScoreMapPlot::hasData() const
{
    return document().solution() && document().solution()->reduced->hasScores;
}

MapPlot::Content ScoreMapPlot::contentOf(const Solution& solution) const
{
    return {.values = &solution.reduced->scores(),
            .marks = &solution.reduced->marks(),
            .scale = {1, 10},
            .strength = 0.75,
            .quantity = "score",
            .valueText = [](double value) { return numberText(value, 3); }};
}

QString ScoreMapPlot::emptyText() const
{
    const auto& solution = document().solution();
    if (!solution)
        return "After Solve: the values that lie too far off to be noise.";
    if (solution->preview)
        return "Outliers have not been searched for yet.";
    for (const FindingKind kind :
         {FindingKind::TooFewRows, FindingKind::FewRowsCarrySignal, FindingKind::PagesNotJudged})
        if (const Finding* why = solution->fit->summary.finding(kind))
            return toQString(why->headline + ' ' + why->message);
    return "Outliers could not be judged.";
}

void ScoreMapPlot::paintRings(QCPPainter& painter) const
{
    // One cell among millions is a speck. Too many rings would hide the map.
    int ringsLeft = 60;
    const Solution& solution = *document().solution();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme().outlier, 1.2));
    painter.setBrush(Qt::NoBrush);
    for (const Cell& cell : solution.fit->summary.marked.worst) {
        const double key = solution.dataset->axis->keyOf(cell.page);
        const double experiment = static_cast<double>(cell.row) + 1;
        if (isSuspectRow(*solution.fit, cell.row) || !xAxis->range().contains(key) ||
            !yAxis->range().contains(experiment))
            continue;
        painter.drawEllipse(QPointF(xAxis->coordToPixel(key), yAxis->coordToPixel(experiment)), 5, 5);
        if (--ringsLeft == 0)
            break;
    }
}

} // namespace pagefit
