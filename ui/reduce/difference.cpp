#include "ui/reduce/difference.h"

#include "compute/verify/accuracy/distance.h"

#include <algorithm>
#include <cmath>

namespace pagefit {

FitDifference::FitDifference(const Fit& one, const Fit& other, const std::shared_ptr<const PageAxis>& axis)
{
    const auto whereSound = [&](const auto& valueOfPage) {
        const auto value = [&](std::size_t page) {
            const bool sound = one.status[page] == PageStatus::Ok && other.status[page] == PageStatus::Ok;
            return sound ? valueOfPage(page) : std::numeric_limits<double>::quiet_NaN();
        };
        return std::make_shared<Trace>(axis, value, one.excited);
    };
    distance = whereSound(
        [&](std::size_t page) { return relativeDistance(answerOf(one, page), answerOf(other, page)); });
    bound = whereSound([&](std::size_t page) { return one.errorBound[page] + other.errorBound[page]; });
    for (std::size_t position = 0; position < axis->size(); ++position) {
        const double apart = distance->at(position);
        if (std::isnan(apart))
            continue;
        ++pages;
        beyondBound += apart > bound->at(position) ? 1 : 0;
        largest = std::max(largest, apart);
    }
}

} // namespace pagefit
