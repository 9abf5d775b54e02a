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

constexpr auto settingNames(ErrorSource /*kind*/)
{
    return std::array{"noise", "scatter"};
}

constexpr auto settingNames(ResponseEstimator /*kind*/)
{
    return std::array{"h1", "h2", "hv"};
}

constexpr auto settingNames(Severity /*kind*/)
{
    return std::array{"note", "caution", "fault"};
}

constexpr auto settingNames(Window /*kind*/)
{
    return windowNames;
}

constexpr auto settingNames(Detrend /*kind*/)
{
    return detrendNames;
}

template <class Choice>
[[nodiscard]] std::string settingName(Choice value)
{
    return std::string(settingNames(value).at(static_cast<std::size_t>(value)));
}

/// "off|mark|reject"
template <class Choice>
[[nodiscard]] std::string settingChoices()
{
    std::string choices;
    for (const std::string_view name : settingNames(Choice{}))
        choices.append(choices.empty() ? "" : "|").append(name);
    return choices;
}

template <class Choice>
[[nodiscard]] Choice settingNamed(const std::string& name)
{
    constexpr auto names = settingNames(Choice{});
    for (std::size_t index = 0; index < names.size(); ++index)
        if (name == names[index])
            return static_cast<Choice>(index);
    throw InputError("'" + name + "' is not one of " + settingChoices<Choice>() + ".");
}

} // namespace pagefit
