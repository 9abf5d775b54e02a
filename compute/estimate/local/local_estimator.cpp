#include "compute/estimate/local/local_estimator.h"

#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/estimate/local/local_model.h"
#include "compute/findings/residuals.h"
#include "compute/fit/excited.h"

#include <fmt/core.h>

#include <numeric>

namespace pagefit {
namespace {

/// An input is smooth along the lines where less than this share of it is unlike a transient.
constexpr double smoothShare = 0.4;

/// How a model fared at one page, for one output.
struct LocalOutcome {
    PageStatus status = PageStatus::Failed;
    float freedom = 0;
    double noise = NAN; ///< the variance of the residual
    double score = NAN; ///< the lower the better; NaN where the model was not tried, or gave no bands
    double relres = 0;
    double backwardError = 0;
    double errorBound = 0;
};

/// One output on every page, by one model or by the best so far.
struct LocalCurve {
    explicit LocalCurve(Shape shape)
        : outcome(shape.pages), cond(shape.pages), x(shape.pages * shape.columns), standardError(x.size()),
          residual(shape.pages * shape.rows)
    {
    }

    std::vector<LocalOutcome> outcome;
    std::vector<double> cond;
    Buffer<Complex> x;
    Buffer<double> standardError;
    Buffer<Complex> residual; ///< on the page's own lines
};

/// The mean of the values that are not NaN, from `reach` places before each to as many after it.
std::vector<double> movingMean(const std::vector<double>& values, std::size_t reach)
{
    std::vector<double> sums(values.size() + 1);
    std::vector<double> counts(values.size() + 1);
    for (std::size_t index = 0; index < values.size(); ++index) {
        sums[index + 1] = sums[index] + (std::isfinite(values[index]) ? values[index] : 0);
        counts[index + 1] = counts[index] + (std::isfinite(values[index]) ? 1 : 0);
    }
    std::vector<double> means(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
        const std::size_t first = index - std::min(index, reach);
        const std::size_t end = std::min(index + reach + 1, values.size());
        means[index] = (sums[end] - sums[first]) / (counts[end] - counts[first]);
    }
    return means;
}

/// Fits one output of the batch.
class LocalSearch {
public:
    LocalSearch(const WholeSpectra& spectra, const MakeSolver& makeSolver, const Progress& progress, Fit& fit,
                std::size_t output)
        : m_spectra(spectra), m_makeSolver(makeSolver), m_progress(progress), m_fit(fit), m_output(output)
    {
    }

    /// `distinct` is, for each page, the share of the input that no transient could mimic.
    [[nodiscard]] LocalCurve best(std::span<const std::size_t> halfWidths, std::span<const double> distinct)
    {
        // The spectrum of a hit is as smooth as a transient, and so is that of a sweep near the ends of its
        // run.
        std::vector<std::size_t> rough;
        std::vector<std::size_t> smooth;
        for (std::size_t page = 0; page < distinct.size(); ++page) {
            if (!(distinct[page] < 0.05))
                rough.push_back(page);
            if (distinct[page] < smoothShare)
                smooth.push_back(page);
        }
        LocalCurve best(m_fit.shape);
        tryModels(halfWidths, true, std::move(rough), best);
        tryModels(halfWidths, false, std::move(smooth), best);
        return best;
    }

private:
    void tryModels(std::span<const std::size_t> halfWidths, bool transient, std::vector<std::size_t> pages,
                   LocalCurve& best)
    {
        if (pages.empty())
            return;
        LocalCurve tried(m_fit.shape);
        std::vector<double> floor;
        for (const std::size_t halfWidth : halfWidths) {
            fitForm({halfWidth, false, transient}, pages, tried);
            keepBetter(tried, best);
            for (std::size_t page = floor.size(); page < m_fit.shape.pages; ++page)
                floor.push_back(std::log(tried.outcome[page].noise));
        }
        // Where the widest polynomial leaves no more than the noise around it, poles have nothing to add.
        floor = movingMean(floor, 2 * halfWidths.back() / m_spectra.layout.linesInPage);
        std::vector<double> misfit(floor.size());
        for (const std::size_t page : pages)
            misfit[page] = tried.outcome[page].noise < 1.3 * std::exp(floor[page]) ? 0 : 1;
        misfit = movingMean(misfit, 4);
        std::erase_if(pages, [&](std::size_t page) { return misfit[page] == 0; });
        for (const std::size_t halfWidth : halfWidths) {
            fitForm({halfWidth, true, transient}, pages, tried);
            keepBetter(tried, best);
        }
    }

