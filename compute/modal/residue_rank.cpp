#include "compute/modal/residue_rank.h"

#include "compute/fit/small_svd.h"

#include <algorithm>
#include <numeric>

namespace pagefit {
namespace {

/// The singular triplets of a residue whose rows and columns are scaled to like errors.
ResidueFactors factorsOf(std::vector<Complex> residue, std::span<const double> precision, std::size_t inputs)
{
    const std::size_t outputs = residue.size() / inputs;
    std::vector<double> inputScale(inputs, 1);
    std::vector<double> outputScale(outputs, 1);
    for (std::size_t entry = 0; entry < residue.size(); ++entry)
        if (precision[entry] > 0)
            outputScale[entry / inputs] *= std::pow(precision[entry], 1 / static_cast<double>(inputs));
    for (std::size_t entry = 0; entry < residue.size(); ++entry)
        if (precision[entry] > 0)
            inputScale[entry % inputs] *=
                std::pow(precision[entry] / outputScale[entry / inputs], 1 / static_cast<double>(outputs));
    // The rotations are quickest on a tall matrix.
    const bool wide = outputs > inputs;
    std::vector<Complex> tall(residue.size());
    for (std::size_t entry = 0; entry < residue.size(); ++entry)
        tall[wide ? entry % inputs * outputs + entry / inputs : entry] =
            residue[entry] * inputScale[entry % inputs] * outputScale[entry / inputs];
    const SmallSvd svd(std::move(tall), std::min(inputs, outputs));

    ResidueFactors factors;
    for (std::size_t index = 0; index < std::min(inputs, outputs); ++index) {
        if (index > 0 && !(svd.value(index) > 1e-14 * svd.value(0)))
            break;
        std::vector<Complex> participation(svd.left(index).begin(), svd.left(index).end());
        std::vector<Complex> shape;
        for (const Complex value : svd.right(index))
            shape.push_back(std::conj(value));
        if (wide)
            std::swap(participation, shape);
        std::ranges::transform(participation, inputScale, participation.begin(), std::divides());
        std::ranges::transform(shape, outputScale, shape.begin(), std::divides());
        factors.participations.push_back(std::move(participation));
        factors.shapes.push_back(std::move(shape));
    }
    return factors;
}

/// The problem of the other unknowns, once the last one or two are `value`.
Triangle withLastFixed(Triangle problem, Complex value, std::size_t width)
{
    const std::size_t last = problem.size() - 1;
    for (std::size_t row = 0; row < last; ++row)
        problem(row, last) -= problem(row, last - width) * value.real() +
                              (width == 2 ? problem(row, last - 1) * value.imag() : 0);
    return problem.leading(last - width);
}

double costOf(std::span<const Triangle> problems)
{
    double cost = 0;
    for (const Triangle& problem : problems)
        cost += std::pow(problem(problem.size() - 1, problem.size() - 1), 2);
    return cost;
}

class RankReducer {
public:
    RankReducer(PoleSet& set, const Curves& data, std::size_t inputs, std::size_t outputs)
        : m_set(set), m_data(data), m_inputs(inputs), m_outputs(outputs), m_problems(set.problems),
          m_free(orderOf(set.poles) + 1)
    {
        std::iota(m_free.begin(), m_free.end(), 0);
    }

    /// Moves the pole's unknowns to the end of the problems, and returns the best residue as it stands.
    ResidueFactors examine(std::size_t pole)
    {
        const std::size_t width = widthOf(m_set.poles[pole]);
        const auto place = std::ranges::find(m_free, orderOf(std::span(m_set.poles).first(pole)));
        std::vector<Complex> residue(m_inputs * m_outputs);
        std::vector<double> precision(residue.size());
        for (std::size_t curve = 0; curve < m_problems.size(); ++curve) {
            const Triangle& problem = m_problems[curve] =
                m_problems[curve].withLast(place - m_free.begin(), width);
            const std::size_t first = m_free.size() - width;
            const std::vector<double>& values = m_set.coefficients[curve];
            const std::size_t entry = m_data.curves[curve].entry;
            residue[entry] = {values[*place], width == 2 ? values[*place + 1] : 0};
            precision[entry] =
                std::hypot(problem.columnNorm(first, first), problem.columnNorm(m_free.size() - 1, first));
        }
        std::rotate(place, place + static_cast<std::ptrdiff_t>(width), m_free.end());
        return factorsOf(std::move(residue), precision, m_inputs);
    }

    /// Fixes the pole just examined at the first `rank` factors, unless that costs more than `limit`.
    bool tryRank(const ResidueFactors& factors, std::size_t rank, std::size_t width, double limit)
    {
        std::vector<Triangle> rest;
        std::vector<Complex> values;
        for (std::size_t curve = 0; curve < m_problems.size(); ++curve) {
            const std::size_t entry = m_data.curves[curve].entry;
            Complex& value = values.emplace_back();
            for (std::size_t index = 0; index < rank; ++index)
                value +=
                    factors.participations[index][entry % m_inputs] * factors.shapes[index][entry / m_inputs];
            rest.push_back(withLastFixed(m_problems[curve], value, width));
        }
        if (!(costOf(rest) - costOf(m_problems) <= limit))
            return false;
        m_problems = std::move(rest);
        for (std::size_t curve = 0; curve < m_problems.size(); ++curve) {
            std::vector<double> unknowns = m_problems[curve].solve();
            unknowns.insert(unknowns.end(), {values[curve].real(), values[curve].imag()});
            for (std::size_t place = 0; place < m_free.size(); ++place)
                m_set.coefficients[curve][m_free[place]] = unknowns[place];
        }
        m_free.resize(m_free.size() - width);
        return true;
    }

private:
    PoleSet& m_set;
    const Curves& m_data;
    std::size_t m_inputs;
    std::size_t m_outputs;
    std::vector<Triangle> m_problems;
    std::vector<std::size_t> m_free; ///< the coefficient that each of their unknowns is
};

} // namespace

std::vector<ResidueFactors> reduceRanks(PoleSet& set, const Curves& data, std::size_t inputs,
                                        std::size_t outputs, double noise)
{
    // Each choice narrows the later ones. Needless unstable states harm most, then those of sharp modes.
    std::vector<std::size_t> sequence(set.poles.size());
    std::iota(sequence.begin(), sequence.end(), 0);
    std::ranges::sort(sequence, {}, [&](std::size_t pole) {
        return std::pair(std::abs(set.poles[pole]) > 1,
                         -set.poles[pole].real() / (std::abs(set.poles[pole]) + 1e-300));
    });
    RankReducer reducer(set, data, inputs, outputs);
    std::vector<ResidueFactors> all(set.poles.size());
    std::vector<std::size_t> unreduced;
    for (const std::size_t pole : sequence) {
        ResidueFactors factors = reducer.examine(pole);
        const std::size_t width = widthOf(set.poles[pole]);
        // An entry that is left out stays zero, which a lower rank would not keep.
        for (std::size_t rank = 1; rank < factors.shapes.size() && data.curves.size() == inputs * outputs;
             ++rank) {
            // A tail of χ² that chance passes less than once in 100,000 times.
            const auto freedom = static_cast<double>(width * (inputs - rank) * (outputs - rank));
            if (reducer.tryRank(factors, rank, width, noise * (freedom + 7 * std::sqrt(freedom) + 24))) {
                factors.participations.resize(rank);
                factors.shapes.resize(rank);
                all[pole] = factors;
            }
        }
        if (all[pole].shapes.empty())
            unreduced.push_back(pole);
    }
    for (const std::size_t pole : unreduced)
        all[pole] = reducer.examine(pole);
    return all;
}

} // namespace pagefit
