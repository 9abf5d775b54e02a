#include "compute/modal/model.h"

#include "compute/base/errors.h"
#include "compute/modal/identify.h"
#include "compute/modal/model_findings.h"
#include "compute/modal/state_space.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

namespace pagefit {
namespace modal {
namespace {

constexpr double radiansPerCycle = 2 * std::numbers::pi;

/// Tapered segments overstate the damping of a peak whose half width is h lines by about 1 / (6 h²) of it.
double taperBias(const Mode& mode, double spacing)
{
    const double halfWidth = std::abs(mode.damping) * mode.frequency;
    return mode.isReal() || spacing == 0
               ? 0
               : std::abs(mode.damping) * std::min(1.0, std::pow(spacing / halfWidth, 2) / 6);
}

/// In the response's units, with 1 as the greatest value of the shape. `gain` multiplies the residue.
void setVectors(const Measured& data, const Identified& found, Index index, double gain, Mode& mode)
{
    const TermErrors& errors = found.errors.terms[index];
    for (Index output = 0; output < data.curves.outputs(); ++output) {
        mode.shape.push_back(data.outputScale[output] * found.fit.shape(index, output));
        mode.shapeError.push_back(data.outputScale[output] * errors.shape[output]);
    }
    for (Index input = 0; input < data.curves.inputs; ++input) {
        mode.participation.push_back(data.inputScale[input] * found.fit.terms[index].participation[input]);
        mode.participationError.push_back(data.inputScale[input] * errors.participation[input]);
    }
    if (data.exchanged) {
        std::swap(mode.shape, mode.participation);
        std::swap(mode.shapeError, mode.participationError);
    }
    const Complex peak = std::ranges::max(mode.shape, {}, [](Complex value) { return std::abs(value); });
    const Complex greatest = peak == 0.0 ? 1 : peak;
    // A real pole is its own conjugate, which a term counts twice.
    const Complex factor = greatest * gain * (mode.isReal() ? 2.0 : 1.0);
    for (std::size_t output = 0; output < mode.shape.size(); ++output) {
        mode.shape[output] = mode.shape[output] == greatest ? 1 : mode.shape[output] / greatest;
        mode.shapeError[output] /= std::abs(greatest);
    }
    for (std::size_t input = 0; input < mode.participation.size(); ++input) {
        mode.participation[input] *= factor;
        mode.participationError[input] *= std::abs(factor);
    }
}

Model modelOf(const Response& response, const Measured& data, const Identified& found)
{
    const TermFit& fit = found.fit;
    Model model{.order = static_cast<std::size_t>(orderOf(fit.terms)),
                .delay = fit.delay / data.top,
                .delayError = found.errors.delay / data.top,
                .constant = std::vector<double>(response.entries()),
                .hasNoise = data.hasNoise,
                .band = {response.hertz[data.lines.front()], response.hertz[data.lines.back()]},
                .lines = data.lines.size()};
    // The window has damped the response during the delay too.
    const double gain = std::exp(response.shaping.addedDecay * model.delay);
    const Index inputs = data.curves.inputs;
    for (Index entry = 0; entry < data.curves.x.cols(); ++entry)
        model.constant[data.placeOf(entry)] =
            gain * data.scaleOf(entry) *
            fit.coefficients(2 * std::ssize(fit.terms) + entry % inputs, entry / inputs);
    const double hertz = data.top / radiansPerCycle;
    for (Index index = 0; index < std::ssize(fit.terms); ++index) {
        const Complex pole = fit.terms[index].pole * data.top + response.shaping.addedDecay;
        const auto moving = std::ranges::find(found.moving, index, [&](const MovingPole& other) {
            return termLike(data.curves, fit.terms, other.pole);
        });
        const bool moves = moving != found.moving.end();
        Mode& mode = model.modes.emplace_back(Mode{.pole = pole,
                                                   .frequency = std::abs(pole) / radiansPerCycle,
                                                   .damping = pole == 0.0 ? 1 : -pole.real() / std::abs(pole),
                                                   .scatter = moves ? hertz * moving->scatter : 0,
                                                   .role = found.roles[index]});
        const double ofMean = moves ? 1 / std::sqrt(moving->outputs) : 0;
        mode.frequencyError = std::hypot(hertz * found.errors.terms[index].size, ofMean * mode.scatter);
        mode.dampingError =
            std::hypot(found.errors.terms[index].damping, taperBias(mode, response.shaping.taperedSpacing),
                       moves ? ofMean * moving->dampingScatter : 0);
        mode.inBand = model.band.low <= mode.frequency && mode.frequency <= model.band.high;
        setVectors(data, found, index, gain * data.top, mode);
    }
    std::ranges::stable_sort(model.modes, {},
                             [](const Mode& mode) { return std::pair(mode.frequency, mode.damping); });
    model.stateSpace = stateSpaceOf(model, response.inputs.size());
    return model;
}

/// Gives each point's curve its own poles back.
void addOwnPoles(const Response& response, const Measured& data, std::span<const MovingPole> moving,
                 std::span<Complex> values, const Progress& progress)
{
    std::vector<double> omega = response.hertz;
    for (double& frequency : omega)
        frequency *= radiansPerCycle / data.top;
    const Index inputs = data.curves.inputs;
    Eigen::Map<ComplexMatrix> lines(values.data(), static_cast<Index>(response.entries()), std::ssize(omega));
    for (const MovingPole& pole : moving) {
        progress.report(modelStage, 1);
        forEach(std::ssize(pole.peaks), [&](Index index) {
            const MovingPole::Peak& peak = pole.peaks[index];
            const ComplexMatrix departure = pole.departureOf(peak, omega);
            for (Index input = 0, entry = peak.output * inputs; input < inputs; ++input, ++entry)
                lines.row(static_cast<Index>(data.placeOf(entry))) +=
                    data.scaleOf(entry) * departure.col(input).transpose();
        });
    }
}

void measureMisfit(const Response& response, const Measured& data, const ComplexMatrix& residual,
                   Model& model)
{
    constexpr Index linesAtOnce = 32;
    const Curves& curves = data.curves;
    model.misfit.assign(response.x.size(), NAN);
    const Matrix sums =
        sumOver((curves.lines() + linesAtOnce - 1) / linesAtOnce, 2, 1, [&](Index piece, Matrix& sum) {
            for (Index entry = 0; entry < residual.cols(); ++entry) {
                const std::size_t place = data.placeOf(entry);
                for (Index line = piece * linesAtOnce;
                     line < std::min((piece + 1) * linesAtOnce, curves.lines()); ++line) {
                    const double weight = curves.weight(line, entry);
                    if (weight == 0)
                        continue;
                    const double distance = std::norm(residual(line, entry) * weight);
                    const double unit = data.hasNoise ? 1 : std::norm(curves.x(line, entry) * weight);
                    model.misfit[data.lines[line] * residual.cols() + place] = std::sqrt(distance / unit);
                    sum(0) += distance;
                    sum(1) += unit;
                }
            }
        });
    model.rmsMisfit = std::sqrt(sums(0) / sums(1));
}

} // namespace
} // namespace modal

std::vector<Complex> Mode::residue() const
{
    std::vector<Complex> values;
    for (const Complex output : shape)
        for (const Complex input : participation)
            values.push_back(input * output);
    return values;
}

std::string Mode::remark() const
{
    switch (role) {
    case Role::BeyondBand:
        return "beyond the band";
    case Role::Delay:
        return "stands for a delay";
    case Role::Ripple:
        return "stands for a ripple";
    case Role::OneLine:
        return "on one line";
    case Role::Physical:
        break;
    }
    std::string text;
    const auto add = [&](const std::string& words) { text.append(text.empty() ? "" : ", ").append(words); };
    if (damping < 0)
        add("unstable");
    if (!(1.96 * dampingError < std::abs(damping)))
        add("damping uncertain");
    if (scatter > 0)
        add(fmt::format("moves by {:.2g} Hz", scatter));
    return text;
}

std::vector<Complex> Model::at(std::span<const double> hertz, double addedDecay) const
{
    using namespace modal;
    constexpr Index linesAtOnce = 128;
    const auto entries = std::ssize(constant);
    const auto count = std::ssize(modes);
    // In units that keep the squares of the frequencies within range.
    const double unit = radiansPerCycle * band.high;
    Terms terms;
    Matrix residues = Matrix::Zero(2 * count + 2, entries);
    residues.row(2 * count) = Eigen::Map<const Eigen::RowVectorXd>(constant.data(), entries);
    for (const Mode& mode : modes) {
        const std::vector<Complex> residue = mode.residue();
        for (Index entry = 0; entry < entries; ++entry)
            asComplex(&residues(0, entry), count)[std::ssize(terms)] =
                residue[entry] / (mode.isReal() ? 2 * unit : unit);
        terms.push_back({(mode.pole - addedDecay) / unit, {}});
    }
    std::vector<Complex> values(hertz.size() * entries);
    forEach((std::ssize(hertz) + linesAtOnce - 1) / linesAtOnce, [&](Index piece) {
        const Index first = piece * linesAtOnce;
        const Index rows = std::min(linesAtOnce, std::ssize(hertz) - first);
        const Vector omega = Eigen::Map<const Vector>(&hertz[first], rows) / band.high;
        ComplexMatrix basis = basisOf(std::span(omega.data(), rows), terms, false);
        for (Index line = 0; delay != 0 && line < rows; ++line)
            basis.row(line) *= std::exp(-delay * Complex(addedDecay, omega[line] * unit));
        ComplexMatrix block = ComplexMatrix::Zero(rows, entries);
        addProduct(asReal(block), asReal(basis), residues);
        Eigen::Map<ComplexMatrix>(&values[first * entries], entries, rows) = block.transpose();
    });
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
    modal::Measured data = modal::measuredOf(response, options);
    modal::Identified found =
        modal::identify(data, options, response.shaping.addedDecay / data.top, progress);
    Model model = modal::modelOf(response, data, found);
    modal::measureMisfit(response, data, found.residual, model);
    model.findings = modal::diagnoseModel(response, options, data, found, model);
    // The model's curves take the room of the fit's.
    data.curves.x.resize(0, Eigen::NoChange);
    data.curves.weight = {};
    found.residual = {};
    progress.report(modal::modelStage, 1);
    model.x = model.at(response.hertz);
    model.fitted =
        response.shaping.addedDecay == 0 ? model.x : model.at(response.hertz, response.shaping.addedDecay);
    modal::addOwnPoles(response, data, found.moving, model.fitted, progress);
    if (options.conjugate)
        std::ranges::transform(model.fitted, model.fitted.begin(),
                               [](Complex value) { return std::conj(value); });
    return model;
}

} // namespace pagefit
