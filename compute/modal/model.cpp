#include "compute/modal/model.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/modal/intervals.h"
#include "compute/modal/model_findings.h"
#include "compute/modal/pole_search.h"
#include "compute/modal/residue_rank.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numbers>
#include <numeric>

namespace pagefit {
namespace {

constexpr double radiansPerCycle = 2 * std::numbers::pi;

/// As the window left them, in units of the top frequency.
std::vector<Complex> startingPoles(std::span<const PoleGuess> guesses, const Curves& data, double shift)
{
    std::vector<Complex> poles;
    for (const auto& [frequency, damping] : guesses) {
        if (!(frequency >= 0 && std::isfinite(frequency) && std::abs(damping) <= 1))
            throw InputError(
                fmt::format("A pole at {:g} Hz cannot have a damping of {:g}. Give a frequency from 0, "
                            "and a ratio from -1 to 1.",
                            frequency, damping));
        Complex pole = std::max(radiansPerCycle * frequency / data.top, 1e-12) *
                       Complex(damping == 0 ? -1e-9 : -damping, std::sqrt(1 - damping * damping));
        // Twins would have the same column.
        while (std::ranges::count(poles, pole - shift) > 0 && pole - shift != pole * 1.001 - shift)
            pole *= 1.001;
        poles.push_back(pole - shift);
    }
    if (const std::size_t most = std::min(data.lines.size() - 1, greatestModelOrder); orderOf(poles) > most)
        throw InputError(fmt::format("These poles make an order of {}, and {} lines allow {}.",
                                     orderOf(poles), data.lines.size(), most),
                         {{"Choose the poles automatically", {{"poles", "auto"}}}});
    return poles;
}

/// Scales the factors to rad/s, with 1 as the greatest value of each shape.
Mode modeOf(Complex pole, ResidueFactors& factors, double gain)
{
    const std::size_t inputs = factors.participations.front().size();
    Mode mode{.pole = pole,
              .frequency = std::abs(pole) / radiansPerCycle,
              .damping = pole == 0.0 ? 1 : -pole.real() / std::abs(pole),
              .residue = std::vector<Complex>(inputs * factors.shapes.front().size()),
              .rank = factors.shapes.size()};
    for (std::size_t index = 0; index < mode.rank; ++index) {
        Complex& peak = *std::ranges::max_element(factors.shapes[index], {},
                                                  [](Complex value) { return std::abs(value); });
        const Complex greatest = peak == 0.0 ? 1 : peak;
        for (Complex& value : factors.shapes[index])
            value = value == greatest ? 1 : value / greatest;
        for (Complex& value : factors.participations[index])
            value *= greatest * gain;
        for (std::size_t entry = 0; entry < mode.residue.size(); ++entry)
            mode.residue[entry] +=
                factors.participations[index][entry % inputs] * factors.shapes[index][entry / inputs];
    }
    mode.shape = factors.shapes.front();
    mode.participation = factors.participations.front();
    return mode;
}

/// Each product of a residue is one state z, or two for its real and imaginary part:
/// z' = pole z + participation · u, and y = shape z, plus the conjugate.
StateSpace stateSpaceOf(const Model& model, std::span<const ResidueFactors> factors, std::size_t inputs)
{
    const std::size_t outputs = model.constant.size() / inputs;
    std::size_t states = 0;
    for (const Mode& mode : model.modes)
        states += mode.rank * widthOf(mode.pole);
    states = std::max<std::size_t>(states, 1);
    StateSpace space{states, std::vector<double>(states * states), std::vector<double>(states * inputs),
                     std::vector<double>(outputs * states), std::vector<double>(outputs * inputs)};
    space.a.front() = -1;
    for (std::size_t entry = 0; entry < model.constant.size(); ++entry)
        space.d[entry % inputs * outputs + entry / inputs] = model.constant[entry];
    std::size_t state = 0;
    for (std::size_t index = 0; index < model.modes.size(); ++index) {
        const Complex pole = model.modes[index].pole;
        const std::size_t width = widthOf(pole);
        for (std::size_t product = 0; product < model.modes[index].rank; ++product, state += width) {
            const std::vector<Complex>& participation = factors[index].participations[product];
            // B and C of like size suit the numerics of a controller's design.
            double balance = 1e-150;
            for (const Complex value : participation)
                balance = std::max(balance, std::sqrt(std::abs(value)));
            for (std::size_t part = 0; part < width; ++part) {
                const auto partOf = [part](Complex value) { return part == 0 ? value.real() : value.imag(); };
                space.a[state * states + state + part] = partOf(pole);
                if (width == 2)
                    space.a[(state + 1) * states + state + part] = partOf(Complex(0, 1) * pole);
                for (std::size_t input = 0; input < inputs; ++input)
                    space.b[input * states + state + part] = partOf(participation[input]) / balance;
                for (std::size_t output = 0; output < outputs; ++output)
                    space.c[(state + part) * outputs + output] =
                        static_cast<double>(width) * balance *
                        partOf(std::conj(factors[index].shapes[product][output]));
            }
        }
    }
    return space;
}

/// Tapered segments overstate the damping of a peak whose half width is h lines by about 1 / (6 h²) of it.
double taperBias(const Mode& mode, double spacing)
{
    const double halfWidth = std::abs(mode.damping) * mode.frequency;
    return mode.isReal() || spacing == 0
               ? 0
               : std::abs(mode.damping) * std::min(1.0, std::pow(spacing / halfWidth, 2) / 6);
}

std::vector<Complex> onEveryLine(const Model& model, const Response& response, double addedDecay)
{
    std::vector<Complex> values(response.x.size());
    parallelFor(response.hertz.size(), 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t line = begin; line < end; ++line)
            std::ranges::copy(model.at(response.hertz[line], addedDecay),
                              &values[response.entry(line, 0, 0)]);
    });
    return values;
}

