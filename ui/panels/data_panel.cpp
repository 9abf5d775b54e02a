#include "ui/panels/data_panel.h"

#include "compute/pages/places.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QAction>

namespace pagefit {
namespace {

QString channelNames(const std::vector<Channel>& channels)
{
    constexpr std::size_t most = 4;
    QStringList names;
    for (const Channel& channel : std::span(channels).first(channels.size() > most ? 2 : channels.size()))
        names.append(channelText(channel));
    if (channels.size() > most)
        names.append("… " + channelText(channels.back()));
    return names.join(", ");
}

QList<std::pair<QString, QString>> datasetFacts(const OpenDataset& dataset)
{
    const Batch& batch = dataset.batch();
    const Shape shape = batch.shape;
    const ImportSettings& settings = dataset.input.settings;
    QString pages = countText(shape.pages, "page");
    if (settings.arrays.layout && !settings.recording)
        pages +=
            settings.arrays.layout == Layout::PagesFirst ? ", stored pages first" : ", stored pages last";
    const auto matrix = [&](std::size_t columns, const QString& names) {
        return countText(shape.rows) + " × " + countText(columns) + ": " + names;
    };
    QList<std::pair<QString, QString>> facts{
        {"P", pages},
        {"A", matrix(shape.columns, batch.toeplitz ? "Hermitian Toeplitz" : channelNames(batch.inputs))},
        {"B", matrix(shape.outputs, channelNames(batch.outputs))}};
    if (dataset.isFinished())
        facts = {facts[0], {"In", channelNames(batch.inputs)}, {"Out", channelNames(batch.outputs)}};
    if (batch.references > 0)
        facts.append({"Z", matrix(batch.references, "reference of the closed loop")});
    if (batch.hasAxis)
        facts[0].second += ", " + toQString(describeAxis(batch));
    return facts;
}

} // namespace

DataPanel::DataPanel(Document& document, QAction& editImport)
    : m_document(document), m_title(new ElidedLabel({}, "heading", Qt::ElideMiddle)),
      m_recognised(wrappedLabel()), m_facts(wrappedLabel()), m_notes(wrappedLabel({}, "muted")),
      m_choices(columnOf({}, 2))
{
    m_recognised->setObjectName("recognised");
    m_facts->setObjectName("dataFacts");
    m_facts->setTextFormat(Qt::RichText);
    QPushButton* edit = smallButton("Import settings…", "Change arrays, layout, gains, names and units");
    scrollIn(this, frameOf(columnOf({m_title, m_recognised, edit, m_choices, m_facts, m_notes, {}}, 6,
                                    QMargins(10, 4, 10, 8))));

    connect(edit, &QPushButton::clicked, &editImport, &QAction::trigger);
    addChoice({"time", "all"}, "use the whole recording", [](const Analysis& analysis, const Batch&) {
        const auto time = analysis.import.recording ? analysis.import.recording->spectrum.time : std::nullopt;
        return time ? "Time: " + numberText(time->low, 6) + " to " + numberText(time->high, 6) + " s"
                    : QString();
    });
    addChoice({"band", "auto"}, "find the excited pages automatically",
              [](const Analysis& analysis, const Batch& batch) {
                  return analysis.options.band ? "Band: " + bandText(batch, *analysis.options.band)
                                               : QString();
              });
    addChoice({"ignore", "none"}, "count the ignored lines again",
              [](const Analysis& analysis, const Batch& batch) {
                  const std::vector<Band>& ignored = analysis.options.ignored;
                  return ignored.empty()
                             ? QString()
                             : "Ignored: " + bandText(batch, ignored.front()) +
                                   (ignored.size() > 1 ? " and " + countText(ignored.size() - 1) + " more"
                                                       : "");
              });
    addChoice(
        {"errors", "noise"}, "take the bands from the noise", [](const Analysis& analysis, const Batch&) {
            return QString(analysis.options.errors == FitOptions().errors ? "" : "Bands from the scatter");
        });
    connect(&document, &Document::datasetChanged, this, [this, edit] {
        edit->setVisible(m_document.dataset()->source != nullptr);
        describeDataset();
    });
}

void DataPanel::describeDataset()
{
    const OpenDataset& dataset = *m_document.dataset();
    // What follows the comma in an example's title is among the facts below.
    m_title->setText(m_document.analysis().files.empty() ? dataset.title.section(',', 0, 0) : dataset.title);
    QStringList paths;
    for (const auto& file : m_document.analysis().files)
        paths.append(fromPath(file));
    m_title->setToolTip(plainToolTip(paths.isEmpty() ? dataset.title : paths.join('\n')));

    const Provenance* provenance = methodOf(dataset.batch());
    m_recognised->setVisible(provenance != nullptr);
    if (provenance != nullptr) {
        m_recognised->setText(toQString(provenance->recognised));
        m_recognised->setToolTip(plainToolTip(toQString(provenance->reason)));
    }

    QString table = "<table>";
    for (const auto& [name, fact] : datasetFacts(dataset))
        table += "<tr><td style='padding: 1px 6px 1px 0'><b>" + name +
                 "</b></td><td style='padding: 1px 0'>" + fact.toHtmlEscaped() + "</td></tr>";
    m_facts->setText(table + "</table>");

    QStringList notes;
    for (const std::string& note : dataset.input.notes)
        notes.append(toQString(note));
    if (!dataset.axis->followsBatchAxis())
        notes.append("The axis repeats a value or is not finite, so the plots run along the page number.");
    m_notes->setText(notes.join('\n'));
    m_notes->setVisible(!notes.isEmpty());
}

void DataPanel::addChoice(const Edit& clearing, const char* tip,
                          QString (*describe)(const Analysis&, const Batch&))
{
    QLabel* text = wrappedLabel();
    QPushButton* clear = smallButton("Clear", QString("Clear this, and ") + tip);
    clear->setObjectName("clear " + toQString(clearing.setting));
    QWidget* line = frameOf(rowOf({{text, 1}, clear}, -1, QMargins()));
    m_choices->addWidget(line);
    connect(clear, &QPushButton::clicked, this,
            [this, remedy = Remedy{tip, {clearing}}] { m_document.applyRemedy(remedy); });
    connect(&m_document, &Document::analysisChanged, this, [this, text, line, describe] {
        text->setText(m_document.dataset() ? describe(m_document.analysis(), m_document.dataset()->batch())
                                           : QString());
        line->setVisible(!text->text().isEmpty());
    });
}

} // namespace pagefit
