#include "compute/estimate/local/local_kernels.h"

#include "compute/estimate/local/core_team.h"

namespace pagefit {

static_assert(widestLocalPadding % CoreTeam::width == 0);

void runOnCore(const LocalSurvey& stage, std::size_t team)
{
    stage.run<CoreTeam>(team);
}

void runOnCore(const LocalAnswers& stage, std::size_t team)
{
    stage.run<CoreTeam>(team);
}

} // namespace pagefit
