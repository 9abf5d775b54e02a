#include "compute/base/progress.h"

#include "compute/base/errors.h"

namespace pagefit {

void Progress::report(std::string_view stage, double fraction) const
{
    if (stop.stop_requested())
        throw Cancelled();
    if (listener)
        listener(stage, fraction);
}

} // namespace pagefit
