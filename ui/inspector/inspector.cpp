#include "ui/inspector/inspector.h"

#include "ui/inspector/answer_model.h"
#include "ui/inspector/fit_plot.h"
#include "ui/inspector/plane_plot.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

namespace pagefit {
namespace {

QString pageFactsText(const Fit& fit, std::size_t page)
{
    if (fit.status[page] == PageStatus::NonFinite)
        return "No answer: the input holds NaN or Inf.";
    QStringList facts{QString("rank %1 of %2").arg(fit.rank[page]).arg(fit.shape.columns)};
    if (!std::isnan(fit.cond[page]))
        facts.append("condition " + numberText(fit.cond[page], 2));
    if (!std::isnan(fit.digits(page)))
        facts.append(countText(static_cast<std::size_t>(fit.digits(page)), "digit"));
    QString text = fit.status[page] == PageStatus::Failed ? "Failed the check" : "Passed the check";
    if (fit.excited[page] == 0)
        text += " · " + unexcitedText(fit.options);
    else if (fit.rowsUsed(page) < fit.shape.rows)
        text += " · " + countText(fit.rowsUsed(page)) + " of " + countText(fit.shape.rows) + " used";
    return text + '\n' + facts.join(" · ");
}

} // namespace

Inspector::Inspector(Document& document)
    : m_document(document), m_page(new InspectedPage(document, this)),
      m_title(new ElidedLabel({}, "heading")), m_outputs(new QComboBox), m_residual(plainLabel({}, "muted")),
      m_facts(wrappedLabel()), m_answer(plainTable("answer"))
{
    setProperty("role", "surface");
    m_title->setObjectName("pageTitle");
    m_outputs->setObjectName("inspectedOutput");
    m_outputs->setAccessibleName("Output");
    m_outputs->setFocusPolicy(Qt::TabFocus);
    m_outputs->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_outputs->setMinimumContentsLength(8);
    m_facts->setObjectName("pageFacts");
    m_facts->setContentsMargins(10, 4, 10, 6);
    m_facts->setToolTip(
        plainToolTip("The condition is that of A with unit-norm columns. The digits are those "
                     "of X that rounding cannot have touched; noise shows in the ± errors."));
    setUpAnswer();

    QBoxLayout* layout = columnOf({makeHeading(),
                                   {new FitPlot(document, *m_page), 1},
                                   {new PlanePlot(document, *m_page), 1},
                                   m_answer,
                                   m_facts},
                                  0, QMargins());
    layout->insertSpacing(3, 4);
    setLayout(layout);

    connect(m_outputs, &QComboBox::currentIndexChanged, m_page, [this](int index) {
        m_page->chooseOutput(index > 0 ? std::optional<std::size_t>(index - 1) : std::nullopt);
    });
    connect(&document, &Document::datasetChanged, this, &Inspector::listOutputs);
    connect(m_page, &InspectedPage::changed, this, &Inspector::describePage);
}

QLayout* Inspector::makeHeading()
{
    QBoxLayout* title = rowOf({{m_title, 1}}, 0);
    for (const int step : {-1, 1}) {
        auto* button = new QToolButton;
        button->setObjectName(step < 0 ? "previousPage" : "nextPage");
        button->setIcon(themedIcon(step < 0 ? "previous" : "next"));
        button->setToolTip(step < 0 ? "Previous page (←)" : "Next page (→)");
        button->setAccessibleName(button->toolTip());
        button->setAutoRepeat(true);
        connect(button, &QToolButton::clicked, this, [this, step] { m_document.view().stepPage(step); });
        title->addWidget(button);
    }
    return columnOf({title, rowOf({{m_outputs, 1}, {m_residual, 1}}, 10)}, 2, QMargins(10, 4, 6, 2));
}

void Inspector::setUpAnswer()
{
    m_answer->setModel(new AnswerModel(m_document, m_answer));
    m_answer->setSelectionMode(QAbstractItemView::NoSelection);
    m_answer->setFocusPolicy(Qt::NoFocus);
    QHeaderView* header = m_answer->horizontalHeader();
    header->hide();
    header->setStretchLastSection(false);
    header->setResizeContentsPrecision(20);
    header->setSectionResizeMode(QHeaderView::ResizeToContents);
    header->setSectionResizeMode(AnswerModel::NameColumn, QHeaderView::Stretch);
    m_answer->setTextElideMode(Qt::ElideMiddle);
    connect(m_answer->model(), &QAbstractItemModel::modelReset, this, [this] {
        m_answer->clearSpans();
        for (int row = 0; row < m_answer->model()->rowCount();
             row += static_cast<int>(m_document.dataset()->batch().shape.columns) + 1)
            m_answer->setSpan(row, 0, 1, AnswerModel::ColumnCount);
    });
    m_answer->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 3);
}

void Inspector::listOutputs()
{
    const Batch& batch = m_document.dataset()->batch();
    m_outputs->clear();
    m_outputs->addItem("Worst output");
    for (const Channel& output : batch.outputs)
        m_outputs->addItem(toQString(output.name));
    m_outputs->setVisible(batch.outputs.size() > 1);
    const std::size_t lines = std::min<std::size_t>((batch.shape.columns + 1) * batch.shape.outputs, 6);
    m_answer->setFixedHeight(static_cast<int>(lines) * m_answer->verticalHeader()->defaultSectionSize() + 2);
}

void Inspector::describePage()
{
    const std::optional<std::size_t> page = m_document.view().page();
    m_title->setText(page ? pageText(m_document.dataset()->batch(), *page) : "No page is selected");
    m_outputs->setEnabled(m_document.solution() != nullptr);
    m_residual->clear();
    m_facts->clear();
    if (!m_page->isReady())
        return;
    const Fit& fit = *m_page->solution().fit;
    m_residual->setText("residual " + percentText(fit.relres[*page * fit.shape.outputs + m_page->output()]));
    m_facts->setText(pageFactsText(fit, *page));
}

} // namespace pagefit
