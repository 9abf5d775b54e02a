#pragma once

#include "io/files/input_file.h"
#include "io/source/source.h"

/// Variables of MATLAB and Octave, in whichever file format they came.
namespace pagefit {

struct Variable {
    enum class Kind { Skipped, Numeric, Cell, Struct };

    Kind kind = Kind::Skipped;
    std::shared_ptr<Array> array;
    std::string reason;             ///< why it is skipped
    std::vector<std::string> texts; ///< its rows, where it is a short text
    std::vector<std::string> fields;
    /// Of a cell, its elements. Of a struct, the fields of each element in turn.
    std::vector<Variable> children;
    std::shared_ptr<Array> logical;
    std::string objectClass = {};          ///< where it is, or was, one of MATLAB's objects
    std::shared_ptr<Array> reference = {}; ///< to its properties in the file's store, until they are fetched
};

/// A column-major array with MATLAB's habits, and at least two axes.
[[nodiscard]] ArrayInfo describeVariable(std::string name, std::vector<std::size_t> shape);

[[nodiscard]] Variable numericVariable(std::shared_ptr<Array> array);
[[nodiscard]] Variable logicalVariable(const Variable& numbers);
[[nodiscard]] Variable textVariable(std::vector<std::string> rows = {});
/// A char matrix, column by column. Each letter takes one or two bytes, or is a sequence of UTF-8.
[[nodiscard]] Variable charMatrixVariable(std::string_view stored, const std::vector<std::size_t>& shape,
                                          const char* byteOrderMark = nullptr);
/// The same from an array of bytes, or of UTF-16 code units.
[[nodiscard]] Variable textOfCodes(const Variable& codes);
/// Octave keeps a range as its ends and its step.
[[nodiscard]] Variable rangeVariable(const InputFile& file, double first, double limit, double step);
/// From one cell for each field, with an element for each element of the struct array.
[[nodiscard]] Variable structArrayVariable(const InputFile& file, Variable structOfCells);
/// For what holds no plain numbers. The class is MATLAB's: "logical", "sparse", "table", "gpuArray".
[[nodiscard]] Variable skippedVariable(std::string_view className);

[[nodiscard]] Variable objectVariable(std::string_view className, const Variable& reference);

/// Whether an object of this class is a struct of plain arrays, where MATLAB saves it in the old way.
[[nodiscard]] inline bool isPlainObject(std::string_view className)
{
    return className == "iddata" || className == "frd" || className == "idfrd" || className == "lti";
}

/// MATLAB's class for one of Octave's types that hold no plain numbers, such as "bool matrix".
[[nodiscard]] std::string_view classOfOctaveType(std::string_view type);
[[nodiscard]] bool isNumericOctaveType(std::string_view type);

/// Adds the arrays in a variable to a source. Matrices of one size in the elements of a cell or a struct
/// array become the pages of one array.
void listVariable(const InputFile& file, const std::string& name, const Variable& variable, Source& source);

} // namespace pagefit
