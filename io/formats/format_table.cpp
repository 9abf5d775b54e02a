#include "io/formats/format.h"

namespace pagefit {

std::span<const Format* const> formats()
{
    // Formats with a signature come first. CSV takes any text, so it comes last.
    static const std::vector<const Format*> table{};
    return table;
}

} // namespace pagefit
