#pragma once

#include "compute/base/parallel.h"

namespace pagefit {

/// Under so many values, a pass over them takes less time than a thread needs to wake.
inline constexpr std::size_t leastValuesToShare = 4096;

/// This thread does the first, which should be the longer, while another may do the second. Either may have
/// loops of its own. Work on few `values` stays on this thread.
inline void sideBySide(const std::function<void()>& first, const std::function<void()>& second,
                       std::size_t values = leastValuesToShare)
{
    parallelFor(2, values < leastValuesToShare ? 2 : 1, [&](std::size_t begin, std::size_t end) {
        if (begin == 0)
            first();
        if (end == 2)
            second();
    });
}

} // namespace pagefit
