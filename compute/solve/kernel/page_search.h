#pragma once

#include "compute/solve/kernel/page_algebra.h"

#include <cstring>

namespace pagefit {

/// Searches a page for outliers with a robust fit; docs/method.md explains the steps. The page is staged
/// once.
template <class Team, int N>
class PageSearch : PageAlgebra<Team, N> {
    using Algebra = PageAlgebra<Team, N>;
    using Algebra::column, Algebra::k, Algebra::n, Algebra::plan, Algebra::solution, Algebra::square,
        Algebra::team;
    using Real = typename Team::Real;
    using Mask = typename Team::Mask;
    using Value = Pair<Real>;

    static constexpr int softSteps = 4;
    static constexpr int maxSteps = 10;
    /// Noise is taken to be at least 10⁻⁵ of the signal, so that rounding in exact data is no outlier.
    static constexpr double squaredNoiseFloor = 1e-10;
    static constexpr double belowAnyValue = 0x1p-500;

public:
    PAGEFIT_KERNEL PageSearch(Team& members, const Plan& layout, const PageArrays& pages,
                              const SearchArrays& search)
        : Algebra{{members, layout}}, m_pages(pages), m_search(search)
    {
    }

    PAGEFIT_KERNEL void run()
    {
        stage();
        const Real plainMisfit = fitAllRows();
        capLeverage();
        reweigh();
        Real keptMisfit(0);
        for (int round = 0; round < 2; ++round)
            keptMisfit = scoreRows();
        const Real keptRows = team.count(m(), [&](int row) { return kept(row) > Real(0); });
        m_judged = m_judged && enoughRows(keptRows);
        writeResults(m_judged && keptMisfit > Real(0.1) && keptMisfit > Real(2) * plainMisfit);
    }

private:
    PAGEFIT_KERNEL int m() const { return plan.rows; }
    PAGEFIT_KERNEL Real& perRow(int slot, int row) const
    {
        return team.workspace[plan.perRow + slot * m() + row];
    }
    /// The most weight that a row may have; 0 for one that takes no part.
    PAGEFIT_KERNEL Real& cap(int row) const { return perRow(0, row); }
    PAGEFIT_KERNEL Real& weight(int row) const { return perRow(1, row); }
    PAGEFIT_KERNEL Real& kept(int row) const { return perRow(2, row); }
    /// The squared residual, and in the end (for output 0) the squared score.
    PAGEFIT_KERNEL Real& misfit(int row, int output) const { return perRow(Plan::rowSlots + output, row); }
    PAGEFIT_KERNEL Real& inverseLevel(int j) const { return this->perColumn(1, j); }
    PAGEFIT_KERNEL Real& plainSquare(int output) const { return this->perOutput(0, output); }
    PAGEFIT_KERNEL Real& noiseFloor(int output) const { return this->perOutput(1, output); }
    PAGEFIT_KERNEL Real& inverseNoise(int output) const { return this->perOutput(2, output); }
    PAGEFIT_KERNEL Real& keptResidual(int output) const { return this->perOutput(2, output); }
    PAGEFIT_KERNEL Real& medianLevel() const { return team.workspace[plan.perPage + 1]; }

    PAGEFIT_KERNEL Mask enoughRows(Real rows) const { return rows >= Real(n() + 3); }
    PAGEFIT_KERNEL static Real flag(Mask set) { return choose(set, Real(1), Real(0)); }

    /// The value that `rank` rows reach, to 3%, if it is under 4096 `unit`. Bisection takes the same steps
    /// for any data, which suits pages that advance together. It gives belowAnyValue × unit for 0.
    template <class Group, class ValueOf>
    PAGEFIT_KERNEL Real reachedBy(Group& group, Real rank, Real unit, ValueOf valueOf) const
    {
        Real reached = unit * Real(belowAnyValue);
        // One bit above the bits of 1.0 makes 2²⁵⁶, 2¹²⁸, ... 2, then 1 + 1/2, ... 1 + 1/32.
        for (int bit = 60; bit >= 47; --bit) {
            const std::uint64_t bits = (std::uint64_t{1023} << 52) + (std::uint64_t{1} << bit);
            double step = 0;
            std::memcpy(&step, &bits, sizeof step);
            const Real trial = reached * Real(step);
            const Real rows = group.count(m(), [&](int row) { return valueOf(row) >= trial; });
            reached = choose(rows >= rank, trial, reached);
        }
        return reached;
    }

    PAGEFIT_KERNEL void stage()
    {
        this->stageRows(m_pages, 0, m());
        team.forEach(m(), [&](int row) {
            Mask live{};
            Mask complex{};
            for (int j = 0; j < n() + k(); ++j) {
                Value& value = column(j)[row];
                if (m_search.rowScale != nullptr)
                    value = scaled(value, Real(m_search.rowScale[row]));
                complex = complex || !(value.im == Real(0));
                live = live || complex || !(value.re == Real(0));
            }
            weight(row) = flag(live);
            kept(row) = flag(complex);
        });
        m_rows = team.count(m(), [&](int row) { return weight(row) > Real(0); });
        m_real = team.count(m(), [&](int row) { return kept(row) > Real(0); }) == Real(0);
        m_judged = m_rows >= Real(n() + 4);
    }

