#pragma once

#include "io/import/pages/plan.h"

#include <QWidget>

class QButtonGroup;
class QCheckBox;
class QComboBox;
class QLabel;
class QLayout;

namespace pagefit {

class ArrayTable;
class NumberField;

/// The part of the import dialog for files that hold pages: the choice of A, B, the layout, the axis
/// and the weights.
class PagesForm : public QWidget {
    Q_OBJECT
public:
    /// Ticks what the choice and the names settle, and guesses nothing else. `source` must outlive the form.
    PagesForm(const Source& source, const ArrayChoice& choice, QWidget* parent = nullptr);

    /// Nothing until the choice can be imported.
    [[nodiscard]] const std::optional<PagePlan>& plan() const { return m_plan; }

signals:
    void changed();

private:
    [[nodiscard]] QWidget* makeArrayView();
    [[nodiscard]] QLayout* makeFields();
    void showChoice(const ArrayChoice& choice);
    void tickByName(const ArrayChoice& choice);
    void followTick(int column, bool ticked);
    [[nodiscard]] ArrayChoice choice() const;
    void check();
    void describeLayouts();

    const Source& m_source;
    std::optional<Layout> m_layout; ///< as the user chose it
    std::optional<PagePlan> m_plan;
    bool m_touchedA = false;
    bool m_touchedB = false;
    ArrayTable* m_table;
    QButtonGroup* m_layouts;
    QComboBox* m_axis;
    QWidget* m_evenAxis;
    NumberField* m_start;
    NumberField* m_step;
    QComboBox* m_weights;
    QCheckBox* m_oneA;
    QCheckBox* m_toeplitz;
    QLabel* m_outcome;
    QLabel* m_details;
};

} // namespace pagefit
