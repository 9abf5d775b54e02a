#pragma once

#include "compute/solve/check/no_answer.h"
#include "compute/verify/solvers.h"

namespace pagefit {

/// How one solver's answers stand beside those of the reference.
/// A page's error is ‖X − X_reference‖ / ‖X_reference‖, in the Frobenius norm.
struct SolverScore {
    std::string name;
    bool singlePrecision = false;
    /// From pages in host memory to X in host memory. Only pagefit's own solvers check within that time.
    double seconds = 0;

    // One for each page. `error` is NaN where the reference or the solver has no answer to measure.
    std::vector<double> error;
    std::vector<double> allowed; ///< the largest error that rounding explains, given the page's condition
    std::vector<PageStatus> status;

    double maxError = noValue;
    double rmsError = noValue;
    std::size_t failed = 0;               ///< pages that fail the check
    std::size_t unanswered = 0;           ///< pages with finite input whose X is not finite
    std::size_t beyond = 0;               ///< pages whose error is larger than allowed
    std::size_t wrong = 0;                ///< pages that are any of these
    std::optional<std::size_t> worstPage; ///< a wrong one if there is any; then by error

    /// False where every page has NaN or Inf in its input.
    [[nodiscard]] bool anyJudged() const;
    /// Whether some page is left with under half the digits of the solver's precision.
    [[nodiscard]] bool losesHalfItsDigits() const { return maxError > (singlePrecision ? 0x1p-12 : 0x1p-26); }
};

struct SkippedSolver {
    std::string name;
    std::string reason; ///< a clause
};

struct Comparison {
    Shape shape;
    std::set<std::size_t> excludedRows;
    bool closedLoop = false; ///< the batch has a reference signal, which a comparison does not use
    std::vector<SolverScore> scores;
    std::vector<SkippedSolver> skipped;
    std::size_t nonFinitePages = 0;
    std::size_t unmeasuredPages = 0; ///< with finite input, but no single right answer: their rank is below n

    [[nodiscard]] bool anyWrong() const;
};

/// The solvers that are worth comparing on such a batch, whether they can run here or not.
[[nodiscard]] std::vector<std::string> usualSolvers(Structure structure);

/// Why a solver of the table cannot run here or cannot take the batch, as a clause; empty where it can.
[[nodiscard]] std::string whyNot(std::string_view solver, const Batch& batch);

/// Runs the solvers, or with no names the usual ones, and the reference on the plain problem A X ≈ B.
/// Throws InputError for a named solver that cannot run on this machine, and where none takes the batch.
[[nodiscard]] Comparison compareSolvers(const Batch& batch, const std::vector<std::string>& solvers,
                                        const std::set<std::size_t>& excludedRows = {},
                                        const Progress& progress = {});

/// One solver's plain fit of A X ≈ B, with only what a Solver fills. Fit::seconds leaves out what is not the
/// solver's own work: loading its library, reading the pages, and the check of a peer's answers.
/// Throws InputError for rows that cannot be excluded.
[[nodiscard]] Fit timedFit(const SolverEntry& solver, const Batch& batch,
                           const std::set<std::size_t>& excludedRows = {}, const Progress& progress = {});

/// Measures a fit against the reference's. Leaves `name` and `seconds` unset.
[[nodiscard]] SolverScore scoreAgainst(const Fit& fit, const Fit& reference, bool singlePrecision);

} // namespace pagefit
