#include "ui/response/response_scene.h"

#include "compute/base/errors.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

bool isOfLoop(Quantity quantity)
{
    return quantity == Quantity::Sensitivity || quantity == Quantity::OpenLoop;
}

Response quantityOf(const Overlay& overlay, Quantity quantity)
{
    if (!isOfLoop(quantity))
        return quantity == Quantity::Inverse ? inverseOf(overlay.response) : overlay.response;
    if (!overlay.loop)
        throw InputError(
            "A loop's figures take a recording with a reference for each input, and excited lines.");
    Response response = quantity == Quantity::OpenLoop ? overlay.loop->openLoop : overlay.loop->sensitivity;
    response.hertz = overlay.response.hertz;
    return response;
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

Statement describeDifferences(const ResponseScene& scene, const ResponseScene::Other& other)
{
    const Response& response = *other.data.response;
    std::vector<bool> held(response.entries());
    for (std::size_t at = 0; at < response.x.size(); ++at)
        if (!std::isnan(response.x[at].real()))
            held[at % held.size()] = true;
    QString limits;
    if (const auto count = static_cast<std::size_t>(std::ranges::count(held, true)); count < held.size())
        limits += " It holds " + countText(count) + " of the " + countText(held.size()) + " entries.";
    if (!scene.data.hasBands() || !other.data.hasBands())
        limits += " One of the two has no bands, and counts as exact.";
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

void placeOverlay(ResponseScene& scene, const Response& shown, const Overlay& overlay)
{
    QString outcome = " is not drawn.";
    try {
        Response aligned =
            alignedWith(shown, scene.data.axis->channel(), quantityOf(overlay, scene.quantity), overlay.axis);
        const auto axis = std::make_shared<const PageAxis>(describeResponse(aligned));
        if (!axis->followsBatchAxis())
            throw InputError("Its axis repeats a value, or is not finite.");
        scene.others.push_back({overlay.name, overlay.label, responseData(std::move(aligned), axis)});
        outcome = " is drawn, but not compared.";
        ResponseScene::Other& other = scene.others.back();
        other.differences = differencesBetween(shown, *other.data.response);
        scene.statements.append(describeDifferences(scene, other));
    } catch (const InputError& error) {
        scene.statements.append({Tone::Note, overlay.label + outcome, toQString(error.cause())});
    }
}

} // namespace

QString quantityTitle(Quantity quantity)
{
    constexpr std::array titles{"Response", "Inverse", "Sensitivity", "Open loop"};
    return titles.at(static_cast<std::size_t>(quantity));
}

bool hasQuantity(const OpenDataset& dataset, Quantity quantity)
{
    const Batch& batch = dataset.batch();
    if (isOfLoop(quantity))
        return batch.references == batch.shape.columns && dataset.hertzPerKey > 0;
    return quantity == Quantity::Response || batch.shape.columns == batch.shape.outputs;
}

QString ResponseScene::symbol(std::size_t input, std::size_t output) const
{
    if (quantity == Quantity::OpenLoop)
        return QString("L(%1)").arg(output + 1);
    return (quantity == Quantity::Response  ? "X"
            : quantity == Quantity::Inverse ? "X⁻¹"
                                            : "S") +
           QString("(%1,%2)").arg(input + 1).arg(output + 1);
}

QString ResponseScene::channelsText(std::size_t input, std::size_t output) const
{
    const QString name = toQString(data.outputs[output].name);
    return quantity == Quantity::OpenLoop ? "loop at " + name
                                          : name + " ← " + toQString(data.inputs[input].name);
}

QString ResponseScene::magnitudeUnit(std::size_t input, std::size_t output, bool decibels) const
{
    const QString unit = toQString(responseUnit(data.inputs[input], data.outputs[output]));
    return !decibels ? unit : unit.isEmpty() ? "dB" : "dB re 1 " + unit;
}

ResponseScene sceneOf(const ResponseSource& source, Quantity quantity, const Overlays& overlays)
{
    const OpenDataset& dataset = *source.dataset;
    ResponseScene scene{source, quantity, {dataset.axis, dataset.batch().inputs, dataset.batch().outputs}};
    scene.data.response = source.finished;
    if (source.solution)
        scene.data.fit = {source.solution, &source.solution->fit};
    if (quantity == Quantity::Response && overlays.empty())
        return scene;

    const Overlay own = overlayOf(source, isOfLoop(quantity));
    const Response shown = quantityOf(own, quantity);
    if (quantity != Quantity::Response)
        scene.data = responseData(shown, dataset.axis);
    if (own.loop)
        scene.loop = own.loop->axes;
    for (const LoopAxis& axis : scene.loop)
        scene.statements.append(describeAxisOfLoop(scene, axis));
    for (const auto& overlay : overlays)
        placeOverlay(scene, shown, *overlay);
    return scene;
}

} // namespace pagefit
