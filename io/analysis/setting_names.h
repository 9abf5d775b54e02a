#pragma once

#include "compute/base/errors.h"
#include "io/analysis/analysis.h"

#include <array>

/// The words for each choice, as typed on the command line and stored in .pagefit files.
namespace pagefit {

/// In the order of the enumerators.
template <class Choice>
constexpr auto settingNames = nullptr;
template <>
inline constexpr auto settingNames<Parts> =
    std::array{"real-imag", "real-minus-imag", "ratio-deg", "ratio-rad", "db-deg", "db-rad"};
template <>
inline constexpr auto settingNames<Layout> = std::array{"pages-first", "pages-last"};
template <>
inline constexpr auto settingNames<OutlierMode> = std::array{"off", "mark", "reject"};
template <>
inline constexpr auto settingNames<ErrorSource> = std::array{"noise", "scatter"};
template <>
inline constexpr auto settingNames<ResponseEstimator> = std::array{"h1", "h2", "hv"};
template <>
inline constexpr auto settingNames<Injection> = std::array{"input", "sensor", "set-point"};
template <>
inline constexpr auto settingNames<LoopRole> = std::array{"open-loop", "sensitivity", "closed-loop"};
template <>
inline constexpr auto settingNames<Tones> = std::array{"remove", "keep"};
template <>
inline constexpr auto settingNames<Severity> = std::array{"note", "caution", "fault"};
template <>
inline constexpr auto settingNames<Roving> = std::array{"inputs", "outputs", "none"};
template <>
inline constexpr auto settingNames<Motion> = std::array{"receptance", "mobility", "accelerance"};
template <>
inline constexpr auto settingNames<Window> = windowNames;
template <>
inline constexpr auto settingNames<Detrend> = detrendNames;

template <class Choice>
[[nodiscard]] std::string settingName(Choice value)
{
    return std::string(settingNames<Choice>.at(static_cast<std::size_t>(value)));
}

/// "off|mark|reject"
template <class Choice>
[[nodiscard]] std::string settingChoices()
{
    std::string choices;
    for (const std::string_view name : settingNames<Choice>)
        choices.append(choices.empty() ? "" : "|").append(name);
    return choices;
}

template <class Choice>
[[nodiscard]] Choice settingNamed(const std::string& name)
{
    constexpr auto names = settingNames<Choice>;
    for (std::size_t index = 0; index < names.size(); ++index)
        if (name == names[index])
            return static_cast<Choice>(index);
    throw InputError("'" + name + "' is not one of " + settingChoices<Choice>() + ".");
}

} // namespace pagefit
