#include "compute/modal/search/growth.h"

#include "compute/modal/search/price.h"

#include <algorithm>

namespace pagefit::modal {
namespace {

struct Candidate {
    Term term;
    Index origin = 0; ///< its pole among those that were tried
    double gain = 0;  ///< before the present terms have taken their part of it
};

/// One broad pole takes a little of many modes. This lets the modes go first, and still finds each one's
/// width.
double preferenceFor(const Curves& curves, Complex pole)
{
    const double lines = curves.reachOf(pole) / curves.spacingAt(curves.lineNear(pole.imag()));
    return std::pow(std::min(lines, static_cast<double>(curves.lines())), -0.3);
}

/// Poles at the peaks of the residual, summed over 2, 4, 8 and more lines.
std::vector<Complex> polesAtPeaks(const Curves& curves, const TermFit& fit, const ComplexMatrix& residual,
                                  std::size_t most)
{
    const Index lines = curves.lines();
    const std::vector<Index> columns = curves.weightColumns();
    // A misfit has lowered the trust just where a pole is missing, so only its root is taken.
    const Matrix trust = fit.nextTrust().cwiseSqrt();
    std::vector<Index> starts;
    for (Index block = 0; block <= curves.blocks(); ++block)
        starts.push_back(curves.blockStart(block));
    const Matrix powers = sumOver(residual.cols(), 3 * lines, 1, [&](Index entry, Matrix& sum) {
        std::vector<Complex> values(lines);
        std::vector<double> weights(lines);
        for (Index block = 0; block + 1 < std::ssize(starts); ++block)
            for (Index line = starts[block]; line < starts[block + 1]; ++line) {
                weights[line] =
                    std::pow(curves.weight(line, columns[entry]), 2) * trust(block, columns[entry]);
                values[line] = weights[line] * residual(line, entry);
                sum(2 * lines + line) += weights[line] * std::norm(residual(line, entry));
            }
        for (Index count = lines, first = 0; count > 1; first += count, count /= 2)
            for (Index cell = 0; cell + 1 < count; ++cell) {
                const Complex value = values[cell] + values[cell + 1];
                const double weight = weights[cell] + weights[cell + 1];
                sum(first + cell) += weight > 0 ? std::norm(value) / weight : 0;
                if (cell % 2 == 0) {
                    values[cell / 2] = value;
                    weights[cell / 2] = weight;
                }
            }
    });

    // What noise gives a box is the same at each width, and the narrowest ones mostly hold nothing else.
    const double noise = std::min(static_cast<double>(residual.cols()), powers.topRows(lines - 1).mean());
    std::vector<std::pair<double, Complex>> peaks;
    for (Index count = lines, first = 0, width = 1; count > 1; first += count, count /= 2, width *= 2) {
        const double* power = &powers(first);
        for (Index cell = 0; cell + 1 < count; ++cell) {
            if ((cell > 0 && power[cell] <= power[cell - 1]) ||
                (cell + 2 < count && power[cell] < power[cell + 1]))
                continue;
            const double low = curves.omega[cell * width];
            const double high = curves.omega[(cell + 2) * width - 1];
            const double middle =
                (curves.omega[(cell + 1) * width - 1] + curves.omega[(cell + 1) * width]) / 2;
            // A box takes most of a pole when it is 2.8 half widths wide.
            const Complex pole(-std::min(high - low + curves.spacingAt(cell * width), 2 * middle) / 2.8,
                               middle);
            peaks.emplace_back((power[cell] - noise) * preferenceFor(curves, pole), pole);
        }
    }
    // Hum stands on one line, and a pole reaches it only from close by.
    const double* single = &powers(2 * lines);
    for (Index line = 1; line + 1 < lines; ++line)
        if (single[line] > 10 * std::max({single[line - 1], single[line + 1], noise}))
            peaks.emplace_back(single[line] - noise,
                               Complex(-curves.spacingAt(line) / 100, curves.omega[line]));
    std::ranges::stable_sort(peaks, std::greater(), &std::pair<double, Complex>::first);
    // Two widths are enough for one peak, which leaves room for the lower ones.
    std::vector<Complex> poles;
    for (const auto& [power, pole] : peaks) {
        const auto covers = [&curves, at = pole](Complex other) {
            return overlapOf(curves, at, other) > samePeak;
        };
        if (poles.size() == most || !(power > 0))
            break;
        if (std::ranges::count_if(poles, covers) < 2)
            poles.push_back(pole);
    }
    return poles;
}

/// Real poles, and pairs that crowd towards both ends of the band from outside.
std::vector<Complex> standingPoles(const Curves& curves)
{
    const double low = curves.omega.front();
    std::vector<Complex> poles{low * Complex(-0.05, 0.05)};
    const double ratio = std::max(3.0, std::pow(20 / low, 1.0 / 10));
    for (double size = 6; size > low / 4; size /= ratio)
        poles.emplace_back(-size);
    for (double gap = 2; gap > std::max(curves.spacingAt(curves.lines() - 1), 1e-3); gap /= 4)
        poles.emplace_back(-gap / 4, 1 + gap);
    for (double gap = low / 3; gap > std::max(curves.spacingAt(0), 1e-3 * low); gap /= 4)
        poles.emplace_back(-gap / 4, low - gap);
    return poles;
}

/// Gives each pole the participations that the residual has there. `products` gets those of the basis.
std::vector<Candidate> candidatesAt(const Curves& curves, const TermFit& fit, const ComplexMatrix& residual,
                                    const Terms& poles, Matrix& products)
{
    const std::vector<Index> columns = curves.weightColumns();
    const auto count = std::ssize(poles);
    const Index entries = residual.cols();
    const Matrix sums = sumOverChunks(
        curves, 2 * count + 2, entries + curves.weight.cols(), [&](const Chunk& chunk, Matrix& sum) {
            ComplexMatrix basis =
                basisOf(std::span(curves.omega).subspan(chunk.first, chunk.count), poles, false);
            const Matrix squares = squaredWeightsOf(curves, fit.trust, chunk);
            ComplexMatrix values = weighted(residual.middleRows(chunk.first, chunk.count), squares, columns);
            addInnerProducts(sum.leftCols(entries), asReal(basis), asReal(values));
            addInnerProducts(sum.rightCols(squares.cols()), basis.cwiseAbs2(), squares);
        });
    products = sums.leftCols(entries);

    std::vector<Candidate> candidates;
    for (Index index = 0; index < count; ++index) {
        const Term& pole = poles[index];
        ComplexMatrix values(curves.inputs, curves.outputs());
        Vector sizes = Vector::Zero(curves.inputs);
        for (Index entry = 0; entry < entries; ++entry) {
            const double size = sums.col(entries + columns[entry]).segment<2>(2 * index).sum() /
                                static_cast<double>(pole.order());
            values(entry) = size > 0 ? asComplex(&sums(2 * index, entry), 1)[0] / std::sqrt(size) : 0;
            sizes[entry % curves.inputs] += size;
        }
        // What lies beyond the band has many shapes. Within it, a second one waits for the next round.
        const bool resonates = !pole.isReal() && curves.holds(pole.pole);
        const EigenPairs pairs = leadingPairsOf(values.lazyProduct(values.adjoint()),
                                                resonates ? 1 : std::min<Index>(curves.inputs, 4));
        for (Index rank = 0; rank < pairs.values.size(); ++rank) {
            const ComplexVector participation =
                pairs.vectors.col(rank).array() * (sizes.array() > 0).select(sizes.array().rsqrt(), 0);
            if (participation.norm() > 0)
                candidates.push_back(
                    {{pole.pole, participation.normalized()}, index, pairs.values[rank].real()});
        }
    }
    return candidates;
}

/// Forward selection. For each group it holds the candidates' Gram matrix and their products with the
/// residual, both less what the present terms and the chosen ones explain.
class Selection {
public:
    Selection(const Curves& curves, const TermFit& fit, const Terms& candidates, const Matrix& products)
        : m_groups(curves.groupCount())
    {
        Terms all = candidates;
        all.insert(all.end(), fit.terms.begin(), fit.terms.end());
        const Gram gram(curves, all, 0);
        const Matrix moments = sumOverChunks(
            curves, gram.momentCount(), curves.weight.cols(), [&](const Chunk& chunk, Matrix& sum) {
                const auto omega = std::span(curves.omega).subspan(chunk.first, chunk.count);
                gram.addMoments(sum, basisOf(omega, all, false), squaredWeightsOf(curves, fit.trust, chunk));
            });
        const Index width = 2 * std::ssize(candidates);
        const Gram alone(curves, candidates, 0);
        forEachGroup(curves, [&](Index index) {
            const Gram::Parts parts =
                gram.partsOf(moments.middleCols(index * curves.inputs, curves.inputs), false);
            const Index present = parts.sizes.size() - width;
            Matrix cross = parts.own.bottomLeftCorner(present, width);
            Cholesky(parts.own.bottomRightCorner(present, present), parts.sizes.tail(present)).whiten(cross);
            Group& group = m_groups[index];
            group.gram = parts.own.topLeftCorner(width, width);
            subtractGram(group.gram, cross);
            // What rounding leaves of a candidate must promise nothing.
            group.gram.diagonal() += 1e-11 * parts.sizes.head(width);
            group.sizes = parts.sizes.head(width);
            group.products.resize(width, curves.groups[index + 1] - curves.groups[index]);
            for (Index output = 0; output < group.products.cols(); ++output)
                group.products.col(output) =
                    alone
                        .ownProducts(products.middleCols((curves.groups[index] + output) * curves.inputs,
                                                         curves.inputs))
                        .head(width);
        });
    }

