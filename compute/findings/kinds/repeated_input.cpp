#include "compute/base/wording.h"
#include "compute/findings/examination.h"

#include <fmt/core.h>

namespace pagefit {

/// Fewer different realisations than inputs.
void findRepeatedInput(Examination& exam)
{
    const std::size_t inputs = exam.fit.shape.columns;
    if (inputs == 1 || exam.repeats().empty() || exam.repeats().back() + 1 >= inputs)
        return;
    exam.add(
        {FindingKind::RepeatedInput, Severity::Fault, "The inputs cannot be told apart.",
         fmt::format("The experiments repeat {} of the test signal, and {} inputs need {}. Only noise tells "
                     "them apart, so X is wrong however well it fits. Measure again, with other phases in "
                     "each run.",
                     counted(exam.repeats().back() + 1, "realisation"), inputs, inputs)});
}

} // namespace pagefit
