#include "ui/series/series_views.h"

#include "ui/commands/file_dialogs.h"
#include "ui/document/series_session.h"
#include "ui/panels/statement_list.h"
#include "ui/response/response_scene.h"
#include "ui/series/series_plot.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QStandardItemModel>

namespace pagefit {
namespace {

/// As high as its rows, up to `mostRows` of them.
void fitToRows(QTableView& table, int mostRows)
{
    table.setFixedHeight(
        (table.horizontalHeader()->isHidden() ? 0 : table.horizontalHeader()->sizeHint().height()) + 4 +
        std::min(table.model()->rowCount(), mostRows) * table.verticalHeader()->defaultSectionSize());
}

QTableView* textTable(const QString& name)
{
    QTableView* table = plainTable(name);
    table->setModel(new QStandardItemModel(table));
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    return table;
}

void showTextTable(QTableView& table, const TextTable& rows, int mostRows)
{
    auto& model = static_cast<QStandardItemModel&>(*table.model());
    model.clear();
    for (const std::vector<std::string>& row : rows) {
        QStringList texts;
        std::ranges::transform(row, std::back_inserter(texts), toQString);
        if (&row == &rows.front()) {
            model.setHorizontalHeaderLabels(texts);
            continue;
        }
        QList<QStandardItem*> cells;
        for (const QString& text : texts)
            cells.append(new QStandardItem(text));
        if (texts.back() == "pass" || texts.back() == "FAIL")
            cells.back()->setIcon(toneIcon(texts.back() == "pass" ? Tone::Good : Tone::Bad));
        model.appendRow(cells);
    }
    table.resizeColumnsToContents();
    for (int column = 0; column + 1 < model.columnCount(); ++column)
        table.setColumnWidth(column, table.columnWidth(column) + table.fontMetrics().height());
    table.setVisible(model.rowCount() > 0);
    fitToRows(table, mostRows);
}

QList<Statement> acceptanceStatements(const Series& series)
{
    const std::optional<Answer> answer = acceptanceOf(series.members, series.analysis.loop.peakLimit);
    return answer ? QList<Statement>{{answer->tone, toQString(answer->headline) + '.',
                                      toQString(answer->detail)}}
                  : QList<Statement>();
}

QComboBox* namedChoice(const char* name, const QString& title, const QStringList& items = {})
{
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(title);
    box->setToolTip(title);
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    box->addItems(items);
    return box;
}

QPushButton* loopSettingsButton(Document& document)
{
    QPushButton* button =
        smallButton("Loop and rotor…", "Your limit, where the reference is added, the speed and the tones");
    QObject::connect(button, &QPushButton::clicked, button,
                     [&document, button] { editLoopSettings(document, button->window()); });
    return button;
}

class SeriesTab : public QWidget {
public:
    explicit SeriesTab(Document& document)
        : m_session(document.series()),
          m_waterfall(new WaterfallPlot(document)), m_plots{new CampbellPlot(document),
                                                            new TrendPlot(document), m_waterfall,
                                                            new SensitivityPlot(document,
                                                                                "series_sensitivity")},
          m_statements(new StatementList(document))
    {
        auto* stack = new QStackedWidget;
        for (SeriesPlot* plot : m_plots)
            stack->addWidget(plot);
        m_views->setObjectName("seriesViews");
        m_views->setDrawBase(false);
        m_views->setExpanding(false);
        for (const char* title : {"Campbell", "Trends", "Waterfall", "Margins"})
            m_views->addTab(title);
        m_order->setEditable(true);
        m_order->setInsertPolicy(QComboBox::NoInsert);
        m_order->setMinimumContentsLength(8);
        setLayout(columnOf({rowOf({m_views,
                                   m_quantity,
                                   m_output,
                                   m_input,
                                   {},
                                   plainLabel("Order by", "muted"),
                                   m_order,
                                   loopSettingsButton(document)},
                                  8, QMargins(4, 2, 8, 0)),
                            {stack, 1},
                            m_table,
                            m_statements},
                           0, QMargins()));

        connect(m_views, &QTabBar::currentChanged, stack, &QStackedWidget::setCurrentIndex);
        connect(m_views, &QTabBar::currentChanged, this, &SeriesTab::showWords);
        connect(m_quantity, &QComboBox::activated, this, &SeriesTab::listEntries);
        for (QComboBox* picker : {m_input, m_output})
            connect(picker, &QComboBox::activated, this, &SeriesTab::showEntry);
        const auto reorder = [this] {
            if (const std::string by = m_order->currentText().trimmed().toStdString();
                m_shown && by != m_shown->by)
                m_session.setOrder(by);
        };
        connect(m_order, &QComboBox::activated, this, reorder);
        connect(m_order->lineEdit(), &QLineEdit::editingFinished, this, reorder);
        connect(&m_session, &SeriesSession::changed, this, &SeriesTab::showSeries);
    }

private:
    enum View { Campbell, Trends, Waterfall, Margins };

