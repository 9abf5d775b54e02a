#pragma once

#include "compute/pages/batch.h"
#include "compute/pages/fit_options.h"
#include "compute/pages/summary.h"

#include <cstdint>

namespace pagefit {

enum class PageStatus : std::uint8_t { Ok = 0, RankDeficient = 1, NonFinite = 2, Failed = 3 };

/// The checked answer for every page of a batch. docs/accuracy.md defines the quantities.
struct Fit {
    Shape shape;
    FitOptions options;
    std::string solver;       ///< the one that ran, never "auto"
    std::string gpu;          ///< the name of the card that it ran on; empty for the CPU
    std::string solverNote;   ///< why "auto" did not take the GPU; otherwise empty
    double seconds = 0;       ///< from the batch in host memory to the checked fit in host memory
    double solverSeconds = 0; ///< of that, the solver's one plain fit; a peer's is without our check

    // A solver fills these.
    Buffer<Complex> x;                ///< n x k a page
    Buffer<double> standardError;     ///< n x k a page; NaN where m <= n or rank < n
    Buffer<double> relres;            ///< k a page
    Buffer<double> cond;              ///< with unit-norm columns
    Buffer<double> backwardError;     ///< of the worst output
    Buffer<double> errorBound;        ///< on the relative error of X from rounding, for the worst output
    Buffer<std::int32_t> rank;        ///< -1 on a non-finite page
    Buffer<PageStatus> status;        ///< one a page
    Buffer<double> columnNorm;        ///< n a page: of each column of A
    Buffer<std::int32_t> dominantRow; ///< the row of highest leverage, if m >= 4n and it is over 0.9; or -1

    // An estimator fills these.
    std::vector<std::uint8_t> excited; ///< whether the input carries signal
    Buffer<float> freedom;             ///< k a page: the degrees of freedom behind the standard errors
    Buffer<Complex> onReferences;      ///< references x (n + k) a page: A and B fitted on them, if any
    Buffer<double> onReferencesError;  ///< its standard errors
    std::vector<double> rowWeights;    ///< given or estimated, as in Pages::weights

    // m a page, and empty without an outlier search.
    Buffer<float> score;          ///< residual in noise deviations, worst output; NaN where not judged
    Buffer<std::uint8_t> outlier; ///< 1 where marked

    Summary summary;

    /// The index of X(column, output) in `x` and `standardError`.
    [[nodiscard]] std::size_t entry(std::size_t page, std::size_t column, std::size_t output) const
    {
        return (page * shape.outputs + output) * shape.columns + column;
    }

    /// The digits of X that rounding cannot have touched, 0 to 16.
    [[nodiscard]] double digits(std::size_t page) const;

    [[nodiscard]] double weight(std::size_t page, std::size_t row) const
    {
        return rowWeights.empty()
                   ? 1
                   : rowWeights[(rowWeights.size() > shape.rows ? page * shape.rows : 0) + row];
    }
    /// False for a row that was excluded, has no weight, or was rejected on this page.
    [[nodiscard]] bool usesRow(std::size_t page, std::size_t row) const;
    [[nodiscard]] std::size_t rowsUsed(std::size_t page) const;
};

/// A fit with the arrays that a solver fills sized but unset.
[[nodiscard]] Fit makeFit(Shape shape);

} // namespace pagefit
