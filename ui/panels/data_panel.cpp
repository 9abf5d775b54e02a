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
    const ImportSettings& settings = dataset.imported.settings;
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
    if (batch.references > 0)
        facts.append({"Z", matrix(batch.references, "reference of the closed loop")});
    if (batch.hasAxis)
        facts[0].second += ", " + toQString(describeAxis(batch));
    return facts;
}

} // namespace

DataPanel::DataPanel(Document& document, QAction& editImport)
    : m_document(document), m_title(new ElidedLabel({}, "heading", Qt::ElideMiddle)), m_facts(wrappedLabel()),
      m_notes(wrappedLabel({}, "muted")), m_band(wrappedLabel()),
      m_clearBand(smallButton("Clear", "Find the excited pages automatically"))
{
    m_facts->setObjectName("dataFacts");
    m_facts->setTextFormat(Qt::RichText);
    QPushButton* edit = smallButton("Import settings…", "Change arrays, layout, gains, names and units");
    scrollIn(this, frameOf(columnOf({m_title, m_facts, rowOf({{m_band, 1}, m_clearBand}), edit, m_notes, {}},
                                    6, QMargins(10, 4, 10, 8))));

    connect(edit, &QPushButton::clicked, &editImport, &QAction::trigger);
    connect(m_clearBand, &QPushButton::clicked, this, [this] { m_document.setBand({}); });
    connect(&document, &Document::analysisChanged, this, &DataPanel::describeBand);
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

    QString table = "<table>";
    for (const auto& [name, fact] : datasetFacts(dataset))
        table += "<tr><td style='padding: 1px 6px 1px 0'><b>" + name +
                 "</b></td><td style='padding: 1px 0'>" + fact.toHtmlEscaped() + "</td></tr>";
    m_facts->setText(table + "</table>");

    QStringList notes;
    for (const std::string& note : dataset.imported.notes)
        notes.append(toQString(note));
    if (!dataset.axis->followsBatchAxis())
        notes.append("The axis repeats a value or is not finite, so the plots run along the page number.");
    m_notes->setText(notes.join('\n'));
    m_notes->setVisible(!notes.isEmpty());
}

void DataPanel::describeBand()
{
    const std::optional<Band>& band = m_document.analysis().options.band;
    m_band->setVisible(band.has_value());
    m_clearBand->setVisible(band.has_value());
    if (band && m_document.dataset())
        m_band->setText("Band: " + bandText(m_document.dataset()->batch(), *band));
}

} // namespace pagefit
