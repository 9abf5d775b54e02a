#include "ui/response/response_scene.h"

#include "compute/base/errors.h"
#include "io/results/contents/summary.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

bool isOfLoop(Quantity quantity)
{
    return quantity == Quantity::Sensitivity || quantity == Quantity::OpenLoop;
}

/// Over the page numbers, where the plots are.
Response asPlotted(const Solution& source)
{
    Response response = source.response;
    if (!source.dataset->axis->followsBatchAxis()) {
        response.axis = pageNumberAxis;
        response.hertz.assign(source.batch().pageNumbers.begin(), source.batch().pageNumbers.end());
    }
    return response;
}

Response quantityOf(const Response& response, Quantity quantity)
{
    if (quantity >= Quantity::Receptance)
        return convertedTo(
            static_cast<Motion>(static_cast<int>(quantity) - static_cast<int>(Quantity::Receptance)),
            response);
    if (!isOfLoop(quantity))
        return quantity == Quantity::Inverse ? inverseOf(response) : response;
    const std::optional<Loop> loop = response.sensitivity ? loopOf(*response.sensitivity) : std::nullopt;
    if (!loop)
        throw InputError("A loop's figures take a recording with a reference for each axis, or a response "
                         "whose role is set under Fit → Loop and rotor.");
    return quantity == Quantity::OpenLoop ? loop->openLoop : *response.sensitivity;
}

Statement describeAxisOfLoop(const ResponseScene& scene, const LoopAxis& axis)
{
    Evidence places{.pages = {scene.pageNear(scene.keyAt(axis.peak.hertz))}};
    for (const auto& margin : {axis.phaseMargin, axis.gainMargin, axis.lowGainMargin})
        if (margin)
            places.pages.push_back(scene.pageNear(scene.keyAt(margin->hertz)));
    return {axis.returnsToOne ? Tone::Note : Tone::Caution, toQString(axis.name) + ':',
            "sensitivity " + toQString(describeLoopAxis(axis)).replace(" -", " −") + '.', places};
}

Statement describeDifferences(const ResponseScene& scene, const ResponseScene::Other& other,
                              const QString& caveats)
{
    const QString limits = caveats.isEmpty() ? caveats : ' ' + caveats;
    if (other.differences.empty())
        return {Tone::Good, "Agrees with " + other.label + '.',
                "On the lines that both cover, no stretch differs by more than the bands allow." + limits};

    std::vector<Difference> byWeight = other.differences;
    std::ranges::sort(byWeight, std::greater(), &Difference::radii);
    Evidence places;
    for (const Difference& difference : byWeight)
        if (const std::size_t page = scene.pageNear(difference.worstHertz);
            std::ranges::count(places.pages, page) == 0)
            places.pages.push_back(page);
    const Difference& worst = byWeight.front();
    return {Tone::Caution, "Differs from " + other.label + '.',
            QString("Shaded: %1 beyond the 95% bands. The clearest is in %2, by %3 at %4.")
                    .arg(countText(byWeight.size()) + (byWeight.size() == 1 ? " stretch" : " stretches"),
                         scene.channelsText(worst.input, worst.output), percentText(worst.share),
                         axisValueText(scene.batch(), worst.worstHertz)) +
                limits,
            places};
}

void placeOverlay(ResponseScene& scene, const Overlay& overlay)
{
    const QString label = toQString(overlay.label);
    const Response& shown = scene.data.response;
    const double unit = shown.overFrequency() ? scene.source->dataset->hertzPerKey : 1;
    QString outcome = " is not drawn.";
    try {
        Paired paired = pairWith(shown, quantityOf(*overlay.response, scene.quantity));
        Labels lines = describeBatch({0, 0, 0, paired.second.hertz.size()});
        std::ranges::transform(paired.second.hertz, lines.axis.begin(),
                               [&](double value) { return value / unit; });
        const auto axis = std::make_shared<const PageAxis>(lines);
        if (!axis->followsBatchAxis())
            throw InputError("Its axis repeats a value, or is not finite.");
        scene.others.push_back({toQString(overlay.name), label, {axis, paired.second}});
        outcome = " is drawn, but not compared.";
        ResponseScene::Other& other = scene.others.back();
        other.differences = differencesBetween(shown, paired);
        for (Difference& difference : other.differences)
            for (double* hertz : {&difference.band.low, &difference.band.high, &difference.worstHertz})
                *hertz /= unit;
        scene.statements.append(describeDifferences(scene, other, toQString(describeCaveats(shown, paired))));
    } catch (const InputError& error) {
        scene.statements.append({Tone::Note, label + outcome, toQString(error.cause())});
    }
}

} // namespace

