#pragma once

#include "compute/solve/kernel/arithmetic.h"

#include <cstddef>
#include <cstdint>

/// The Levinson-Durbin recursion and its check, written once for every kind of number and team.
/// T is the n x n Hermitian Toeplitz matrix with first column t, and the problem is T x = b.
namespace pagefit::levinson {

/// What the verdict on a problem needs, in scaled units. All but `pivot` are squared norms.
template <class Real>
struct Sums {
    Real column; ///< of t
    Real matrix; ///< of T
    Real b;
    Real predictor; ///< of the vector a that starts with 1 and has T a = (pivot, 0, ..., 0)
    Real pivot;
    Real x;
    Real residual;

    template <class ToDouble>
    [[nodiscard]] PAGEFIT_KERNEL Sums<double> converted(const ToDouble& convert) const
    {
        return {convert(column), convert(matrix), convert(b),       convert(predictor),
                convert(pivot),  convert(x),      convert(residual)};
    }
};

/// Multiplies by a power of two that may itself lie outside the range of a double.
class PowerOfTwo {
public:
    PAGEFIT_KERNEL explicit PowerOfTwo(int exponent = 0)
        : m_first(ldexp(1.0, exponent / 2)), m_second(ldexp(1.0, exponent - exponent / 2))
    {
    }
    PAGEFIT_KERNEL double operator()(double value) const { return value * m_first * m_second; }

private:
    double m_first;
    double m_second;
};

/// Of a vector's largest entry. It is 0 for zero and for Inf, which then shows in the sums.
PAGEFIT_KERNEL int scaleExponent(double largest)
{
    return largest > 0 && largest * 0 == 0 ? ilogb(largest) : 0;
}

/// The entries of memory that a Recursion needs.
constexpr std::size_t workingEntries(std::size_t n)
{
    return 3 * (n + 1);
}

/// A team is `Team::width` workers that share one problem: a warp on the GPU, or one thread. It supplies
/// Real, lane(), sum() over the workers, and the barrier sync().
/// Every worker calls every method. Barriers and sums lie only in loops whose bounds all workers share.
template <class Team>
class Recursion {
public:
    using Real = typename Team::Real;
    using Number = Pair<Real>;

    /// All that lies outside the working memory, so that long work can be cut into launches.
    struct State {
        Sums<Real> sums;
        Number predictorMiss; ///< the next row of T times the predictor
        Number answerMiss;    ///< the next row of T times x, less the next entry of b
    };

    PAGEFIT_KERNEL Recursion(Number* memory, int n) : x(memory), a(x + n + 1), t(a + n + 1), m_n(n) {}

    /// Begins, once t holds the scaled column and x the scaled b.
    PAGEFIT_KERNEL void start()
    {
        const Number zero{Real(0.0), Real(0.0)};
        Team::sync();
        Real matrix = zero.re;
        for (int i = Team::lane(); i < m_n; i += Team::width) {
            const auto copies = Real(i == 0 ? m_n : 2.0 * (m_n - i));
            matrix = mulAdd(copies, addSquare(zero.re, t[i]), matrix);
            a[i] = {Real(i == 0 ? 1.0 : 0.0), zero.im};
        }
        state = {{squares(t), Team::sum(matrix), squares(x), zero.re, t[0].re, zero.re, zero.re},
                 zero,
                 {zero.re - x[0].re, zero.im - x[0].im}};
        Team::sync();
        if (Team::lane() == 0)
            x[0] = x[m_n] = t[m_n] = zero;
        Team::sync();
    }

    /// Runs steps [first, last) of n. Step j solves the leading j + 1 equations.
    PAGEFIT_KERNEL void advance(int first, int last)
    {
        for (int j = first; j < last; ++j) {
            step(j);
            Team::sync();
        }
    }

    /// Readies the check, once x is final. Overwrites the predictor.
    PAGEFIT_KERNEL void startCheck()
    {
        Team::sync();
        state.sums.predictor = squares(a);
        state.sums.x = squares(x);
        Team::sync();
        // The predictor lies just before t, so that T(i, j) becomes t[i - j] for either sign.
        for (int lag = 1 + Team::lane(); lag < m_n; lag += Team::width)
            t[-lag] = {t[lag].re, Real(0.0) - t[lag].im};
        Team::sync();
    }