    /// Of the weighted squares.
    [[nodiscard]] double gainOf(Index candidate) const
    {
        const Index at = 2 * candidate;
        double gain = 0;
        for (const Group& group : m_groups) {
            const double first = group.gram(at, at);
            if (!(group.sizes[at] > 0 && first > 0))
                continue;
            gain += group.products.row(at).squaredNorm() / first;
            const double slope = group.gram(at + 1, at) / first;
            if (const double second = group.gram(at + 1, at + 1) - slope * slope * first;
                group.sizes[at + 1] > 0 && second > 0)
                gain += (group.products.row(at + 1) - slope * group.products.row(at)).squaredNorm() / second;
        }
        return gain;
    }

    void choose(Index candidate)
    {
        for (Group& group : m_groups)
            for (const Index at : {2 * candidate, 2 * candidate + 1}) {
                const Index size = group.gram.rows();
                if (!(group.sizes[at] > 0 && group.gram(at, at) > 0))
                    continue;
                const double root = std::sqrt(group.gram(at, at));
                Vector column(size);
                column << group.gram.row(at).head(at).transpose() / root,
                    group.gram.col(at).tail(size - at) / root;
                const Eigen::RowVectorXd taken = group.products.row(at) / root;
                group.products -= column.lazyProduct(taken);
                for (Index other = 0; other < size; ++other)
                    group.gram.col(other).tail(size - other) -= column[other] * column.tail(size - other);
            }
    }

private:
    struct Group {
        Matrix gram; ///< lower triangle
        Vector sizes;
        Matrix products; ///< a column for each output
    };
    std::vector<Group> m_groups;
};

Terms polesToTry(const Curves& curves, const TermFit& fit, const ComplexMatrix& residual, const Rules& rules,
                 std::size_t peaks, bool sharpOnly)
{
    std::vector<Complex> poles = polesAtPeaks(curves, fit, residual, peaks);
    std::ranges::copy(standingPoles(curves), std::back_inserter(poles));
    if (sharpOnly)
        std::erase_if(poles, [](Complex pole) { return !Term{pole, {}}.isSharp(); });
    Terms terms;
    for (const Complex pole : poles) {
        terms.push_back({pole + rules.axis, {}});
        if (rules.unstable == Rules::Unstable::Any && std::abs(pole) < 1)
            terms.push_back({-std::conj(pole), {}});
    }
    return terms;
}

} // namespace

Terms furtherTerms(const Curves& curves, const TermFit& fit, const Rules& rules, Appetite appetite)
{
    // The selection's work is the groups times the square of the candidates.
    const auto room = static_cast<std::size_t>(std::clamp(400 / std::sqrt(curves.groupCount()), 12.0, 200.0));
    const std::size_t peaks = std::min<std::size_t>(room / 2, 24 + 4 * fit.terms.size() + curves.outputs());
    Matrix products;
    std::vector<Candidate> candidates;
    {
        const ComplexMatrix residual = residualOf(curves, fit);
        candidates =
            candidatesAt(curves, fit, residual,
                         polesToTry(curves, fit, residual, rules, peaks, appetite.sharpOnly), products);
    }
    std::erase_if(candidates, [&](const Candidate& candidate) {
        return std::ranges::count_if(fit.terms, [&](const Term& term) {
                   return shareAPeak(curves, term, candidate.term);
               }) >= rules.mostOnAPeak;
    });
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::gain);
    Terms offered;
    std::vector<Index> rows;
    for (const Candidate& candidate : std::span(candidates).first(std::min(candidates.size(), room))) {
        offered.push_back(candidate.term);
        rows.insert(rows.end(), {2 * candidate.origin, 2 * candidate.origin + 1});
    }
    rows.push_back(products.rows() - 2);
    Selection selection(curves, fit, offered, products(rows, Eigen::all));

