#include "ui/response/response_tab.h"

#include "io/files/paths.h"
#include "io/formats/open_source.h"
#include "io/import/import_response.h"
#include "ui/commands/file_dialogs.h"
#include "ui/panels/statement_list.h"
#include "ui/response/bode_plot.h"
#include "ui/response/dialogs.h"
#include "ui/response/nyquist_plot.h"
#include "ui/response/overview_plot.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QComboBox>
#include <QMenu>
#include <QScrollArea>
#include <QStackedWidget>
#include <QToolBar>

namespace pagefit {

ResponseTab::ResponseTab(Document& document)
    : EntryTab(document, "response", mostChannelsShown, &Presentation::responseLimits),
      m_plots(new QStackedWidget), m_quantity(new QComboBox), m_kind(new QComboBox),
      m_statements(new StatementList(document)), m_reading(&document.activity())
{
    for (EntryPlot* plot : std::initializer_list<EntryPlot*>{new BodePlot(document, settings()),
                                                             new NyquistPlot(document, settings())}) {
        m_plots->addWidget(scrollIn(new QScrollArea, plot));
        connect(plot, &EntryPlot::entryChosen, this, &EntryTab::enlarge);
    }
    auto* overview = new OverviewPlot(document, settings());
    m_plots->addWidget(overview);
    connect(overview, &OverviewPlot::entryChosen, this, &EntryTab::enlarge);
    addKinds();
    addPickers();
    m_bodeOnly = {addSwitch(bar(), "dB", "Show the magnitude in decibels", &ResponseSettings::decibels),
                  addSwitch(bar(), "Phase", "Show the phase", &ResponseSettings::phase)};
    addSwitch(bar(), "95%", "Shade the band that holds the true response 95% of the time",
              &ResponseSettings::bands);
    m_coherence = addSwitch(bar(), "Coherence", "Show the share of each output that the inputs explain",
                            &ResponseSettings::coherence);
    addAxesMenu()->addAction("Limit lines…", this,
                             [this] { editLimitLines(this->document(), m_quantity->currentText(), this); });
    addOverlayControls();
    nameButtons();
    setLayout(columnOf({&bar(), {m_plots, 1}, m_statements}, 0, QMargins()));

    connect(&document, &Document::datasetChanged, this, &ResponseTab::listQuantities);
    connect(&document, &Document::solutionChanged, this, &ResponseTab::makeScene);
    connect(&document, &Document::analysisChanged, this, [this, &document] {
        if (m_drawnOverlays != document.analysis().view.overlays)
            makeScene();
    });
    makeScene();
}

void ResponseTab::addKinds()
{
    m_quantity->setObjectName("responseQuantity");
    m_quantity->setAccessibleName("Quantity");
    m_quantity->setToolTip(
        plainToolTip("The inverse takes as many outputs as inputs. The sensitivity and the open "
                     "loop take a recording with a reference for each input. The last three take outputs "
                     "with a unit of motion."));
    for (const Quantity quantity :
         {Quantity::Response, Quantity::Inverse, Quantity::Sensitivity, Quantity::OpenLoop,
          Quantity::Receptance, Quantity::Mobility, Quantity::Accelerance})
        m_quantity->addItem(quantityTitle(quantity));
    connect(m_quantity, &QComboBox::activated, this, &ResponseTab::makeScene);
    bar().addWidget(m_quantity);

    m_kind->setObjectName("responseKind");
    m_kind->setAccessibleName("Kind of plot");
    m_kind->addItems({"Bode", "Nyquist"});
    connect(m_kind, &QComboBox::currentIndexChanged, this, &ResponseTab::updateControls);
    bar().addWidget(m_kind);
}

void ResponseTab::listQuantities()
{
    for (int index = 0; index < m_quantity->count(); ++index) {
        const bool exists = hasQuantity(*document().dataset(), static_cast<Quantity>(index));
        static_cast<QStandardItemModel*>(m_quantity->model())->item(index)->setEnabled(exists);
        if (!exists && index == m_quantity->currentIndex())
            m_quantity->setCurrentIndex(0);
    }
}

void ResponseTab::addOverlayControls()
{
    bar().addSeparator();
    m_pin = bar().addAction("Pin", this, &ResponseTab::pin);
    m_pin->setCheckable(true);
    QMenu* menu = addMenu("Overlay");
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { listOverlays(*menu); });
    listOverlays(*menu);
}

