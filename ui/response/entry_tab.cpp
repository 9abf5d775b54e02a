#include "ui/response/entry_tab.h"

#include "ui/document/document.h"
#include "ui/document/preferences.h"
#include "ui/response/dialogs.h"
#include "ui/response/entry_plot.h"
#include "ui/style/text.h"

#include <QComboBox>
#include <QMenu>
#include <QToolBar>
#include <QToolButton>

namespace pagefit {
namespace {

/// Lists groups of about equal size, and then each channel alone.
std::vector<ChannelSpan> fillPicker(QComboBox& picker, const std::vector<Channel>& channels,
                                    const QString& plural, std::size_t most)
{
    picker.clear();
    std::vector<ChannelSpan> choices;
    if (channels.size() > 1 && most > 1)
        choices = channelGroups(channels.size(), most);
    for (const ChannelSpan group : choices)
        picker.addItem(choices.size() == 1
                           ? "all " + plural
                           : QString("%1 %2–%3").arg(plural).arg(group.first + 1).arg(group.end()));
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        picker.addItem(toQString(channels[channel].name));
        choices.push_back({channel, 1});
    }
    picker.view()->setMinimumWidth(picker.view()->sizeHintForColumn(0) + picker.fontMetrics().height());
    return choices;
}

int placeAmong(const std::vector<ChannelSpan>& choices, ChannelSpan span)
{
    const auto found = std::ranges::find(choices, span);
    return found == choices.end() ? -1 : static_cast<int>(found - choices.begin());
}

} // namespace

EntryTab::EntryTab(Document& document, const QString& key, std::size_t mostInputs,
                   PlotLimits Presentation::*limits)
    : m_document(document), m_key(key), m_mostInputs(mostInputs), m_limits(limits), m_bar(new QToolBar),
      m_inputPicker(new QComboBox), m_outputPicker(new QComboBox)
{
    m_bar->setObjectName(key + "Bar");
    connect(&document, &Document::analysisChanged, this, [this] {
        const Analysis& analysis = m_document.analysis();
        if (m_drawnLimits != limitsOf(analysis))
            refreshPlots();
    });
}

void EntryTab::restoreSwitches(const Preferences& preferences)
{
    for (QAction* action : m_switches)
        action->setChecked(preferences.value(m_key + '/' + action->text(), action->isChecked()).toBool());
}

void EntryTab::saveSwitches(Preferences& preferences) const
{
    for (const QAction* action : m_switches)
        preferences.setValue(m_key + '/' + action->text(), action->isChecked());
}

void EntryTab::addPickers()
{
    m_outputPicker->setObjectName(m_key + "Outputs");
    m_outputPicker->setAccessibleName("Outputs shown");
    m_inputPicker->setObjectName(m_key + "Inputs");
    m_inputPicker->setAccessibleName("Inputs shown");
    m_outputPicker->setPlaceholderText("outputs");
    m_inputPicker->setPlaceholderText("inputs");
    for (QComboBox* picker : {m_outputPicker, m_inputPicker}) {
        picker->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        picker->setMaximumWidth(8 * fontMetrics().height());
        picker->setToolTip(picker->accessibleName());
        connect(picker, &QComboBox::activated, this, [this] {
            m_overview = false;
            showEntries(m_inputChoices[std::max(m_inputPicker->currentIndex(), 0)],
                        m_outputChoices[std::max(m_outputPicker->currentIndex(), 0)]);
        });
        m_pickerActions.append(m_bar->addWidget(picker));
    }
    m_back = m_bar->addAction("All", this, [this] { showAll(); });
    m_back->setToolTip("Back to the matrix (Backspace)");
    m_back->setShortcut(Qt::Key_Backspace);
    m_bar->addSeparator();
}

QAction* EntryTab::addSwitch(QWidget& holder, const QString& text, const QString& tip,
                             bool ResponseSettings::*setting)
{
    QAction* action = holder.addAction(text);
    action->setCheckable(true);
    action->setChecked(m_settings.*setting);
    action->setToolTip(tip);
    connect(action, &QAction::toggled, this, [this, setting](bool on) {
        m_settings.*setting = on;
        refreshPlots();
    });
    m_switches.append(action);
    return action;
}

