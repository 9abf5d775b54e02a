#include "compute/modal/search/price.h"

namespace pagefit::modal {
namespace {

double likenessOfShapes(const TermFit& fit, Index a, Index b)
{
    Complex product = 0;
    for (Index output = 0; output < fit.coefficients.cols(); ++output)
        product += fit.shape(a, output) * std::conj(fit.shape(b, output));
    const auto size = [&](Index term) { return fit.coefficients.middleRows(2 * term, 2).squaredNorm(); };
    return product == 0.0 ? 0 : std::norm(product) / (size(a) * size(b));
}

} // namespace

double priceOfUnknown(const Curves& curves)
{
    // The criterion is for one stated model. A pole is sought anywhere, which is worth ten times the values.
    return std::log(10 * std::max(2 * static_cast<double>(curves.x.size()) / curves.sharedLines, 20.0));
}

double priceOf(const Curves& curves, const Term& term)
{
    const Index channels = curves.inputs + curves.outputs();
    const Index leading = std::min(channels, curves.inputs + leadingOutputs);
    // Each further output pays twice what chance gains from it.
    return static_cast<double>(term.order()) * (static_cast<double>(leading) * priceOfUnknown(curves) +
                                                2 * static_cast<double>(channels - leading));
}

double scoreOf(const Curves& curves, const TermFit& fit)
{
    double score = fit.deviance + (fit.delay != 0 ? priceOfUnknown(curves) : 0);
    for (const Term& term : fit.terms)
        score += priceOf(curves, term);
    return score;
}

double excessOf(const Curves& curves, const TermFit& fit, const TermFit* other)
{
    const Matrix& level = fit.level;
    const Matrix allowed =
        4 * (other != nullptr ? other->level : Matrix::Zero(level.rows(), level.cols())).cwiseMax(1);
    return 2 / curves.sharedLines *
           (fit.count.array() * (level.array() / allowed.array()).max(1).log()).sum();
}

bool misfits(const Curves& curves, const TermFit& fit)
{
    return excessOf(curves, fit) > priceOf(curves, {-1, {}});
}

NoiseNear noiseNear(const Curves& curves, const TermFit& fit, const ComplexMatrix& residual, Index term)
{
    constexpr Index fewestLines = 24;
    constexpr Index mostLines = 256;
    const Complex pole = fit.terms[term].pole;
    const double span = 4 * curves.reachOf(pole);
    const Index middle = curves.lineNear(pole.imag());
    const Index first =
        std::max<Index>(0, std::min(curves.lineNear(pole.imag() - span), middle - fewestLines));
    const Index last =
        std::min(curves.lines() - 1, std::max(curves.lineNear(pole.imag() + span), middle + fewestLines));
    const Index stride = 1 + (last - first) / mostLines;
    const Index lines = (last - first) / stride + 1;

    std::vector<Index> blocks;
    for (Index line = first; line <= last; line += stride)
        blocks.push_back(curves.blockOf(line));
    const std::vector<Index> columns = curves.weightColumns();
    Eigen::ArrayXcd along = Eigen::ArrayXcd::Zero(lines);
    Eigen::ArrayXd sizes = Eigen::ArrayXd::Zero(lines);
    Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(lines);
    Eigen::ArrayXd values = Eigen::ArrayXd::Zero(lines);
    Eigen::ArrayXcd alike = Eigen::ArrayXcd::Zero(lines);
    Eigen::ArrayXd powers = Eigen::ArrayXd::Zero(lines);
    for (Index entry = 0; entry < residual.cols(); ++entry) {
        const Complex pattern =
            fit.shape(term, entry / curves.inputs) * fit.terms[term].participation[entry % curves.inputs];
        for (Index place = 0; place < lines; ++place) {
            const Index line = first + place * stride;
            const double weight =
                std::pow(curves.weight(line, columns[entry]), 2) * fit.trust(blocks[place], columns[entry]);
            along[place] += weight * std::conj(pattern) * residual(line, entry);
            alike[place] += weight * std::conj(pattern) * curves.x(line, entry);
            powers[place] += weight * std::norm(curves.x(line, entry));
            sizes[place] += weight * std::norm(pattern);
            squares[place] += weight * std::norm(residual(line, entry));
            values[place] += weight > 0 ? 1 : 0;
        }
    }
    const auto sharesWithin = [&](double width) {
        Eigen::ArrayXd shares(lines);
        for (Index place = 0; place < lines; ++place)
            shares[place] =
                sizes[place] > 0
                    ? 1 / std::norm(Complex(width, curves.omega[first + place * stride] - pole.imag()))
                    : 0;
        return (shares / shares.sum()).eval();
    };
    if (!(sizes.sum() > 0))
        return {};
    // The lines on the peak move the pole most, but it takes a few more to tell a variance.
    const Eigen::ArrayXd onPeak = sharesWithin(curves.reachOf(pole));
    const Eigen::ArrayXd shares = sharesWithin(std::max(curves.reachOf(pole), 4 * curves.spacingAt(middle)));
    const double count =
        1 / shares.square().sum() / std::max(1.0, curves.sharedLines / static_cast<double>(stride));
    const double all = (shares * squares / values.max(1)).sum();
    // The term's pole and residue have each taken one value's worth of this part.
    const double taken = std::min(2 * (shares * onPeak).sum() / static_cast<double>(stride), 0.5);
    const double part = (sizes > 0).select(shares * along.abs2() / sizes, 0).sum() / (1 - taken);
    // An error that the entries share has the response's pattern, which is the term's only on its peak.
    const Eigen::ArrayXd likeness = (sizes * powers > 0).select(alike.abs2() / (sizes * powers), 0);
    const double focus = std::fmax((onPeak * likeness).sum() / (shares * likeness).sum(), 1);
    return {part, all, part + std::max(part - all, 0.0) * (focus - 1), count};
}

bool arePartsOfOne(const Curves& curves, const TermFit& fit, Index a, Index b)
{
    return shareAPeak(curves, fit.terms[a], fit.terms[b]) && likenessOfShapes(fit, a, b) > sameShape;
}

double shareTakenOver(const Curves& curves, const TermFit& fit, Index term, Index other)
{
    const Term& a = fit.terms[term];
    const Term& b = fit.terms[other];
    const double unlike =
        (1 - likenessOfShapes(fit, term, other)) * (1 - std::norm(a.participation.dot(b.participation)));
    return overlapOf(curves, a.pole, b.pole) * (1 - unlike);
}

double prominenceOf(const Curves& curves, const TermFit& fit, Index term)
{
    const Term& own = fit.terms[term];
    const double reach = curves.reachOf(own.pole);
    const Index first = curves.lineNear(std::abs(own.pole) - reach / 2);
    const Index lines = curves.lineNear(std::abs(own.pole) + reach / 2) - first + 1;
    const ComplexMatrix basis = basisOf(std::span(curves.omega).subspan(first, lines), {own}, false);
    const std::vector<Index> columns = curves.weightColumns();
    double greatest = 0;
    for (Index output = 0; output < curves.outputs(); ++output) {
        double part = 0;
        double whole = 0;
        for (Index input = 0, entry = output * curves.inputs; input < curves.inputs; ++input, ++entry) {
            const Complex residue = fit.shape(term, output) * own.participation[input];
            const auto weights = curves.weight.col(columns[entry]).segment(first, lines).array().square();
            part += (weights * (residue.real() * basis.col(0) + residue.imag() * basis.col(1)).array().abs2())
                        .sum();
            whole += (weights * curves.x.col(entry).segment(first, lines).array().abs2()).sum();
        }
        if (whole > 0)
            greatest = std::max(greatest, part / whole);
    }
    return std::sqrt(greatest);
}

} // namespace pagefit::modal
