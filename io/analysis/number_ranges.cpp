#include "io/analysis/number_ranges.h"

namespace pagefit {

std::string rangesText(const std::vector<NumberRange>& ranges, std::string_view between, char through)
{
    std::string text;
    for (const NumberRange& range : ranges) {
        if (!text.empty())
            text += between;
        text += std::to_string(range.first);
        if (range.last != range.first)
            text += through + std::to_string(range.last);
    }
    return text;
}

} // namespace pagefit
