#pragma once

#include "io/import/response/traces.h"

/// The kinds of file that hold a finished response. Each reader throws ResponseError, and adds to the notes.
namespace pagefit {

/// A result of pagefit's as arrays or as a table, or arrays that are named like one.
[[nodiscard]] bool holdsResult(const Source& source);
[[nodiscard]] Response readResult(const Source& source, std::vector<std::string>& notes);
/// The settings of a result of pagefit's, or null.
[[nodiscard]] const std::string* resultSettingsIn(const Source& source);

[[nodiscard]] bool isUffFunction(const ArrayInfo& info);
/// Those functions of a UFF file that are responses.
[[nodiscard]] std::vector<SharedArray> uffResponses(const Source& source);
/// Their points make the matrix. Functions that were chosen by name may share their points.
[[nodiscard]] Response readUffResponse(std::span<const SharedArray> functions, const ArrayChoice& choice,
                                       std::vector<std::string>& notes);

/// Puts traces side by side, as outputs.
[[nodiscard]] Response readTraces(const Survey& survey, std::span<const Trace> traces,
                                  const ArrayChoice& choice, std::vector<std::string>& notes);

} // namespace pagefit
