#include "io/formats/limits.h"

#include <fmt/core.h>

namespace pagefit {

std::string bytesText(std::uint64_t bytes)
{
    auto value = static_cast<double>(bytes);
    const char* unit = "bytes";
    for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
        if (value < 1024)
            break;
        value /= 1024;
        unit = larger;
    }
    return fmt::format("{:.{}f} {}", value, value < 10 && bytes >= 1024 ? 1 : 0, unit);
}

} // namespace pagefit
