#pragma once

#include "ui/response/response_settings.h"

#include <QWidget>

class QAction;
class QComboBox;
class QMenu;
class QToolBar;

namespace pagefit {

class Document;
class Preferences;

/// What the tabs that draw responses share: a bar that picks the entries, and how they are shown.
class EntryTab : public QWidget {
    Q_OBJECT
public:
    void restoreSwitches(const Preferences& preferences);
    void saveSwitches(Preferences& preferences) const;
    void enlarge(std::size_t column, ChannelSpan outputs);

protected:
    /// `key` names it in the preferences. At most `mostInputs` stand side by side.
    EntryTab(Document& document, const QString& key, std::size_t mostInputs,
             PlotLimits Presentation::*limits);

    [[nodiscard]] Document& document() const { return m_document; }
    [[nodiscard]] ResponseSettings& settings() { return m_settings; }
    [[nodiscard]] QToolBar& bar() const { return *m_bar; }

    void addPickers();
    /// To the bar, or to a menu.
    QAction* addSwitch(QWidget& holder, const QString& text, const QString& tip,
                       bool ResponseSettings::*setting);
    QMenu* addMenu(const QString& text);
    /// With the wrapping of the phase, the sharing of axes, and their limits.
    QMenu* addAxesMenu();
    /// Gives each button of the bar its text as its object name.
    void nameButtons();

    void showScene(std::shared_ptr<const ResponseScene> scene, const QString& whyEmpty = {});
    /// Whether all entries are to be shown as one map, as those of a large matrix are at first.
    [[nodiscard]] bool showsOverview() const { return m_overview; }
    void refreshPlots();
    virtual void updateControls() {}

private:
    void showAll();
    /// Of the axes, with the user's lines.
    using Limits = std::tuple<PlotLimits, std::vector<double>, std::string, std::optional<double>>;

    [[nodiscard]] Limits limitsOf(const Analysis& analysis) const
    {
        return {analysis.view.*m_limits, analysis.limitLines, analysis.limitQuantity,
                analysis.loop.peakLimit};
    }
    void listChannels(const ResponseScene& scene);
    void showEntries(ChannelSpan inputs, ChannelSpan outputs);

    Document& m_document;
    QString m_key;
    std::size_t m_mostInputs;
    ResponseSettings m_settings;
    std::pair<ChannelSpan, ChannelSpan> m_matrix; ///< the inputs and outputs that were shown before enlarging
    bool m_overview = false;
    std::vector<ChannelSpan> m_inputChoices;
    std::vector<ChannelSpan> m_outputChoices;
    PlotLimits Presentation::*m_limits;
    Limits m_drawnLimits;

    QToolBar* m_bar;
    QComboBox* m_inputPicker;
    QComboBox* m_outputPicker;
    QList<QAction*> m_pickerActions;
    QList<QAction*> m_switches;
    QAction* m_back = nullptr;
};

} // namespace pagefit