void ResponseTab::listOverlays(QMenu& menu)
{
    menu.clear();
    menu.addAction("Overlay finished responses…", this, [this] {
        askForFiles(this, "Overlay finished responses", measurementFilters(),
                    [this](const QStringList& paths) { readOverlays(paths); });
    });
    menu.addSeparator();
    for (const Overlay& overlay : document().analysis().view.overlays)
        menu.addAction("Remove " + plainMenuText(toQString(overlay.label)), this, [this, overlay] {
            changeOverlays("remove an overlay", [&](Overlays& overlays) { std::erase(overlays, overlay); });
        });
}

void ResponseTab::readOverlays(const QStringList& paths)
{
    m_reading.start(
        "Opening",
        [paths, limit = document().memoryLimit()](const Progress& progress) {
            Overlays overlays;
            for (const QString& path : paths) {
                const std::string name = pathText(toPath(path).filename());
                overlays.push_back(
                    {name, name,
                     importResponse(openSource({toPath(path)}, progress, memoryForData(limit))).finished});
            }
            return overlays;
        },
        [this](const Overlays& read) {
            changeOverlays("overlay a response", [&](Overlays& overlays) {
                overlays.insert(overlays.end(), read.begin(), read.end());
            });
        });
}

void ResponseTab::pin(bool on)
{
    changeOverlays(on ? "pin the response" : "remove the pin", [&](Overlays& overlays) {
        std::erase_if(overlays, [](const Overlay& overlay) { return overlay.name == "pinned"; });
        if (on)
            overlays.push_back(pinnedOverlay(*document().shown()));
    });
}

void ResponseTab::changeOverlays(const QString& what, const std::function<void(Overlays&)>& edit)
{
    Presentation view = document().analysis().view;
    edit(view.overlays);
    document().setPresentation(std::move(view), what);
}

void ResponseTab::makeScene()
{
    const auto quantity = static_cast<Quantity>(m_quantity->currentIndex());
    m_drawnOverlays = document().analysis().view.overlays;
    m_making.cancel();
    if (!document().shown())
        return showScene(nullptr, "Click Solve to see the response.");
    const auto make = [source = document().shown(), quantity, overlays = m_drawnOverlays](const Progress&) {
        return std::make_shared<const ResponseScene>(sceneOf(source, quantity, overlays));
    };
    if (quantity == Quantity::Response && m_drawnOverlays.empty())
        return showScene(make({}));
    showScene(nullptr, "Working…");
    m_making.start(
        {}, make, [this](std::shared_ptr<const ResponseScene> scene) { showScene(std::move(scene)); },
        [this](const std::exception_ptr& failure) { showScene(nullptr, failureText(failure)); });
}

void ResponseTab::updateControls()
{
    const auto& scene = settings().scene;
    m_plots->setCurrentIndex(showsOverview() ? m_kind->count() : m_kind->currentIndex());
    m_kind->setEnabled(!showsOverview());
    const bool bode = m_plots->currentIndex() == 0;
    for (QAction* action : m_bodeOnly)
        action->setEnabled(bode);
    m_coherence->setEnabled(bode);
    if (scene)
        m_coherence->setVisible(scene->data.fit != nullptr);
    const auto pinned = std::ranges::find(m_drawnOverlays, "pinned", &Overlay::name);
    m_pin->setChecked(pinned != m_drawnOverlays.end());
    m_pin->setEnabled(m_pin->isChecked() || document().shown());
    m_pin->setToolTip(m_pin->isChecked() ? plainToolTip("Remove " + toQString(pinned->label))
                                         : "Keep this response, and draw it under the next one");
    m_statements->setStatements(scene ? scene->statements : QList<Statement>());
}

} // namespace pagefit
