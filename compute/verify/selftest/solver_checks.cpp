#include "compute/base/wording.h"
#include "compute/examples/noise.h"
#include "compute/examples/random_pages.h"
#include "compute/verify/accuracy/comparison.h"
#include "compute/verify/accuracy/distance.h"
#include "compute/verify/selftest/checks.h"
#include "compute/verify/solvers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace pagefit {
namespace {

/// Small whole numbers, so that X is exact. The lower half of A is i times the upper half, which makes AᵀA
/// zero: a missing conjugate cannot pass. The residual, r above −i r, is orthogonal to every column.
Example exactComplexPages(Shape shape)
{
    const auto [m, n, k, pages] = shape;
    const Complex i(0, 1);
    Noise noise(1, m);
    const auto draw = [&] {
        return Complex{std::floor(9 * noise.uniform()) - 4, std::floor(9 * noise.uniform()) - 4};
    };
    Example example{makeBatch(shape), Buffer<Complex>(pages * n * k)};
    std::ranges::generate(example.trueX, [&] { return draw() + 5.0; });
    for (std::size_t page = 0; page < pages; ++page) {
        Complex* a = &example.batch.a[page * m * n];
        Complex* b = &example.batch.b[page * m * k];
        for (std::size_t row = 0; row < m / 2; ++row) {
            for (std::size_t column = 0; column < n; ++column) {
                a[column * m + row] = draw() + (row == column ? 20.0 : 0.0);
                a[column * m + m / 2 + row] = i * a[column * m + row];
            }
            for (std::size_t output = 0; output < k; ++output) {
                Complex model;
                for (std::size_t column = 0; column < n; ++column)
                    model += a[column * m + row] * example.trueX[(page * k + output) * n + column];
                const Complex residual = draw();
                b[output * m + row] = model + residual;
                b[output * m + m / 2 + row] = i * (model - residual);
            }
        }
    }
    return example;
}

Fit fitInLaunchesOf(std::size_t pages, const SolverEntry& entry, const Batch& batch)
{
    Fit fit = makeFit(batch.shape);
    const auto solver = entry.make(batch, {});
    forEachBlock(batch, pages, {}, {}, [&](PageBlock block) { solver->fit(block, fit); });
    return fit;
}

/// Asks the bare peer where there is one, so that no second try can hide a fault.
KnownAnswer knownAnswerOf(const SolverEntry& entry, const Example& example)
{
    const Batch& batch = example.batch;
    KnownAnswer answer{std::string(entry.name), entry.precision == Precision::Single, batch.shape.columns,
                       std::vector<Complex>(example.trueX.size()),
                       std::vector<Complex>(example.trueX.begin(), example.trueX.end())};
    if (entry.makePeer == nullptr) {
        std::ranges::copy(fitInLaunchesOf(batch.shape.pages, entry, batch).x, answer.found.begin());
        return answer;
    }
    const PageBlock block = wholeBlock(batch);
    const auto peer = entry.makePeer();
    peer->prepare(block);
    peer->solve();
    peer->fetch(answer.found);
    return answer;
}

/// Over every column of X, each relative to its own size.
struct KnownErrors {
    double largest = 0;
    double rms = 0;

    explicit KnownErrors(const KnownAnswer& answer)
    {
        const std::size_t columns = answer.right.size() / answer.size;
        for (std::size_t first = 0; first < answer.right.size(); first += answer.size) {
            const double error =
                relativeDistance({&answer.found[first], answer.size}, {&answer.right[first], answer.size});
            largest = std::isnan(error) ? error : std::max(largest, error);
            rms = std::hypot(rms, error / std::sqrt(static_cast<double>(columns)));
        }
    }
};

double roundoffOf(const KnownAnswer& answer)
{
    return answer.singlePrecision ? 0x1p-24 : 0x1p-53;
}

void addRepeats(const char* family, const char* solver, const Batch& batch, std::vector<RepeatedRun>& runs)
{
    if (!whyNot(solver, batch).empty())
        return;
    const std::size_t all = batch.shape.pages;
    for (const std::size_t pages : {all, all, all, std::size_t{256}, std::size_t{37}}) {
        const Fit fit = fitInLaunchesOf(pages, findSolver(solver), batch);
        RepeatedRun run{family, fmt::format("{} in launches of {}", solver, counted(pages, "page")),
                        std::vector<double>(fit.relres.begin(), fit.relres.end())};
        run.values.insert(run.values.end(), fit.backwardError.begin(), fit.backwardError.end());
        for (const Complex entry : fit.x)
            run.values.insert(run.values.end(), {entry.real(), entry.imag()});
        runs.push_back(std::move(run));
    }
}

} // namespace