Overlay pinnedOverlay(const Solution& source)
{
    std::string label = "pinned: ";
    if (const Provenance* method = methodOf(source.batch()))
        label += (source.response.sensitivity ? "closed loop, " : "") + method->method + ", ";
    if (const ResponseEstimator estimator = source.analysis.options.estimator;
        estimator != ResponseEstimator::H1)
        label += estimator == ResponseEstimator::H2 ? "H2, " : "Hv, ";
    for (const std::string& phrase : leftOut(source))
        label += "without " + phrase + ", ";
    // A legend shortens this, and the title is what comparisons most often share.
    return {"pinned", label + source.dataset->title.toStdString(),
            std::make_shared<const Response>(asPlotted(source))};
}

QString quantityTitle(Quantity quantity)
{
    constexpr std::array titles{"Response",   "Inverse",  "Sensitivity", "Open loop",
                                "Receptance", "Mobility", "Accelerance"};
    return titles.at(static_cast<std::size_t>(quantity));
}

bool hasQuantity(const OpenDataset& dataset, Quantity quantity)
{
    const Batch& batch = dataset.batch();
    if (quantity >= Quantity::Receptance)
        return dataset.hertzPerKey > 0 && std::ranges::all_of(batch.outputs, [](const Channel& output) {
                   return asMotion(output).has_value();
               });
    if (isOfLoop(quantity))
        return dataset.hertzPerKey > 0 &&
               (dataset.isFinished()
                    ? dataset.input.finished->sensitivity != nullptr ||
                          batch.shape.columns == batch.shape.outputs
                    : batch.references == batch.shape.columns || batch.references == batch.shape.outputs);
    return quantity == Quantity::Response || batch.shape.columns == batch.shape.outputs;
}

QString ResponseScene::symbol(std::size_t input, std::size_t output) const
{
    if (quantity == Quantity::OpenLoop)
        return QString("L(%1)").arg(output + 1);
    return (quantity == Quantity::Sensitivity ? "S"
            : quantity == Quantity::Inverse   ? "X⁻¹"
                                              : "X") +
           QString("(%1,%2)").arg(input + 1).arg(output + 1);
}

QString ResponseScene::channelsText(std::size_t input, std::size_t output) const
{
    const QString name = toQString(data.response.outputs[output].name);
    return quantity == Quantity::OpenLoop ? "loop at " + name
                                          : name + " ← " + toQString(data.response.inputs[input].name);
}

QString ResponseScene::magnitudeUnit(std::size_t input, std::size_t output, bool decibels) const
{
    const QString unit = toQString(responseUnit(data.response.inputs[input], data.response.outputs[output]));
    return !decibels ? unit : unit.isEmpty() ? "dB" : "dB re 1 " + unit;
}

ResponseScene sceneOf(const std::shared_ptr<const Solution>& source, Quantity quantity,
                      const Overlays& overlays)
{
    ResponseScene scene{source, quantity, {source->dataset->axis, quantityOf(asPlotted(*source), quantity)}};
    if (quantity == Quantity::Response)
        scene.data.fit = source->fit;
    if (isOfLoop(quantity) && source->loop)
        scene.loop = source->loop->axes;
    for (const LoopAxis& axis : scene.loop)
        scene.statements.append(describeAxisOfLoop(scene, axis));
    for (const Overlay& overlay : overlays)
        placeOverlay(scene, overlay);
    return scene;
}

} // namespace pagefit