    void fitForm(LocalForm form, std::span<const std::size_t> pages, LocalCurve& curve)
    {
        std::ranges::fill(curve.outcome, LocalOutcome());
        const Shape one = form.shape(m_spectra, 1);
        // A few megabytes, which are still in the cache when the solver reads them.
        const std::size_t chunk =
            std::max<std::size_t>((std::size_t{1} << 18U) / (one.rows * (one.columns + 1)), 64);
        Batch problems;
        for (std::size_t first = 0; first < pages.size(); first += chunk) {
            m_progress.report("Fitting local models",
                              (static_cast<double>(m_output) + shareOf(first, pages.size())) /
                                  static_cast<double>(m_fit.shape.outputs));
            const auto some = pages.subspan(first, std::min(chunk, pages.size() - first));
            if (problems.shape.pages != some.size())
                problems = makeBatch(form.shape(m_spectra, some.size()));
            Fit solved = makeFit(problems.shape);
            const auto forEachPage = [&](const auto& visit) {
                parallelFor(some.size(), 32, [&](std::size_t begin, std::size_t end) {
                    LocalModel model(m_spectra, form, m_output);
                    for (std::size_t index = begin; index < end; ++index)
                        visit(model, index);
                });
            };
            for (int step = 0; step < (form.rational ? 3 : 1); ++step) {
                forEachPage([&](LocalModel& model, std::size_t index) {
                    Complex* a = problems.a.data() + index * problems.aPerPage();
                    Complex* b = problems.b.data() + index * problems.bPerPage();
                    if (step == 0)
                        model.writeLinear(some[index], a, b);
                    else
                        model.writeStep(some[index], &solved.x[solved.entry(index, 0, 0)], a, b);
                });
                m_fit.solverSeconds += BatchDriver(problems, m_makeSolver(problems)).fit({}, {}, solved);
            }
            m_fit.summary.counts.careful += solved.summary.counts.careful;
            forEachPage([&](LocalModel& model, std::size_t index) {
                record(model, problems, solved, index, some[index], curve);
            });
        }
    }

    void record(LocalModel& model, const Batch& problems, const Fit& solved, std::size_t index,
                std::size_t page, LocalCurve& curve) const
    {
        const LocalLayout layout = m_spectra.layout;
        const std::size_t inputs = m_fit.shape.columns;
        const auto rows = static_cast<Eigen::Index>(problems.shape.rows);
        const Complex* unknowns = &solved.x[solved.entry(index, 0, 0)];
        const Eigen::MatrixXcd& residual = model.residual(page, unknowns);
        const auto lines = static_cast<Eigen::Index>(layout.linesInPage);
        Eigen::MatrixXcd::Map(&curve.residual[page * m_fit.shape.rows], lines, residual.cols()) =
            residual.middleRows(model.ownLines(), lines);

        // The solver knows neither of the transient's unknowns nor, after a step, the true residual.
        const auto solverFreedom = static_cast<double>(problems.shape.rows - problems.shape.columns);
        const double freedom =
            solverFreedom - static_cast<double>(model.form().transient ? 3 * layout.runs : 0);
        const double measured =
            Eigen::VectorXcd::Map(problems.b.data() + index * problems.bPerPage(), rows).squaredNorm();
        const double solverNoise = solved.relres[index] * solved.relres[index] * measured / solverFreedom;
        const double noise = residual.squaredNorm() / freedom;
        const double factor = solverNoise > 0 ? std::sqrt(noise / solverNoise) : 1;
        double variance = 0;
        for (std::size_t input = 0; input < inputs; ++input) {
            const double error = factor * solved.standardError[solved.entry(index, input, 0)];
            curve.x[page * inputs + input] = unknowns[input];
            curve.standardError[page * inputs + input] = error;
            variance += error * error;
        }
        // As if X alone had been fitted, so that a fit by chance has the usual residual.
        const double level = measured / (freedom + static_cast<double>(problems.shape.columns));
        const double relres =
            level > 0 ? std::sqrt(noise / level * freedom / (freedom + static_cast<double>(inputs))) : 0;
        // A narrow band is good, but a model that does not fit raises the residual, which counts twice more.
        const double disc = freedom * std::expm1(3 / freedom);
        const double score = std::log(variance * disc) + 2 * std::log(noise);
        curve.cond[page] = solved.cond[index];
        curve.outcome[page] = {solved.status[index],
                               static_cast<float>(freedom),
                               noise,
                               solved.status[index] == PageStatus::Ok ? score : NAN,
                               relres,
                               solved.backwardError[index],
                               solved.errorBound[index]};
    }

