#include "io/run/run.h"

#include "compute/base/parallel.h"
#include "compute/base/stopwatch.h"
#include "compute/verify/solvers.h"

#include <algorithm>

namespace pagefit {

std::vector<Finding> Outcome::findings() const
{
    std::vector<Finding> all = response.findings;
    if (model)
        all.insert(all.end(), model->findings.begin(), model->findings.end());
    std::ranges::stable_sort(all, std::greater(), &Finding::severity);
    return all;
}

Runner::Runner(std::shared_ptr<const Input> input, Workload workload, Context context)
    : m_input(std::move(input)), m_workload(workload), m_context(context)
{
    m_context.solvers = solverTable();
}

Outcome Runner::run(Analysis analysis, const Progress& progress)
{
    std::shared_ptr<const Fit> fit;
    if (!m_input->finished) {
        if (!m_fitter)
            m_fitter.emplace(std::shared_ptr<const Batch>(m_input, &m_input->batch), analysis.solver,
                             m_workload, m_context);
        fit = std::make_shared<const Fit>(m_fitter->fit(analysis.options, progress));
    }
    Outcome outcome;
    withThreads(m_context.threads, [&] { outcome = outcomeOf(std::move(analysis), m_input, fit); });
    return outcome;
}

Outcome run(Analysis analysis, std::shared_ptr<const Input> input, const Context& context,
            const Progress& progress)
{
    return Runner(std::move(input), Workload::OneFit, context).run(std::move(analysis), progress);
}

Outcome outcomeOf(Analysis analysis, std::shared_ptr<const Input> input, std::shared_ptr<const Fit> fit)
{
    Response response = fit ? responseOf(input->batch, fit) : *input->finished;
    if (!fit)
        response.narrow(analysis.options);
    std::optional<Loop> loop = response.sensitivity ? loopOf(*response.sensitivity) : std::nullopt;
    return {std::move(analysis), std::move(input), std::move(fit), std::move(response), std::move(loop)};
}

Outcome withModel(Outcome outcome, const Progress& progress)
{
    const Stopwatch clock;
    outcome.response.requireFrequencies();
    outcome.model =
        std::make_shared<const Model>(fitModel(outcome.response, outcome.analysis.model, progress));
    outcome.modelSeconds = clock.seconds();
    return outcome;
}

} // namespace pagefit
