#include "io/import/response/parts.h"

#include "io/files/text.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {

std::shared_ptr<Array> frequencyArray(const Source& source)
{
    std::shared_ptr<Array> best;
    std::size_t bestRank = SIZE_MAX;
    for (const auto& array : source.arrays) {
        const ArrayInfo& info = array->info;
        const auto rank = frequencyNameRank(splitScope(info.name).leaf);
        if (rank && *rank < bestRank && !info.complex && info.size() > 1 &&
            std::ranges::max(info.shape) == info.size()) {
            best = array;
            bestRank = *rank;
        }
    }
    return best;
}

std::vector<double> hertzOf(const Array& frequencies, std::vector<std::string>& notes)
{
    const std::string name = lowerCase(splitScope(frequencies.info.name).leaf);
    std::string unit = frequencies.info.unit;
    if (unit.empty() && (name.starts_with("omega") || name.ends_with("khz"))) {
        unit = name.ends_with("khz") ? "kHz" : "rad/s";
        notes.push_back(fmt::format("By its name, {} is in {}.", frequencies.info.name, unit));
    }
    std::vector<double> values = realValuesOf(frequencies);
    const double factor = hertzIn(unit);
    for (double& value : values)
        value *= factor;
    return values;
}

std::shared_ptr<Array> arrayCalled(const Source& source, std::string_view leaf)
{
    std::vector<std::shared_ptr<Array>> found;
    std::ranges::copy_if(source.arrays, std::back_inserter(found),
                         [&](const auto& array) { return splitScope(array->info.name).leaf == leaf; });
    if (found.size() > 1)
        throw ResponseError(
            fmt::format("there is more than one response: {}. Open one at a time.", listArrays(found)));
    return found.empty() ? nullptr : found.front();
}

std::vector<Complex> valuesOf(const Array& array)
{
    std::vector<Complex> values(array.info.size());
    array.read(0, values);
    return values;
}

std::vector<double> realValuesOf(const Array& array)
{
    if (array.info.complex)
        throw ResponseError(fmt::format("{} is complex, and should be real.", array.info.name));
    std::vector<double> values(array.info.size());
    array.readReal(0, values);
    return values;
}

void markUnusableLines(const Source& source, Response& response)
{
    const auto keepWhere = [&](const std::shared_ptr<Array>& array, bool zero) {
        if (!array || array->info.size() != response.usable.size())
            return;
        const std::vector<double> values = realValuesOf(*array);
        for (std::size_t line = 0; line < values.size(); ++line)
            if ((values[line] == 0) != zero)
                response.usable[line] = 0;
    };
    keepWhere(arrayCalled(source, "excited"), false);
    for (const SkippedItem& item : source.skipped)
        if (splitScope(item.name).leaf == "excited")
            keepWhere(item.logical, false);
    if (arrayCalled(source, "backward_error"))
        keepWhere(arrayCalled(source, "status"), true);
}

} // namespace pagefit
