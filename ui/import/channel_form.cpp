#include "ui/import/channel_form.h"

#include "ui/import/number_field.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QGridLayout>

#include <cmath>

namespace pagefit {

ChannelForm::ChannelForm(ImportSettings settings, QWidget* parent)
    : QScrollArea(parent), m_initial(std::move(settings))
{
    setFixedWidth(20 * fontMetrics().height());
    QLabel* hint =
        wrappedLabel("These can be typed once the inputs and outputs are chosen, now or later.", "muted");
    hint->setAlignment(Qt::AlignTop);
    scrollIn(this, hint);
}

ChannelForm::Entry& ChannelForm::entryFor(Group group, std::size_t index, const std::string& name)
{
    const auto repeats = std::ranges::count(std::span(m_groups[group]).first(index), name, &Channel::name);
    const auto [place, isNew] = m_entries.try_emplace({group, group == Axis ? "" : name, repeats});
    Entry& entry = place->second;
    if (isNew && m_entriesMade[group]++ == index) {
        const std::vector<Channel>& typed = group == Inputs ? m_initial.inputs : m_initial.outputs;
        const std::vector<double>& gains = group == Inputs ? m_initial.gainsA : m_initial.gainsB;
        entry.typed = group == Axis ? m_initial.axis : index < typed.size() ? typed[index] : Channel();
        entry.gain = group != Axis && index < gains.size() ? gains[index] : 1;
    }
    return entry;
}

void ChannelForm::setChannels(const Groups& groups)
{
    if (groups == m_groups)
        return;
    m_groups = groups;
    m_shown = {};
    auto* sheet = new QWidget;
    auto* grid = new QGridLayout(sheet);
    grid->setContentsMargins(0, 0, 0, 0);
    for (int column = 1; const auto& [title, stretch] : {std::pair{"Name", 5}, {"Unit", 2}, {"Gain", 3}}) {
        grid->addWidget(plainLabel(title, "muted"), 0, column);
        grid->setColumnStretch(column++, stretch);
    }
    for (const Group group : {Inputs, Outputs, Axis})
        for (std::size_t index = 0; index < m_groups[group].size(); ++index)
            addRow(*grid, group, index);
    grid->setRowStretch(grid->rowCount(), 1);
    setWidget(sheet);
}

void ChannelForm::addRow(QGridLayout& grid, Group group, std::size_t index)
{
    const Channel& channel = m_groups[group][index];
    Entry* entry = m_shown[group].emplace_back(&entryFor(group, index, channel.name));
    const QString title = group == Axis ? "Axis" : (group == Inputs ? "A" : "B") + QString::number(index + 1);
    const int row = grid.rowCount();
    grid.addWidget(plainLabel(title, "muted"), row, 0);
    const auto addField = [&](QLineEdit* field, int column, const char* what) {
        field->setObjectName(what + title);
        field->setAccessibleName(what + (" of " + title));
        field->setMinimumWidth(2 * fontMetrics().height());
        grid.addWidget(field, row, column);
    };
    for (const auto part : {&Channel::name, &Channel::unit}) {
        auto* field = new QLineEdit(toQString(entry->typed.*part));
        field->setPlaceholderText(toQString(channel.*part));
        connect(field, &QLineEdit::textChanged, this,
                [entry, part](const QString& text) { entry->typed.*part = text.simplified().toStdString(); });
        addField(field, part == &Channel::name ? 1 : 2, part == &Channel::name ? "name" : "unit");
    }
    if (group == Axis)
        return;
    auto* gain = new NumberField(1);
    gain->setValue(entry->gain);
    gain->setToolTip("A calibration factor. The values in the file are multiplied by it.");
    connect(gain, &QLineEdit::textChanged, this, [this, entry, gain] {
        entry->gain = gain->value();
        Q_EMIT changed();
    });
    addField(gain, 3, "gain");
}

QString ChannelForm::problem() const
{
    for (const Group group : {Inputs, Outputs})
        for (std::size_t index = 0; index < m_shown[group].size(); ++index)
            if (const double gain = m_shown[group][index]->gain; !std::isfinite(gain) || gain == 0)
                return QString("The gain of %1%2 must be a number other than 0, such as 2.5 or 1e-3.")
                    .arg(group == Inputs ? 'A' : 'B')
                    .arg(index + 1);
    return {};
}

void ChannelForm::applyTo(ImportSettings& settings) const
{
    const auto collect = [&](Group group, std::vector<Channel>& channels, std::vector<double>& gains) {
        channels.clear();
        gains.clear();
        for (const Entry* entry : m_shown[group]) {
            channels.push_back(entry->typed);
            gains.push_back(entry->gain);
        }
        if (std::ranges::count(channels, Channel()) == std::ssize(channels))
            channels.clear();
        if (std::ranges::count(gains, 1.0) == std::ssize(gains))
            gains.clear();
    };
    collect(Inputs, settings.inputs, settings.gainsA);
    collect(Outputs, settings.outputs, settings.gainsB);
    if (!m_shown[Axis].empty())
        settings.axis = m_shown[Axis].front()->typed;
}

} // namespace pagefit