    /// Judged over nine pages, since the luck of one would make its band too narrow.
    void keepBetter(const LocalCurve& tried, LocalCurve& best) const
    {
        const auto [m, n, k, pages] = m_fit.shape;
        std::vector<double> loss(pages);
        for (std::size_t page = 0; page < pages; ++page)
            loss[page] = tried.outcome[page].score - best.outcome[page].score;
        loss = movingMean(loss, 4);
        for (std::size_t page = 0; page < pages; ++page) {
            const bool first = best.outcome[page].freedom == 0 && tried.outcome[page].freedom > 0;
            const bool better = !std::isnan(tried.outcome[page].score) &&
                                (loss[page] < 0 || std::isnan(best.outcome[page].score));
            if (first)
                best.cond[page] = tried.cond[page];
            else if (!better)
                continue;
            best.outcome[page] = tried.outcome[page];
            std::copy_n(&tried.x[page * n], n, &best.x[page * n]);
            std::copy_n(&tried.standardError[page * n], n, &best.standardError[page * n]);
            std::copy_n(&tried.residual[page * m], m, &best.residual[page * m]);
        }
    }

    const WholeSpectra& m_spectra;
    const MakeSolver& m_makeSolver;
    const Progress& m_progress;
    Fit& m_fit;
    std::size_t m_output;
};

class LocalEstimator : public Estimator {
public:
    LocalEstimator(const Batch& batch, LocalLayout layout) : m_batch(batch), m_spectra(batch, layout)
    {
        const std::size_t lines = batch.shape.pages * layout.linesInPage;
        const std::size_t narrowest = std::max(
            narrowestHalfWidth(batch.shape.columns, batch.references, layout.runs), layout.linesInPage);
        for (std::size_t half = narrowest; half <= 4 * narrowest && 2 * half < lines; half *= 2)
            m_halfWidths.push_back(half);
        if (m_halfWidths.empty())
            throw InputError(
                fmt::format("The local method needs {} lines, and has {}.", 2 * narrowest + 1, lines),
                {{"Take all pages", {{"pages", "all"}}}});
        m_typical.shape = LocalForm{m_halfWidths.back(), false}.shape(m_spectra, batch.shape.pages);
        if (batch.references == 0)
            return;
        m_inputsOnReferences =
            describeBatch({batch.shape.rows, batch.references, batch.shape.columns, batch.shape.pages});
        m_inputsOnReferences.a = batch.z;
        m_inputsOnReferences.b = batch.a;
        m_inputsOnReferences.axis = batch.axis;
        m_inputsOnReferences.pageNumbers = batch.pageNumbers;
        m_sensitivity = std::make_unique<LocalEstimator>(m_inputsOnReferences, layout);
    }

    [[nodiscard]] const Batch& typicalPages() const override { return m_typical; }

    [[nodiscard]] Fit fit(const MakeSolver& makeSolver, const FitOptions& options,
                          const Progress& progress) override
    {
        if (!options.excludedRows.empty())
            throw InputError(
                "The rows of the local method are frequency lines, so none can be excluded.",
                {{"Keep all rows", {{"exclude-rows", "none"}}}, {"Choose a stretch of time", {{"time"}}}});
        if (options.autoWeights || options.errors != ErrorSource::Noise)
            throw InputError("The local method has no experiments to weigh or to compare, and its bands "
                             "cover distortion already.",
                             {{"Do without", {{"weights", "none"}, {"errors", "noise"}}}});
        const auto [m, n, k, pages] = m_batch.shape;
        Fit fit = makeFit(m_batch.shape);
        fit.options = options;
        fit.freedom.resize(pages * k);
        fit.transient.resize(pages * k * m);
        std::ranges::fill(fit.status, PageStatus::Ok);
        std::ranges::fill(fit.backwardError, 0);
        std::ranges::fill(fit.errorBound, 0);
        std::ranges::fill(fit.dominantRow, -1);
        const std::vector<double> distinct = measureInputs(fit);
        for (std::size_t output = 0; output < k; ++output)
            store(LocalSearch(m_spectra, makeSolver, progress, fit, output).best(m_halfWidths, distinct),
                  output, fit);
        countRanks(fit);
        if (m_sensitivity) {
            Fit loop =
                m_sensitivity->fit(makeSolver, {.band = options.band, .ignored = options.ignored}, progress);
            if (outputsFittedByChance(loop).size() == n)
                fit.summary.findings.push_back(noRelation());
            fit.sensitivity = std::move(loop.x);
            fit.excited = std::move(loop.excited);
        } else {
            fit.excited = excitedPages(m_batch, fit);
        }
        if (!options.band)
            dropLeakedPages(distinct, fit);
        if (options.outliers != OutlierMode::Off) {
            fit.summary.search.end = SearchOutcome::End::Unsuited;
            fit.summary.rows.assign(m, {});
            fit.score.assign(pages * m, NAN);
            fit.outlier.assign(pages * m, 0);
        }
        return fit;
    }

private:
    void store(const LocalCurve& curve, std::size_t output, Fit& fit) const
    {
        const auto [m, n, k, pages] = m_batch.shape;
        for (std::size_t page = 0; page < pages; ++page) {
            const LocalOutcome& outcome = curve.outcome[page];
            fit.status[page] = std::max(fit.status[page], outcome.status);
            fit.backwardError[page] = std::max(fit.backwardError[page], outcome.backwardError);
            fit.errorBound[page] = std::max(fit.errorBound[page], outcome.errorBound);
            fit.cond[page] = curve.cond[page];
            fit.relres[page * k + output] = outcome.relres;
            fit.freedom[page * k + output] = outcome.freedom;
            for (std::size_t input = 0; input < n; ++input) {
                fit.x[fit.entry(page, input, output)] = curve.x[page * n + input];
                fit.standardError[fit.entry(page, input, output)] =
                    choiceWidening * curve.standardError[page * n + input];
            }
            for (std::size_t row = 0; row < m; ++row) {
                Complex added = m_batch.measured(page, row, output) - curve.residual[page * m + row];
                for (std::size_t input = 0; input < n; ++input)
                    added -= m_batch.input(page, row, input) * curve.x[page * n + input];
                fit.transient[(page * k + output) * m + row] = added;
            }
        }
    }

