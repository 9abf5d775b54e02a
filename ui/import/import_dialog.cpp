#include "ui/import/import_dialog.h"

#include "ui/import/channel_form.h"
#include "ui/import/pages_form.h"
#include "ui/import/points_form.h"
#include "ui/import/recording_page.h"
#include "ui/import/response_page.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QDialogButtonBox>
#include <QGridLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QTabWidget>

namespace pagefit {

ImportDialog::ImportDialog(Source source, const ImportSettings& settings, QWidget* parent,
                           std::optional<std::size_t> memoryLimit)
    : QDialog(parent), m_source(std::move(source)), m_initial(settings), m_tabs(new QTabWidget),
      m_pages(new PagesForm(m_source, settings.arrays)), m_channels(new ChannelForm(settings)),
      m_points(new PointsForm(settings.structure)), m_problem(plainLabel({}, "error"))
{
    setObjectName("importDialog");
    const std::size_t files = m_source.files.size();
    setWindowTitle("Import " + (files == 0   ? "the example"
                                : files == 1 ? fromPath(m_source.files.front().filename())
                                             : countText(files, "file")));
    m_tabs->setObjectName("importTabs");
    m_tabs->setDocumentMode(true);
    m_tabs->setTabBarAutoHide(true);
    m_tabs->addTab(m_pages, "&Pages");
    if (settings.recording || holdsTimeSeries(m_source)) {
        m_recording = new RecordingPage(m_source, memoryLimit, *m_points);
        m_recording->setChoice(settings.recording.value_or(RecordingChoice()));
        m_tabs->addTab(m_recording, "&Recording");
        if (settings.recording || (!m_pages->plan() && looksLikeRecording(m_source)))
            m_tabs->setCurrentIndex(1);
        connect(m_recording, &RecordingPage::changed, this, &ImportDialog::refresh);
    }
    if (ResponseOffer offer = m_pages->plan() && settings.arrays.response.empty()
                                  ? ResponseOffer()
                                  : responseOffer(m_source, settings.arrays);
        !offer.candidates.empty()) {
        m_response = new ResponsePage(m_source, settings.arrays, std::move(offer));
        m_tabs->addTab(m_response, "&Finished response");
        if (!settings.recording && holdsResponse(m_source, settings.arrays))
            m_tabs->setCurrentWidget(m_response);
        connect(m_response, &ResponsePage::changed, this, &ImportDialog::refresh);
    }

    auto* buttons = new QDialogButtonBox;
    buttons->addButton("Cancel", QDialogButtonBox::RejectRole);
    m_import = buttons->addButton("Import", QDialogButtonBox::AcceptRole);
    m_import->setObjectName("importButton");
    m_import->setProperty("role", "primary");
    m_problem->setObjectName("importProblem");
    auto* grid = new QGridLayout(this);
    grid->setHorizontalSpacing(fontMetrics().height());
    grid->addWidget(m_tabs, 0, 0, 2, 1);
    grid->addWidget(plainLabel("Names, units and gains", "heading"), 0, 1);
    grid->addLayout(columnOf({{m_channels, 2}, {m_points, 3}}), 1, 1);
    grid->addWidget(m_problem, 2, 0);
    grid->addWidget(buttons, 2, 1);
    grid->setColumnStretch(0, 1);
    grid->setRowStretch(1, 1);
    // Only a button that is in the dialog already can be its default.
    m_import->setDefault(true);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_tabs, &QTabWidget::currentChanged, this, &ImportDialog::refresh);
    connect(m_pages, &PagesForm::changed, this, &ImportDialog::refresh);
    connect(m_channels, &ChannelForm::changed, this, &ImportDialog::refresh);
    refresh();
}

bool ImportDialog::showsRecording() const
{
    return m_tabs->currentWidget() == m_recording;
}

void ImportDialog::refresh()
{
    ChannelForm::Groups groups;
    if (showsRecording()) {
        groups = {m_recording->inputs(), m_recording->outputs()};
    } else if (m_tabs->currentWidget() == m_response) {
        if (const auto& response = m_response->response())
            groups = {response->inputs, response->outputs};
    } else if (const std::optional<PagePlan>& plan = m_pages->plan()) {
        groups = {plan->inputs, plan->outputs, {plan->axis}};
    }
    const bool chosen = !groups[0].empty();
    if (chosen)
        m_channels->setChannels(groups);
    m_channels->setEnabled(chosen);
    m_points->setVisible(showsRecording() && chosen && !m_recording->outputs().empty());
    m_problem->setText(chosen ? m_channels->problem() : QString());
    m_import->setEnabled(chosen && (!showsRecording() || m_recording->isValid()) &&
                         m_problem->text().isEmpty());
    if (m_acceptWhenChecked && !m_recording->isChecking()) {
        m_acceptWhenChecked = false;
        m_import->click();
    }
}

void ImportDialog::keyPressEvent(QKeyEvent* event)
{
    const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    m_acceptWhenChecked = enter && showsRecording() && m_recording->isChecking();
    QDialog::keyPressEvent(event);
}

ImportSettings ImportDialog::settings() const
{
    ImportSettings settings = m_initial;
    if (showsRecording()) {
        settings.recording = m_recording->choice();
        settings.structure = m_points->choice();
        settings.arrays = {};
    } else if (m_tabs->currentWidget() == m_response) {
        settings.arrays = m_response->choice();
        settings = settingsOfResponse(settings);
    } else if (const std::optional<PagePlan>& plan = m_pages->plan()) {
        settings.recording.reset();
        settings.structure.roving.reset();
        settings.arrays = plan->choice;
    }
    m_channels->applyTo(settings);
    return settings;
}

} // namespace pagefit
