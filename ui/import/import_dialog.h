#pragma once

#include "io/analysis.h"

#include <QDialog>

namespace pagefit {

/// Lets the user say how the arrays of a source become a batch: which are A, B and the axis, the layout,
/// gains, names and units. OK is enabled once the choice is a valid one.
class ImportDialog : public QDialog {
    Q_OBJECT

public:
    /// Starts from `settings`, and proposes what they leave open.
    ImportDialog(Source source, const ImportSettings& settings, QWidget* parent = nullptr);
    ~ImportDialog() override;

    [[nodiscard]] ImportSettings settings() const;

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace pagefit
