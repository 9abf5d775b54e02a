#include "io/import/import_response.h"

#include "compute/base/errors.h"
#include "io/files/text.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace pagefit {
namespace {

/// Each returns nothing where the source is not of its kind.
constexpr std::array responseReaders{readUffResponse, readArrayResponse, readTableResponse};

} // namespace

bool holdsResponse(const Source& source)
{

    const auto has = [&](std::initializer_list<std::string_view> leaves) {
        return std::ranges::any_of(source.arrays, [&](const auto& array) {
            return array->info.size() > 1 && isAmong(lowerCase(splitScope(array->info.name).leaf), leaves);
        });
    };
    if (std::ranges::any_of(source.arrays, [](const auto& array) {
            return array->info.size() > 1 && isTimeName(splitScope(array->info.name).leaf);
        }))
        return false;
    // One side alone is a measurement that lacks the other.
    if (has({"a", "b", "inputs", "outputs", "input", "output", "lhs", "rhs"}) || (has({"u"}) && has({"y"})))
        return false;
    return !uffResponses(source).empty() || responseArray(source) || isResponseTable(source);
}

Input importResponse(const Source& source)
{
    requireUnchanged(source);
    try {
        for (const auto read : responseReaders)
            if (std::optional<Input> imported = read(source)) {
                for (const auto& array : source.arrays)
                    array->finishReading();
                imported->notes.insert(imported->notes.end(), source.notes.begin(), source.notes.end());
                return std::move(*imported);
            }
    } catch (const ResponseError& error) {
        throw InputError(fmt::format("{}: {}", filesText(source), error.what()));
    }
    throw InputError(fmt::format(
        "{}: this is no finished response. That is a result of pagefit, UFF responses, arrays "
        "named X and axis, or a table whose header names a frequency with real and imaginary "
        "parts, or with magnitude and phase. {}",
        filesText(source),
        source.arrays.empty() ? "It holds no numbers." : "It holds " + listArrays(source.arrays) + '.'));
}

} // namespace pagefit