    /// Fits with weight(), up to the last step, and tells whether that is far enough from the rank limit.
    PAGEFIT_KERNEL Mask factoriseWeighted()
    {
        this->gatherGram(m(), true, [&](Value value, int row) { return scaled(value, weight(row)); });
        this->factorise(n());
        Mask sound = this->inverseTrace() < Real(maxInverseTrace);
        for (int j = 0; j < n() + k(); ++j)
            sound = sound && (inSafeRange(square(j)) || square(j) == Real(0));
        this->reduce(n());
        return sound;
    }

    /// Takes the weighted fit as the solution where `accepted`, and forms the residuals.
    PAGEFIT_KERNEL void adopt(Mask accepted)
    {
        team.forEachCell(n(), k(), [&](int j, int output) {
            solution(j, output) = choose(accepted, this->solved(n(), j, output), solution(j, output));
        });
        team.forEach(m(), [&](int row) {
            kept(row) = choose(accepted, flag(weight(row) > Real(0)), kept(row));
            for (int output = 0; output < k(); ++output)
                misfit(row, output) = squared(this->residual(row, output));
        });
    }

    /// Returns the mean relres² of the plain fit, which needs few digits.
    PAGEFIT_KERNEL Real fitAllRows()
    {
        factoriseWeighted();
        Real total(0);
        for (int output = 0; output < k(); ++output) {
            Real explained(0);
            for (int j = 0; j < n(); ++j)
                explained = explained + squared(this->reduced(j, output));
            const Real measured = square(n() + output);
            total = total + choose(measured > Real(0), Real(1) - explained / measured, Real(0));
        }
        team.forEachCell(n(), k(), [&](int j, int output) { solution(j, output) = this->zero(); });
        return total / Real(k());
    }

    PAGEFIT_KERNEL void capLeverage()
    {
        team.forEachGroup(n() + k(), [&](int j, auto& group) {
            const auto size = [&](int row) { return squared(column(j)[row]); };
            Real rank = m_rows / Real(j < n() ? 2 * n() : 2);
            // An input that is driven in only a few rows is measured by its largest value.
            const Real driven = group.count(m(), [&](int row) { return size(row) > Real(0); });
            rank = choose(driven < rank, Real(j < n() ? 1 : m()), rank);
            const Real level = reachedBy(group, rank, square(j), size);
            if (group.leads && j < n()) {
                inverseLevel(j) = Real(1) / level;
            } else if (group.leads) {
                plainSquare(j - n()) = square(j);
                noiseFloor(j - n()) = level * Real(squaredNoiseFloor);
                inverseNoise(j - n()) = Real(0);
            }
        });
        team.forEach(m(), [&](int row) {
            Real level(0);
            for (int j = 0; j < n(); ++j)
                level = mulAdd(squared(column(j)[row]), inverseLevel(j), level);
            cap(row) = level;
        });
        team.forEachGroup(1, [&](int, auto& group) {
            const Real driven = group.count(m(), [&](int row) { return cap(row) > Real(0); });
            const Real median =
                reachedBy(group, driven * Real(0.5), Real(n()), [&](int row) { return cap(row); });
            if (group.leads)
                medianLevel() = median;
        });
        team.forEach(m(), [&](int row) {
            const Real level = cap(row) / medianLevel();
            team.write(m_search.level, m(), row, squareRoot(level));
            const Real root = atLeast(Real(4) / atLeast(level, Real(4)), Real(belowAnyValue));
            cap(row) = weight(row) = weight(row) * root * root;
        });
    }

    /// Estimates each output's noise from its median residual, and tells whether any estimate moved.
    PAGEFIT_KERNEL Mask estimateNoise()
    {
        const Real toVariance =
            choose(m_real, Real(1.4826 * 1.4826), Real(1.2011 * 1.2011)) * m_rows / (m_rows - Real(n()));
        Real before(0);
        for (int output = 0; output < k(); ++output)
            before = mulAdd(inverseNoise(output), plainSquare(output), before);
        team.synchronise();
        team.forEachGroup(k(), [&](int output, auto& group) {
            const Real median = reachedBy(group, m_rows * Real(0.5), plainSquare(output),
                                          [&](int row) { return misfit(row, output); });
            const Real noise = atLeast(median * toVariance, noiseFloor(output));
            if (group.leads)
                inverseNoise(output) = choose(noise > Real(0), Real(1) / noise, Real(0));
        });
        Real after(0);
        for (int output = 0; output < k(); ++output)
            after = mulAdd(inverseNoise(output), plainSquare(output), after);
        return after > before * Real(1.05);
    }

