#include "compute/findings/examination.h"

#include <fmt/core.h>

namespace pagefit {

/// A column of A or B that is zero on every page. In a recording, the samples have shown it already.
void findDeadColumns(Examination& exam)
{
    const Fit& fit = exam.fit;
    const std::size_t inputs = fit.shape.columns;
    if (exam.method() != nullptr || fit.summary.relres.pages == 0)
        return;
    const auto onAllPages = [&](const auto& isZero) {
        for (std::size_t page = 0; page < fit.shape.pages; ++page)
            if (fit.status[page] != PageStatus::NonFinite && !isZero(page))
                return false;
        return true;
    };
    const auto add = [&](const Channel& channel) {
        exam.add({FindingKind::DeadChannel,
                  Severity::Fault,
                  fmt::format("'{}' is dead.", channel.name),
                  "It is zero on every page, so X says nothing about it. Check its sensor and cable.",
                  {.channels = {channel.name}}});
    };
    for (std::size_t input = 0; input < inputs; ++input)
        if (onAllPages([&](std::size_t page) { return fit.columnNorm[page * inputs + input] == 0; }))
            add(exam.batch.inputs[input]);
    for (std::size_t output = 0; output < fit.shape.outputs; ++output)
        if (onAllPages([&](std::size_t page) {
                return fit.relres[page * fit.shape.outputs + output] == 0 &&
                       std::ranges::all_of(std::span(fit.x).subspan(fit.entry(page, 0, output), inputs),
                                           [](Complex entry) { return entry == 0.0; });
            }))
            add(exam.batch.outputs[output]);
}

} // namespace pagefit
