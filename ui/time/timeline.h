#pragma once

#include "compute/pages/finding.h"
#include "ui/reduce/trace.h"

#include <qcustomplot.h>

namespace pagefit {

/// Lays the runs of a recording end to end. A *place* is in seconds, and in the first run it is the time.
struct Timeline {
    double rate = 1;
    double start = 0;
    std::size_t samples = 1; ///< in each run
    std::size_t runs = 1;

    [[nodiscard]] double runSeconds() const { return static_cast<double>(samples) / rate; }
    [[nodiscard]] double startOf(std::size_t run) const
    {
        return start + static_cast<double>(run) * runSeconds();
    }
    [[nodiscard]] Extent whole() const { return {start, startOf(runs)}; }
    [[nodiscard]] Extent placeOf(const Stretch& stretch) const
    {
        const double shift = startOf(stretch.run) - start;
        return {stretch.startSeconds + shift, stretch.endSeconds + shift};
    }
    [[nodiscard]] double placeOf(std::size_t sample) const
    {
        return start + static_cast<double>(sample) / rate;
    }
    /// The nearest, counted over all runs.
    [[nodiscard]] std::size_t sampleAt(double place) const
    {
        return static_cast<std::size_t>(
            std::clamp((place - start) * rate + 0.5, 0.0, static_cast<double>(runs * samples - 1)));
    }
    [[nodiscard]] std::size_t runAt(double place) const { return sampleAt(place) / samples; }
    [[nodiscard]] double timeIn(std::size_t run, double place) const
    {
        return place - (startOf(run) - start);
    }
};

/// Names the start of each of several runs, and counts the seconds within them where there is room.
class TimelineTicker : public QCPAxisTicker {
public:
    explicit TimelineTicker(const Timeline& timeline) : m_timeline(timeline) {}

protected:
    QVector<double> createTickVector(double step, const QCPRange& range) override;
    QString getTickLabel(double tick, const QLocale& locale, QChar format, int precision) override;

private:
    Timeline m_timeline;
};

} // namespace pagefit
