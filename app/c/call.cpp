#include "app/c/call.h"

#include "compute/base/wording.h"
#include "compute/verify/solvers.h"
#include "io/analysis/settings.h"
#include "io/analysis/values.h"
#include "io/files/text.h"

#include <fmt/core.h>

#include <array>
#include <climits>

namespace pagefit {
namespace {

/// These name things in files.
bool needsFiles(const Edit& edit)
{
    constexpr std::array names{"a", "b", "axis", "layout", "inputs", "outputs", "reference"};
    return std::ranges::count(names, edit.setting) > 0 ||
           (edit.setting == "weights" && edit.value != "auto" && edit.value != "none");
}

const Setting& servedSetting(const Edit& edit)
{
    const auto setting = std::ranges::find(settingTable(), edit.setting, &Setting::name);
    if (setting == settingTable().end())
        throw UnknownOption(fmt::format("--{} is not an option of the library.", edit.setting));
    if (needsFiles(edit))
        throw UnknownOption(
            fmt::format("--{} '{}' is for files, and the library takes arrays.", edit.setting, edit.value));
    return *setting;
}

void takeOption(Call& call, Edit edit)
{
    if (edit.setting == "threads") {
        call.context.threads = parseWhole(edit.value);
        return;
    }
    if (edit.setting == "device") {
        call.context.card = static_cast<int>(std::min<std::size_t>(parseWhole(edit.value, 0), INT_MAX));
        return;
    }
    const Setting& setting = servedSetting(edit);
    if (setting.valueName.empty() && !edit.value.empty())
        throw InputError("it is a switch, and takes no value.");
    edit = recounted(std::move(edit), call.firstIndex, 1);
    Analysis trial;
    setting.apply(trial, edit.value);
    // Whoever names rows twice means to lose both.
    if (!trial.options.excludedRows.empty())
        if (const auto rows = edited({}, call.edits).options.excludedRows; !rows.empty())
            edit.value += ',' + numbersText(rows);
    call.edits.push_back(std::move(edit));
}

} // namespace

Call::Call(const pagefit_call* given)
{
    context.solvers = solverTable();
    if (given == nullptr)
        return;
    const auto call =
        readStruct(*given, offsetof(pagefit_call, first_index) + sizeof given->first_index, "the call");
    if (call.first_index > 1)
        throw InputError("first_index must be 0 or 1.");
    firstIndex = call.first_index;
    stream = call.stream;
    if (call.cancel != nullptr)
        progress.listener = [cancel = call.cancel](std::string_view /*stage*/, double /*fraction*/) {
            if (*cancel != 0)
                throw Cancelled();
        };
    const auto optional = [](const pagefit_array* array, const char* name) {
        return array != nullptr ? std::optional(argumentOf(array, name)) : std::nullopt;
    };
    weights = optional(call.weights, "weights");
    axis = optional(call.axis, "axis");
    reference = optional(call.reference, "reference");
    for (const char* const* word = call.options; word != nullptr && *word != nullptr; word += 2) {
        if (word[1] == nullptr)
            throw InputError(fmt::format("--{} has no value.", word[0]));
        try {
            takeOption(*this, {word[0], word[1]});
        } catch (const UnknownOption&) {
            throw;
        } catch (const InputError& error) {
            throw InputError(fmt::format("--{}: {}", word[0], error.what()));
        }
    }
}

Analysis Call::applyTo(Analysis start) const
{
    for (const Edit& edit : edits) {
        const SettingGroup group = servedSetting(edit).group;
        if (group == SettingGroup::Recordings && !start.import.recording)
            throw InputError(fmt::format("--{} is for a recording, and these are pages.", edit.setting));
        if (group == SettingGroup::Model)
            throw InputError(fmt::format("--{} is for a model, which is a call of its own.", edit.setting));
    }
    return edited(std::move(start), edits);
}

Analysis Call::forModel() const
{
    for (const Edit& edit : edits)
        if (servedSetting(edit).group != SettingGroup::Model && edit.setting != "band" &&
            edit.setting != "ignore")
            throw InputError(fmt::format("--{} is for the call that makes the response.", edit.setting));
    return edited({}, edits);
}

Edit recounted(Edit edit, std::size_t from, std::size_t to)
{
    const bool counts = (edit.setting == "exclude-rows" && edit.value != "none") ||
                        (edit.setting == "pages" && edit.value != "all");
    if (!counts || from == to)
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
