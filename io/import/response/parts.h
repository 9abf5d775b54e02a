#pragma once

#include "compute/base/errors.h"
#include "io/run/input.h"
#include "io/source/source.h"

/// The kinds of file that hold a finished response, and what their readers share.
namespace pagefit {

/// Its message does not name the file yet.
class ResponseError : public InputError {
public:
    using InputError::InputError;
};

[[nodiscard]] std::vector<std::shared_ptr<Array>> uffResponses(const Source& source);
[[nodiscard]] std::optional<Input> readUffResponse(const Source& source);

/// The array of all entries on all lines, or null.
[[nodiscard]] std::shared_ptr<Array> responseArray(const Source& source);
[[nodiscard]] std::optional<Input> readArrayResponse(const Source& source);

[[nodiscard]] bool isResponseTable(const Source& source);
[[nodiscard]] std::optional<Input> readTableResponse(const Source& source);

/// The vector whose name most plainly means frequency, or null.
[[nodiscard]] std::shared_ptr<Array> frequencyArray(const Source& source);
/// Its values, converted by its unit or else by its name.
[[nodiscard]] std::vector<double> hertzOf(const Array& frequencies, std::vector<std::string>& notes);
/// The one array with this name, in whatever group or struct; or null.
[[nodiscard]] std::shared_ptr<Array> arrayCalled(const Source& source, std::string_view leaf);

/// The settings of a result of pagefit's, or null.
[[nodiscard]] const std::string* resultSettingsIn(const Source& source);

/// In storage order. `Value` is Complex or double.
template <class Value>
[[nodiscard]] std::vector<Value> valuesOf(const Array& array)
{
    std::vector<Value> values(array.info.size());
    if constexpr (std::is_same_v<Value, Complex>)
        array.read(0, values);
    else if (array.info.complex)
        throw ResponseError(array.info.name + " is complex, and should be real.");
    else
        array.readReal(0, values);
    return values;
}

template <class Value>
[[nodiscard]] std::vector<Value> lineByLine(const std::vector<std::vector<Value>>& columns)
{
    std::vector<Value> values;
    for (std::size_t line = 0; !columns.empty() && line < columns.front().size(); ++line)
        for (const std::vector<Value>& column : columns)
            values.push_back(column[line]);
    return values;
}

/// Applies `excited` and `status`, where a result of pagefit holds them.
void markUnusableLines(const Source& source, Response& response);

} // namespace pagefit
