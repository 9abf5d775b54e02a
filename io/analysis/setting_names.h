#pragma once

#include "compute/base/errors.h"
#include "io/analysis/analysis.h"

#include <array>

/// The words for each choice, as typed on the command line and stored in .pagefit files.
namespace pagefit {

/// In the order of the enumerators.
constexpr auto settingNames(Layout /*kind*/)
{
    return std::array{"pages-first", "pages-last"};
}

constexpr auto settingNames(OutlierMode /*kind*/)
{
    return std::array{"off", "mark", "reject"};
}

constexpr auto settingNames(Window /*kind*/)
{
    return windowNames;
}

constexpr auto settingNames(Detrend /*kind*/)
{
    return detrendNames;
}

template <class Setting>
[[nodiscard]] std::string settingName(Setting value)
{
    return std::string(settingNames(value).at(static_cast<std::size_t>(value)));
}

/// "off|mark|reject"
template <class Setting>
[[nodiscard]] std::string settingChoices()
{
    std::string choices;
    for (const std::string_view name : settingNames(Setting{}))
        choices.append(choices.empty() ? "" : "|").append(name);
    return choices;
}

template <class Setting>
[[nodiscard]] Setting settingNamed(const std::string& name)
{
    constexpr auto names = settingNames(Setting{});
    for (std::size_t index = 0; index < names.size(); ++index)
        if (name == names[index])
            return static_cast<Setting>(index);
    throw InputError("'" + name + "' is not one of " + settingChoices<Setting>() + ".");
}

} // namespace pagefit
