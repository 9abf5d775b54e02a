#pragma once

#include "ui/response/response_settings.h"

#include <QWidget>

class QAction;
class QComboBox;
class QStackedWidget;
class QToolBar;

namespace pagefit {

class Document;
class EntryPlot;
class Preferences;

/// The entries of X as frequency responses, and the controls for how they are shown.
class ResponseTab : public QWidget {
    Q_OBJECT
public:
    explicit ResponseTab(Document& document, QWidget* parent = nullptr);

    void restoreSwitches(const Preferences& preferences);
    void saveSwitches(Preferences& preferences) const;

private:
    void addPickers(QToolBar& bar);
    void addSwitches(QToolBar& bar);
    QAction* addSwitch(QToolBar& bar, const QString& text, const QString& tip,
                       bool ResponseSettings::*setting);
    void listChannels();
    void showEntries(ChannelSpan inputs, ChannelSpan outputs);
    void enlarge(std::size_t column, std::size_t output);
    void pin(bool on);
    void updateControls();
    void refreshPlots();

    Document& m_document;
    ResponseSettings m_settings;
    std::pair<ChannelSpan, ChannelSpan> m_matrix; ///< the inputs and outputs that were shown before enlarging
    std::vector<ChannelSpan> m_inputChoices;
    std::vector<ChannelSpan> m_outputChoices;
    std::vector<double> m_drawnLimits;

    QStackedWidget* m_plots;
    QComboBox* m_inputPicker;
    QComboBox* m_outputPicker;
    QList<QAction*> m_pickerActions;
    QList<QAction*> m_switches;
    QList<QAction*> m_bodeOnly;
    QAction* m_back = nullptr;
    QAction* m_pin = nullptr;
};

} // namespace pagefit
