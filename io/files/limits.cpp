#include "io/files/limits.h"

#include "compute/base/platform.h"
#include "io/files/input_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {

void refuseAsTooMany(const InputFile& file)
{
    file.refuse(fmt::format(
        "it holds more than {} items. Save all pages of A as one array, and those of B as another.",
        maxListed));
}

void refuseAsTooDeep(const InputFile& file)
{
    file.refuse(
        fmt::format("its contents are nested more than {} deep. Save the arrays by themselves.", maxNesting));
}

std::size_t usableMemory(std::optional<std::size_t> limit)
{
    const std::size_t spare = allowedMemory() / 5 * 4;
    return std::min(limit.value_or(spare), spare);
}

} // namespace pagefit
