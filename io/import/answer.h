#pragma once

#include "io/import/import.h"

/// An X from elsewhere that belongs to imported pages. `measurement` is the source of those pages; it may be
/// `source` itself, or empty where they were simulated.
namespace pagefit {

/// The arrays of `source` that have the shape of X, without A and B.
[[nodiscard]] std::vector<std::shared_ptr<Array>>
answerCandidates(const Source& source, const Source& measurement, const Input& imported);

/// Reads X as Fit::x is laid out. It may cover every page of the measurement, or only those that were chosen.
[[nodiscard]] Buffer<Complex> importAnswer(const Source& source, const std::string& name,
                                           const Source& measurement, const Input& imported);

} // namespace pagefit
