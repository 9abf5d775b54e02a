#include "io/run/input.h"

#include "compute/choose/choose.h"
#include "compute/rotation/tones.h"
#include "io/files/text.h"
#include "io/run/adjust.h"

namespace pagefit {

Input inputOf(Recording recording, ImportSettings settings, const Context& context, const Progress& progress,
              std::size_t memory)
{
    // A method may come back to the samples, so they take the gains in place of the pages.
    for (const auto& [role, gains, side] : {std::tuple(&recording.inputs, &settings.gainsA, 'A'),
                                            std::tuple(&recording.outputs, &settings.gainsB, 'B')}) {
        checkGains(*gains, role->size(), side);
        for (std::size_t channel = 0; channel < gains->size(); ++channel)
            for (double& sample : (*role)[channel].samples)
                sample *= (*gains)[channel];
    }
    if (const std::optional<double> typed = parseNumber(settings.speed))
        recording.speed = typed;
    const auto samples = std::make_shared<const Recording>(std::move(recording));
    SpectrumSettings& spectrum = settings.recording.value().spectrum;
    // Only pages on the host can be narrowed.
    if (!settings.pages.empty())
        spectrum.processor = Processor::Cpu;
    Estimate made = estimateRecording(samples, spectrum, context, progress, memory);
    spectrum = made.settings;
    keepPages(made.batch, chosenPages(settings.pages, made.batch.shape.pages));
    Conditions conditions{samples->speed};
    if (const std::optional<Rotation>& rotation = made.provenance.rotation) {
        made.batch.findings.push_back(rotationNote(*rotation, samples->speed, made.batch.axis));
        conditions.speed = samples->speed.value_or(60 * rotation->hertz);
    }
    Input input{std::move(made.batch), std::move(settings), std::move(made.notes), samples};
    input.conditions = conditions;
    return input;
}

Input inputOf(Response finished, std::vector<std::string> notes)
{
    Batch batch = describeBatch({0, finished.inputs.size(), finished.outputs.size(), finished.hertz.size()});
    batch.axis = finished.hertz;
    batch.hasAxis = finished.axis != pageNumberAxis;
    batch.axisChannel = finished.axis;
    batch.inputs = finished.inputs;
    batch.outputs = finished.outputs;
    return {
        std::move(batch), {}, std::move(notes), {}, std::make_shared<const Response>(std::move(finished))};
}

} // namespace pagefit
