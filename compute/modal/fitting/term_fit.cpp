#include "compute/modal/fitting/term_fit.h"

namespace pagefit::modal {
namespace {

/// A block's level is itself uncertain by a quarter, so up to here it is no sign of more noise.
constexpr double soundLevel = 1.25;
/// A smooth residual counts as one value in this many lines, and not as none.
constexpr double linesOfSmoothMisfit = 8;
/// Past this many shared unknowns a step takes seconds, and the participations stay as they are.
constexpr Index mostSharedUnknowns = 3200;

double blockCost(double level)
{
    return level <= soundLevel ? level : soundLevel * (1 + std::log(level / soundLevel));
}

std::span<const double> omegaOf(const Curves& curves, const Chunk& chunk)
{
    return std::span(curves.omega).subspan(chunk.first, chunk.count);
}

ComplexMatrix withoutDelay(const Curves& curves, double delay, const Chunk& chunk)
{
    if (delay == 0)
        return curves.x.middleRows(chunk.first, chunk.count);
    Eigen::ArrayXcd turn(chunk.count);
    for (Index line = 0; line < chunk.count; ++line)
        turn[line] = std::polar(1.0, curves.omega[chunk.first + line] * delay);
    return curves.x.middleRows(chunk.first, chunk.count).array().colwise() * turn;
}

void solveShapes(const Curves& curves, TermFit& fit)
{
    const std::vector<Index> columns = curves.weightColumns();
    const Index functions = 2 * std::ssize(fit.terms) + 2;
    const Index entries = curves.x.cols();
    const Matrix sums =
        sumOverChunks(curves, fit.gram->momentCount(), entries + curves.weight.cols(),
                      [&](const Chunk& chunk, Matrix& sum) {
                          ComplexMatrix basis = basisOf(omegaOf(curves, chunk), fit.terms, true);
                          const Matrix squares = squaredWeightsOf(curves, fit.trust, chunk);
                          ComplexMatrix values =
                              fit.delay == 0
                                  ? weighted(curves.x.middleRows(chunk.first, chunk.count), squares, columns)
                                  : weighted(withoutDelay(curves, fit.delay, chunk), squares, columns);
                          addInnerProducts(sum.topLeftCorner(functions, entries),
                                           asReal(basis).leftCols(functions), asReal(values));
                          fit.gram->addMoments(sum.rightCols(squares.cols()), basis, squares);
                      });
    fit.moments = sums.rightCols(curves.weight.cols());
    fit.coefficients.resize(functions - 2 + curves.inputs, curves.outputs());
    forEachGroup(curves, [&](Index group) {
        const Index first = curves.groups[group];
        const Index end = curves.groups[group + 1];
        for (Index output = first; output < end; ++output)
            fit.coefficients.col(output) =
                fit.gram->ownProducts(sums.middleCols(output * curves.inputs, curves.inputs));
        fit.factorOf(group, curves.inputs).solve(fit.coefficients.middleCols(first, end - first));
    });
}

/// Of the weighted residuals of a block.
struct BlockSums {
    double count = 0;
    double squares = 0;
    double earlier = 0; ///< the squares of those that have a later one
    double later = 0;
    Complex lagged = 0;

