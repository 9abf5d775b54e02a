#include "io/source.h"

#include <functional>
#include <numeric>

namespace pagefit {

std::size_t ArrayInfo::size() const
{
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

} // namespace pagefit