    void showSeries()
    {
        if (std::exchange(m_shown, m_session.series()) != m_session.series()) {
            for (SeriesPlot* plot : m_plots)
                plot->setSeries(m_shown);
            if (!m_shown)
                return;
            m_views->setTabText(Campbell, m_shown->bySpeed() ? "Campbell" : "Modes");
            m_views->setTabVisible(Margins, m_plots[Margins]->hasData());
            m_order->setEditText(toQString(m_shown->by));
            listEntries();
        }
        showWords();
    }

    void listEntries()
    {
        const Response& first = firstOutcomeOf(*m_shown).response;
        if (!first.sensitivity)
            m_quantity->setCurrentIndex(0);
        const Response& response = m_quantity->currentIndex() == 1 ? *first.sensitivity : first;
        for (const auto& [picker, channels] :
             {std::pair{m_input, &response.inputs}, {m_output, &response.outputs}}) {
            const int chosen = picker->currentIndex();
            picker->clear();
            for (const Channel& channel : *channels)
                picker->addItem(toQString(channel.name));
            picker->setCurrentIndex(std::clamp(chosen, 0, picker->count() - 1));
        }
        showEntry();
    }

    void showEntry()
    {
        m_waterfall->setEntry(m_quantity->currentIndex() == 1, m_input->currentIndex(),
                              m_output->currentIndex());
    }

    void showWords()
    {
        if (!m_shown)
            return;
        const int view = m_views->currentIndex();
        m_quantity->setVisible(view == Waterfall && m_plots[Margins]->hasData());
        m_input->setVisible(view == Waterfall && m_input->count() > 1);
        m_output->setVisible(view == Waterfall && m_output->count() > 1);
        // By speed the diagram says it all, and needs the room.
        showTextTable(*m_table,
                      view == Margins                           ? loopTable(*m_shown)
                      : view == Campbell && !m_shown->bySpeed() ? trackTable(*m_shown)
                                                                : TextTable(),
                      7);
        QList<Statement> statements =
            view == Margins || view == Trends ? acceptanceStatements(*m_shown) : QList<Statement>();
        if (view == Campbell)
            for (const std::string& sentence : seriesSentences(*m_shown))
                statements.append({Tone::Note, toQString(sentence)});
        if (!m_session.isCurrent())
            statements.prepend({Tone::Caution, "This is the series from before your last change."});
        m_statements->setStatements(statements);
    }

