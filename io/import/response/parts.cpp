#include "io/import/response/parts.h"

#include "compute/response/units.h"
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
    std::vector<double> values = valuesOf<double>(frequencies);
    const std::optional<double> factor = hertzIn(unit);
    if (!factor)
        refuseAsFrequency(unit);
    for (double& value : values)
        value *= *factor;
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

const std::string* resultSettingsIn(const Source& source)
{
    for (const SkippedItem& item : source.skipped)
        if (splitScope(item.name).leaf == "settings" && !item.texts.empty() &&
            (item.texts.front().find("\"pagefit_version\"") != std::string::npos ||
             arrayCalled(source, "backward_error")))
            return &item.texts.front();
    return nullptr;
}

void markUnusableLines(const Source& source, Response& response)
{
    const auto flagsIn = [&]<class Flag>(const std::shared_ptr<Array>& array, Flag raised) {
        std::vector<Flag> flags;
        if (array && array->info.size() == response.usable.size())
            for (const double value : valuesOf<double>(*array))
                flags.push_back(value == 0 ? Flag() : raised);
        return flags;
    };
    std::shared_ptr<Array> excited = arrayCalled(source, "excited");
    for (const SkippedItem& item : source.skipped)
        if (splitScope(item.name).leaf == "excited")
            excited = item.logical;
    response.keepSound(
        flagsIn(excited, std::uint8_t{1}),
        flagsIn(arrayCalled(source, "backward_error") ? arrayCalled(source, "status") : nullptr,
                PageStatus::Failed));
}

} // namespace pagefit
