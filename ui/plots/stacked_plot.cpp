#include "ui/plots/stacked_plot.h"

#include "ui/plots/painted.h"

namespace pagefit {
namespace {

constexpr int sideStripEms = 8;

} // namespace

StackedPlot::StackedPlot(Document& document, QString title, const QString& fileStem)
    : Plot(document, std::move(title), fileStem)
{
    setMinimumSize(20 * em(), 7 * em());
    new Painted(this, "axes", [this](QCPPainter& painter) {
        const QRect panel = axisRect()->rect();
        paintSide(painter,
                  QRect(panel.right() + em(), panel.top(), (sideStripEms - 1) * em(), panel.height()));
    });
    // A plot that the user has made small still has room for its ticks.
    connect(this, &QCustomPlot::afterLayout, this, [this] {
        yAxis->ticker()->setTickCount(std::clamp(axisRect()->height() / (3 * em()), 2, 6));
        axisRect()->update(QCPLayoutElement::upPreparation);
    });
}

void StackedPlot::arrangePanel(bool labelled)
{
    linkPageAxis(xAxis, labelled);
    axisRect()->setAutoMargins(QCP::msTop | QCP::msBottom);
    axisRect()->setMargins({6 * em(), 0, sideStripEms * em(), 0});
}

} // namespace pagefit