    void add(const Complex* residual, const double* weight, Index lines, Index lag)
    {
        double all = 0;
        double head = 0;
        double tail = 0;
        double real = 0;
        double imag = 0;
        Index values = 0;
        for (Index line = 0; line < lines; ++line) {
            const Complex value = residual[line] * weight[line];
            const double square = std::norm(value);
            all += square;
            values += weight[line] > 0 ? 1 : 0;
            if (line >= lines - lag)
                tail += square;
            if (line < lag) {
                head += square;
                continue;
            }
            const Complex before = residual[line - lag] * weight[line - lag];
            real += value.real() * before.real() + value.imag() * before.imag();
            imag += value.imag() * before.real() - value.real() * before.imag();
        }
        count += static_cast<double>(values);
        squares += all;
        earlier += all - tail;
        later += all - head;
        lagged += Complex(real, imag);
    }
    [[nodiscard]] double unforeseenShare() const
    {
        return earlier * later > 0 ? std::max(0.0, 1 - std::norm(lagged) / (earlier * later)) : 1;
    }
};

/// Fills the chunk's rows of the levels and counts, and returns its cost and deviance.
Eigen::Vector2d judge(const Curves& curves, std::span<const Index> columns, const Chunk& chunk,
                      const ComplexMatrix& residual, TermFit& fit)
{
    Eigen::Vector2d sum = Eigen::Vector2d::Zero();
    for (Index block = chunk.firstBlock; block < chunk.endBlock; ++block) {
        const Index first = curves.blockStart(block);
        const Index lines = curves.blockStart(block + 1) - first;
        const Index lag = std::clamp<Index>(std::lround(curves.sharedLines / 2), 1, lines / 4);
        std::vector<BlockSums> sums(curves.weight.cols());
        for (Index entry = 0; entry < residual.cols(); ++entry)
            sums[columns[entry]].add(&residual(first - chunk.first, entry),
                                     &curves.weight(first, columns[entry]), lines, lag);
        for (Index column = 0; column < std::ssize(sums); ++column) {
            const BlockSums& one = sums[column];
            const double level = one.squares / std::max(one.count, 1.0);
            const double excused = curves.excused.size() > 0 ? curves.excused(block, column) : 0;
            fit.level(block, column) = level;
            fit.count(block, column) = one.count;
            sum += one.count *
                   Eigen::Vector2d(blockCost(level),
                                   std::lerp(blockCost(level * one.unforeseenShare()),
                                             blockCost(std::max(level, excused)), 1 / linesOfSmoothMisfit));
        }
    }
    return 2 / curves.sharedLines * sum;
}

} // namespace

// The rows of the products are those of the basis, then the delay's effect with the residual and with
// itself.
void measureResidual(const Curves& curves, bool withDelay, TermFit& fit)
{
    const std::vector<Index> columns = curves.weightColumns();
    const Matrix residues = fit.residues(curves.inputs);
    const Index entries = curves.x.cols();
    const Index functions = 4 * std::ssize(fit.terms) + 2;
    const Index width = (withDelay ? 2 : 1) * entries;
    fit.level.resize(curves.blocks(), curves.weight.cols());
    fit.count.resizeLike(fit.level);
    const Matrix sums = sumOverChunks(curves, functions + 2, width + 1, [&](const Chunk& chunk, Matrix& sum) {
        ComplexMatrix basis = basisOf(omegaOf(curves, chunk), fit.terms, true);
        const Matrix squares = squaredWeightsOf(curves, fit.trust, chunk);
        ComplexMatrix residual = withoutDelay(curves, fit.delay, chunk);
        ComplexMatrix effect = withDelay ? residual : ComplexMatrix();
        addProduct(asReal(residual), asReal(basis).leftCols(residues.rows()), residues, -1);
        sum.col(width).head<2>() += judge(curves, columns, chunk, residual, fit);
        if (withDelay) {
            const Eigen::Map<const Eigen::ArrayXd> omega(&curves.omega[chunk.first], chunk.count);
            effect = (effect - residual).array().colwise() * (omega.cast<Complex>() * Complex(0, -1)).eval();
            ComplexMatrix pull = weighted(effect, squares, columns);
            addInnerProducts(sum.block(0, entries, functions, entries), asReal(basis), asReal(pull));
            sum.row(functions).segment(entries, entries) +=
                asReal(pull).cwiseProduct(asReal(residual)).colwise().sum();
            sum.row(functions + 1).segment(entries, entries) +=
                asReal(pull).cwiseProduct(asReal(effect)).colwise().sum();
        }
        residual = weighted(residual, squares, columns);
        addInnerProducts(sum.topLeftCorner(functions, entries), asReal(basis), asReal(residual));
    });
    fit.products = sums.leftCols(width);
    fit.cost = std::isfinite(sums(0, width)) ? sums(0, width) : INFINITY;
    fit.deviance = std::isfinite(sums(1, width)) ? sums(1, width) : INFINITY;
}

Matrix TermFit::residues(Index inputs) const
{
    const auto size = std::ssize(terms);
    Matrix result = Matrix::Zero(2 * size + 2, inputs * coefficients.cols());
    for (Index entry = 0; entry < result.cols(); ++entry) {
        auto column = asComplex(&result(0, entry), size + 1);
        for (Index term = 0; term < size; ++term)
            column[term] = shape(term, entry / inputs) * terms[term].participation[entry % inputs];
        column[size] = coefficients(2 * size + entry % inputs, entry / inputs);
    }
    return result;
}

Matrix TermFit::nextTrust() const
{
    return soundLevel / level.array().max(soundLevel);
}

Cholesky TermFit::factorOf(Index group, Index inputs) const
{
    const Gram::Parts parts = gram->partsOf(moments.middleCols(group * inputs, inputs), false);
    return {parts.own, parts.sizes};
}

TermFit fitShapes(const Curves& curves, Terms terms, double delay, Matrix trust, const Rules& rules)
{
    if (trust.size() == 0)
        trust.setOnes(curves.blocks(), curves.weight.cols());
    const Index slots = 2 * curves.inputs * std::ssize(terms) <= mostSharedUnknowns ? curves.inputs : 1;
    TermFit fit{.terms = std::move(terms), .delay = delay, .trust = std::move(trust)};
    fit.gram = std::make_shared<const Gram>(curves, fit.terms, slots);
    solveShapes(curves, fit);
    measureResidual(curves, rules.fitsDelay, fit);
    return fit;
}

TermFit partOf(const TermFit& fit, std::span<const Index> terms)
{
    const Index inputs = fit.coefficients.rows() - 2 * std::ssize(fit.terms);
    TermFit part{{}, fit.delay, Matrix::Zero(2 * std::ssize(terms) + inputs, fit.coefficients.cols())};
    for (const Index term : terms) {
        part.coefficients.middleRows(2 * std::ssize(part.terms), 2) =
            fit.coefficients.middleRows(2 * term, 2);
        part.terms.push_back(fit.terms[term]);
    }
    return part;
}

ComplexMatrix residualOf(const Curves& curves, const TermFit& fit)
{
    const Matrix residues = fit.residues(curves.inputs);
    ComplexMatrix residual(curves.lines(), curves.x.cols());
    std::ignore = sumOverChunks(curves, 0, 0, [&](const Chunk& chunk, Matrix& /*sum*/) {
        ComplexMatrix basis = basisOf(omegaOf(curves, chunk), fit.terms, false);
        ComplexMatrix values = withoutDelay(curves, fit.delay, chunk);
        addProduct(asReal(values), asReal(basis), residues, -1);
        residual.middleRows(chunk.first, chunk.count) = values;
    });
    return residual;
}

Matrix squaredWeightsOf(const Curves& curves, const Matrix& trust, const Chunk& chunk)
{
    Matrix squares(chunk.count, curves.weight.cols());
    std::vector<Index> blocks;
    for (Index block = chunk.firstBlock; block < chunk.endBlock; ++block)
        blocks.resize(curves.blockStart(block + 1) - chunk.first, block);
    for (Index column = 0; column < squares.cols(); ++column)
        for (Index line = 0; line < chunk.count; ++line)
            squares(line, column) =
                trust(blocks[line], column) * std::pow(curves.weight(chunk.first + line, column), 2);
    return squares;
}

ComplexMatrix weighted(const Eigen::Ref<const ComplexMatrix>& values, const Matrix& squaredWeights,
                       std::span<const Index> columns)
{
    ComplexMatrix products(values.rows(), values.cols());
    for (Index entry = 0; entry < values.cols(); ++entry) {
        const double* weights = &squaredWeights(0, columns[entry]);
        for (Index line = 0; line < values.rows(); ++line)
            Eigen::Map<Eigen::Array2d>(reinterpret_cast<double*>(&products(line, entry))) =
                Eigen::Map<const Eigen::Array2d>(
                    reinterpret_cast<const double*>(&values.coeffRef(line, entry))) *
                weights[line];
    }
    return products;
}

std::vector<Loss> lossesOf(const Curves& curves, const TermFit& fit, std::span<const Index> gone)
{
    const auto count = std::ssize(fit.terms);
    const Matrix sums = sumOver(curves.groupCount(), count, 2, [&](Index group, Matrix& sum) {
        curves.tick();
        Gram::Parts parts =
            fit.gram->partsOf(fit.moments.middleCols(group * curves.inputs, curves.inputs), false);
        for (const Index term : gone)
            parts.sizes.segment<2>(2 * term).setZero();
        const Cholesky factor(parts.own, parts.sizes);
        Matrix shapes = fit.coefficients.middleCols(curves.groups[group],
                                                    curves.groups[group + 1] - curves.groups[group]);
        if (!gone.empty()) {
            const Matrix whole = parts.own.selfadjointView<Eigen::Lower>();
            Matrix taken = Matrix::Zero(shapes.rows(), shapes.cols());
            for (const Index term : gone)
                addProduct(taken, whole.middleCols(2 * term, 2), shapes.middleRows(2 * term, 2));
            factor.solve(taken);
            shapes += taken;
        }
        const Matrix inverse = factor.inverse();
        for (Index term = 0; term < count; ++term) {
            const Index at = 2 * term;
            if (!(parts.sizes[at] > 0))
                continue;
            const bool real = fit.terms[term].isReal();
            const double first = inverse.col(at).squaredNorm();
            const double slope = real ? 0 : inverse.col(at).dot(inverse.col(at + 1)) / first;
            const double second = real ? 1 : (inverse.col(at + 1) - slope * inverse.col(at)).squaredNorm();
            for (const auto shape : shapes.colwise()) {
                const double a = shape[at];
                const double b = shape[at + 1];
                sum(term, 0) += a * a / first + std::pow(b - slope * a, 2) / second;
                sum(term, 1) += a * a * parts.own(at, at) + 2 * a * b * parts.own(at + 1, at) +
                                b * b * parts.own(at + 1, at + 1);
            }
        }
    });
    std::vector<Loss> losses;
    for (Index term = 0; term < count; ++term)
        losses.push_back(
            {2 / curves.sharedLines * sums(term, 0), sums(term, 1) > 0 ? sums(term, 0) / sums(term, 1) : 0});
    return losses;
}

} // namespace pagefit::modal
