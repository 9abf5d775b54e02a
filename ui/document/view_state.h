#pragma once

#include "compute/findings/residuals.h"
#include "ui/reduce/trace.h"

#include <QObject>

class QMenu;

namespace pagefit {

class Plot;

/// What a drag with the left button does in a plot.
enum class DragTool { Zoom, Pan, Band };

/// What all views share: the selection, the visible pages and the way they are shown.
class ViewState : public QObject {
    Q_OBJECT
public:
    /// Null before a file is open.
    [[nodiscard]] const std::shared_ptr<const PageAxis>& axis() const { return m_axis; }
    /// Shows all pages of a new batch, with nothing selected.
    void reset(std::shared_ptr<const PageAxis> axis);

    [[nodiscard]] std::optional<std::size_t> page() const { return m_page; }
    [[nodiscard]] std::optional<std::size_t> row() const { return m_row; }
    /// Both pan to the page if it is out of sight.
    void selectPage(std::size_t page) { selectCell(page, m_row); }
    void selectCell(std::size_t page, std::optional<std::size_t> row);
    /// The same for a user who wants a close look at it.
    void inspect(std::size_t page, std::optional<std::size_t> row);
    void selectRow(std::optional<std::size_t> row);
    void stepPage(std::ptrdiff_t steps);

    /// In keys of the page axis.
    [[nodiscard]] Extent range() const { return m_range; }
    [[nodiscard]] Extent fullRange() const;
    /// Moves or shortens the range to lie within fullRange().
    void setRange(Extent range);

    [[nodiscard]] bool logAxis() const { return m_logAxis; }
    [[nodiscard]] bool canUseLogAxis() const;
    void setLogAxis(bool on);

    /// Whether unexcited pages are greyed and left out of the figures.
    [[nodiscard]] PageCover cover() const { return m_cover; }
    void setCover(PageCover cover);

    [[nodiscard]] DragTool tool() const { return m_tool; }
    void setTool(DragTool tool);

signals:
    void selectionChanged();
    void inspectionWanted();
    /// Of range() or logAxis().
    void rangeChanged();
    void coverChanged();
    void toolChanged();
    /// Asks every plot to show all its data.
    void zoomReset();
    /// Plain text on what is under the cursor; empty when it leaves.
    void hovered(const QString& text);
    /// Lets others add to the context menu of a plot.
    void plotMenuOpening(pagefit::Plot* plot, QMenu* menu);

private:
    [[nodiscard]] double toScale(double key) const;
    [[nodiscard]] double fromScale(double value) const;

    std::shared_ptr<const PageAxis> m_axis;
    std::optional<std::size_t> m_page;
    std::optional<std::size_t> m_row;
    Extent m_range{0, 1};
    bool m_logAxis = false;
    PageCover m_cover = PageCover::Excited;
    DragTool m_tool = DragTool::Zoom;
};

} // namespace pagefit
