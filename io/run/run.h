#pragma once

#include "compute/fit/fitter.h"
#include "compute/modal/model.h"
#include "compute/response/loop.h"
#include "compute/rotation/whirl.h"
#include "io/run/input.h"

/// The one way from an input to an answer. The command line, the window and the library only show it.
namespace pagefit {

/// A further result to write beside the usual ones.
struct ExtraResult {
    std::string name;
    std::span<const double> values;
    bool perOutput = false; ///< k a page, like relres; otherwise one
};

/// What follows from a model for the structure.
struct ShapeResults {
    Shapes shapes;
    std::vector<double> mac;       ///< as macMatrix() gives it
    std::vector<double> otherMac;  ///< with a column for each of the input's other shapes, if it has any
    std::vector<double> indicator; ///< as modeIndicator() gives it, for the response
    std::vector<double> modelIndicator;
    std::vector<Finding> findings; ///< on the geometry
};

/// An answer with all that describes it. A copy shares what is large.
struct Outcome {
    Analysis analysis;
    std::shared_ptr<const Input> input;
    std::shared_ptr<const Fit> fit; ///< null for a finished response
    Response response;
    std::optional<Loop> loop = {};
    std::shared_ptr<const Model> model = {};         ///< only after withModel()
    std::shared_ptr<const ShapeResults> shapes = {}; ///< likewise
    std::vector<Whirl> whirls = {};                  ///< of its modes
    double modelSeconds = 0;
    std::vector<ExtraResult> extras = {};

    [[nodiscard]] const Batch& batch() const { return input->batch; }
    /// Those of the response and of any model and its shapes, gravest first.
    [[nodiscard]] std::vector<Finding> findings() const;
    /// Nothing without a limit, and where the peak is in doubt.
    [[nodiscard]] std::optional<bool> isWithinLimit(const LoopAxis& axis) const;
    [[nodiscard]] bool failedCheck() const;
};

/// Runs one input again and again, and keeps its pages on the GPU in between. The solver is that of the first
/// analysis. Use each from one thread at a time.
class Runner {
public:
    explicit Runner(std::shared_ptr<const Input> input, Workload workload = Workload::Refits,
                    Context context = {});

    /// Fits and judges. Of the options, only the band and the ignored lines bear on a finished response.
    [[nodiscard]] Outcome run(Analysis analysis, const Progress& progress = {});

private:
    std::shared_ptr<const Input> m_input;
    Workload m_workload;
    Context m_context;
    std::optional<Fitter> m_fitter;
};

/// The same, once.
[[nodiscard]] Outcome run(Analysis analysis, std::shared_ptr<const Input> input, const Context& context = {},
                          const Progress& progress = {});

/// What follows from a fit that is made already.
[[nodiscard]] Outcome outcomeOf(Analysis analysis, std::shared_ptr<const Input> input,
                                std::shared_ptr<const Fit> fit);

/// Adds the model that the analysis asks for. Throws InputError where the response allows none.
[[nodiscard]] Outcome withModel(Outcome outcome, const Progress& progress = {});

} // namespace pagefit
