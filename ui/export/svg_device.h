#pragma once

#include <QPaintEngine>
#include <QSvgGenerator>

#include <memory>

namespace pagefit {

/// Paints SVG, with 96 units to the inch. Unlike Qt 6.4's own engine, this one honours the painter's clip
/// rectangle, without which a zoomed plot spills over its axes.
class SvgDevice : public QSvgGenerator {
public:
    SvgDevice(QIODevice& target, QSize size, const QString& title);

    [[nodiscard]] QPaintEngine* paintEngine() const override { return m_engine.get(); }

private:
    std::unique_ptr<QPaintEngine> m_engine;
};

} // namespace pagefit
