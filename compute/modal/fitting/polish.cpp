#include "compute/modal/fitting/polish.h"

#include <numbers>

namespace pagefit::modal {
namespace {

/// Adds, so many times, what the outputs of a group make of `unit`, the lower triangle for a shape of 1.
void addForShapes(Matrix& sum, const Matrix& unit, const TermFit& fit, Index firstOutput, Index endOutput,
                  double times)
{
    const auto count = std::ssize(fit.terms);
    Eigen::ArrayXcd straight(count);
    Eigen::ArrayXcd turned(count);
    for (Index term = 0; term < count; ++term) {
        straight.setZero();
        turned.setZero();
        for (Index output = firstOutput; output < endOutput; ++output) {
            const auto shapes = asComplex(&fit.coefficients(0, output), count);
            straight += (shapes * (times / 2 * shapes[term])).conjugate();
            turned += shapes.conjugate() * (times / 2 * shapes[term]);
        }
        for (Index column = 2 * term; column < unit.cols(); column += 2 * count)
            for (Index row = column; row < unit.rows();) {
                const Index size = count - row / 2 % count;
                const auto real = asComplex(&unit(row, column), size);
                const auto imag = asComplex(&unit(row, column + 1), size) * Complex(0, 1);
                const auto a = (real + imag) * straight.tail(size);
                const auto b = (real - imag) * turned.tail(size);
                asComplex(&sum(row, column), size) += a + b;
                asComplex(&sum(row, column + 1), size) += (b - a) * Complex(0, 1);
                row += 2 * size;
            }
    }
}

/// Products for a shape of 1, made into those for an output's own.
Vector forShapesOf(const TermFit& fit, Index output, Vector products)
{
    const auto count = std::ssize(fit.terms);
    for (Index first = 0; first < products.size(); first += 2 * count)
        asComplex(&products[first], count) *= asComplex(&fit.coefficients(0, output), count).conjugate();
    return products;
}

/// A group that enters the matrix, and how many it stands for.
struct Sampled {
    Index group = 0;
    double times = 1;
};

/// An output's part of the matrix costs the cube of the terms, and its part of a fit only their number times
/// the lines. A sample of many outputs gives the matrix to about a tenth. With the exact gradient, the steps
/// still end where the whole matrix would have led them.
std::vector<Sampled> sampleOfGroups(const Curves& curves, const TermFit& fit)
{
    constexpr double fewestGroups = 100;
    // A mode that few outputs see, or few of one input's, is still to be seen by about so many.
    constexpr double fewestWitnesses = 12;
    const auto count = std::ssize(fit.terms);
    const Index groups = curves.groupCount();
    const double affordable =
        static_cast<double>(3 * curves.lines()) / std::pow(std::max<Index>(count * fit.gram->slots(), 1), 2);
    Eigen::ArrayXd chances =
        Eigen::ArrayXd::Constant(groups, std::max(affordable, fewestGroups / static_cast<double>(groups)));
    if (chances[0] < 1 && groups == curves.outputs())
        for (Index term = 0; term < count; ++term) {
            const Index line = curves.lineNear(fit.terms[term].pole.imag());
            const Eigen::ArrayXXd strengths =
                curves.weight.row(line).reshaped(curves.inputs, groups).array().square().rowwise() *
                fit.coefficients.middleRows(2 * term, 2).colwise().squaredNorm().array();
            for (const auto ofInput : strengths.rowwise())
                if (const double all = ofInput.sum(); all > 0)
                    chances = chances.max(fewestWitnesses / all * ofInput.transpose());
        }
    else
        chances.setOnes();
    std::vector<Sampled> sample;
    // Multiples of the golden ratio fall evenly on every third output too, or on any other stride.
    for (Index group = 0; group < groups; ++group)
        if (std::fmod(static_cast<double>(group) * std::numbers::phi, 1) < chances[group])
            sample.push_back({group, 1 / std::min(chances[group], 1.0)});
    return sample;
}

/// The columns of `sum` are the matrix and the sizes.
void addGroup(const Curves& curves, const TermFit& fit, Sampled sampled, Matrix& sum)
{
    const auto [group, times] = sampled;
    const Index inputs = curves.inputs;
    const auto count = std::ssize(fit.terms);
    const Index delay = sum.rows() - 1;
    Gram::Parts parts = fit.gram->partsOf(fit.moments.middleCols(group * inputs, inputs), true);
    const Vector sizes = times * parts.shared.diagonal();
    const Cholesky factor(parts.own, parts.sizes);
    factor.whiten(parts.cross);
    subtractGram(parts.shared, parts.cross);
    for (Index column = 0; column < delay; column += 2)
        parts.shared(column, column + 1) = parts.shared(column + 1, column);
    addForShapes(sum, parts.shared, fit, curves.groups[group], curves.groups[group + 1], times);

    for (Index output = curves.groups[group]; output < curves.groups[group + 1]; ++output) {
        for (Index at = 0; at < delay; at += 2)
            sum.col(delay + 1).segment<2>(at).array() +=
                std::norm(fit.shape(at / 2 % count, output)) * (sizes[at] + sizes[at + 1]);
        if (fit.products.cols() == curves.x.cols())
            continue;
        const auto effect = fit.products.middleCols(curves.x.cols() + output * inputs, inputs);
        Vector own = fit.gram->ownProducts(effect);
        Vector shared = fit.gram->sharedProducts(effect);
        factor.whiten(own);
        addInnerProducts(shared, parts.cross, -own);
        const double size = effect.bottomRows<1>().sum();
        sum.row(delay).head(delay) += times * forShapesOf(fit, output, shared);
        sum(delay, delay) += times * (size - own.squaredNorm());
        sum(delay, delay + 1) += times * size;
    }
}

/// Takes out the unknowns that a term does not have, and those that press against a limit.
void pin(const Curves& curves, const TermFit& fit, const Rules& rules, NormalEquations& normal)
{
    const auto count = std::ssize(fit.terms);
    for (Index index = 0; index < count; ++index) {
        const Term& term = fit.terms[index];
        for (Index at = 2 * index; at < normal.sizes.size() - 1; at += 2 * count) {
            normal.sizes[at] *= term.held ? 0 : 1;
            normal.sizes[at + 1] *= term.held || term.isReal() ? 0 : 1;
        }
        normal.reach.segment<2>(2 * index).setConstant(curves.reachOf(term.pole));
        const Complex pull(normal.gradient[2 * index], normal.gradient[2 * index + 1]);
        const double limit = stableLimit(curves, term.pole, rules);
        if (pull.real() > 0 && std::abs(term.pole.real() - limit) < 0.1 * (rules.axis - limit))
            normal.sizes[2 * index] = 0;
        if (std::abs(term.pole) > 0.999 * farthestPole && (pull * std::conj(term.pole)).real() > 0)
            normal.sizes.segment<2>(2 * index).setZero();
    }
}

/// For each term, the share of a step that shows in its curve. Close poles move far, and mostly cancel.
Vector sharesThatShow(const Curves& curves, const Terms& terms)
{
    Vector shares(terms.size());
    for (Index index = 0; index < shares.size(); ++index) {
        const Term& term = terms[index];
        double nearest = term.isReal() ? INFINITY : std::pow(2 * term.pole.imag(), 2);
        for (const Term& other : terms)
            if (&other != &term && !other.held)
                nearest = std::min(nearest, std::norm(other.pole - term.pole));
        shares[index] = std::min(1.0, std::sqrt(nearest) / curves.reachOf(term.pole));
    }
    return shares;
}

/// The term that an unknown belongs to. The delay counts as one more.
Index ownerOf(Index unknown, Index unknowns, Index terms)
{
    return unknown + 1 == unknowns ? terms : unknown / 2 % terms;
}

/// How far a step moves each term's curve, and last the delay's, where 1 makes it look different.
Vector lengthsOf(const Vector& step, const NormalEquations& normal, const Vector& shares)
{
    Vector squares = Vector::Zero(shares.size() + 1);
    for (Index at = 0; at < step.size(); ++at)
        squares[ownerOf(at, step.size(), shares.size())] += std::pow(step[at] / normal.reach[at], 2);
    squares.head(shares.size()).array() *= shares.array().square();
    return squares.cwiseSqrt();
}

/// The damped step, in which no term moves much further than `radius`. Springs hold those that would, so
/// that the others still take their whole step, and make up for what those do.
Vector stepOf(const NormalEquations& normal, const Vector& shares, double damping, double radius)
{
    constexpr int mostRounds = 3;
    const Index count = shares.size();
    const Index size = normal.gradient.size();
    Matrix matrix = normal.matrix;
    // Each term is damped by its own block, so that the damping knows no favoured direction.
    for (Index column = 0; column + 1 < size; ++column)
        for (Index first = column - column % 2; first + 1 < size; first += 2 * count)
            matrix.col(column).segment<2>(first) *= 1 + damping;
    matrix(size - 1, size - 1) *= 1 + damping;
    for (int round = 0;; ++round) {
        const Cholesky factor(matrix, normal.sizes);
        Vector step = normal.gradient;
        factor.solve(step);
        const Vector excess = lengthsOf(step, normal, shares) / radius;
        if (!(excess.maxCoeff() > 1.5))
            return step;
        if (round == mostRounds)
            return step / excess.maxCoeff();
        // A pull along each term's move tells how it gives way, with all the others free.
        Matrix pulls = Matrix::Zero(size, count + 1);
        for (Index at = 0; at < size; ++at)
            pulls(at, ownerOf(at, size, count)) = step[at] / std::pow(normal.reach[at], 2);
        const Vector squares = pulls.transpose().lazyProduct(step);
        factor.whiten(pulls);
        const Vector stiffness = squares.cwiseQuotient(pulls.colwise().squaredNorm().transpose());
        for (Index at = 0; at < size; ++at)
            if (const Index term = ownerOf(at, size, count); excess[term] > 1)
                matrix(at, at) += (excess[term] - 1) * stiffness[term] / std::pow(normal.reach[at], 2);
    }
}

/// The root mean square over the poles in the band, in the standard errors that each would have alone.
double moveInBand(const Curves& curves, const Terms& terms, const NormalEquations& normal, const Vector& step)
{
    double squares = 0;
    double count = 0;
    for (Index at = 0; at < 2 * std::ssize(terms); ++at)
        if (curves.holds(terms[at / 2].pole)) {
            squares += 2 / curves.sharedLines * normal.matrix(at, at) * step[at] * step[at];
            ++count;
        }
    return std::sqrt(squares / count);
}

ComplexMatrix byTerm(const Vector& step, const TermFit& fit, Index inputs)
{
    const auto count = std::ssize(fit.terms);
    ComplexMatrix moves = ComplexMatrix::Zero(1 + inputs, count);
    for (Index slot = 0; slot < fit.gram->slots(); ++slot)
        for (Index term = 0; term < count; ++term) {
            const Index at = 2 * (slot * count + term);
            moves(slot == 0 ? 0 : 1 + fit.gram->inputOf(term, slot),
                  term) = {step[at], fit.terms[term].isReal() ? 0 : step[at + 1]};
        }
    return moves;
}

} // namespace

NormalEquations normalEquationsOf(const Curves& curves, const TermFit& fit, const Rules& rules)
{
    const Index delay = 2 * std::ssize(fit.terms) * fit.gram->slots();
    const std::vector<Sampled> sample = sampleOfGroups(curves, fit);
    const Matrix sum = sumOver(std::ssize(sample), delay + 1, delay + 2, [&](Index index, Matrix& part) {
        curves.tick();
        addGroup(curves, fit, sample[index], part);
    });
    NormalEquations normal{sum.leftCols(delay + 1), Vector::Zero(delay + 1), sum.col(delay + 1),
                           Vector::Ones(delay + 1)};
    for (Index output = 0; output < curves.outputs(); ++output)
        normal.gradient.head(delay) += forShapesOf(
            fit, output,
            fit.gram->sharedProducts(fit.products.middleCols(output * curves.inputs, curves.inputs)));
    normal.gradient[delay] =
        fit.products.row(fit.products.rows() - 2).tail(fit.products.cols() - curves.x.cols()).sum();
    if (!rules.fitsDelay || (fit.delay <= rules.leastDelay && normal.gradient[delay] < 0))
        normal.sizes[delay] = 0;
    pin(curves, fit, rules, normal);
    return normal;
}

TermFit polished(const Curves& curves, TermFit fit, const Rules& rules, Patience patience,
                 NormalEquations* last)
{
    // By then the step is a thousandth of the first, and what still fails is rounding.
    constexpr int attempts = 8;
    double damping = 1e-4;
    double radius = 1;
    NormalEquations normal;
    bool current = false;
    for (int taken = 0; taken < patience.steps && !(fit.deviance < patience.goal); ++taken) {
        normal = normalEquationsOf(curves, fit, rules);
        const Vector shares = sharesThatShow(curves, fit.terms);
        const Matrix trust = fit.nextTrust();
        // New weights alone may be worth a step.
        const bool reweighs = (trust.array() / fit.trust.array() - 1).abs().mean() > 0.1;
        double gain = 0;
        for (int attempt = 0; attempt < attempts && gain == 0; ++attempt) {
            const Vector step = stepOf(normal, shares, damping, radius);
            const double promised = 2 / curves.sharedLines * step.dot(normal.gradient);
            const bool idle = std::abs(promised) < patience.leastGain ||
                              moveInBand(curves, fit.terms, normal, step) < patience.leastMove;
            if (!step.allFinite() || (idle && !reweighs))
                break;
            TermFit next =
                fitShapes(curves, moved(curves, fit.terms, byTerm(step, fit, curves.inputs), rules),
                          std::max(fit.delay + step[step.size() - 1], rules.leastDelay), trust, rules);
            gain = next.cost < fit.cost ? fit.cost - next.cost : 0;
            damping = gain > 0 ? damping / (gain > promised / 2 ? 10 : 1) : std::max(10 * damping, 1e-4);
            radius = gain > 0 ? std::min(1.0, radius * (gain > promised / 2 ? 2.5 : 1))
                              : std::min(radius, lengthsOf(step, normal, shares).maxCoeff()) / 3;
            if (gain > 0)
                fit = std::move(next);
        }
        current = gain == 0;
        if (gain < patience.leastGain || gain == 0 || (taken > 0 && 10 * gain < fit.deviance - patience.goal))
            break;
    }
    if (last != nullptr)
        *last = current ? std::move(normal) : normalEquationsOf(curves, fit, rules);
    return fit;
}

} // namespace pagefit::modal
