#include "compute/estimate/estimate.h"

namespace pagefit {

// Each test of the samples is a file in faults/.
void findDeadChannels(Study& study, Estimate& made);
void findClipping(Study& study, Estimate& made);
void findHeldChannels(Study& study, Estimate& made);

std::span<const Method* const> methodTable()
{
    static constexpr std::array methods{&impactsMethod, &sinesMethod, &periodsMethod,
                                        &stepsMethod,   &localMethod, &segmentsMethod};
    return methods;
}

Estimate estimate(Study& study, const Method& method, const std::string& reason)
{
    if (!study.recording.rates.empty() && &method != &sinesMethod)
        throw InputError("The runs differ in sample rate, which only stepped sines may. Choose runs that "
                         "were recorded alike, or resample them to one rate.");
    Estimate made = method.make(study);
    for (const auto test : {findDeadChannels, findClipping, findHeldChannels})
        test(study.unmended != nullptr ? *study.unmended : study, made);
    made.settings.method = made.provenance.method = method.name;
    made.settings.reason = reason;
    made.settings.needsRows = false;
    made.settings.processor = Processor::Quicker;
    made.provenance.automatic = !reason.empty();
    made.provenance.reason = reason.empty() ? "The settings name this method." : reason;
    made.provenance.freeCut = switchTo(method, study.settings).edits;
    made.provenance.freeCut.erase(made.provenance.freeCut.begin());
    made.batch.provenance = std::make_shared<Provenance>(made.provenance);
    return made;
}

} // namespace pagefit