    Terms chosen;
    std::vector<bool> barred(offered.size());
    // A smooth residual gives many broad poles a gain, and the first few will move to take it all.
    Index broadLeft = 2 + 2 * std::min<Index>(curves.inputs, 4);
    double peakMerit = 0;
    for (Index order = orderOf(fit.terms); order < rules.maxOrder;) {
        Index best = -1;
        double bestMerit = 0;
        for (Index index = 0; index < std::ssize(offered); ++index) {
            const Term& term = offered[index];
            if (barred[index] || (broadLeft == 0 && !isPeak(curves, term)))
                continue;
            const double worth = 2 / curves.sharedLines * selection.gainOf(index) / priceOf(curves, term);
            const double merit = worth * static_cast<double>(term.order()) * preferenceFor(curves, term.pole);
            if (merit > bestMerit && (worth > (isPeak(curves, term) ? appetite.ofPeak : appetite.ofOther) ||
                                      (appetite.insists && chosen.empty()))) {
                best = index;
                bestMerit = merit;
            }
        }
        // What promises far less than the best peak is mostly that peak's flank, and can wait for the next
        // round.
        if (best < 0 || bestMerit < peakMerit / 8)
            break;
        if (peakMerit == 0 && isPeak(curves, offered[best]))
            peakMerit = bestMerit;
        const Term& term = chosen.emplace_back(offered[best]);
        selection.choose(best);
        order += term.order();
        broadLeft -= isPeak(curves, term) ? 0 : 1;
        // Its neighbours would only mend what polishing will.
        for (std::size_t index = 0; index < offered.size(); ++index) {
            const Term& other = offered[index];
            const bool alike = (!term.isReal() && curves.holds(term.pole)) ||
                               std::norm(other.participation.dot(term.participation)) > 0.5;
            if (alike &&
                overlapOf(curves, term.pole, other.pole) > (term.isSharp() && other.isSharp() ? 0.25 : 0.6) &&
                rules.isUnstable(term) == rules.isUnstable(other))
                barred[index] = true;
        }
        barred[best] = true;
    }
    return chosen;
}

} // namespace pagefit::modal
