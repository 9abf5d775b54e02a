#pragma once

#include "compute/solve/solver_choice.h"

namespace pagefit {

class Estimator;

/// Fits one batch, again and again with other options; on a GPU the batch stays resident.
/// Use each from one thread at a time. After Cancelled it is as good as before.
class Fitter {
public:
    /// `solver` is "auto" or one of the context's. Throws InputError if it cannot run or take the batch.
    /// May wait for the GPU to start.
    Fitter(std::shared_ptr<const Batch> batch, std::string solver, Workload workload = Workload::OneFit,
           Context context = {});
    ~Fitter();

    /// The whole job: fit, check, excited pages, outliers, the summary and its findings. If the GPU fails
    /// that "auto" chose, the CPU takes over, and the fit's note says so.
    [[nodiscard]] Fit fit(const FitOptions& options = {}, const Progress& progress = {});

private:
    [[nodiscard]] Fit fitOrFallBack(const FitOptions& options, const Progress& progress);

    std::shared_ptr<const Batch> m_batch;
    std::string m_asked;
    Context m_context;
    SolverChoice m_choice;
    std::unique_ptr<Estimator> m_estimator;
};

/// Judges an X from elsewhere (n x k a page) as if a solver had returned it. Fit::solver is "audit".
[[nodiscard]] Fit judgeAnswer(const Batch& batch, std::span<const Complex> x, const FitOptions& options = {},
                              const Progress& progress = {});

} // namespace pagefit
