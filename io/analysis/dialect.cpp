#include "io/analysis/dialect.h"

#include "io/analysis/settings.h"
#include "io/analysis/values.h"
#include "io/files/text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace pagefit {
namespace {

bool listsIndices(const Edit& edit)
{
    const Setting* setting = findSetting(edit.setting);
    return setting != nullptr && setting->kind == ValueKind::Indices &&
           !isAmong(edit.value, {"", "none", "all"});
}

Remedy countedFrom(Remedy remedy, std::size_t firstIndex)
{
    for (Edit& edit : remedy.edits)
        edit = recounted(edit, 1, firstIndex);
    return remedy;
}

Json keywordValue(const Edit& edit, std::size_t firstIndex)
{
    if (const std::optional<std::size_t> count = parseCount(edit.value); !listsIndices(edit))
        return edit.value.empty() ? Json(true) : count ? Json(*count) : Json(edit.value);
    Json indices = Json::array();
    for (const NumberRange range : parseRanges(edit.value))
        for (std::size_t number = range.first; number <= range.last; ++number)
            indices.push_back(number - 1 + firstIndex);
    return indices;
}

} // namespace

std::string Dialect::option(const std::string& name) const
{
    std::string keyword = name;
    std::ranges::replace(keyword, '-', '_');
    return keywords ? keyword : "--" + name;
}

Json Dialect::json(const Remedy& remedy) const
{
    if (!keywords)
        return countedFrom(remedy, firstIndex).words();
    Json object = Json::object();
    for (const Edit& edit : remedy.edits)
        object[option(edit.setting)] = keywordValue(edit, firstIndex);
    return object;
}

std::string Dialect::sentence(const Remedy& remedy) const
{
    if (!keywords || remedy.edits.empty())
        return countedFrom(remedy, firstIndex).sentenceWithFlags();
    std::string typed;
    for (const Edit& edit : remedy.edits) {
        const Json value = keywordValue(edit, firstIndex);
        typed += (typed.empty() ? "" : ", ") + option(edit.setting) +
                 (value.is_boolean()  ? ""
                  : value.is_string() ? "='" + edit.value + '\''
                                      : '=' + value.dump());
    }
    return fmt::format("{} ({}).", remedy.label, typed);
}

std::string Dialect::message(const InputError& error) const
{
    std::string text(error.cause());
    for (const Remedy& remedy : error.remedies())
        text += ' ' + sentence(remedy);
    return text;
}

Edit recounted(Edit edit, std::size_t from, std::size_t to)
{
    if (!listsIndices(edit) || from == to)
        return edit;
    std::string shifted;
    for (const std::string_view range : splitAt(edit.value, ',')) {
        for (const std::string_view end : splitAt(range, '-')) {
            const std::optional<std::size_t> number = parseCount(end);
            if (!number)
                throw InputError(
                    fmt::format("'{}' is not a list such as 1,5-7, counted from {}.", edit.value, from));
            shifted += fmt::format("{}-", *number - from + to);
        }
        shifted.back() = ',';
    }
    shifted.pop_back();
    return {std::move(edit.setting), std::move(shifted)};
}

} // namespace pagefit
