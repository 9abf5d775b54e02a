#pragma once

#include "compute/base/progress.h"
#include "compute/pages/fit.h"

#include <memory>

namespace pagefit {

/// Fits one batch, again and again with other options; on a GPU the batch stays resident.
/// Use it from one thread at a time. After Cancelled it is as good as before.
class Fitter {
public:
    /// `solver` is "auto" or a name from solverTable(). Throws InputError if it cannot run or take the batch.
    /// May wait for the GPU to start.
    Fitter(std::shared_ptr<const Batch> batch, const std::string& solver,
           Workload workload = Workload::OneFit);
    ~Fitter();

    /// The whole job: fit, check, excited pages, outliers, the summary and its findings.
    [[nodiscard]] Fit fit(const FitOptions& options = {}, const Progress& progress = {});

private:
    struct State;
    std::unique_ptr<State> m_state;
};

/// Judges an X from elsewhere (n x k a page) as if a solver had returned it. Fit::solver is "audit".
[[nodiscard]] Fit judgeAnswer(const Batch& batch, std::span<const Complex> x, const FitOptions& options = {},
                              const Progress& progress = {});

} // namespace pagefit
