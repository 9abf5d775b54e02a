#pragma once

#include "ui/panels/verdict.h"

#include <QIcon>
#include <QWidget>

class QLabel;
class QPushButton;

namespace pagefit {

class IconView;

[[nodiscard]] QIcon toneIcon(Tone tone);

/// A statement with its icon, and buttons for its evidence and its remedy.
class StatementRow : public QWidget {
    Q_OBJECT
public:
    /// An answer is only its headline, and has the rest in its tool tip.
    enum class Kind { Answer, Finding };

    explicit StatementRow(Kind kind, const QString& name = {});

    void setStatement(const Statement& statement);
    [[nodiscard]] const Statement& statement() const { return m_statement; }

signals:
    void showClicked(const pagefit::Evidence& evidence, pagefit::Topic topic);
    void remedyClicked(const pagefit::Remedy& remedy);

private:
    Kind m_kind;
    Statement m_statement;
    IconView* m_icon;
    QLabel* m_text;
    QPushButton* m_show;
    QPushButton* m_remedy;
};

} // namespace pagefit
