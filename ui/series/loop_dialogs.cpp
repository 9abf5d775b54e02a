#include "io/analysis/setting_names.h"
#include "io/analysis/settings.h"
#include "ui/series/series_views.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QLineEdit>

namespace pagefit {
namespace {

/// Fields for settings as they are typed on the command line. Only those that the user changed are applied.
class SettingsDialog : public QDialog {
public:
    SettingsDialog(Document& document, const QString& title, QWidget* parent)
        : QDialog(parent), m_document(document)
    {
        setWindowTitle(title);
        setObjectName("settingsDialog");
    }

    /// Once all fields are there, so that the first has the focus.
    void ask()
    {
        setLayout(columnOf(
            {m_form, m_problem, dialogButtons(this, QDialogButtonBox::Ok | QDialogButtonBox::Cancel)}));
        open();
    }

    /// `value` makes the setting of what was typed.
    void addText(const QString& label, const char* setting, const QString& text, const QString& hint,
                 const std::function<QString(QString)>& value)
    {
        auto* field = new QLineEdit(text);
        field->setPlaceholderText(hint);
        field->setMinimumWidth(44 * fontMetrics().horizontalAdvance('0'));
        add(label, setting, field, [=] { return value(field->text().trimmed()); });
    }

    void addChoice(const QString& label, const char* setting, const QStringList& texts,
                   const QStringList& values, int chosen)
    {
        auto* box = new QComboBox;
        box->addItems(texts);
        box->setCurrentIndex(chosen);
        add(label, setting, box, [=] { return values[box->currentIndex()]; });
    }

    void accept() override
    {
        std::vector<Edit> edits;
        for (const auto& [setting, before, value] : m_fields)
            if (value() != before)
                edits.push_back({setting, value().toStdString()});
        try {
            m_document.change(edited(m_document.analysis(), edits), "change " + windowTitle().toLower());
            QDialog::accept();
        } catch (const InputError&) {
            m_problem->setText(failureText(std::current_exception()));
        }
    }

private:
    void add(const QString& label, const char* setting, QWidget* field, const std::function<QString()>& value)
    {
        field->setObjectName(setting);
        m_form->addRow(label, field);
        m_fields.emplace_back(setting, value(), value);
    }

    Document& m_document;
    QFormLayout* m_form = new QFormLayout;
    QLabel* m_problem = wrappedLabel({}, "error");
    std::vector<std::tuple<std::string, QString, std::function<QString()>>> m_fields;
};

auto unlessEmpty(const QString& word)
{
    return [word](const QString& text) { return text.isEmpty() ? word : text; };
}

template <class Choice>
QStringList wordsOfChoice()
{
    return toQString(settingChoices<Choice>()).split('|');
}

} // namespace

void editLoopSettings(Document& document, QWidget* parent)
{
    const Analysis& analysis = document.analysis();
    auto* dialog = new SettingsDialog(document, "Loop and rotor", parent);
    dialog->addText("Your &limit on the peak", "peak-limit",
                    analysis.loop.peakLimit ? QString::number(*analysis.loop.peakLimit) : QString(),
                    "none; a ratio such as 3, for |S| of each axis", unlessEmpty("none"));
    if (document.dataset()->batch().references > 0)
        dialog->addChoice(
            "The &reference is", "inject",
            {"added to the input", "added to the sensor", "a set point, from which the sensor is subtracted"},
            wordsOfChoice<Injection>(), static_cast<int>(analysis.options.injection));
    else if (document.dataset()->isFinished() || analysis.loop.role)
        dialog->addChoice("This &response is", "as",
                          {"no part of a loop", "the open loop L", "the sensitivity S", "the closed loop T"},
                          QStringList{"none"} + wordsOfChoice<LoopRole>(),
                          analysis.loop.role ? 1 + static_cast<int>(*analysis.loop.role) : 0);
    dialog->addText("&Speed", "speed", toQString(analysis.import.speed),
                    "from the file or the tones; or rpm, or a name", unlessEmpty("auto"));
    if (const auto& recording = analysis.import.recording)
        dialog->addChoice("&Unbalance and run-out", "tones", {"are taken out", "are kept"},
                          wordsOfChoice<Tones>(), static_cast<int>(recording->spectrum.tones));
    QStringList planes;
    std::ranges::transform(analysis.model.planes, std::back_inserter(planes), toQString);
    dialog->addText("&Planes, for the whirl", "planes", planes.join(','),
                    "by the names; or outputs as 1:2,3:4", unlessEmpty("auto"));
    dialog->ask();
}

void ignoreLines(Document& document, QWidget* parent)
{
    QString earlier;
    for (const Band band : document.analysis().options.ignored)
        earlier += QString("%1:%2,").arg(band.low, 0, 'g', 17).arg(band.high, 0, 'g', 17);
    auto* dialog = new SettingsDialog(document, "Ignored lines", parent);
    dialog->addText("&From : to", "ignore", {}, "such as 49:51",
                    [earlier](const QString& text) { return text.isEmpty() ? text : earlier + text; });
    dialog->ask();
}

} // namespace pagefit
