#include "app/c/call.h"

#include "compute/verify/solvers.h"
#include "io/analysis/settings.h"
#include "io/analysis/values.h"
#include "io/files/text.h"

#include <fmt/core.h>

#include <climits>

namespace pagefit {
namespace {

const Setting& servedSetting(const Edit& edit, const Dialect& dialect)
{
    const Setting* setting = findSetting(edit.setting);
    if (setting == nullptr || setting->group == SettingGroup::Report)
        throw UnknownOption(dialect.option(edit.setting) + " is not an option of the library.");
    if (setting->namesArrays ||
        (edit.setting == "speed" && edit.value != "auto" && !parseNumber(edit.value)) ||
        (edit.setting == "weights" && !isAmong(edit.value, {"auto", "none"})))
        throw UnknownOption(fmt::format("{} '{}' is for files, and the library takes arrays.",
                                        dialect.option(edit.setting), edit.value));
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
    if (servedSetting(edit, call.dialect).kind == ValueKind::Switch && !edit.value.empty())
        throw InputError("it is a switch, and takes no value.");
    addEdit(call.edits, recounted(std::move(edit), call.dialect.firstIndex, 1));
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
    dialect = {call.first_index, call.keywords != 0};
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
            throw InputError(dialect.option(word[0]) + " has no value.");
        try {
            takeOption(*this, {word[0], word[1]});
        } catch (const UnknownOption&) {
            throw;
        } catch (const InputError& error) {
            throw InputError(dialect.option(word[0]) + ": " + error.what());
        }
    }
}

Analysis Call::applyTo(Analysis start) const
{
    for (const Edit& edit : edits) {
        const SettingGroup group = findSetting(edit.setting)->group;
        if (findSetting(edit.setting)->object == "recording" && !start.import.recording)
            throw InputError(dialect.option(edit.setting) + " is for a recording, and these are pages.");
        if (group == SettingGroup::Model || group == SettingGroup::Series)
            throw InputError(dialect.option(edit.setting) + " is for a model, which is a call of its own.");
    }
    return edited(std::move(start), edits);
}

Analysis Call::forModel() const
{
    if (weights || axis || reference)
        throw InputError("A model takes no weights, axis or reference among its options.");
    for (const Edit& edit : edits)
        if (const SettingGroup group = findSetting(edit.setting)->group;
            group != SettingGroup::Model && group != SettingGroup::Structure &&
            !isAmong(edit.setting, {"band", "ignore", "as", "peak-limit", "speed", "by"}))
            throw InputError(dialect.option(edit.setting) + " is for the call that makes the response.");
    return edited({}, edits);
}

} // namespace pagefit
