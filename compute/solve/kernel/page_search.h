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
    /// On the CPU one thread has all rows, so it is its own group, and may steer by that.
#ifdef __CUDACC__
    static constexpr bool serial = false;
#else
    static constexpr bool serial = true;
#endif

public:
    PAGEFIT_KERNEL PageSearch(Team& members, const Plan& layout, const PageArrays& pages,
                              const SearchArrays& search)
        : Algebra{{members, layout}}, m_pages(pages), m_search(search)
    {
    }

    PAGEFIT_KERNEL void run()
    {
        stage();
        const Mask enough = m_judged;
        Real plainMisfit(0);
        Real keptMisfit(0);
        // The first round scores the rows against the plain fit. Calm pages end with those scores, also
        // where a neighbour takes them through the other rounds.
        for (int round = 0; round < 3; ++round) {
            keptMisfit = scoreRows(round == 0);
            if (round > 0)
                continue;
            plainMisfit = keptMisfit;
            findCalmPages();
            if (!team.any(enough && !m_calm)) {
                team.forEach(m(), [&](int row) {
                    team.write(m_search.level, m(), row, choose(m_calm, squareRoot(kept(row)), Real(NAN)));
                    kept(row) = weight(row);
                });
                break;
            }
            m_judged = enough;
            capLeverage(enough);
            reweigh();
        }
        const Real keptRows = team.count(m(), [&](int row) { return kept(row) > Real(0); });
        m_judged = m_judged && enoughRows(keptRows);
        writeResults(m_judged && keptMisfit > Real(0.1) && keptMisfit > Real(2) * plainMisfit);
    }

