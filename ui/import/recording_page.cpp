#include "ui/import/recording_page.h"

#include "compute/estimate/estimate.h"
#include "compute/estimate/recording.h"
#include "compute/pages/places.h"
#include "io/import/structure/import_roving.h"
#include "ui/import/axes_choice.h"
#include "ui/import/channel_table.h"
#include "ui/import/forms.h"
#include "ui/import/points_form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QScrollArea>

namespace pagefit {
namespace {

/// Such as "u*", which has no row of its own unless it was chosen before.
bool isTypedStack(const std::string& name)
{
    return name.find('*', name.starts_with(everyFile) ? 1 : 0) != std::string::npos;
}

void listStacksOfVariables(const Source& source, const std::vector<std::string>& names,
                           const std::vector<std::string>& axes, std::vector<RecordedChannel>& listed)
{
    for (const std::string& name : names) {
        try {
            if (isTypedStack(name))
                for (RecordedChannel& channel : findChannels(source, {&name, 1}, axes))
                    if (std::ranges::count(listed, channel.typedName, &RecordedChannel::typedName) == 0)
                        listed.push_back(std::move(channel));
        } catch (const InputError&) {
            // The user ticks others.
        }
    }
}

/// Turns names such as "data[2-4]" into those of single channels, and drops what names none.
std::vector<std::string> singleChannelNames(const Source& source, const std::vector<std::string>& names,
                                            const std::vector<RecordedChannel>& listed,
                                            const std::vector<std::string>& axes)
{
    std::vector<std::string> single;
    for (const std::string& name : names) {
        try {
            for (const RecordedChannel& channel : findChannels(source, {&name, 1}, axes))
                for (const RecordedChannel& row : listed)
                    if (row.runs.front() == channel.runs.front() &&
                        (row.runs == channel.runs || (!isTypedStack(name) && !isTypedStack(row.typedName))))
                        single.push_back(row.typedName);
        } catch (const InputError&) {
            // The user ticks another.
        }
    }
    return single;
}

constexpr const char* leftToMethod = "automatic";

/// Offers some numbers, takes any that matches, and is otherwise left to the method.
QComboBox* numberChoice(const QStringList& usual, const QString& pattern)
{
    auto* box = new QComboBox;
    box->setEditable(true);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setCompleter(nullptr);
    box->addItems(QStringList{leftToMethod} + usual);
    box->setValidator(new QRegularExpressionValidator(QRegularExpression(pattern + '|' + leftToMethod), box));
    return box;
}

struct TrialImport {
    QString outcome; ///< what was recognised, and any fault that the samples show
    QString details;
    double rate = 0;
};

/// Recognising a test signal takes all the samples.
TrialImport tryImport(const Source& source, const ImportSettings& settings,
                      std::optional<std::size_t> memoryLimit, const Progress& progress)
{
    const Input imported = sampleRecording(source, settings, progress, memoryLimit);
    const Batch& batch = imported.batch;
    QStringList outcome{toQString(batch.provenance->recognised)};
    for (const Finding& finding : batch.findings)
        if (finding.severity != Severity::Note)
            outcome.append(toQString(finding.headline));
    QStringList details;
    if (batch.shape.rows <= batch.shape.columns)
        details.append("With no more rows than inputs, any data fit exactly.");
    if (batch.provenance->automatic)
        details.append(toQString(batch.provenance->reason));
    std::ranges::transform(imported.notes, std::back_inserter(details), toQString);
    const QString pages = countText(batch.shape.rows, "row") + " · " + countText(batch.shape.pages, "page") +
                          ", " + toQString(describeAxis(batch));
    return {outcome.mid(0, 3).join(" · "), pages + '\n' + details.join(' '), imported.recording->rate};
}

} // namespace

RecordingPage::RecordingPage(const Source& source, std::optional<std::size_t> memoryLimit, PointsForm& points)
    : m_points(points), m_source(std::make_shared<const Source>(source)), m_memoryLimit(memoryLimit),
      m_table(new ChannelTable(this)),
      m_view(tickTable("recordingChannels", m_table, 2 * fontMetrics().height())), m_method(new QComboBox),
      m_rate(new QLineEdit),
      m_segment(numberChoice({"256", "512", "1024", "2048", "4096", "8192", "16384", "32768", "65536"},
                             R"(\d{0,12})")),
      m_overlap(numberChoice({"0", "50", "75"}, R"(\d{0,2}(\.\d*)?)")), m_window(new QComboBox),
      m_detrend(new QComboBox), m_axes(new AxesChoice(source, this)),
      m_filesAsRuns(new QCheckBox("The files are runs of the same channels", this)),
      m_outcome(plainLabel({}, "heading")), m_details(plainLabel({}, "muted"))
{
    m_view->setAccessibleName("Channels");
    m_view->setItemDelegate(new ChannelDelegate(*m_table));
    m_view->setTextElideMode(Qt::ElideMiddle);
    m_view->setMinimumSize(52 * fontMetrics().height(), 21 * fontMetrics().height());
    setLayout(columnOf({{m_view, 1}, makeSettings(), makeMessages()}, -1, QMargins()));

    connect(m_table, &ChannelTable::rolesChanged, this, &RecordingPage::check);
    connect(m_rate, &QLineEdit::textChanged, this, &RecordingPage::check);
    // A cut that was made for one method seldom suits another.
    connect(m_method, &QComboBox::activated, this, [this] { showCut({}); });
    for (QComboBox* box : {m_method, m_segment, m_overlap, m_window, m_detrend})
        connect(box, &QComboBox::currentTextChanged, this, &RecordingPage::check);
    connect(m_axes, &AxesChoice::chosen, this, [this] { fillTable(choice()); });
    connect(m_filesAsRuns, &QCheckBox::clicked, this, [this] { fillTable(choice()); });
    connect(&points, &PointsForm::changed, this, &RecordingPage::check);
}

QLayout* RecordingPage::makeSettings()
{
    // A comma is let in and then refused. Dropping it would turn 51,2 into 512.
    m_rate->setValidator(
        new QRegularExpressionValidator(QRegularExpression(R"([\d,]*\.?\d*([eE][+-]?\d*)?)"), m_rate));
    m_method->addItem("Automatic", "auto");
    for (const Method* method : methodTable()) {
        const QString title = toQString(method->title);
        m_method->addItem(title.front().toUpper() + title.mid(1), toQString(method->name));
    }
    m_method->setToolTip("Automatic recognises the test signal, and takes the method that suits it");
    m_window->addItems({leftToMethod, "Hann", "none", "flat top", "exponential"});
    m_window->setToolTip("Hann for noise, none for whole periods of a periodic signal,\nflat top for "
                         "amplitudes of sines, exponential for impacts");
    m_detrend->addItems({"nothing", "the mean", "a straight line"});
    m_filesAsRuns->setObjectName("recordingFilesAsRuns");
    m_filesAsRuns->setVisible(!listChannels(*m_source, {}, true).empty());

    auto* grid = new QGridLayout;
    const auto addField = [&](int row, int column, const QString& title, QWidget* field, const char* name,
                              int span = 1) {
        QLabel* label = plainLabel(title, "muted");
        field->setObjectName(name);
        field->setAccessibleName(title);
        grid->addWidget(label, 2 * row, column, 1, span);
        grid->addWidget(field, 2 * row + 1, column, 1, span);
        grid->setColumnStretch(column, 1);
    };
    addField(0, 0, "Method", m_method, "recordingMethod");
    addField(0, 1, "Sample rate (Hz)", m_rate, "recordingRate");
    addField(1, 0, "Samples in a row", m_segment, "recordingSegment");
    addField(1, 1, "Overlap (%)", m_overlap, "recordingOverlap");
    addField(1, 2, "Window", m_window, "recordingWindow");
    addField(1, 3, "Remove", m_detrend, "recordingDetrend");
    if (m_axes->applies())
        addField(0, 2, "Axes of arrays", m_axes, "recordingAxes", 2);
    else
        m_axes->hide();
    grid->addWidget(m_filesAsRuns, 4, 0, 1, 4);
    return grid;
}

/// Of a fixed height, so that the fields above stay under the pointer as the text changes.
QWidget* RecordingPage::makeMessages()
{
    m_outcome->setObjectName("recordingOutcome");
    m_outcome->setWordWrap(true);
    m_details->setObjectName("recordingDetails");
    m_details->setWordWrap(true);
    m_details->setAlignment(Qt::AlignTop);
    QScrollArea* area =
        scrollIn(new QScrollArea, frameOf(columnOf({m_outcome, {m_details, 1}}, -1, QMargins())));
    area->setFixedHeight(6 * fontMetrics().lineSpacing());
    return area;
}

void RecordingPage::setChoice(const RecordingChoice& choice)
{
    const SpectrumSettings& spectrum = choice.spectrum;
    m_rate->setText(choice.rate ? QString::number(*choice.rate, 'g', QLocale::FloatingPointShortest)
                                : QString());
    m_method->setCurrentIndex(!spectrum.reason.empty() ? 0 : m_method->findData(toQString(spectrum.method)));
    m_time = spectrum.time;
    m_tones = spectrum.tones;
    showCut(spectrum);
    m_detrend->setCurrentIndex(static_cast<int>(spectrum.detrend));
    m_axes->setRoles(choice.axes);
    // A few files with the same names may be the channels of one oscilloscope.
    constexpr std::size_t mostChannelFiles = 4;
    m_filesAsRuns->setChecked(choice.inputs.empty()
                                  ? (m_source->files.size() > mostChannelFiles ||
                                     !forcesAndMotions(listChannels(*m_source, {}, true)).first.empty()) &&
                                        !m_filesAsRuns->isHidden()
                                  : choice.inputs.front().starts_with(everyFile));
    fillTable(choice);
}

void RecordingPage::showCut(const SpectrumSettings& spectrum)
{
    m_segment->setEditText(spectrum.segment ? QString::number(*spectrum.segment) : leftToMethod);
    m_overlap->setEditText(spectrum.overlap ? QString::number(100 * *spectrum.overlap, 'g', 15)
                                            : leftToMethod);
    m_window->setCurrentIndex(spectrum.window ? 1 + static_cast<int>(*spectrum.window) : 0);
}

RecordingChoice RecordingPage::choice() const
{
    const auto& [inputNames, outputNames, referenceNames] = m_table->roles();
    RecordingChoice choice{inputNames, outputNames, referenceNames};
    if (!m_rate->text().isEmpty())
        choice.rate = m_rate->text().toDouble();
    choice.axes = m_axes->roles();
    bool typed = false;
    if (const std::size_t segment = m_segment->currentText().toULongLong(&typed); typed)
        choice.spectrum.segment = segment;
    if (const double percent = m_overlap->currentText().toDouble(&typed); typed)
        choice.spectrum.overlap = percent / 100;
    if (m_window->currentIndex() > 0)
        choice.spectrum.window = static_cast<Window>(m_window->currentIndex() - 1);
    choice.spectrum.method = m_method->currentData().toString().toStdString();
    choice.spectrum.time = m_time;
    choice.spectrum.tones = m_tones;
    choice.spectrum.detrend = static_cast<Detrend>(m_detrend->currentIndex());
    return choice;
}

std::vector<Channel> RecordingPage::inputs() const
{
    return m_table->channelsIn(ChannelTable::Input);
}

std::vector<Channel> RecordingPage::outputs() const
{
    return m_table->channelsIn(ChannelTable::Output);
}

void RecordingPage::fillTable(const RecordingChoice& choice)
{
    std::vector<RecordedChannel> channels = listChannels(*m_source, choice.axes, m_filesAsRuns->isChecked());
    for (const auto* names : {&choice.inputs, &choice.outputs, &choice.references})
        listStacksOfVariables(*m_source, *names, choice.axes, channels);
    const auto single = [&](const auto& names) {
        return singleChannelNames(*m_source, names, channels, choice.axes);
    };
    ChannelTable::Roles roles{single(choice.inputs), single(choice.outputs), single(choice.references)};
    if (choice.inputs.empty() && choice.outputs.empty())
        std::tie(roles[0], roles[1]) = forcesAndMotions(channels);
    m_table->setChannels(std::move(channels), std::move(roles));
    fitColumns(*m_view);
    check();
}

void RecordingPage::check()
{
    m_valid = m_checking = false;
    m_planner.cancel();
    const RecordingChoice chosen = choice();
    m_points.setChannels(*m_source, chosen);
    if (m_table->rowCount() == 0)
        showOutcome(chosen.axes.empty()
                        ? "These files hold no time series."
                        : "No array has these axes. Choose one for time, and at most one for the channels.",
                    "error");
    else if (chosen.inputs.empty() || chosen.outputs.empty())
        showOutcome("Tick at least one input and one output. Shift+click ticks a range.", "heading");
    else {
        showOutcome("Looking at the test signal…", "muted");
        m_checking = true;
        m_planner.start(
            "Checking",
            [source = m_source,
             settings = ImportSettings{.recording = chosen, .structure = m_points.choice()},
             limit = m_memoryLimit](const Progress& progress) {
                return tryImport(*source, settings, limit, progress);
            },
            [this](const TrialImport& trial) {
                showOutcome(trial.outcome, "heading");
                m_details->setText(trial.details);
                m_rate->setPlaceholderText(numberText(trial.rate, 8));
                m_valid = true;
                m_checking = false;
                Q_EMIT changed();
            },
            [this](const std::exception_ptr& failure) {
                showOutcome(problemText(*m_source, failure), "error");
                m_checking = false;
                Q_EMIT changed();
            });
    }
    Q_EMIT changed();
}

void RecordingPage::showOutcome(const QString& text, const char* role)
{
    restate(*m_outcome, text, role);
    m_details->clear();
    m_rate->setPlaceholderText({});
}

} // namespace pagefit
