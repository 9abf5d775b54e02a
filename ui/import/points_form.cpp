#include "ui/import/points_form.h"

#include "compute/base/errors.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QComboBox>
#include <QHeaderView>
#include <QTableWidget>
#include <QToolTip>

namespace pagefit {

PointsForm::PointsForm(StructureChoice choice)
    : m_choice(std::move(choice)), m_roving(new QComboBox), m_table(new QTableWidget)
{
    m_roving->setObjectName("roving");
    m_roving->setAccessibleName("What moves from run to run");
    // After the first, in the order of Roving.
    m_roving->addItems({"The runs' own nodes tell what moves", "The hammer moves from run to run",
                        "The sensors move from run to run", "The runs are repeats"});
    m_roving->setCurrentIndex(m_choice.roving ? 1 + static_cast<int>(*m_choice.roving) : 0);
    m_table->setObjectName("pointTable");
    m_table->setAccessibleName("Nodes and directions");
    m_table->setToolTip("A node and a direction, such as 12+Z or 3-X");
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->horizontalHeader()->setDefaultSectionSize(7 * fontMetrics().horizontalAdvance('0'));
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    m_table->verticalHeader()->setMaximumWidth(16 * fontMetrics().horizontalAdvance('0'));
    m_table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setLayout(
        columnOf({plainLabel("Points, for mode shapes", "heading"), m_roving, {m_table, 1}}, -1, QMargins()));

    connect(m_roving, &QComboBox::activated, this, [this](int index) {
        m_choice.roving = index == 0 ? std::nullopt : std::optional(static_cast<Roving>(index - 1));
        m_choice.inputPoints = m_choice.outputPoints = {};
        fillTable();
        Q_EMIT changed();
    });
    // The table is filled anew, which must wait until its editor has closed.
    connect(m_table, &QTableWidget::cellChanged, this, &PointsForm::takeCell, Qt::QueuedConnection);
}

void PointsForm::setChannels(const Source& source, const RecordingChoice& chosen)
{
    const RecordingChoice channels{.inputs = chosen.inputs, .outputs = chosen.outputs, .axes = chosen.axes};
    if (std::exchange(m_channels, channels) == channels && !m_runs.empty())
        return;
    m_runs.clear();
    m_names.clear();
    try {
        const std::vector<RecordedChannel> inputs = findChannels(source, chosen.inputs, chosen.axes);
        const std::vector<RecordedChannel> outputs = findChannels(source, chosen.outputs, chosen.axes);
        for (const auto* side : {&inputs, &outputs})
            for (const RecordedChannel& channel : *side)
                m_names.append(toQString(channel.channel.name));
        if (!inputs.empty() && !outputs.empty()) {
            m_runs = pointsOfRuns(inputs, outputs);
            std::ignore = withChoice(m_runs, m_choice);
        }
    } catch (const InputError&) {
        m_choice.inputPoints = m_choice.outputPoints = {};
    }
    if (m_runs.size() == 1) {
        m_choice.roving.reset();
        m_roving->setCurrentIndex(0);
    }
    m_roving->setVisible(m_runs.size() > 1);
    fillTable();
}

void PointsForm::fillTable()
{
    const QSignalBlocker quiet(m_table);
    std::vector<RunPoints> runs = m_runs.empty() ? m_runs : withChoice(m_runs, m_choice);
    const bool roving = !runs.empty() && !routeOf(m_runs, m_choice).empty();
    runs.resize(roving ? runs.size() : std::min<std::size_t>(runs.size(), 1));
    m_table->setRowCount(static_cast<int>(runs.size()));
    m_table->setColumnCount(runs.empty() ? 0 : static_cast<int>(m_names.size()));
    // As in the form of names above.
    for (int column = 0; column < m_table->columnCount(); ++column) {
        const auto inputs = static_cast<int>(runs.front().inputs.size());
        auto* heading = new QTableWidgetItem(column < inputs ? "A" + QString::number(column + 1)
                                                             : "B" + QString::number(column + 1 - inputs));
        heading->setToolTip(plainToolTip(m_names[column]));
        m_table->setHorizontalHeaderItem(column, heading);
    }
    m_table->verticalHeader()->setVisible(roving);
    for (int row = 0; const RunPoints& run : runs) {
        m_table->setVerticalHeaderItem(row, new QTableWidgetItem(toQString(run.origin)));
        for (int column = 0; const auto* side : {&run.inputs, &run.outputs})
            for (const Point point : *side)
                m_table->setItem(
                    row, column++,
                    new QTableWidgetItem(point.node == 0 ? QString() : toQString(pointName(point))));
        ++row;
    }
}

void PointsForm::takeCell(int row, int column)
{
    std::vector<RunPoints> runs = withChoice(m_runs, m_choice);
    const bool isInput = std::cmp_less(column, runs.front().inputs.size());
    const auto side = isInput ? &RunPoints::inputs : &RunPoints::outputs;
    const std::size_t channel = column - (isInput ? 0 : runs.front().inputs.size());
    const QString text = m_table->item(row, column)->text().remove(' ');
    try {
        const std::vector<Point> typed = pointsNamed(std::array{text.isEmpty() ? "0" : text.toStdString()});
        // A channel that stays is typed once, and a range fills the rows below.
        const bool roves = m_table->rowCount() > 1 && moves(runs, side);
        runs.resize(roves ? runs.size() : 1);
        for (std::size_t index = 0, run = roves ? row : 0; index < typed.size() && run < runs.size();
             ++index, ++run)
            (runs[run].*side)[channel] = typed[index];
        std::vector<std::string>& names = isInput ? m_choice.inputPoints : m_choice.outputPoints;
        names.clear();
        for (const RunPoints& run : runs)
            std::ranges::transform(run.*side, std::back_inserter(names), pointName);
    } catch (const InputError& error) {
        QToolTip::showText(m_table->mapToGlobal(m_table->rect().center()),
                           plainToolTip(toQString(error.cause())), m_table);
    }
    fillTable();
    Q_EMIT changed();
}

} // namespace pagefit
