#include "ui/response/response_tab.h"

#include "ui/document/preferences.h"
#include "ui/response/bode_plot.h"
#include "ui/response/limit_dialog.h"
#include "ui/response/nyquist_plot.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QComboBox>
#include <QScrollArea>
#include <QStackedWidget>
#include <QToolBar>

namespace pagefit {
namespace {

/// More panels than this each way could not be read.
constexpr std::size_t mostChannelsShown = 4;

/// Lists groups of about equal size, and then each channel alone.
std::vector<ChannelSpan> fillPicker(QComboBox& picker, const std::vector<Channel>& channels,
                                    const QString& plural)
{
    picker.clear();
    std::vector<ChannelSpan> choices;
    const std::size_t groups =
        channels.size() > 1 ? (channels.size() + mostChannelsShown - 1) / mostChannelsShown : 0;
    for (std::size_t group = 0, first = 0; group < groups; ++group) {
        const std::size_t count = (channels.size() - first + groups - group - 1) / (groups - group);
        picker.addItem(groups == 1 ? "all " + plural
                                   : QString("%1 %2–%3").arg(plural).arg(first + 1).arg(first + count));
        choices.push_back({first, count});
        first += count;
    }
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        picker.addItem(toQString(channels[channel].name));
        choices.push_back({channel, 1});
    }
    return choices;
}

int placeAmong(const std::vector<ChannelSpan>& choices, ChannelSpan span)
{
    const auto found = std::ranges::find(choices, span);
    return found == choices.end() ? -1 : static_cast<int>(found - choices.begin());
}

} // namespace

ResponseTab::ResponseTab(Document& document, QWidget* parent)
    : QWidget(parent), m_document(document), m_plots(new QStackedWidget), m_inputPicker(new QComboBox),
      m_outputPicker(new QComboBox)
{
    for (EntryPlot* plot : std::initializer_list<EntryPlot*>{new BodePlot(document, m_settings),
                                                             new NyquistPlot(document, m_settings)}) {
        m_plots->addWidget(scrollIn(new QScrollArea, plot));
        connect(plot, &EntryPlot::entryChosen, this, &ResponseTab::enlarge);
    }
    auto* bar = new QToolBar;
    bar->setObjectName("responseBar");
    addPickers(*bar);
    addSwitches(*bar);
    for (QAction* action : bar->actions())
        if (!action->text().isEmpty())
            bar->widgetForAction(action)->setObjectName(action->text());
    setLayout(columnOf({bar, {m_plots, 1}}, 0, QMargins()));

    connect(&document, &Document::datasetChanged, this, &ResponseTab::listChannels);
    connect(&document, &Document::solutionChanged, this, &ResponseTab::updateControls);
    connect(&document, &Document::analysisChanged, this, [this] {
        if (std::exchange(m_drawnLimits, m_document.analysis().limitLines) !=
            m_document.analysis().limitLines)
            refreshPlots();
    });
    listChannels();
}

void ResponseTab::restoreSwitches(const Preferences& preferences)
{
    for (QAction* action : m_switches)
        if (preferences.value("response/" + action->text(), action->isChecked()).toBool() !=
            action->isChecked())
            action->trigger();
}

void ResponseTab::saveSwitches(Preferences& preferences) const
{
    for (const QAction* action : m_switches)
        preferences.setValue("response/" + action->text(), action->isChecked());
}

void ResponseTab::addPickers(QToolBar& bar)
{
    auto* kind = new QComboBox;
    kind->setObjectName("responseKind");
    kind->setAccessibleName("Kind of plot");
    kind->addItems({"Bode", "Nyquist"});
    connect(kind, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_plots->setCurrentIndex(index);
        updateControls();
    });
    bar.addWidget(kind);

    m_outputPicker->setObjectName("responseOutputs");
    m_outputPicker->setAccessibleName("Outputs shown");
    m_inputPicker->setObjectName("responseInputs");
    m_inputPicker->setAccessibleName("Inputs shown");
    for (QComboBox* picker : {m_outputPicker, m_inputPicker}) {
        picker->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        picker->setMaximumWidth(11 * fontMetrics().height());
        connect(picker, &QComboBox::activated, this, [this] {
            showEntries(m_inputChoices[m_inputPicker->currentIndex()],
                        m_outputChoices[m_outputPicker->currentIndex()]);
        });
        m_pickerActions.append(bar.addWidget(picker));
    }
    m_back = bar.addAction("All", this, [this] { showEntries(m_matrix.first, m_matrix.second); });
    m_back->setToolTip("Back to the matrix (Backspace)");
    m_back->setShortcut(Qt::Key_Backspace);
    bar.addSeparator();
}