    /// Adds rows [first, last) to the residual. b(i) reads the scaled input again.
    template <class RightSide>
    PAGEFIT_KERNEL void check(int first, int last, const RightSide& b)
    {
        Real residual = Real(0.0);
        for (int top = first + Team::lane(); top < last; top += 4 * Team::width) {
            // Four rows share each load of x. Those past the end repeat the top row, and are not counted.
            const auto row = [&](int index) {
                const int i = top + index * Team::width;
                return i < last ? i : top;
            };
            const Number *t0 = t + top, *t1 = t + row(1), *t2 = t + row(2), *t3 = t + row(3);
            Number r0 = b(top), r1 = b(row(1)), r2 = b(row(2)), r3 = b(row(3));
            for (int j = 0; j < m_n; ++j) {
                const Number xj = x[j];
                r0 = minusProduct(r0, t0[-j], xj);
                r1 = minusProduct(r1, t1[-j], xj);
                r2 = minusProduct(r2, t2[-j], xj);
                r3 = minusProduct(r3, t3[-j], xj);
            }
            residual = addSquare(residual, r0);
            residual = row(1) == top ? residual : addSquare(residual, r1);
            residual = row(2) == top ? residual : addSquare(residual, r2);
            residual = row(3) == top ? residual : addSquare(residual, r3);
        }
        state.sums.residual = state.sums.residual + Team::sum(residual);
    }

    Number* const x; ///< the entries that no step has reached yet hold b
    Number* const a; ///< the predictor
    Number* const t;
    State state{};

private:
    /// One pass updates a and x and forms the next step's two inner products. Entries i and j - i depend only
    /// on each other, so one worker takes both, and no worker reads what another is writing.
    PAGEFIT_KERNEL void step(int j)
    {
        const Number zero{Real(0.0), Real(0.0)};
        const Number miss = state.predictorMiss;
        Real& pivot = state.sums.pivot;
        const Real minusInverse = Real(-1.0) / pivot;
        const Number reflection{miss.re * minusInverse, miss.im * minusInverse};
        pivot = plusDot(pivot, reflection, miss);
        const Real minusNewInverse = Real(-1.0) / pivot;
        const Number gain{state.answerMiss.re * minusNewInverse, state.answerMiss.im * minusNewInverse};

        Number predictorMiss = zero;
        Number answerMiss = zero;
        if (Team::lane() == 0) {
            answerMiss = {zero.re - x[j + 1].re, zero.im - x[j + 1].im};
            x[j + 1] = zero;
        }
        for (int low = Team::lane(), high = j - low; low <= high; low += Team::width, high -= Team::width) {
            const Number aLow = plusTimesConj(a[low], reflection, a[high]);
            const Number aHigh = plusTimesConj(a[high], reflection, a[low]);
            const Number xLow = plusTimesConj(x[low], gain, aHigh);
            const Number xHigh = plusTimesConj(x[high], gain, aLow);
            const Number tLow = t[high + 1];
            const Number tHigh = t[low + 1];
            a[low] = aLow;
            a[high] = aHigh;
            x[low] = xLow;
            x[high] = xHigh;
            predictorMiss = plusProduct(predictorMiss, tLow, aLow);
            answerMiss = plusProduct(answerMiss, tLow, xLow);
            if (low != high) {
                predictorMiss = plusProduct(predictorMiss, tHigh, aHigh);
                answerMiss = plusProduct(answerMiss, tHigh, xHigh);
            }
        }
        state.predictorMiss = {Team::sum(predictorMiss.re), Team::sum(predictorMiss.im)};
        state.answerMiss = {Team::sum(answerMiss.re), Team::sum(answerMiss.im)};
    }

    PAGEFIT_KERNEL Real squares(const Number* values) const
    {
        Real sum = Real(0.0);
        for (int i = Team::lane(); i < m_n; i += Team::width)
            sum = addSquare(sum, values[i]);
        return Team::sum(sum);
    }

    /// sum + p conj(q)
    PAGEFIT_KERNEL static Number plusTimesConj(Number sum, Number p, Number q)
    {
        return plusConjProduct(sum, q, p);
    }
    PAGEFIT_KERNEL static Real addSquare(Real sum, Number p) { return plusDot(sum, p, p); }

    int m_n;
};

template <class Number>
struct OneWorker {
    using Real = Number;
    static constexpr int width = 1;

    static constexpr int lane() { return 0; }
    static void sync() {}
    static Real sum(Real value) { return value; }
};

} // namespace pagefit::levinson

namespace pagefit {

/// What the recursion and its check found for one output of one page.
struct LevinsonReport {
    levinson::Sums<double> sums;
    /// The column was divided by two to this power. 64 bits leave no padding to be copied unset from the GPU.
    std::int64_t columnExponent;

    /// ‖r‖ / (‖T‖ ‖x‖ + ‖b‖), with the Frobenius norm of T; Inf where the recursion broke down.
    [[nodiscard]] double backwardError() const;
};

} // namespace pagefit
