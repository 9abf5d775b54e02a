#pragma once

#include "compute/fit/estimator.h"

/// The evidence is not the answer. A method may answer on finer lines than any rows could, and still offer
/// rows on which to see, search and exclude a bad stretch.
namespace pagefit {

struct RefinedAnswer {
    Fit fit; ///< with its excited pages and its own findings, but no rows
    std::vector<double> axis;
    Batch rows; ///< on coarser lines, evenly spaced from 0 Hz on
};

/// Answers afresh without the stretches of these rows.
using Refine = std::function<RefinedAnswer(const std::set<std::size_t>& excludedRows, const Progress&)>;

/// For each line of the rows, the nearest page of the answer.
[[nodiscard]] std::vector<std::size_t> pagesOfLines(const RefinedAnswer& answer);

/// Takes rows in host memory whose B is the residual of the answer, and adds A X. They then show all that is
/// amiss in the recording, and none of the leakage that cutting it would bring.
void addAnswerToRows(RefinedAnswer& answer);

/// Tells the findings what the rows are, and which of their lines are driven.
void describeEvidence(RefinedAnswer& answer);

/// Pages on the answer's axis. Each has the rows of the nearest coarse line, which are put together when
/// read.
[[nodiscard]] Batch refinedBatch(RefinedAnswer whole, Refine refine);

} // namespace pagefit