QMenu* EntryTab::addMenu(const QString& text)
{
    auto* menu = new QMenu(text, this);
    m_bar->addAction(menu->menuAction());
    static_cast<QToolButton*>(m_bar->widgetForAction(menu->menuAction()))
        ->setPopupMode(QToolButton::InstantPopup);
    return menu;
}

QMenu* EntryTab::addAxesMenu()
{
    QMenu* menu = addMenu("Axes");
    addSwitch(*menu, "Wrap the phase", "Keep the phase within ±180°", &ResponseSettings::wrapped);
    addSwitch(*menu, "Outputs on one axis", "Draw the outputs over one another", &ResponseSettings::together);
    menu->addSeparator();
    menu->addAction("Axis limits…", this, [this] {
        if (m_document.dataset())
            editAxisLimits(m_document, m_settings, m_limits, this);
    });
    return menu;
}

void EntryTab::nameButtons()
{
    for (QAction* action : m_bar->actions())
        if (!action->text().isEmpty())
            m_bar->widgetForAction(action)->setObjectName(action->text());
}

void EntryTab::showScene(std::shared_ptr<const ResponseScene> scene, const QString& whyEmpty)
{
    m_settings.scene = std::move(scene);
    m_settings.whyEmpty = whyEmpty;
    if (m_settings.scene)
        listChannels(*m_settings.scene);
    else
        refreshPlots();
}

void EntryTab::listChannels(const ResponseScene& scene)
{
    const auto inputsBefore = std::exchange(
        m_inputChoices, fillPicker(*m_inputPicker, scene.data.response.inputs, "inputs", m_mostInputs));
    const auto outputsBefore =
        std::exchange(m_outputChoices,
                      fillPicker(*m_outputPicker, scene.data.response.outputs, "outputs", mostChannelsShown));
    // Whoever compares two imports wants to stay on the same entry.
    if (inputsBefore == m_inputChoices && outputsBefore == m_outputChoices)
        return showEntries(m_settings.inputs, m_settings.outputs);
    m_matrix = {m_inputChoices.front(), m_outputChoices.front()};
    showAll();
}

void EntryTab::showAll()
{
    m_overview = m_mostInputs > 1 && m_settings.isLarge();
    showEntries(m_matrix.first, m_matrix.second);
}

void EntryTab::showEntries(ChannelSpan inputs, ChannelSpan outputs)
{
    m_settings.inputs = inputs;
    m_settings.outputs = outputs;
    m_inputPicker->setCurrentIndex(m_overview ? -1 : placeAmong(m_inputChoices, inputs));
    m_outputPicker->setCurrentIndex(m_overview ? -1 : placeAmong(m_outputChoices, outputs));
    refreshPlots();
}

void EntryTab::enlarge(std::size_t column, ChannelSpan outputs)
{
    m_overview = false;
    if (m_settings.inputs.count > 1 || m_settings.outputs != outputs)
        m_matrix = {m_settings.inputs, m_settings.outputs};
    showEntries({column, 1}, outputs);
}

void EntryTab::refreshPlots()
{
    m_drawnLimits = limitsOf(m_document.analysis());
    const PlotLimits& typed = std::get<PlotLimits>(m_drawnLimits);
    m_settings.magnitudeLimits = typed.scale == m_settings.scale() ? typed.magnitude : AxisLimits();
    m_settings.phaseLimits = typed.phase;
    for (Plot* plot : findChildren<Plot*>())
        plot->refresh();
    m_pickerActions[0]->setVisible(m_outputChoices.size() > 1);
    m_pickerActions[1]->setVisible(m_inputChoices.size() > 1);
    m_back->setVisible(
        m_mostInputs > 1 && !m_overview &&
        (m_settings.isLarge() || m_matrix != std::pair(m_settings.inputs, m_settings.outputs)));
    updateControls();
}

} // namespace pagefit
