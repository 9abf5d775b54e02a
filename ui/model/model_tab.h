#pragma once

#include "ui/document/modelling.h"
#include "ui/response/entry_tab.h"

class QCheckBox;
class QLabel;
class QSpinBox;

namespace pagefit {

class ModeList;
class RangeFields;
class StatementList;

/// The model over the data, its modes and its findings. Every choice in it is an undoable edit of the
/// analysis.
class ModelTab : public EntryTab {
public:
    ModelTab(Document& document, Modelling& modelling);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void addEditControls();
    [[nodiscard]] QWidget* makePlot();
    [[nodiscard]] QWidget* makeSide();
    void showOptions();
    void showModel();
    [[nodiscard]] QList<Statement> statements() const;

    template <class Value>
    void setOption(Value ModelOptions::*option, const std::type_identity_t<Value>& value, const QString& what)
    {
        ModelOptions options = document().analysis().model;
        options.*option = value;
        document().setModelOptions(options, what);
    }
    void takeTypedBand();
    void addPole(double hertz);
    void deletePole(std::size_t mode);
    void extendPlotMenu(double hertz, QMenu* menu);

    Modelling& m_modelling;
    std::shared_ptr<const Solution> m_shown;
    RangeFields* m_band;
    QSpinBox* m_order;
    QCheckBox* m_stable;
    QCheckBox* m_delay;
    QCheckBox* m_conjugate;
    QLabel* m_summary;
    ModeList* m_modes;
    StatementList* m_statements;
    QAction* m_adding = nullptr;
    QAction* m_automatic = nullptr;
    QAction* m_again = nullptr;
};

} // namespace pagefit