private:
    PAGEFIT_KERNEL int m() const
    {
        return plan.rows;
    }
    PAGEFIT_KERNEL Real& perRow(int slot, int row) const
    {
        return team.workspace[plan.perRow + slot * m() + row];
    }
    /// The most weight that a row may have; 0 for one that takes no part.
    PAGEFIT_KERNEL Real& cap(int row) const
    {
        return perRow(0, row);
    }
    PAGEFIT_KERNEL Real& weight(int row) const
    {
        return perRow(1, row);
    }
    PAGEFIT_KERNEL Real& kept(int row) const
    {
        return perRow(2, row);
    }
    /// The squared residual, and in the end (for output 0) the squared score.
    PAGEFIT_KERNEL Real& misfit(int row, int output) const
    {
        return perRow(Plan::rowSlots + output, row);
    }
    PAGEFIT_KERNEL Real& inverseLevel(int j) const
    {
        return this->perColumn(1, j);
    }
    PAGEFIT_KERNEL Real& isEven(int j) const
    {
        return this->perColumn(2, j);
    }
    PAGEFIT_KERNEL Real& plainSquare(int output) const
    {
        return this->perOutput(0, output);
    }
    PAGEFIT_KERNEL Real& noiseFloor(int output) const
    {
        return this->perOutput(1, output);
    }
    PAGEFIT_KERNEL Real& inverseNoise(int output) const
    {
        return this->perOutput(2, output);
    }
    PAGEFIT_KERNEL Real& keptResidual(int output) const
    {
        return this->perOutput(2, output);
    }
    PAGEFIT_KERNEL Real& isNoise(int output) const
    {
        return this->perOutput(3, output);
    }
    PAGEFIT_KERNEL Real& medianLevel() const
    {
        return team.workspace[plan.perPage + 1];
    }

    PAGEFIT_KERNEL Mask enoughRows(Real rows) const
    {
        return rows >= Real(n() + 3);
    }
    PAGEFIT_KERNEL static Real flag(Mask set)
    {
        return choose(set, Real(1), Real(0));
    }

    /// Raises a value by each step that it survives. One bit above the bits of 1.0 makes the steps 2²⁵⁶,
    /// 2¹²⁸,
    /// ... 2 (bit 52), then 1 + 1/2, ... 1 + 1/32 (bit 47).
    template <class Survives>
    PAGEFIT_KERNEL static Real bisected(Real reached, int firstBit, int lastBit, Survives survives)
    {
        for (int bit = firstBit; bit >= lastBit; --bit) {
            const std::uint64_t bits = (std::uint64_t{1023} << 52) + (std::uint64_t{1} << bit);
            double step = 0;
            std::memcpy(&step, &bits, sizeof step);
            const Real trial = reached * Real(step);
            reached = choose(survives(trial), trial, reached);
        }
        return reached;
    }

    /// The value that `rank` rows reach, to 3%, if it is under 4096 `unit`. Bisection takes the same steps
    /// for any data, which suits pages that advance together. It gives belowAnyValue × unit for 0. A `guess`
    /// changes only the time.
    template <class Group, class ValueOf>
    PAGEFIT_KERNEL Real reachedBy(Group& group, Real rank, Real unit, Real guess, ValueOf valueOf) const
    {
        const Real least = unit * Real(belowAnyValue);
        const auto isReached = [&](Real trial) {
            return group.count(m(), [&](int row) { return valueOf(row) >= trial; }) >= rank;
        };
        // Four of the same octaves take half the steps, and give the same bits unless the value is at an end.
        if constexpr (serial)
            if (team.any(guess > Real(0))) {
                const Real under = atMost(guess, unit) * Real(0.35);
                const Real low = bisected(least, 60, 52, [&](Real trial) { return under >= trial; });
                const Real reached = bisected(low, 53, 47, isReached);
                if (!team.any(!(reached > low && reached < low * Real(14))))
                    return reached;
            }
        return bisected(least, 60, 47, isReached);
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
            cap(row) = flag(complex);
            kept(row) = flag(live);
        });
        team.forEachCell(n(), k(), [&](int j, int output) { solution(j, output) = this->zero(); });
        m_rows = team.count(m(), [&](int row) { return kept(row) > Real(0); });
        m_real = team.count(m(), [&](int row) { return cap(row) > Real(0); }) == Real(0);
        team.forEach(m(), [&](int row) { cap(row) = kept(row); });
        m_judged = m_rows >= Real(n() + 4);
    }

    /// Fits with weight(), up to the last step, and tells whether that is far enough from the rank limit.
    PAGEFIT_KERNEL Mask factoriseWeighted()
    {
        this->gatherGram(0, n() + k(), m(), true,
                         [&](Value value, int row) { return scaled(value, weight(row)); });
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
        constexpr bool holdsSolution = serial && N > 0; // in registers, for one output after another
        team.forEachCell(n(), k(), [&](int j, int output) {
            solution(j, output) = choose(accepted, this->solved(n(), j, output), solution(j, output));
        });
        team.forEach(m(), [&](int row) {
            kept(row) = choose(accepted, flag(weight(row) > Real(0)), kept(row));
            for (int output = 0; output < k() && !holdsSolution; ++output)
                misfit(row, output) = squared(this->residual(row, output));
        });
        if constexpr (holdsSolution)
            for (int output = 0; output < k(); ++output) {
                Value x[N];
                PAGEFIT_UNROLL
                for (int j = 0; j < N; ++j)
                    x[j] = solution(j, output);
                team.forEach(m(), [&](int row) {
                    Value rest = column(N + output)[row];
                    PAGEFIT_UNROLL
                    for (int j = 0; j < N; ++j)
                        rest = minusProduct(rest, column(j)[row], x[j]);
                    misfit(row, output) = squared(rest);
                });
            }
    }

    /// Whether squares with these first two sums look like those of Gaussian noise. Values that stand out
    /// raise the second sum, and many of them leave most rows far under the mean.
    template <class Group, class SquareOf>
    PAGEFIT_KERNEL Mask looksGaussian(Group& group, Real sum, Real sumOfSquares, SquareOf squareOf) const
    {
        const Real low = sum / m_rows * choose(m_real, Real(0.125), Real(0.25));
        const Real quiet =
            group.count(m(), [&](int row) { return squareOf(row) < low && weight(row) > Real(0); });
        return sumOfSquares * m_rows < sum * sum * choose(m_real, Real(4.6), Real(3.2)) &&
               quiet < m_rows * Real(0.44);
    }

    /// A page is calm if it has many rows, and the plain fit leaves small residuals that look Gaussian, as
    /// its inputs do, with no score near the limit. Outliers that hid one another would break one of these.
    PAGEFIT_KERNEL void findCalmPages()
    {
        if (!team.any(m_calm))
            return;
        team.forEachGroup(n(), [&](int j, auto& group) {
            const auto size = [&](int row) { return squared(column(j)[row]); };
            auto sums = group.template sum<1>(
                m(), [&](int row, auto& sum) { sum[0] = mulAdd(size(row), size(row), sum[0]); });
            const Mask even = looksGaussian(group, square(j), sums[0], size);
            if (group.leads)
                isEven(j) = flag(even);
        });
        const Real limit = team.lookUp(m_search.limits, choose(m_real, Real(m() + 1), Real(0)) +
                                                            atLeast(m_rows - Real(n() + 1), Real(0)));
        const Real loud = team.count(m(), [&](int row) { return !(misfit(row, 0) <= limit * Real(0.75)); });
        m_calm = m_calm && loud == Real(0);
        for (int j = 0; j < n(); ++j)
            m_calm = m_calm && isEven(j) > Real(0);
    }

    /// The mean relres² of the weighted fit, which needs few digits.
    PAGEFIT_KERNEL Real unexplainedShare() const
    {
        Real total(0);
        for (int output = 0; output < k(); ++output) {
            Real explained(0);
            for (int j = 0; j < n(); ++j)
                explained = explained + squared(this->reduced(j, output));
            const Real measured = square(n() + output);
            total = total + choose(measured > Real(0), Real(1) - explained / measured, Real(0));
        }
        return total / Real(k());
    }

    PAGEFIT_KERNEL void capLeverage(Mask enough)
    {
        team.forEachGroup(n() + k(), [&](int j, auto& group) {
            const auto size = [&](int row) { return squared(column(j)[row]); };
            Real rank = m_rows / Real(j < n() ? 2 * n() : 2);
            // An input that is driven in only a few rows is measured by its largest value.
            const Real driven = group.count(m(), [&](int row) { return size(row) > Real(0); });
            rank = choose(driven < rank, Real(j < n() ? 1 : m()), rank);
            const Real level = reachedBy(group, rank, square(j), square(j) / m_rows, size);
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
            const Real median = reachedBy(group, driven * Real(0.5), Real(n()), Real(0.5 * n()),
                                          [&](int row) { return cap(row); });
            if (group.leads)
                medianLevel() = median;
        });
        team.forEach(m(), [&](int row) {
            const Real level = cap(row) / medianLevel();
            team.write(m_search.level, m(), row,
                       choose(enough, squareRoot(choose(m_calm, kept(row), level)), Real(NAN)));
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
            const Real last = choose(inverseNoise(output) > Real(0),
                                     Real(1) / (inverseNoise(output) * toVariance), Real(0));
            const Real median = reachedBy(group, m_rows * Real(0.5), plainSquare(output), last,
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
        Mask moving = m_judged && !m_calm;
        Mask enough = m_judged;
        for (int step = 0;; ++step) {
            const Mask sound = factoriseWeighted();
            if (step == 0) {
                m_judged = m_judged && (sound || m_calm);
                moving = moving && sound;
            }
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
        team.forEach(m(), [&](int row) { kept(row) = choose(m_calm, flag(cap(row) > Real(0)), kept(row)); });
    }

    /// Fits the kept rows, scores every row against the other kept ones, and keeps those under the limit.
    /// Returns the mean relres² of that fit. With `plain`, it goes on only while a page may be calm, and
    /// kept() gets each leverage over the mean one.
    PAGEFIT_KERNEL Real scoreRows(bool plain)
    {
        team.forEach(m(), [&](int row) { weight(row) = kept(row); });
        const Real rows = team.count(m(), [&](int row) { return weight(row) > Real(0); });
        const Mask sound = factoriseWeighted();
        m_judged = m_judged && sound && enoughRows(rows);
        const Real unexplained = unexplainedShare();
        if (plain) {
            m_calm = m_judged && rows >= Real(n() > 4 ? 8 * n() : 32);
            if (!team.any(m_calm))
                return unexplained;
        }
        adopt(m_judged);
        team.forEachGroup(k(), [&](int output, auto& group) {
            auto sums = group.template sum<2>(m(), [&](int row, auto& sum) {
                const Real own = misfit(row, output) * weight(row);
                sum[0] = sum[0] + own;
                sum[1] = mulAdd(own, own, sum[1]);
            });
            const Real measured = square(n() + output);
            Mask noise{};
            if (plain)
                noise =
                    (looksGaussian(group, sums[0], sums[1], [&](int row) { return misfit(row, output); }) &&
                     sums[0] < measured * Real(0.1)) ||
                    sums[0] <= measured * Real(squaredNoiseFloor / 100);
            if (group.leads) {
                isNoise(output) = flag(noise);
                keptResidual(output) = sums[0];
                noiseFloor(output) = atLeast(measured * Real(squaredNoiseFloor) / rows, Real(belowSafeRange));
            }
        });

        if (plain) {
            for (int output = 0; output < k(); ++output)
                m_calm = m_calm && isNoise(output) > Real(0);
            if (!team.any(m_calm))
                return unexplained;
        }

        const Real freedom = atLeast(rows - Real(n()), Real(1));
        const Real table = choose(m_real, Real(m() + 1), Real(0));
        const Real outsideLimit = team.lookUp(m_search.limits, table + freedom);
        const Real insideLimit = team.lookUp(m_search.limits, table + freedom - Real(1));
        const Real perLeverage = rows / Real(n());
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
            kept(row) = plain
                            ? leverage * perLeverage
                            : flag(cap(row) > Real(0) && worst <= choose(inside, insideLimit, outsideLimit));
        });
        return unexplained;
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
    Mask m_calm{};
};

} // namespace pagefit
