#include "ui/time/timeline.h"

#include "ui/style/text.h"

namespace pagefit {

QVector<double> TimelineTicker::createTickVector(double step, const QCPRange& range)
{
    if (m_timeline.runs == 1)
        return QCPAxisTicker::createTickVector(step, range);
    const auto stride = static_cast<std::size_t>(std::ceil(0.7 * step / m_timeline.runSeconds()));
    QVector<double> ticks;
    for (std::size_t run = m_timeline.runAt(range.lower) / stride * stride;
         run <= m_timeline.runAt(range.upper); run += stride) {
        const double start = m_timeline.startOf(run);
        ticks.append(start);
        const double end = std::min(start + m_timeline.runSeconds() - 0.7 * step, range.upper);
        for (double steps = std::max(1.0, std::floor((range.lower - start) / step));
             start + steps * step < end; ++steps)
            ticks.append(start + steps * step);
    }
    return ticks;
}

QString TimelineTicker::getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                                     int /*precision*/)
{
    const std::size_t run = m_timeline.runAt(tick);
    if (m_timeline.runs > 1 && tick == m_timeline.startOf(run))
        return "run " + countText(run + 1);
    // A clock may start at a billion seconds, and a sum may miss zero by its rounding.
    const double seconds = m_timeline.timeIn(run, tick);
    return std::abs(seconds) * m_timeline.rate < 1e-6
               ? "0"
               : QString::number(seconds, 'g', std::abs(seconds) < 1e5 ? 9 : 14);
}

} // namespace pagefit
