#include "ui/import/response_page.h"

#include "ui/import/forms.h"
#include "ui/import/response_preview.h"

#include <QComboBox>
#include <QFormLayout>
#include <QStandardItemModel>

namespace pagefit {

ResponsePage::ResponsePage(const Source& source, ArrayChoice choice, ResponseOffer offer, QWidget* parent)
    : QWidget(parent), m_source(std::make_shared<const Source>(source)), m_choice(std::move(choice)),
      m_offer(std::move(offer)), m_table(new QStandardItemModel(this)), m_parts(new QComboBox),
      m_axis(new QComboBox), m_unit(new QComboBox), m_preview(new ResponsePreview), m_outcome(wrappedLabel()),
      m_details(wrappedLabel({}, "muted"))
{
    m_outcome->setObjectName("responseOutcome");
    m_details->setAlignment(Qt::AlignTop);
    m_details->setMinimumHeight(2 * fontMetrics().lineSpacing());
    setLayout(columnOf({{rowOf({{makeTable(), 1}, {m_preview, 1}}), 1}, makeFields(), m_outcome, m_details},
                       -1, QMargins()));
    connect(m_table, &QStandardItemModel::itemChanged, this, &ResponsePage::followTick);
    for (const QComboBox* box : {m_parts, m_axis, m_unit})
        connect(box, &QComboBox::currentIndexChanged, this, &ResponsePage::check);
}

QWidget* ResponsePage::makeTable()
{
    m_table->setHorizontalHeaderLabels({"Response", "Size", "Taken for"});
    for (const ResponseCandidate& candidate : m_offer.candidates) {
        auto* name = new QStandardItem(toQString(candidate.name));
        name->setCheckable(true);
        m_table->appendRow({name, new QStandardItem(toQString(sizesText(candidate.shape))),
                            new QStandardItem(toQString(candidate.meaning))});
    }
    for (const std::size_t row : m_offer.chosen)
        m_table->item(static_cast<int>(row))->setCheckState(Qt::Checked);
    QTableView* view = tickTable("responseArrays", m_table, 7 * fontMetrics().height() / 4);
    view->setAccessibleName("Arrays and columns");
    view->setEditTriggers(QAbstractItemView::NoEditTriggers);
    fitColumns(*view);
    return view;
}

QLayout* ResponsePage::makeFields()
{
    // In the order of Parts.
    m_parts->addItems({"as their names say, or else real and imaginary", "real and imaginary parts",
                       "the real part and minus the imaginary part", "a ratio and degrees",
                       "a ratio and radians", "decibels and degrees", "decibels and radians"});
    m_parts->setCurrentIndex(m_choice.parts ? static_cast<int>(*m_choice.parts) + 1 : 0);
    constexpr int mostAxes = 1000;
    m_axis->addItem("found by its name");
    for (const ResponseCandidate& candidate : m_offer.candidates)
        if (candidate.canBeAxis && m_axis->count() < mostAxes)
            m_axis->addItem(toQString(candidate.name), toQString(candidate.name));
    m_unit->addItem("as the file says");
    for (const char* unit : {"Hz", "kHz", "MHz", "GHz", "rad/s", "rpm"})
        m_unit->addItem(unit, unit);
    for (const auto& [box, typed] :
         {std::pair{m_axis, toQString(m_choice.axis)}, {m_unit, toQString(m_choice.axisUnit)}})
        if (!typed.isEmpty()) {
            if (box->findData(typed) < 0)
                box->addItem(typed, typed);
            box->setCurrentIndex(box->findData(typed));
        }
    for (const auto& [title, box] : {std::pair{"Parts", m_parts}, {"Axis", m_axis}, {"Unit", m_unit}}) {
        box->setObjectName(QString("response") + title);
        box->setAccessibleName(title);
    }
    m_axis->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_axis->setMinimumContentsLength(22);
    auto* form = new QFormLayout;
    form->addRow(plainLabel("Two real columns are", "muted"), rowOf({m_parts, {}}));
    form->addRow(plainLabel("Frequencies", "muted"),
                 rowOf({m_axis, plainLabel("Unit", "muted"), m_unit, {}}));
    return form;
}

/// The order of the ticks pairs the parts.
void ResponsePage::followTick(const QStandardItem* item)
{
    const auto row = static_cast<std::size_t>(item->row());
    std::erase(m_offer.chosen, row);
    if (item->checkState() == Qt::Checked)
        m_offer.chosen.push_back(row);
    m_choice.response.clear();
    for (const std::size_t chosen : m_offer.chosen)
        m_choice.response += (m_choice.response.empty() ? "" : ",") + m_offer.candidates[chosen].name;
    m_offer.settled = false;
    check();
}

ArrayChoice ResponsePage::choice() const
{
    return {.axis = m_axis->currentData().toString().toStdString(),
            .layout = m_choice.layout,
            .response = m_choice.response,
            .parts = m_parts->currentIndex() > 0
                         ? std::optional(static_cast<Parts>(m_parts->currentIndex() - 1))
                         : std::nullopt,
            .axisUnit = m_unit->currentData().toString().toStdString()};
}

void ResponsePage::showEvent(QShowEvent* event)
{
    QWidget::showEvent(event);
    if (!m_response)
        check();
}

void ResponsePage::check()
{
    m_reader.cancel();
    m_response.reset();
    m_preview->setResponse(nullptr);
    m_details->clear();
    Q_EMIT changed();
    if (m_choice.response.empty() && !m_offer.settled) {
        restate(*m_outcome,
                "Tick the response: a complex array, or a real part or magnitude and then its partner.",
                "heading");
        return;
    }
    const auto isPart = [this](std::size_t row) { return m_offer.candidates[row].canBeAxis; };
    if (!m_offer.settled && std::ranges::count_if(m_offer.chosen, isPart) % 2 == 1) {
        restate(*m_outcome, "Tick its imaginary part or its phase too.", "heading");
        return;
    }
    m_reader.start(
        "Reading",
        [source = m_source, chosen = choice()](const Progress& /*progress*/) {
            return importResponse(*source, {chosen});
        },
        [this](const Input& input) {
            m_response = input.finished;
            m_preview->setResponse(m_response.get());
            restate(*m_outcome,
                    countText(m_response->hertz.size(), "line") + " of " +
                        countText(m_response->inputs.size(), "input") + " and " +
                        countText(m_response->outputs.size(), "output"),
                    "heading");
            QStringList notes;
            std::ranges::transform(input.notes, std::back_inserter(notes), toQString);
            m_details->setText(notes.mid(0, 3).join(' '));
            Q_EMIT changed();
        },
        [this](const std::exception_ptr& failure) {
            restate(*m_outcome, problemText(*m_source, failure), "error");
        });
}

} // namespace pagefit
