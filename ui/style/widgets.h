#pragma once

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QIcon>
#include <QLabel>
#include <QPushButton>

#include <optional>

class QScrollArea;
class QTableView;

/// Small widgets that the panels share. All take plain text.
namespace pagefit {

/// A widget or a layout in a row or a column, with its share of the spare room. An empty one takes all of
/// that.
struct BoxItem {
    BoxItem() = default;
    BoxItem(QObject* widgetOrLayout, int share = 0) : content(widgetOrLayout), stretch(share) {}

    QObject* content = nullptr;
    int stretch = 1;
};

/// The style decides a spacing of -1, and margins that are not given.
[[nodiscard]] QBoxLayout* columnOf(std::initializer_list<BoxItem> items, int spacing = -1,
                                   std::optional<QMargins> margins = {});
[[nodiscard]] QBoxLayout* rowOf(std::initializer_list<BoxItem> items, int spacing = -1,
                                std::optional<QMargins> margins = {});
[[nodiscard]] QWidget* frameOf(QLayout* layout, const char* role = nullptr);
/// Makes an area scroll its content up and down, with no frame and no stop for the Tab key.
QScrollArea* scrollIn(QScrollArea* area, QWidget* content);

/// The Enter key of a dialog does not press it.
[[nodiscard]] QPushButton* namedButton(const QString& text, const QString& name, const char* role = nullptr);

/// Buttons that accept or reject a dialog, which is then deleted, and `actions` that do neither.
[[nodiscard]] QDialogButtonBox* dialogButtons(QDialog* dialog, QDialogButtonBox::StandardButtons standard,
                                              std::initializer_list<QPushButton*> actions = {});

/// A quiet button beside a sentence. Its object name is its text.
[[nodiscard]] QPushButton* smallButton(const QString& text, const QString& toolTip = {});

/// A label that wraps, even within a long word such as a file's name.
[[nodiscard]] QLabel* wrappedLabel(const QString& text = {}, const char* role = nullptr);

/// Gives a label its text and another role. See applyTheme().
void restate(QLabel& label, const QString& text, const char* role);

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