void ResponseTab::addSwitches(QToolBar& bar)
{
    m_bodeOnly.append(addSwitch(bar, "dB", "Show the magnitude in decibels", &ResponseSettings::decibels));
    m_bodeOnly.append(addSwitch(bar, "Phase", "Show the unwrapped phase", &ResponseSettings::phase));
    addSwitch(bar, "95%", "Shade the band that holds the true response 95% of the time",
              &ResponseSettings::bands);
    m_bodeOnly.append(addSwitch(bar, "Coherence", "Show the share of each output that the inputs explain",
                                &ResponseSettings::coherence));
    bar.addSeparator();
    m_pin = bar.addAction("Pin", this, &ResponseTab::pin);
    m_pin->setCheckable(true);
    bar.addAction("Limits…", this, [this] { editLimitLines(m_document, this); })
        ->setToolTip("Draw lines at magnitudes of your choice");
}

QAction* ResponseTab::addSwitch(QToolBar& bar, const QString& text, const QString& tip,
                                bool ResponseSettings::*setting)
{
    QAction* action = bar.addAction(text, this, [this, setting](bool on) {
        m_settings.*setting = on;
        refreshPlots();
    });
    action->setCheckable(true);
    action->setChecked(m_settings.*setting);
    action->setToolTip(tip);
    m_switches.append(action);
    return action;
}

void ResponseTab::listChannels()
{
    if (!m_document.dataset())
        return updateControls();
    const Batch& batch = m_document.dataset()->batch();
    const auto inputsBefore =
        std::exchange(m_inputChoices, fillPicker(*m_inputPicker, batch.inputs, "inputs"));
    const auto outputsBefore =
        std::exchange(m_outputChoices, fillPicker(*m_outputPicker, batch.outputs, "outputs"));
    // Whoever compares two imports wants to stay on the same entry.
    if (inputsBefore == m_inputChoices && outputsBefore == m_outputChoices)
        return showEntries(m_settings.inputs, m_settings.outputs);
    m_matrix = {m_inputChoices.front(), m_outputChoices.front()};
    showEntries(m_matrix.first, m_matrix.second);
}

void ResponseTab::showEntries(ChannelSpan inputs, ChannelSpan outputs)
{
    m_settings.inputs = inputs;
    m_settings.outputs = outputs;
    m_inputPicker->setCurrentIndex(placeAmong(m_inputChoices, inputs));
    m_outputPicker->setCurrentIndex(placeAmong(m_outputChoices, outputs));
    refreshPlots();
}

void ResponseTab::enlarge(std::size_t column, std::size_t output)
{
    m_matrix = {m_settings.inputs, m_settings.outputs};
    showEntries({column, 1}, {output, 1});
}

void ResponseTab::pin(bool on)
{
    m_settings.pinned = on ? std::make_shared<const PinnedResponse>(*m_document.solution()) : nullptr;
    refreshPlots();
}

void ResponseTab::updateControls()
{
    const bool bode = m_plots->currentIndex() == 0;
    for (QAction* action : m_bodeOnly)
        action->setEnabled(bode);
    m_pickerActions[0]->setVisible(m_outputChoices.size() > 1);
    m_pickerActions[1]->setVisible(m_inputChoices.size() > 1);
    m_back->setVisible(m_inputChoices.size() > 1 || m_outputChoices.size() > 1);
    m_back->setEnabled(m_settings.showsOneEntry());
    m_pin->setEnabled(m_settings.pinned || m_document.solution());
    m_pin->setToolTip(m_settings.pinned ? plainToolTip("Unpin " + m_settings.pinned->label)
                                        : "Keep this response, and draw it under the next one");
}

void ResponseTab::refreshPlots()
{
    for (EntryPlot* plot : m_plots->findChildren<EntryPlot*>())
        plot->refresh();
    updateControls();
}

} // namespace pagefit