    SeriesSession& m_session;
    std::shared_ptr<const Series> m_shown;
    WaterfallPlot* m_waterfall;
    std::array<SeriesPlot*, 4> m_plots; ///< in the order of View
    StatementList* m_statements;
    QTabBar* m_views = new QTabBar;
    QTableView* m_table = textTable("seriesTable");
    QComboBox* m_quantity = namedChoice("waterfallQuantity", "Quantity", {"Response", "Sensitivity"});
    QComboBox* m_input = namedChoice("waterfallInput", "Input");
    QComboBox* m_output = namedChoice("waterfallOutput", "Output");
    QComboBox* m_order =
        namedChoice("seriesOrder", "Or type the name of a value in the files", {"speed", "date", "name"});
};

void listMembers(QTableView& table, const SeriesSession& session)
{
    auto& model = static_cast<QStandardItemModel&>(*table.model());
    const std::vector<Member>& members = session.series()->members;
    model.setRowCount(static_cast<int>(members.size()));
    for (int row = 0; const Member& member : members) {
        const Answer verdict = memberVerdict(member);
        auto* item =
            new QStandardItem(toneIcon(verdict.tone), toQString(memberLabel(*session.series(), member)));
        item->setToolTip(
            plainToolTip(toQString(member.name + '\n' + verdict.headline + ' ' + verdict.detail)));
        item->setAccessibleDescription(toQString(verdict.headline));
        model.setItem(row, item);
        if (member.place == session.shownPlace())
            table.selectRow(row);
        ++row;
    }
    fitToRows(table, 8);
}

} // namespace

QWidget* makeMemberList(Document& document)
{
    SeriesSession& session = document.series();
    QTableView* table = textTable("members");
    table->horizontalHeader()->hide();
    table->setTextElideMode(Qt::ElideMiddle);
    QPushButton* add = smallButton("Add…", "Add further measurements to the series");
    QPushButton* remove =
        smallButton("Remove", "Take the selected member out of the series. Its file stays.");
    QWidget* list =
        frameOf(columnOf({table, rowOf({add, remove, {}}, 6, QMargins(10, 0, 10, 4))}, 4, QMargins()));
    list->hide();

    const auto selected = [&session, table]() -> const Member& {
        return session.series()->members.at(std::max(table->currentIndex().row(), 0));
    };
    const auto openSelected = [&document, selected] {
        if (selected().outcome)
            document.series().show(selected().place);
        else
            Q_EMIT document.activity().warned(toQString(selected().error));
    };
    QObject::connect(table, &QTableView::clicked, list, openSelected);
    QObject::connect(table, &QTableView::activated, list, openSelected);
    QObject::connect(remove, &QPushButton::clicked, list,
                     [&session, selected] { session.remove(selected().place); });
    QObject::connect(add, &QPushButton::clicked, list, [&document, list] {
        askForFiles(list->window(), "Add to the series", measurementFilters(),
                    [&document](const QStringList& paths) {
                        std::vector<std::filesystem::path> files;
                        std::ranges::transform(paths, std::back_inserter(files), toPath);
                        document.activity().attempt([&] { document.series().add(files); });
                    });
    });
    QObject::connect(&session, &SeriesSession::changed, list, [&session, list, table, add, remove] {
        list->setVisible(session.series() != nullptr);
        add->setEnabled(session.plan().sources.empty());
        remove->setEnabled(session.isCurrent() && session.plan().members.size() > 1);
        if (session.series())
            listMembers(*table, session);
    });
    return list;
}

QWidget* makeSeriesTab(Document& document)
{
    return new SeriesTab(document);
}

QWidget* makeLoopTab(Document& document)
{
    auto* plot = new SensitivityPlot(document, "sensitivity");
    QTableView* table = textTable("loopTable");
    auto* statements = new StatementList(document);
    QWidget* tab = frameOf(columnOf(
        {rowOf({{}, loopSettingsButton(document)}, 8, QMargins(8, 4, 8, 0)), {plot, 1}, table, statements}, 0,
        QMargins()));
    const auto follow = [&document, plot, table, statements] {
        const auto one =
            document.shown() && mayHoldLoop(*document.dataset()) ? shownAsSeries(document) : nullptr;
        plot->setSeries(one);
        TextTable rows = one ? loopTable(*one) : TextTable();
        for (std::vector<std::string>& row : rows)
            row.erase(row.begin());
        showTextTable(*table, rows, 6);
        statements->setStatements(one ? acceptanceStatements(*one) : QList<Statement>());
    };
    QObject::connect(&document, &Document::solutionChanged, tab, follow);
    QObject::connect(&document, &Document::analysisChanged, tab, follow);
    return tab;
}

bool mayHoldLoop(const OpenDataset& dataset)
{
    return dataset.hertzPerKey > 0 && (dataset.batch().references > 0 ||
                                       (dataset.isFinished() && (dataset.input.finished->sensitivity ||
                                                                 hasQuantity(dataset, Quantity::Inverse))));
}

} // namespace pagefit
