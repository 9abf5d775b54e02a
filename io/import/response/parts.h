#pragma once

#include "compute/base/errors.h"
#include "io/analysis/analysis.h"

#include <array>

/// What the readers of finished responses share.
namespace pagefit {

/// Its message does not name the file yet. With remedies, it is a question.
class ResponseError : public InputError {
public:
    using InputError::InputError;
};

using SharedArray = std::shared_ptr<const Array>;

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

/// Where the lines, the inputs and the outputs lie in an array. Two axes are lines and outputs.
struct ResponseAxes {
    std::array<std::size_t, 3> counts{1, 1, 1};
    std::array<std::size_t, 3> steps{};

    /// Nothing unless the first or the last axis has this many lines. `layout` decides where both have.
    [[nodiscard]] static std::optional<ResponseAxes> of(const ArrayInfo& info, std::size_t lines,
                                                        std::optional<Layout> layout = {});

    [[nodiscard]] std::size_t place(std::size_t line, std::size_t input, std::size_t output) const
    {
        return line * steps[0] + input * steps[1] + output * steps[2];
    }
};

/// The frequencies that a function carries, as a step or as an array of its own; or null.
[[nodiscard]] SharedArray ownAxisOf(const ArrayInfo& info);

/// Converts by `typedUnit`, or else by the array's unit or name. Asks where those leave the unit open.
[[nodiscard]] std::vector<double> hertzOf(const Array& frequencies, const std::string& typedUnit,
                                          std::vector<std::string>& notes);

/// Brings the entries of a response that measure the same into the unit of the first.
class CommonUnits {
public:
    /// Changes `unit`, and returns the factor for its values.
    double convert(std::string& unit, std::vector<std::string>& notes);

private:
    std::vector<std::string> m_taken;
};

/// Undoes responseUnit().
void splitResponseUnit(std::string_view unit, Channel& input, Channel& output);

} // namespace pagefit
