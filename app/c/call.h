#pragma once

#include "app/c/view.h"
#include "compute/solve/solver_choice.h"
#include "io/analysis/analysis.h"
#include "io/analysis/dialect.h"

namespace pagefit {

/// The programs may know the option, but the library does not serve it.
class UnknownOption : public InputError {
public:
    using InputError::InputError;
};

/// A pagefit_call in the terms of the programs.
struct Call {
    /// Throws InputError.
    explicit Call(const pagefit_call* given);

    /// `start` with the options. Throws InputError for one that does not suit pages or a recording, whichever
    /// `start` is for.
    [[nodiscard]] Analysis applyTo(Analysis start) const;
    /// Throws InputError for an option that does not suit the model of a finished response.
    [[nodiscard]] Analysis forModel() const;

    std::vector<Edit> edits; ///< rows and pages count from 1, as on the command line
    Context context;
    Progress progress;
    std::optional<View> weights;
    std::optional<View> axis;
    std::optional<View> reference;
    void* stream = nullptr;
    Dialect dialect{0};
};

} // namespace pagefit
