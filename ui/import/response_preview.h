#pragma once

#include "compute/response/response.h"

#include <QPolygonF>
#include <QWidget>

namespace pagefit {

/// The magnitude and the phase of the first few entries, at a glance: a wrong sign or unit shows in them.
class ResponsePreview : public QWidget {
public:
    explicit ResponsePreview(QWidget* parent = nullptr);

    /// Null shows nothing.
    void setResponse(const Response* response);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Panel {
        QString unit;
        std::vector<QPolygonF> curves = {}; ///< over the logarithm of the frequency
    };

    void paintPanel(QPainter& painter, const Panel& panel, const QRectF& box) const;

    std::array<Panel, 2> m_panels{Panel{" dB"}, Panel{"°"}};
    QString m_lowest;
    QString m_highest;
};

} // namespace pagefit
