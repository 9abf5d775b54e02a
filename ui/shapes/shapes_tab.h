#pragma once

#include "ui/document/modelling.h"
#include "ui/shapes/shape_plot.h"

namespace pagefit {

class IndicatorPlot;
class MacPlot;
class StatementList;

/// The modes, or the motion at the cursor, moving on the geometry; with their MAC and the mode indicator.
class ShapesTab : public QWidget {
public:
    ShapesTab(Document& document, Modelling& modelling);

    /// A shape takes frequencies, and more than one point.
    [[nodiscard]] static bool appliesTo(const OpenDataset& dataset);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    [[nodiscard]] QToolBar* makeBar();
    void addViews(QToolBar& bar);
    void addFile(QMenu& menu, const QString& noun, std::filesystem::path StructureChoice::*file);
    [[nodiscard]] QWidget* makeSide();
    void followModel();
    void listModes();
    void showPair(std::size_t mode, std::size_t partner);
    void showShapes();
    /// A mode of the model from 0 on, or the motion at the cursor, or from -2 downwards one of the other
    /// shapes.
    [[nodiscard]] ShownShape shapeFor(int key) const;

    Document& m_document;
    Modelling& m_modelling;
    std::shared_ptr<const Solution> m_source;
    std::shared_ptr<const Solution> m_fitted;
    std::shared_ptr<const Mesh> m_mesh; ///< once it is needed
    ShapePlot* m_plot;
    MacPlot* m_mac;
    IndicatorPlot* m_indicator;
    QTableView* m_list;
    QStandardItemModel* m_modes;
    QComboBox* m_beside;
    QLabel* m_scaling;
    StatementList* m_statements;
};

} // namespace pagefit
