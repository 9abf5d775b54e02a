#pragma once

#include "io/analysis/json.h"
#include "io/analysis/setting_names.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

/// The value of a setting as JSON, by its type.
namespace pagefit {

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;
using RowSet = decltype(FitOptions::excludedRows);

// clang-format off
void visitKeys(Channel& it, auto&& key) { key("name", it.name); key("unit", it.unit); }
void visitKeys(NumberRange& it, auto&& key) { key("first", it.first); key("last", it.last); }
void visitKeys(EvenAxis& it, auto&& key) { key("start", it.start); key("step", it.step); }
void visitKeys(Band& it, auto&& key) { key("low", it.low); key("high", it.high); }
void visitKeys(AxisLimits& it, auto&& key) { key("low", it.low); key("high", it.high); }
void visitKeys(PoleGuess& it, auto&& key) { key("frequency", it.frequency); key("damping", it.damping); }
// clang-format on
void visitKeys(OwnChoices& it, auto&& key)
{
    key("exclude_rows", it.excludedRows);
    key("time", it.time);
    key("poles", it.poles);
}
void visitKeys(PlotLimits& it, auto&& key)
{
    key("magnitude", it.magnitude);
    key("scale", it.scale);
    key("phase", it.phase);
}

template <class T>
Json encodeSetting(T value)
{
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
        return value;
    } else if constexpr (std::is_enum_v<T>) {
        return settingName(value);
    } else if constexpr (Optional<T>) {
        return value ? encodeSetting(*value) : Json();
    } else if constexpr (List<T> || std::is_same_v<T, RowSet>) {
        Json list = Json::array();
        for (const auto& item : value)
            if constexpr (List<T>)
                list.push_back(encodeSetting(item));
            else
                list.push_back(item + 1);
        return list;
    } else {
        Json object = Json::object();
        visitKeys(value, [&](const char* key, const auto& member) { object[key] = encodeSetting(member); });
        return object;
    }
}

/// `place` names the key for a message.
template <class T>
T decodeSetting(const Json& json, const std::string& place)
{
    const auto expect = [&](bool holds, std::string_view kind) -> const Json& {
        if (!holds)
            throw InputError(fmt::format("'{}' should be {}.", place, kind));
        return json;
    };
    T value{};
    if constexpr (std::is_same_v<T, bool>) {
        expect(json.is_boolean(), "true or false").get_to(value);
    } else if constexpr (std::is_integral_v<T>) {
        expect(json.is_number_unsigned() && json.get<T>() > 0, "a whole number from 1").get_to(value);
    } else if constexpr (std::is_floating_point_v<T>) {
        expect(json.is_number(), "a number").get_to(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
        expect(json.is_string(), "text").get_to(value);
    } else if constexpr (std::is_enum_v<T>) {
        value = settingNamed<T>(decodeSetting<std::string>(json, place));
    } else if constexpr (Optional<T>) {
        if (!json.is_null())
            value = decodeSetting<typename T::value_type>(json, place);
    } else if constexpr (std::is_same_v<T, RowSet>) {
        for (const std::size_t number : decodeSetting<std::vector<std::size_t>>(json, place))
            value.insert(number - 1);
    } else if constexpr (List<T>) {
        for (const Json& item : expect(json.is_array(), "a list"))
            value.push_back(decodeSetting<typename T::value_type>(item, place + "[]"));
    } else {
        Json rest = expect(json.is_object(), "an object");
        visitKeys(value, [&]<class Member>(const char* key, Member& member) {
            if (rest.erase(key) > 0)
                member = decodeSetting<Member>(json[key], place + '.' + key);
        });
        if (!rest.empty())
            throw InputError(fmt::format("'{}.{}' is not a setting.", place, rest.begin().key()));
    }
    return value;
}

} // namespace pagefit