    /// Over the narrowest window, since the power of a single line of noise may be anything. Returns the
    /// share of each page's input that no transient could mimic.
    [[nodiscard]] std::vector<double> measureInputs(Fit& fit) const
    {
        const std::size_t inputs = m_batch.shape.columns;
        std::vector<double> distinct(m_batch.shape.pages);
        parallelFor(distinct.size(), 256, [&](std::size_t begin, std::size_t end) {
            LocalModel model(m_spectra, {m_halfWidths.front()}, 0);
            for (std::size_t page = begin; page < end; ++page)
                distinct[page] = model.measureInputs(page, {&fit.columnNorm[page * inputs], inputs});
        });
        return movingMean(distinct, 4);
    }

    /// Beyond the end of a sweep lies only its leakage. That fits well, since the output's is as smooth, but
    /// it is no response. It is told by lying 20 dB under the nearest lines that the sweep did pass.
    static void dropLeakedPages(std::span<const double> distinct, Fit& fit)
    {
        const auto [m, n, k, pages] = fit.shape;
        for (const bool upwards : {true, false}) {
            double passed = 0;
            for (std::size_t step = 0; step < pages; ++step) {
                const std::size_t page = upwards ? step : pages - 1 - step;
                const double level = std::ranges::max(std::span(fit.columnNorm).subspan(page * n, n));
                if (distinct[page] >= smoothShare)
                    passed = level;
                else if (10 * level < passed)
                    fit.excited[page] = 0;
            }
        }
    }

    static void countRanks(Fit& fit)
    {
        const std::size_t inputs = fit.shape.columns;
        for (std::size_t page = 0; page < fit.shape.pages; ++page) {
            const auto dead = std::ranges::count(std::span(fit.columnNorm).subspan(page * inputs, inputs), 0);
            const std::ptrdiff_t lost =
                std::max<std::ptrdiff_t>(dead, fit.status[page] == PageStatus::RankDeficient ? 1 : 0);
            fit.rank[page] = static_cast<std::int32_t>(static_cast<std::ptrdiff_t>(inputs) - lost);
        }
    }

    /// Choosing the narrowest of several bands favours those that are too narrow by chance.
    static constexpr double choiceWidening = 1.03;

    const Batch& m_batch;
    WholeSpectra m_spectra;
    std::vector<std::size_t> m_halfWidths;
    Batch m_typical;
    Batch m_inputsOnReferences;
    std::unique_ptr<LocalEstimator> m_sensitivity; ///< in a closed loop
};

} // namespace

std::size_t narrowestHalfWidth(std::size_t inputs, std::size_t references, std::size_t runs)
{
    const std::size_t rows = std::max(3 * inputs + 2, 5 * references + 2) + 7;
    return std::max<std::size_t>(runs < 3 ? 8 : 4, (rows + 2 * runs - 1) / (2 * runs) + 1);
}

std::unique_ptr<Estimator> makeLocalEstimator(const Batch& batch, LocalLayout layout)
{
    return std::make_unique<LocalEstimator>(batch, layout);
}

} // namespace pagefit
