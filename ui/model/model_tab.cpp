#include "ui/model/model_tab.h"

#include "io/results/contents/summary.h"
#include "ui/model/mode_list.h"
#include "ui/model/model_plot.h"
#include "ui/panels/statement_list.h"
#include "ui/response/range_fields.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QCheckBox>
#include <QMenu>
#include <QScrollArea>
#include <QSpinBox>
#include <QToolBar>

namespace pagefit {

ModelTab::ModelTab(Document& document, Modelling& modelling)
    : EntryTab(document, "model", 1, &Presentation::modelLimits), m_modelling(modelling),
      m_band(new RangeFields("band", "all")), m_order(new QSpinBox), m_stable(new QCheckBox("Stable")),
      m_delay(new QCheckBox("Delay")), m_conjugate(new QCheckBox("Conjugate")),
      m_summary(wrappedLabel({}, "muted")), m_modes(new ModeList), m_statements(new StatementList(document))
{
    settings().together = true;
    settings().bands = false;
    settings().coherence = false;
    addPickers();
    addSwitch(bar(), "95%", "Shade the band of the data", &ResponseSettings::bands);
    addAxesMenu();
    addEditControls();
    nameButtons();
    setLayout(columnOf({&bar(), {rowOf({{makePlot(), 1}, makeSide()}, 0), 1}, m_statements}, 0, QMargins()));

    connect(&modelling, &Modelling::changed, this, &ModelTab::showModel);
    connect(&document, &Document::analysisChanged, this, &ModelTab::showOptions);
    showOptions();
    showModel();
}

void ModelTab::addEditControls()
{
    bar().addSeparator();
    m_band->setToolTip("The frequencies to fit. Shift+drag in the plot sets them too.");
    bar().addWidget(frameOf(rowOf({plainLabel("Fit from", "muted"), m_band, plainLabel("Hz", "muted")}, 6,
                                  QMargins(4, 0, 4, 0))));
    connect(m_band, &RangeFields::finished, this, &ModelTab::takeTypedBand);
    bar().addSeparator();
    m_adding = bar().addAction("Add a pole", this, [this](bool on) {
        Q_EMIT document().activity().announced(on ? "Click the plot where a mode is missing." : "");
    });
    m_adding->setCheckable(true);
    m_adding->setToolTip("Then click the plot where a mode is missing");
    m_automatic = bar().addAction("Automatic", this, [this] {
        setOption(&ModelOptions::poles, std::nullopt, "choose the poles automatically");
    });
    m_automatic->setToolTip("Drop your edits of the poles, and choose them automatically");
    m_again = bar().addAction("Refit", this, [this] { m_modelling.whenFitted([] {}); });
}

QWidget* ModelTab::makePlot()
{
    auto* plot = new ModelPlot(document(), settings(), m_modelling);
    connect(plot, &ModelPlot::clickedAt, this, [this](double hertz) {
        if (m_adding->isChecked())
            addPole(hertz);
    });
    connect(plot, &ModelPlot::bandPicked, this, [this](Band band) {
        if (band.low < band.high)
            setOption(&ModelOptions::band, band, "set the model's band");
    });
    connect(plot, &ModelPlot::menuOpeningAt, this, &ModelTab::extendPlotMenu);
    return scrollIn(new QScrollArea, plot);
}

QWidget* ModelTab::makeSide()
{
    m_order->setObjectName("maxOrder");
    m_order->setAccessibleName("Greatest order");
    m_order->setToolTip("The most poles that the model may have. A pair counts 2.");
    m_order->setRange(1, greatestModelOrder);
    m_order->setKeyboardTracking(false);
    m_stable->setObjectName("stable");
    m_stable->setToolTip("Keep every pole in the left half plane");
    m_delay->setObjectName("delay");
    m_delay->setToolTip("Fit a delay too");
    m_conjugate->setObjectName("conjugate");
    m_conjugate->setToolTip("Fit the conjugate, for a response in which a delay raises the phase");
    m_summary->setObjectName("modelSummary");
    connect(m_order, &QSpinBox::valueChanged, this,
            [this](int order) { setOption(&ModelOptions::maxOrder, order, "limit the order"); });
    connect(m_stable, &QCheckBox::clicked, this, [this](bool on) {
        setOption(&ModelOptions::stable, on, on ? "keep the poles stable" : "allow unstable poles");
    });
    connect(m_delay, &QCheckBox::clicked, this,
            [this](bool on) { setOption(&ModelOptions::delay, on, on ? "fit a delay" : "fit no delay"); });
    connect(m_conjugate, &QCheckBox::clicked, this, [this](bool on) {
        setOption(&ModelOptions::conjugate, on, on ? "fit the conjugate" : "fit the response as it is");
    });
    connect(m_modes, &ModeList::deleteClicked, this, &ModelTab::deletePole);
    connect(m_modes, &ModeList::chosen, this, [this](std::size_t mode) {
        const ResponseScene& scene = *settings().scene;
        document().view().selectPage(scene.pageNear(scene.keyAt(m_shown->model->modes.at(mode).frequency)));
    });
    QWidget* side = frameOf(columnOf({rowOf({plainLabel("Order up to", "muted"), m_order, {}}, 8),
                                      rowOf({m_stable, m_delay, m_conjugate, {}}, 8),
                                      m_summary,
                                      {m_modes, 1}},
                                     6, QMargins(4, 6, 8, 2)),
                            "surface");
    // It grows only where the table would cut a word.
    m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_summary->setMinimumWidth(42 * fontMetrics().horizontalAdvance('0'));
    side->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
    return side;
}

void ModelTab::showEvent(QShowEvent* /*event*/)
{
    m_modelling.setWatched(true);
}

void ModelTab::hideEvent(QHideEvent* /*event*/)
{
    m_modelling.setWatched(false);
}

void ModelTab::showOptions()
{
    const ModelOptions& options = document().analysis().model;
    const auto& band = options.band;
    m_band->setLimits(band ? AxisLimits{band->low, band->high} : AxisLimits());
    const QSignalBlocker quiet(m_order);
    m_order->setValue(static_cast<int>(options.maxOrder));
    m_order->setEnabled(!options.poles);
    m_stable->setChecked(options.stable);
    m_delay->setChecked(options.delay);
    m_conjugate->setChecked(options.conjugate);
    m_automatic->setEnabled(options.poles.has_value());
}

void ModelTab::showModel()
{
    const auto& fitted = m_modelling.result();
    const bool failed = !m_modelling.failure().isEmpty();
    if (std::exchange(m_shown, fitted) != fitted || !fitted) {
        showScene(fitted ? std::make_shared<const ResponseScene>(sceneOfModel(fitted)) : nullptr,
                  m_modelling.isFitting()         ? "Fitting the model…"
                  : failed                        ? m_modelling.failure()
                  : document().shown() != nullptr ? "There is no model yet."
                                                  : "Click Solve to see the model.");
        m_modes->showModel(fitted ? fitted->model.get() : nullptr,
                           fitted ? fitted->whirls : std::vector<Whirl>());
        QStringList lines;
        for (const SummaryLine& line : fitted ? modelLines(*fitted->model) : std::vector<SummaryLine>())
            lines.append(toQString(line.label + ": " + line.text + '.'));
        m_summary->setText(lines.join(' '));
    }
    // An edit starts from the poles on show, so it must wait for those of the last edit.
    m_modes->setEnabled(m_modelling.isCurrent());
    m_adding->setEnabled(m_modelling.isCurrent());
    m_again->setVisible(document().hasResponse() && !m_modelling.isCurrent() && !m_modelling.isFitting() &&
                        !failed);
    m_statements->setStatements(statements());
}

QList<Statement> ModelTab::statements() const
{
    if (!m_shown)
        return {};
    QList<Statement> list;
    if (m_shown->analysis.model != document().analysis().model && !m_modelling.isFitting())
        list.append({Tone::Bad, "The last fit of the model did not finish.",
                     "What you see is from before it. Click Refit."});
    for (const Finding& finding : m_shown->model->findings)
        list.append(statementOf(finding));
    if (m_shown->model->modes.empty())
        list.append({Tone::Note, "The model has no poles.",
                     m_shown->analysis.model.poles ? "" : "None stands out from the noise."});
    return list;
}

void ModelTab::takeTypedBand()
{
    const std::optional<AxisLimits> typed = m_band->limits();
    const OpenDataset& dataset = *document().dataset();
    const Band band{typed ? typed->low.value_or(0) : 0,
                    typed ? typed->high.value_or(dataset.axis->keys().back() * dataset.hertzPerKey) : 0};
    if (band.low < 0 || band.low >= band.high)
        Q_EMIT document().activity().announced(QString("The band stays as it was. ") + RangeFields::advice);
    else
        setOption(&ModelOptions::band, typed->low || typed->high ? std::optional(band) : std::nullopt,
                  "set the model's band");
}

void ModelTab::addPole(double hertz)
{
    m_adding->setChecked(false);
    if (!m_modelling.isCurrent() || !(hertz > 0))
        return;
    std::vector<PoleGuess> poles = m_shown->model->poles();
    poles.push_back({hertz});
    setOption(&ModelOptions::poles, poles, "add a pole");
}

void ModelTab::deletePole(std::size_t mode)
{
    if (!m_modelling.isCurrent() || mode >= m_shown->model->modes.size())
        return;
    std::vector<PoleGuess> poles = m_shown->model->poles();
    poles.erase(poles.begin() + static_cast<std::ptrdiff_t>(mode));
    setOption(&ModelOptions::poles, poles, "delete a pole");
}

void ModelTab::extendPlotMenu(double hertz, QMenu* menu)
{
    if (!m_modelling.isCurrent())
        return;
    menu->addSeparator();
    menu->addAction("Add a pole at " + numberText(hertz) + " Hz", this, [this, hertz] { addPole(hertz); })
        ->setEnabled(hertz > 0);
    const std::vector<Mode>& modes = m_shown->model->modes;
    const auto nearest = std::ranges::min_element(modes, {}, [&](const Mode& mode) {
        return std::pair(!mode.isPhysical(), std::abs(mode.frequency - hertz));
    });
    if (nearest != modes.end())
        menu->addAction("Delete the pole at " + numberText(nearest->frequency) + " Hz", this,
                        [this, mode = nearest - modes.begin()] { deletePole(mode); });
}

} // namespace pagefit
