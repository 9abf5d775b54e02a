#include "compute/findings/examination.h"

#include <fmt/core.h>

namespace pagefit {

/// An input that was limited before it reached the system does X no harm. Had its sensor clipped it, the part
/// that was cut off would show in the residual of every line.
void findLimitedDrive(Examination& exam)
{
    const Fit& fit = exam.fit;
    for (Finding& finding : exam.findings) {
        if (finding.kind != FindingKind::Clipping || !finding.effect || exam.rowsAre(Subject::Hits) ||
            exam.rowsAre(Subject::Blocks) ||
            std::ranges::count(exam.batch.inputs, finding.evidence.channels.front(), &Channel::name) == 0 ||
            !exam.hasFreedom() || !exam.repeats().empty())
            continue;
        std::vector<double> residuals;
        for (const std::size_t page : spreadIndices(fit.shape.pages, 1024))
            if (fit.excited[page] != 0 && fit.status[page] == PageStatus::Ok)
                residuals.push_back(std::ranges::max(
                    std::span(fit.relres).subspan(page * fit.shape.outputs, fit.shape.outputs)));
        std::ranges::sort(residuals);
        // Clipping a normal signal lowers its gain by less than 8 times the power that it cuts off.
        constexpr double mostGainByPower = 8;
        const double most =
            residuals.empty() ? HUGE_VAL : mostGainByPower * std::pow(residuals[residuals.size() / 10], 2);
        if (most >= negligibleEffect)
            continue;
        finding.effect = most;
        finding.headline = fmt::format("'{}' is limited.", finding.evidence.channels.front());
        finding.message = "It stays at the end of its range at times, but the outputs follow it as it was "
                          "recorded, so X is not affected.";
        finding.remedy.reset();
    }
}

} // namespace pagefit
