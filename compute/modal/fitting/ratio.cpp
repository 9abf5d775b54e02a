#include "compute/modal/fitting/ratio.h"

#include <numbers>

namespace pagefit::modal {
namespace {

/// Lines x powers: each power of s up to the order, over the denominator.
ComplexMatrix fractionsOf(const Curves& curves, const Ratio& ratio)
{
    ComplexMatrix fractions(curves.lines(), ratio.denominator.size());
    for (Index line = 0; line < curves.lines(); ++line) {
        Complex power = 1;
        Complex sum = 0;
        for (Index index = 0; index < fractions.cols(); ++index) {
            fractions(line, index) = power;
            sum += ratio.denominator[index] * power;
            power *= Complex(0, curves.omega[line]);
        }
        fractions.row(line) *= 1.0 / sum;
    }
    return fractions;
}

Eigen::ArrayXcd valuesOf(const Curves& curves, Index output, double delay)
{
    Eigen::ArrayXcd values = curves.x.col(output);
    for (Index line = 0; delay != 0 && line < values.size(); ++line)
        values[line] *= std::polar(1.0, curves.omega[line] * delay);
    return values;
}

/// The triangle of an output's weighted columns: the numerator's fractions, then `further`.
Matrix triangleFor(const Curves& curves, Index output, const ComplexMatrix& fractions, const Ratio& ratio,
                   const ComplexMatrix& further)
{
    ComplexMatrix columns(curves.lines(), std::ssize(ratio.powers) + further.cols());
    columns << fractions(Eigen::all, ratio.powers), further;
    columns.array().colwise() *= curves.weight.col(output).array().cast<Complex>();
    return triangleOf(asReal(columns));
}

/// The least-squares solution, from a triangle whose last column is the right side's.
Vector solutionOf(const Matrix& triangle)
{
    const Index size = triangle.rows() - 1;
    Vector solution = triangle.col(size).head(size);
    solveTriangle(triangle.topLeftCorner(size, size), solution);
    return solution;
}

Ratio withNumerators(const Curves& curves, Ratio ratio)
{
    const ComplexMatrix fractions = fractionsOf(curves, ratio);
    const auto count = std::ssize(ratio.powers);
    ratio.numerators.resize(count, curves.outputs());
    double squares = 0;
    for (Index output = 0; output < curves.outputs(); ++output) {
        const Matrix triangle =
            triangleFor(curves, output, fractions, ratio, valuesOf(curves, output, ratio.delay));
        ratio.numerators.col(output) = solutionOf(triangle);
        squares += std::pow(triangle(count, count), 2);
    }
    const auto values = static_cast<double>((curves.weight.array() > 0).count());
    ratio.level = std::isfinite(squares + ratio.numerators.sum()) ? squares / values : INFINITY;
    return ratio;
}

/// The triangle of the shared unknowns and the residual, once the numerators are eliminated. The slopes are
/// those of the ratio if it has numerators, and else those that it would have if it met the data.
Matrix sharedTriangleOf(const Curves& curves, const Ratio& ratio)
{
    curves.tick();
    const ComplexMatrix fractions = fractionsOf(curves, ratio);
    const Index size = ratio.sharedUnknowns() + 1;
    const Eigen::Map<const Eigen::ArrayXd> omega(curves.omega.data(), curves.lines());
    Matrix stacked(size * curves.outputs(), size);
    for (Index output = 0; output < curves.outputs(); ++output) {
        ComplexMatrix further(curves.lines(), size);
        further.col(size - 1) = valuesOf(curves, output, ratio.delay);
        Eigen::ArrayXcd curve = further.col(size - 1);
        if (ratio.numerators.size() > 0)
            curve =
                fractions(Eigen::all, ratio.powers).lazyProduct(ratio.numerators.col(output).cast<Complex>());
        further.leftCols(ratio.order()) =
            fractions.leftCols(ratio.order()).array().colwise() * (-curve).eval();
        if (ratio.fitsDelay)
            further.col(size - 2) = curve * omega * Complex(0, -1);
        stacked.middleRows(size * output, size) =
            triangleFor(curves, output, fractions, ratio, further).bottomRightCorner(size, size);
    }
    return triangleOf(stacked);
}

Ratio afterStep(Ratio ratio, const Vector& step)
{
    ratio.denominator.head(ratio.order()) += step.head(ratio.order());
    if (ratio.fitsDelay)
        ratio.delay += step[ratio.order()];
    return ratio;
}

/// Of the denominator at one of its roots. The product keeps the partial fractions true to those roots.
Complex derivativeAt(std::span<const Complex> poles, Complex pole)
{
    Complex product = 1;
    for (const Complex other : poles) {
        if (other != pole)
            product *= pole - other;
        if (other.imag() != 0)
            product *= pole - std::conj(other);
    }
    return product;
}

} // namespace

std::vector<Complex> Ratio::poles() const
{
    const Index size = order();
    const double unit = std::pow(std::abs(denominator[0]), 1 / static_cast<double>(size));
    Matrix companion = Matrix::Zero(size, size);
    companion.diagonal(-1).setOnes();
    for (Index power = 0; power < size; ++power)
        companion(0, size - 1 - power) = -denominator[power] * std::pow(unit, power - size);
    std::vector<Complex> roots;
    if (companion.allFinite())
        for (const Complex root : eigenPairsOf(companion).values)
            if (root.imag() >= 0)
                roots.push_back(unit * root);
    return roots;
}

Ratio roughRatio(const Curves& curves, Ratio start)
{
    constexpr int steps = 6;
    start.numerators = {};
    Ratio best = withNumerators(curves, start);
    for (int taken = 0; taken < steps; ++taken) {
        start = afterStep(start, solutionOf(sharedTriangleOf(curves, start)));
        if (Ratio next = withNumerators(curves, start); next.level < best.level)
            best = std::move(next);
    }
    return best;
}

Ratio polishedRatio(const Curves& curves, Ratio start)
{
    constexpr int mostSteps = 30;
    constexpr int halvings = 6;
    Ratio ratio = withNumerators(curves, std::move(start));
    const auto values = static_cast<double>(curves.x.size());
    for (int taken = 0; taken < mostSteps && std::isfinite(ratio.level); ++taken) {
        const double before = ratio.level;
        Vector step = solutionOf(sharedTriangleOf(curves, ratio));
        for (int attempt = 0; attempt < halvings && ratio.level == before; ++attempt, step /= 2)
            if (Ratio next = withNumerators(curves, afterStep(ratio, step)); next.level < before)
                ratio = std::move(next);
        // Such a gain moves no unknown by half its standard error. Far from the data, a hundredth is as idle.
        if (before - ratio.level < before * (before > 4 ? 0.01 : 0.1 / values))
            break;
    }
    return ratio;
}

Matrix spreadOf(const Curves& curves, const Ratio& ratio)
{
    const Index size = ratio.sharedUnknowns();
    // The real and the imaginary part each have half of a value's variance.
    Matrix spread = Matrix::Identity(size, size) / std::numbers::sqrt2;
    solveTriangle(sharedTriangleOf(curves, ratio).topLeftCorner(size, size), spread);
    return spread;
}

ComplexVector slopesOf(const Ratio& ratio, Complex pole)
{
    ComplexVector slopes = ComplexVector::Zero(ratio.sharedUnknowns());
    Complex slope = -1.0 / derivativeAt(ratio.poles(), pole);
    for (Index power = 0; power < ratio.order(); ++power, slope *= pole)
        slopes[power] = slope;
    return slopes;
}

TermFit asTerms(const Curves& curves, const Ratio& ratio, const Matrix& directions, const Rules& rules)
{
    const std::vector<Complex> poles = ratio.poles();
    Terms terms;
    for (const Complex pole : poles)
        for (const auto direction : directions.colwise())
            terms.push_back({pole, direction.cast<Complex>()});
    const auto count = std::ssize(terms);
    TermFit fit = fitShapes(curves, std::move(terms), ratio.delay, {}, rules);
    fit.coefficients.setZero();
    for (Index entry = 0; entry < curves.x.cols(); ++entry) {
        const Index input = entry % curves.inputs;
        auto own = fit.coefficients.col(entry / curves.inputs);
        Vector numerator = Vector::Zero(ratio.order() + 1);
        numerator(ratio.powers) = ratio.numerators.col(entry);
        for (Index index = 0; index < count; ++index) {
            const Term& term = fit.terms[index];
            Complex residue = 0;
            for (const double coefficient : numerator.reverse())
                residue = residue * term.pole + coefficient;
            residue *= term.participation[input] / derivativeAt(poles, term.pole);
            // A real pole is its own conjugate, which a term counts twice.
            asComplex(&own[2 * index], 1) += term.isReal() ? residue.real() / 2 : residue;
        }
        own.tail(curves.inputs) +=
            numerator[ratio.order()] * directions.lazyProduct(directions.row(input).transpose());
    }
    measureResidual(curves, rules.fitsDelay, fit);
    return fit;
}

} // namespace pagefit::modal
