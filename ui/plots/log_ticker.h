#pragma once

#include <qcustomplot.h>

namespace pagefit {

/// Ticks for a logarithmic axis that stay readable at any zoom: decades, then 1-2-5, then even steps.
class LogTicker : public QCPAxisTickerLog {
protected:
    QVector<double> createTickVector(double step, const QCPRange& range) override
    {
        const double decades = std::log10(range.upper / range.lower);
        if (range.lower <= 0 || decades < 0.8)
            return QCPAxisTicker::createTickVector(step, range); // NOLINT(bugprone-parent-virtual-call)
        const int stride = std::max(1, static_cast<int>(std::ceil(decades / (tickCount() + 1))));
        const bool fine = decades < 0.45 * tickCount();
        QVector<double> ticks;
        const int first = static_cast<int>(std::floor(std::log10(range.lower) / stride)) * stride;
        for (int power = first; power <= std::log10(range.upper) + stride; power += stride)
            for (const double leading : fine ? QVector<double>{1, 2, 5} : QVector<double>{1})
                ticks.append(leading * std::pow(10.0, power));
        return ticks;
    }
};

} // namespace pagefit
