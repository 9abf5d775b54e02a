#include "ui/import/pages_form.h"

#include "compute/base/wording.h"
#include "io/import/import.h"
#include "io/import/pages/stack.h"
#include "io/source/lookup.h"
#include "ui/import/array_table.h"
#include "ui/import/forms.h"
#include "ui/import/number_field.h"

#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QRadioButton>
#include <QShortcut>

namespace pagefit {
namespace {

enum AxisItem { AxisByName, AxisInSteps };

QString pagesText(const Arrangement& arrangement)
{
    const Shape shape = arrangement.shape;
    return QString(arrangement.oneA ? "%1 with one A %2×%3 and B %2×%4" : "%1 with A %2×%3 and B %2×%4")
        .arg(countText(shape.pages, "page"))
        .arg(shape.rows)
        .arg(shape.columns)
        .arg(shape.outputs);
}

/// Where the names leave a choice, arrays that no file lists are offered first: all files stacked, or the
/// axes reversed.
Sides findSidesOrOffer(const Source& source, const ArrayChoice& choice)
{
    try {
        return findSides(source, choice);
    } catch (const ChoiceNeeded& needed) {
        const std::vector<Edit> edits =
            needed.remedies().empty() ? std::vector<Edit>() : needed.remedies().front().edits;
        if (!choice.a.empty() || edits.size() != 2 || edits[0].setting != "a" ||
            !arraysMeant(source, edits[0].value).empty())
            throw;
        return findSides(source, {.a = edits[0].value, .b = edits[1].value});
    }
}

QString filesUsedText(const Source& source, const Array& array)
{
    if (isRowStack(array))
        return "Experiments are stacked from " +
               toQString(firstFew(
                   array.info.elements.size(),
                   [names = stackedNames(array.info.elements)](std::size_t index) { return names[index]; })) +
               ".";
    const auto isNamesake = [&](const auto& other) {
        return nameWithinFile(other->info) == nameWithinFile(array.info);
    };
    const auto holders = static_cast<std::size_t>(std::ranges::count_if(source.arrays, isNamesake));
    return holders < 2 ? QString()
                       : "Of " + countText(holders, "file") + " with this array, only " +
                             fromPath(array.info.file.filename()) + " is used.";
}

} // namespace

PagesForm::PagesForm(const Source& source, const ArrayChoice& choice, QWidget* parent)
    : QWidget(parent), m_source(source), m_layout(choice.layout), m_table(new ArrayTable(source, this)),
      m_layouts(new QButtonGroup(this)), m_axis(new QComboBox), m_evenAxis(new QWidget),
      m_start(new NumberField(0)), m_step(new NumberField(1)), m_weights(new QComboBox),
      m_oneA(new QCheckBox("A is one matrix for all pages")),
      m_toeplitz(new QCheckBox("A is the first column of a Toeplitz matrix")), m_outcome(plainLabel()),
      m_details(plainLabel({}, "muted"))
{
    m_outcome->setObjectName("pagesOutcome");
    m_outcome->setWordWrap(true);
    m_details->setWordWrap(true);
    m_details->setAlignment(Qt::AlignTop);
    m_details->setMinimumHeight(2 * fontMetrics().lineSpacing());
    setLayout(columnOf({{makeArrayView(), 1}, makeFields(), m_outcome, m_details}, -1, QMargins()));
    showChoice(choice);

    connect(m_table, &ArrayTable::toggled, this, &PagesForm::followTick);
    connect(m_layouts, &QButtonGroup::idClicked, this, [this](int id) {
        m_layout = static_cast<Layout>(id);
        check();
    });
    connect(m_axis, &QComboBox::currentIndexChanged, this, &PagesForm::check);
    connect(m_start, &QLineEdit::textChanged, this, &PagesForm::check);
    connect(m_step, &QLineEdit::textChanged, this, &PagesForm::check);
    connect(m_weights, &QComboBox::currentIndexChanged, this, &PagesForm::check);
    connect(m_oneA, &QCheckBox::toggled, this, &PagesForm::check);
    connect(m_toeplitz, &QCheckBox::toggled, this, &PagesForm::check);
    check();
}

QWidget* PagesForm::makeArrayView()
{
    const int line = fontMetrics().height();
    QTableView* view = tickTable("pagesArrays", m_table, 7 * line / 4);
    view->setAccessibleName("Arrays");
    view->setMinimumSize(50 * line, 10 * line);
    fitColumns(*view);
    connect(view, &QTableView::clicked, m_table, &ArrayTable::toggle);
    new QShortcut(
        Qt::Key_Space, view, [this, view] { m_table->toggle(view->currentIndex()); }, Qt::WidgetShortcut);
    return view;
}

QLayout* PagesForm::makeFields()
{
    auto* form = new QFormLayout;
    for (const Layout layout : {Layout::PagesFirst, Layout::PagesLast}) {
        const bool first = layout == Layout::PagesFirst;
        auto* button = new QRadioButton;
        button->setObjectName(first ? "pagesFirst" : "pagesLast");
        m_layouts->addButton(button, static_cast<int>(layout));
        form->addRow(plainLabel(first ? "Layout" : "", "muted"), button);
    }

    for (const auto& [title, box] : {std::pair{"Axis", m_axis}, {"Weights", m_weights}}) {
        box->setObjectName(QString("pages") + title);
        box->setAccessibleName(title);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumContentsLength(22);
    }
    m_weights->addItem("none");
    m_axis->addItems({"page numbers", "a start and a step"});
    auto* steps = new QHBoxLayout(m_evenAxis);
    steps->setContentsMargins(0, 0, 0, 0);
    for (const auto& [title, field] : {std::pair{"Start", m_start}, {"Step", m_step}}) {
        field->setObjectName(QString("pages") + title);
        field->setAccessibleName(title);
        field->setMaximumWidth(6 * fontMetrics().height());
        steps->addWidget(plainLabel(title, "muted"));
        steps->addWidget(field);
    }
    m_toeplitz->setObjectName("pagesToeplitz");
    form->addRow(plainLabel("Axis", "muted"), rowOf({m_axis, m_evenAxis, {}}));
    m_oneA->setObjectName("pagesOneA");
    form->addRow(plainLabel("Weights", "muted"), rowOf({m_weights, m_oneA, m_toeplitz, {}}));
    return form;
}

void PagesForm::showChoice(const ArrayChoice& choice)
{
    constexpr int mostAxes = 1000;
    for (const auto& array : m_source.arrays) {
        const ArrayInfo& info = array->info;
        const bool chosen = info.name == choice.axis;
        if (chosen || (longAxes(info) == 1 && !info.complex && m_axis->count() < mostAxes))
            m_axis->addItem(toQString(info.name) + " (" + countText(info.size(), "value") + ")",
                            toQString(info.name));
        if (chosen)
            m_axis->setCurrentIndex(m_axis->count() - 1);
        if (info.name == choice.weights || (!info.complex && m_weights->count() < mostAxes))
            m_weights->addItem(toQString(info.name), toQString(info.name));
        if (info.name == choice.weights)
            m_weights->setCurrentIndex(m_weights->count() - 1);
    }
    if (choice.evenAxis && choice.axis.empty()) {
        m_axis->setCurrentIndex(AxisInSteps);
        m_start->setValue(choice.evenAxis->start);
        m_step->setValue(choice.evenAxis->step);
    }
    m_oneA->setChecked(choice.oneA);
    m_toeplitz->setChecked(choice.toeplitz);
    tickByName(choice);
}

void PagesForm::tickByName(const ArrayChoice& choice)
{
    try {
        m_table->setSides(findSidesOrOffer(m_source, choice));
    } catch (const InputError&) {
        // The user ticks the rest.
    }
}

/// A side that the user has not touched follows the other: run2.B goes with run2.A.
void PagesForm::followTick(int column, bool ticked)
{
    (column == ArrayTable::SideA ? m_touchedA : m_touchedB) = true;
    const ArrayChoice chosen = choice();
    if (ticked)
        tickByName({.a = m_touchedA ? chosen.a : "", .b = m_touchedB ? chosen.b : ""});
    m_layout.reset();
    check();
}

ArrayChoice PagesForm::choice() const
{
    ArrayChoice choice{.a = namesOf(m_table->sides().a),
                       .b = namesOf(m_table->sides().b),
                       .axis = m_axis->currentData().toString().toStdString(),
                       .layout = m_layout,
                       .toeplitz = m_toeplitz->isChecked(),
                       .weights = m_weights->currentData().toString().toStdString(),
                       .oneA = m_oneA->isChecked()};
    if (m_axis->currentIndex() == AxisInSteps)
        choice.evenAxis = {m_start->value(), m_step->value()};
    return choice;
}

void PagesForm::check()
{
    const auto& [a, b] = m_table->sides();
    m_plan.reset();
    m_details->clear();
    m_evenAxis->setVisible(m_axis->currentIndex() == AxisInSteps);
    m_oneA->setVisible(m_oneA->isChecked() || (!a.empty() && longAxes(a.front()->info) < 3));
    m_toeplitz->setVisible(m_toeplitz->isChecked() || (a.size() == 1 && longAxes(a.front()->info) < 3));
    try {
        if (a.empty() || b.empty()) {
            restate(*m_outcome,
                    a.empty() ? "Tick the array that holds the inputs, A, of A X ≈ B."
                              : "Tick the array that holds the outputs, B, of A X ≈ B.",
                    "heading");
        } else {
            m_plan = planPages(m_source, choice());
            const Arrangement& arrangement = m_plan->arrangement;
            restate(*m_outcome, pagesText(arrangement), "heading");
            // The first note says what the outcome says.
            QStringList notes{filesUsedText(m_source, *arrangement.b.front().array)};
            notes.removeAll(QString());
            for (const Finding& finding : arrangement.findings)
                notes.append(toQString(finding.headline));
            for (const auto& list : {std::span(arrangement.notes).subspan(1), std::span(m_source.notes)})
                std::ranges::transform(list, std::back_inserter(notes), toQString);
            m_details->setText(notes.mid(0, 3).join(' '));
            if (m_axis->currentIndex() == AxisByName)
                m_axis->setItemText(AxisByName, arrangement.axis
                                                    ? toQString(arrangement.axis->info.name) + ", by its name"
                                                    : "page numbers");
        }
    } catch (const ChoiceNeeded&) {
        restate(*m_outcome, "These arrays can be read in two ways. Choose a layout.", "heading");
    } catch (const InputError&) {
        restate(*m_outcome, problemText(m_source, std::current_exception()), "error");
    }
    describeLayouts();
    Q_EMIT changed();
}

void PagesForm::describeLayouts()
{
    const ArrayChoice chosen = choice();
    const std::optional<Layout> current = m_plan ? m_plan->choice.layout : m_layout;
    m_layouts->setExclusive(false); // so that neither may be checked
    for (const Layout layout : {Layout::PagesFirst, Layout::PagesLast}) {
        QString text = layout == Layout::PagesFirst ? "Pages first, as in NumPy" : "Pages last, as in MATLAB";
        bool possible = false;
        try {
            if (!chosen.a.empty() && !chosen.b.empty()) {
                const PagePlan plan = planPages(m_source, {.a = chosen.a,
                                                           .b = chosen.b,
                                                           .layout = layout,
                                                           .toeplitz = chosen.toeplitz,
                                                           .oneA = chosen.oneA});
                possible = plan.choice.layout == layout;
                text += possible ? ": " + pagesText(plan.arrangement) : QString();
            }
        } catch (const InputError&) {
            text += ": the sizes do not fit";
        }
        QAbstractButton* button = m_layouts->button(static_cast<int>(layout));
        button->setText(text);
        button->setEnabled(possible);
        button->setChecked(current == layout);
    }
    m_layouts->setExclusive(true);
}

} // namespace pagefit
