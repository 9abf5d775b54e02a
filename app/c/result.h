#pragma once

#include "app/c/problem.h"
#include "io/results/writers/dataset.h"

#include <list>
#include <map>

/// Named arrays and texts. It does not change once a caller has it.
struct pagefit_result { // NOLINT(readability-identifier-naming)
    struct Entry {
        pagefit::View view;
        pagefit_array array; ///< points into `view`
    };

    using Texts = std::map<std::string, std::string, std::less<>>;

    std::list<Entry> entries;
    Texts texts;
    std::vector<std::shared_ptr<const void>> owners; ///< of the numbers
    bool failedCheck = false;

    /// The numbers are a number, a vector or a column-major matrix for each page of the grid.
    void add(std::string name, const void* data, pagefit_type type, const pagefit::Sizes& grid,
             std::span<const std::size_t> pageShape, std::optional<int> card);
    /// The texts of a result file, the summary and the verdict.
    void describe(const pagefit::Outcome& outcome, pagefit::Dataset& dataset,
                  const pagefit::Dialect& dialect);
    /// Copies the arrays to the card, if there is one. Otherwise they must have an owner here.
    void add(std::span<const pagefit::DatasetArray> arrays, const pagefit::Delivery& delivery);
};

namespace pagefit {

using Result = pagefit_result;

/// X, and the status that its check gave.
[[nodiscard]] Result plainResult(const PlainFit& fit, Shape shape, const Delivery& delivery);

/// For an array of a result in host memory.
void copyInOrderOfC(const View& view, void* target);
/// The same for each array that has a target.
void copyAllInOrderOfC(const Result& result, void* const* targets);

/// All that the programs would write and say.
[[nodiscard]] Result fullResult(Outcome outcome, const Delivery& delivery, const Dialect& dialect);

/// A DLManagedTensor of a result's numbers, which shares their owners until its deleter is called.
[[nodiscard]] void* exportTensor(const Result& result, View view);

/// All that for the model of a finished response. It lies in host memory.
[[nodiscard]] Result modelResult(const pagefit_lines* given, const Call& call);
/// `values` has one for each member, or is null.
[[nodiscard]] Result seriesResult(std::span<const pagefit_lines* const> given, const double* values,
                                  const Call& call);

} // namespace pagefit
