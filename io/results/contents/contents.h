#pragma once

#include "io/analysis/dialect.h"
#include "io/analysis/response_json.h"
#include "io/results/writers/dataset.h"
#include "io/run/run.h"

/// What an outcome gives to scripts and to files. Nothing in this folder calls a writer, so that libpagefit
/// links it without HDF5.
namespace pagefit {

/// Both borrow from the outcome's response, fit and model, but not from its input.
[[nodiscard]] Dataset resultDataset(const Outcome& outcome, std::size_t firstPageNumber = 1);
/// A matrix of the state space is an array of its rows or, for a format that puts pages last, of its columns.
[[nodiscard]] Dataset modelDataset(const Outcome& outcome, Layout layout);

/// The points, the shapes, their MAC and the mode indicator, for modelDataset().
void addShapeArrays(Dataset& dataset, const Outcome& outcome);
/// To a summary: each visit of a roving test, and for each mode its scaling, complexity and likest partner.
void addStructureJson(Json& summary, const Outcome& outcome);

/// The version and what restoredResponse() needs, as every result file holds them.
[[nodiscard]] Json storedJson(const Outcome& outcome, Numbers numbers = Numbers::None);
/// With the input, the settings and what was left out, as the binary formats hold them.
[[nodiscard]] Json resultSettings(const Outcome& outcome);

[[nodiscard]] Json summaryJson(const Outcome& outcome, double writeSeconds = 0, const Dialect& dialect = {});
/// The model's part of that, but for its findings.
[[nodiscard]] Json modelJson(const Model& model);

} // namespace pagefit
