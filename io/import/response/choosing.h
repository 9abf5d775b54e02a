#pragma once

#include "io/import/response/traces.h"

/// Whether a source that the user has said nothing about holds a response, and which.
namespace pagefit {

/// False where its arrays could as well be pages or a recording.
[[nodiscard]] bool looksFinished(const Source& source, const Survey& survey);

/// What `choice.response` names, or else what the names leave no doubt about. All have an axis. Throws
/// ResponseError with the candidates.
[[nodiscard]] std::vector<Trace> chooseTraces(Survey& survey, const ArrayChoice& choice,
                                              std::vector<std::string>& notes);

/// Ways to read a response from the source, the likeliest first. Each gives all that it needs.
[[nodiscard]] std::vector<Remedy> responseRemedies(const Survey& survey);

} // namespace pagefit
