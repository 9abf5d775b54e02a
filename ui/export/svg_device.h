#pragma once

#include <QPaintDevice>
#include <QSize>
#include <QString>

#include <memory>

class QIODevice;

namespace pagefit {

/// Paints SVG, with 96 units to the inch. Unlike QSvgGenerator in Qt 6.4, it honours the painter's clip
/// rectangle, without which a zoomed plot spills over its axes.
class SvgDevice : public QPaintDevice {
public:
    SvgDevice(QIODevice& target, QSize size, const QString& title);
    ~SvgDevice() override;

    [[nodiscard]] QPaintEngine* paintEngine() const override;

protected:
    [[nodiscard]] int metric(PaintDeviceMetric metric) const override;

private:
    QSize m_size;
    std::unique_ptr<QPaintEngine> m_engine;
};

} // namespace pagefit
