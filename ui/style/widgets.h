#pragma once

#include <QIcon>
#include <QLabel>
#include <QPushButton>

class QTableView;

/// Small widgets that the panels share. All take plain text.
namespace pagefit {

/// A quiet button beside a sentence. Its object name is its text.
[[nodiscard]] QPushButton* smallButton(const QString& text, const QString& toolTip = {});

/// A label that wraps, even within a long word such as a file's name.
[[nodiscard]] QLabel* wrappedLabel(const QString& text = {}, const char* role = nullptr);

/// A quiet table in which one whole line is selected at a time. Unlike a list, it stays quick with a million.
[[nodiscard]] QTableView* plainTable(const QString& name);

/// One line that is shortened to fit, and never widens its panel.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const QString& text = {}, const char* role = nullptr,
                         Qt::TextElideMode mode = Qt::ElideRight);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Qt::TextElideMode m_mode;
};

/// An icon that stays sharp on any screen and follows the theme.
class IconView : public QWidget {
public:
    explicit IconView(int size, QIcon icon = {});
    void setIcon(QIcon icon);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QIcon m_icon;
};

/// Makes the type of a widget larger by a factor.
void enlargeType(QWidget& widget, double factor);

} // namespace pagefit
