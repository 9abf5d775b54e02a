#pragma once

#include "ui/response/entry_plot.h"

namespace pagefit {

/// The path of each entry through the complex plane, with the selected page and its 95% disc.
class NyquistPlot : public EntryPlot {
    Q_OBJECT
public:
    NyquistPlot(Document& document, const ResponseSettings& settings);

protected:
    void rebuild() override;
    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    [[nodiscard]] std::optional<std::size_t> pageAt(const EntryPanel& panel, QPointF at) const override;

private:
    struct Path {
        QString name;
        QString unit; ///< in brackets
        std::vector<std::size_t> pages;
        std::shared_ptr<const PlaneCurve> curve;
    };

    void fillPanel(EntryPanel& panel);
    void paintSelectedPage(QCPPainter& painter) const;

    QList<Path> m_paths; ///< one for each panel
};

} // namespace pagefit