std::vector<KnownAnswer> measureComplexPages()
{
    std::vector<KnownAnswer> answers;
    for (const Shape shape : {Shape{60, 2, 2, 40}, Shape{8, 3, 1, 40}}) {
        const Example example = exactComplexPages(shape);
        for (const SolverEntry& entry : solverTable())
            if (whyNot(entry.name, example.batch).empty())
                answers.push_back(knownAnswerOf(entry, example));
    }
    return answers;
}

Judgement judgeComplexPages(const std::vector<KnownAnswer>& answers)
{
    std::set<std::string> solvers;
    double largest = 0;
    for (const KnownAnswer& answer : answers) {
        const double error = KnownErrors(answer).largest;
        if (!(error <= 1000 * roundoffOf(answer)))
            return {false,
                    fmt::format("{} is off by {:.2g} on well-conditioned complex pages whose answer is "
                                "known. That is a wrong answer, not rounding: do not use it here.",
                                answer.solver, error)};
        solvers.insert(answer.solver);
        largest = std::max(largest, answer.singlePrecision ? 0 : error);
    }
    return {true, fmt::format("All {} that run here find the known answers of complex 60×2 and 8×3 pages, to "
                              "{:.1g} in double precision. Complex, non-square pages need no workaround.",
                              counted(solvers.size(), "solver"), largest)};
}

std::vector<KnownAnswer> measureLevinson()
{
    std::vector<KnownAnswer> answers;
    for (const std::string& solver : usualSolvers(Structure::Toeplitz)) {
        for (const std::size_t n : {16, 31, 32, 33, 63, 64, 65, 128, 256, 512}) {
            const Example example = toeplitzPages({n, n, 1, 32});
            if (whyNot(solver, example.batch).empty())
                answers.push_back(knownAnswerOf(findSolver(solver), example));
        }
    }
    return answers;
}

Judgement judgeLevinson(const std::vector<KnownAnswer>& answers)
{
    std::vector<std::string> figures;
    for (std::size_t index = 0; index < answers.size(); ++index) {
        const KnownAnswer& answer = answers[index];
        const double error = KnownErrors(answer).rms;
        const bool follows = index > 0 && answers[index - 1].solver == answer.solver;
        const bool jumps = follows && error > 10 * KnownErrors(answers[index - 1]).rms;
        if (jumps || !(error <= 200 * std::sqrt(static_cast<double>(answer.size)) * roundoffOf(answer)))
            return {false,
                    fmt::format("The RMS error of {} {} {:.2g} at N = {}. Rounding grows gently with N, so "
                                "this is a fault, such as threads that do not wait for each other.",
                                answer.solver, jumps ? "jumps to" : "is", error, answer.size)};
        if (index + 1 == answers.size() || answers[index + 1].solver != answer.solver)
            figures.push_back(fmt::format("{:.1e} for {}", error, answer.solver));
    }
    return {true,
            fmt::format("The RMS error grows gently, with no jump past N = 32 or 64, and at N = {} is {}. A "
                        "jump there would mean a misplaced barrier, not a lack of precision.",
                        answers.back().size, listed(figures))};
}

std::vector<RepeatedRun> measureRepeats()
{
    std::vector<RepeatedRun> runs;
    const Batch dense = randomPages({60, 2, 2, 1000}).batch;
    addRepeats("least squares", "cpu", dense, runs);
    addRepeats("least squares", "gpu", dense, runs);
    // A card sums these on its tensor cores, if it has any that passed their trial.
    const Batch tiled = randomPages({150, 50, 2, 40}).batch;
    addRepeats("matrix products", "cpu", tiled, runs);
    addRepeats("matrix products", "gpu", tiled, runs);
    const Batch toeplitz = toeplitzPages({80, 80, 1, 300}).batch;
    for (const char* solver : {"levinson", "levinson-gpu"})
        addRepeats(solver, solver, toeplitz, runs);
    return runs;
}

Judgement judgeRepeats(const std::vector<RepeatedRun>& runs)
{
    for (const RepeatedRun& run : runs) {
        const RepeatedRun& first = *std::ranges::find(runs, run.family, &RepeatedRun::family);
        if (run.values.size() != first.values.size() ||
            std::memcmp(run.values.data(), first.values.data(), run.values.size() * sizeof(double)) != 0)
            return {false, fmt::format("A run of {} gave other bits than the first run, of {}. Rounding is "
                                       "repeatable, so suspect a race between threads, or faulty memory.",
                                       run.description, first.description)};
    }
    return {true, fmt::format("{} with different launch sizes gave the same bits each time. Rounding is "
                              "repeatable: results that change from run to run point to a race, not to FMA.",
                              counted(runs.size(), "run"))};
}

} // namespace pagefit
