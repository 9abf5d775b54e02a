#pragma once

#include "compute/modal/model.h"
#include "io/results/contents/summary.h"
#include "io/results/writers/dataset.h"

namespace pagefit {

/// A model with all that describes it.
struct ModelResults {
    const Analysis& analysis;
    const Response& response;
    const Model& model;
};

/// The order, the delay, the modes, and the model's findings as "warnings" and "findings".
[[nodiscard]] Json modelJson(const Response& response, const Model& model);

/// The band, the order, the delay and the misfit, for people.
[[nodiscard]] std::vector<SummaryLine> modelLines(const Model& model);
/// A heading, and a row for each mode with its 95% intervals.
[[nodiscard]] std::vector<std::vector<std::string>> modeTable(const Model& model);

/// It borrows from the model and the response. A matrix of the state space is an array of its rows or, for a
/// format that puts pages last, of its columns.
[[nodiscard]] Dataset modelDataset(const ModelResults& results, Layout layout);

/// Throws what writeModelResults() would for these paths.
void checkModelPaths(const std::vector<std::filesystem::path>& paths,
                     const std::vector<std::filesystem::path>& inputs);

/// .csv holds the modes with their shapes, .npz, .mat and .h5 the whole model, and .pagefit the analysis.
/// All are written or none.
void writeModelResults(const std::vector<std::filesystem::path>& paths, const ModelResults& results,
                       const Progress& progress = {}, CsvStyle style = CsvStyle::CommaAndPoint);

} // namespace pagefit