    /// Huber's weights bring the fit near, and Tukey's then drop what is far from it.
    PAGEFIT_KERNEL void reweigh()
    {
        const Real cutoff = Real(m_search.cutoff) * choose(m_real, Real(1.3), Real(1));
        const Real perCutoff = Real(1) / (Real(k()) * cutoff * cutoff);
        Mask moving = m_judged;
        Mask enough = m_judged;
        for (int step = 0;; ++step) {
            const Mask sound = factoriseWeighted();
            if (step == 0)
                m_judged = moving = m_judged && sound;
            adopt(moving && enough && sound);
            if (step == maxSteps)
                break;

            const Mask noiseMoved = estimateNoise();
            team.forEach(m(), [&](int row) {
                Real distance(0);
                for (int output = 0; output < k(); ++output)
                    distance = mulAdd(misfit(row, output), inverseNoise(output), distance);
                if (step < softSteps) {
                    weight(row) = cap(row) * squareRoot(Real(k()) / atLeast(distance, Real(k())));
                } else {
                    const Real inside = atLeast(negMulAdd(distance, perCutoff, Real(1)), Real(0));
                    weight(row) = cap(row) * inside * inside;
                }
            });
            if (step >= softSteps) {
                enough = enoughRows(team.count(m(), [&](int row) { return weight(row) > Real(0); }));
                const Real changes =
                    team.count(m(), [&](int row) { return !(flag(weight(row) > Real(0)) == kept(row)); });
                moving = moving && enough && (noiseMoved || changes > Real(0));
            }
            if (!team.any(moving))
                break;
        }
    }

    /// Fits the kept rows, scores every row against the other kept ones, and keeps those under the limit.
    /// Returns the mean relres² of that fit.
    PAGEFIT_KERNEL Real scoreRows()
    {
        team.forEach(m(), [&](int row) { weight(row) = kept(row); });
        const Real rows = team.count(m(), [&](int row) { return weight(row) > Real(0); });
        const Mask sound = factoriseWeighted();
        m_judged = m_judged && sound && enoughRows(rows);
        adopt(m_judged);
        team.forEachGroup(k(), [&](int output, auto& group) {
            auto sums = group.template sum<1>(
                m(), [&](int row, auto& sum) { sum[0] = mulAdd(misfit(row, output), weight(row), sum[0]); });
            if (group.leads) {
                keptResidual(output) = sums[0];
                noiseFloor(output) =
                    atLeast(square(n() + output) * Real(squaredNoiseFloor) / rows, Real(belowSafeRange));
            }
        });

        const Real freedom = atLeast(rows - Real(n()), Real(1));
        const Real table = choose(m_real, Real(m() + 1), Real(0));
        const Real outsideLimit = team.lookUp(m_search.limits, table + freedom);
        const Real insideLimit = team.lookUp(m_search.limits, table + freedom - Real(1));
        Real total(0);
        for (int output = 0; output < k(); ++output)
            total = total + choose(square(n() + output) > Real(0),
                                   keptResidual(output) / square(n() + output), Real(0));

        team.forEach(m(), [&](int row) {
            const Mask inside = weight(row) > Real(0);
            const Real leverage = this->leverage(row);
            const Real spread = choose(inside, Real(1) - leverage, Real(1) + leverage);
            // No other row can vouch for or against one that alone drives an input.
            const Real perSpread = choose(spread > Real(1e-6), Real(1) / spread, Real(0));
            const Real others = freedom - weight(row);
            Real worst(0);
            for (int output = 0; output < k(); ++output) {
                const Real own = misfit(row, output) * perSpread;
                const Real rest = negMulAdd(own, weight(row), keptResidual(output));
                worst = atLeast(worst, own * others / atLeast(rest, noiseFloor(output) * others));
            }
            misfit(row, 0) = worst;
            kept(row) = flag(cap(row) > Real(0) && worst <= choose(inside, insideLimit, outsideLimit));
        });
        return total / Real(k());
    }

    PAGEFIT_KERNEL void writeResults(Mask fewRowsCarrySignal)
    {
        const Mask judged = m_judged && !fewRowsCarrySignal;
        team.forEach(m(), [&](int row) {
            const Mask scored = judged && cap(row) > Real(0);
            team.write(m_search.score, m(), row,
                       choose(scored, atMost(squareRoot(misfit(row, 0)), Real(0x1p127)), Real(NAN)));
            team.write(m_search.outlier, m(), row, flag(scored && kept(row) == Real(0)));
        });
        team.forEach(1, [&](int) {
            const Real unjudged = choose(fewRowsCarrySignal, Real(pageHasFewSignalRows), Real(pageNotJudged));
            team.write(m_search.verdict, 1, 0, choose(judged, Real(pageJudged), unjudged));
        });
    }

    const PageArrays& m_pages;
    const SearchArrays& m_search;
    Real m_rows{}; ///< that take part
    Mask m_real{};
    Mask m_judged{};
};

} // namespace pagefit