void measureMisfit(const Response& response, const Curves& data, Model& model)
{
    model.misfit.assign(response.x.size(), NAN);
    double squares = 0;
    double total = 0;
    for (const Curves::Curve& curve : data.curves)
        for (std::size_t place = 0; place < data.lines.size(); ++place) {
            const double weight = curve.weight[place];
            if (weight == 0)
                continue;
            const std::size_t at = data.lines[place] * response.entries() + curve.entry;
            const double distance = std::abs(curve.x[place] - model.fitted[at]);
            model.misfit[at] = data.hasNoise ? distance * weight : distance / std::abs(curve.x[place]);
            squares += std::pow(distance * weight, 2);
            total += data.hasNoise ? 1 : std::norm(curve.x[place] * weight);
        }
    model.rmsMisfit = std::sqrt(squares / total);
}

} // namespace

std::string Mode::remark() const
{
    std::string text;
    const auto add = [&](const char* words) { text.append(text.empty() ? "" : ", ").append(words); };
    if (damping < 0)
        add("unstable");
    if (!inBand)
        add("beyond the band");
    else if (!(1.96 * dampingError < std::abs(damping)))
        add("damping uncertain");
    return text;
}

std::vector<Complex> Model::at(double hertz, double addedDecay) const
{
    const Complex s(addedDecay, radiansPerCycle * hertz);
    const auto inverse = [](Complex value) { return std::conj(value) / std::norm(value); };
    std::vector<Complex> values(constant.begin(), constant.end());
    for (const Mode& mode : modes) {
        const Complex own = inverse(s - mode.pole);
        const Complex twin = mode.isReal() ? 0 : inverse(s - std::conj(mode.pole));
        for (std::size_t entry = 0; entry < values.size(); ++entry)
            values[entry] += mode.residue[entry] * own + std::conj(mode.residue[entry]) * twin;
    }
    const Complex lag = std::exp(-s * delay);
    for (Complex& value : values)
        value *= lag;
    return values;
}

std::vector<PoleGuess> Model::poles() const
{
    std::vector<PoleGuess> guesses;
    guesses.reserve(modes.size());
    for (const Mode& mode : modes)
        guesses.push_back({mode.frequency, mode.damping});
    return guesses;
}

Model fitModel(const Response& response, const ModelOptions& options, const Progress& progress)
{
    if (options.maxOrder < 1 || options.maxOrder > greatestModelOrder)
        throw InputError(fmt::format("The order of a model may be limited to between 1 and {}, not to {}.",
                                     greatestModelOrder, options.maxOrder));
    const Curves data = curvesOf(response, options.band);
    const double shift = response.shaping.addedDecay / data.top;
    std::atomic<double> done = 0;
    PoleProblem problem(data, {options.delay, -shift, options.stable ? 0 : INFINITY},
                        [&] { progress.report("Fitting the model", done); });
    PoleSet set = options.poles ? refitPoles(problem, startingPoles(*options.poles, data, shift))
                                : searchPoles(problem, std::min(options.maxOrder, data.lines.size() / 2),
                                              [&](double fraction) { done = fraction; });
    if (!std::isfinite(set.cost))
        throw InputError(
            "No model could be fitted: the response holds values that are too large or too small.");
    std::ranges::sort(set.poles, {}, [&](Complex pole) { return std::abs(pole + shift); });
    set = problem.residues(set.poles, set.delay);
    const PoleErrors errors = poleErrors(problem, set, shift);
    std::vector<ResidueFactors> factors =
        reduceRanks(set, data, response.inputs.size(), response.outputs.size(), errors.noise);

    Model model{.order = orderOf(set.poles),
                .delay = set.delay / data.top,
                .delayError = errors.delay / data.top,
                .constant = std::vector<double>(response.entries()),
                .hasNoise = data.hasNoise,
                .band = {response.hertz[data.lines.front()], response.hertz[data.lines.back()]},
                .lines = data.lines.size()};
    // The window has damped the response during the delay too.
    const double gain = std::exp(shift * set.delay);
    for (std::size_t curve = 0; curve < data.curves.size(); ++curve)
        model.constant[data.curves[curve].entry] = gain * set.coefficients[curve].back();
    for (std::size_t index = 0; index < set.poles.size(); ++index) {
        Mode& mode = model.modes.emplace_back(
            modeOf((set.poles[index] + shift) * data.top, factors[index], gain * data.top));
        mode.frequencyError = errors.size[index] * data.top / radiansPerCycle;
        mode.dampingError =
            std::hypot(errors.damping[index], taperBias(mode, response.shaping.taperedSpacing));
        mode.inBand = model.band.low <= mode.frequency && mode.frequency <= model.band.high;
    }
    model.stateSpace = stateSpaceOf(model, factors, response.inputs.size());
    model.x = onEveryLine(model, response, 0);
    model.fitted = shift == 0 ? model.x : onEveryLine(model, response, response.shaping.addedDecay);
    measureMisfit(response, data, model);
    model.findings = diagnoseModel(response, options, data, model, errors.correlated);
    return model;
}

} // namespace pagefit
