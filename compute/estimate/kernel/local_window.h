#pragma once

#include "compute/estimate/kernel/local_problem.h"
#include "compute/estimate/kernel/values.h"

namespace pagefit {

/// Over a window of lines, with r the offset from its middle over its half width, a response obeys
///     Y = (sum_i N_i(r) U_i + T_piece(r)) / D(r) + noise,     D(0) = 1,     X_i = N_i / D.
/// N, T and D are polynomials of degree 2, or D is 1. The transient T is projected out.
struct LocalForm {
    double halfWidth = 0;
    bool rational = false;
    bool atRest = false; ///< the pieces that rest have no transient
};

/// The lines of a window as rows, and an orthonormal basis of a model's columns, by modified Gram-Schmidt.
///
/// A team shares the rows: the lanes of a CPU's vector (local/core_team.h), or the threads of a warp. Each
/// piece is padded to whole vectors, with rows of zeros. A thread keeps to its own rows, and all threads hold
/// the same scalars. Small arrays are written within `team.each()` or `team.once()`.
template <class Team>
class LocalWindow {
public:
    using Real = typename Team::Real;
    using Values = Pair<Real>;
    using Column = LocalWorkspace::Column;

    PAGEFIT_KERNEL LocalWindow(const LocalProblem& given, void* memory) : problem(given), work(given, memory)
    {
    }

    const LocalProblem& problem;
    const LocalWorkspace work;
    Team team;

    LocalForm form;
    double middle = 0;
    int lineCount = 0;
    int absorbed = 0;         ///< the unknowns of all transients
    double leastPivot = 1;    ///< the least share of a numerator's column that is new
    LineValue slope = {0, 0}; ///< D = 1 + r (slope + r bend)
    LineValue bend = {0, 0};

    [[nodiscard]] PAGEFIT_KERNEL double* column(int number) const
    {
        return work.columns + 2 * static_cast<std::size_t>(m_rows) * number;
    }
    [[nodiscard]] PAGEFIT_KERNEL double* basis(int number) const
    {
        return column(Column::Drives + problem.driveCount + number);
    }
    [[nodiscard]] PAGEFIT_KERNEL double* residual(int slot) const { return basis(problem.unknowns() + slot); }
    [[nodiscard]] PAGEFIT_KERNEL LineValue& triangle(int row, int number) const
    {
        return work.triangle[number * problem.unknowns() + row];
    }
    [[nodiscard]] PAGEFIT_KERNEL int numeratorCount() const { return 3 * problem.driveCount; }
    [[nodiscard]] PAGEFIT_KERNEL bool isBent() const { return !isZero(slope) || !isZero(bend); }

    template <class Body>
    PAGEFIT_KERNEL void forRows(Body body) const
    {
        team.forRows(0, m_rows, body);
    }

    /// Takes the drives' lines around a place.
    PAGEFIT_KERNEL void moveTo(double place, LocalForm newForm)
    {
        form = newForm;
        middle = place;
        // At the ends of the axis, the window slides inwards.
        const double low = atLeast(atMost(middle - form.halfWidth, problem.lastLine - 2 * form.halfWidth),
                                   problem.firstLine);
        m_rows = lineCount = 0;
        team.meet();
        for (int index = 0; index < problem.pieceCount; ++index) {
            const LocalPiece& piece = problem.pieces[index];
            const auto first = static_cast<std::int64_t>(std::ceil(low * piece.density));
            const auto last = static_cast<std::int64_t>((low + 2 * form.halfWidth) * piece.density);
            const std::int64_t end = last < piece.lines ? last + 1 : piece.lines;
            const int count = end > first ? static_cast<int>(end - first) : 0;
            team.put(work.lines[index], {first, count, m_rows});
            lineCount += count;
            m_rows += padded(count);
        }
        team.meet();
        // The offset's imaginary part is 1 on a line, and 0 on padding.
        double* const offsets = column(Column::Offset);
        for (int index = 0; index < problem.pieceCount; ++index) {
            const LineRange range = work.lines[index];
            const Real step(1 / (problem.pieces[index].density * form.halfWidth));
            const Real centre(middle / form.halfWidth);
            const Real shift(static_cast<double>(range.first - range.row));
            forRowsOf(range, [&](int row) {
                const Real number = Team::numbersFrom(row);
                const Real live = choose(number < Real(range.row + range.count), Real(1.0), Real(0.0));
                Team::store(offsets, row, {((number + shift) * step - centre) * live, live});
            });
        }
        for (int drive = 0; drive < problem.driveCount; ++drive)
            team.put(work.norms[drive], squareRoot(gather(problem.drives + drive * problem.stride,
                                                          column(Column::Drives + drive))));
        slope = bend = {0, 0};
    }

    /// Returns the power of the channel's lines.
    PAGEFIT_KERNEL double gather(const LineValue* channel, double* target) const
    {
        Real power(0.0);
        for (int index = 0; index < problem.pieceCount; ++index) {
            const LineRange range = work.lines[index];
            const LineValue* const lines = channel + problem.pieces[index].first + range.first;
            forRowsOf(range, [&](int row) {
                const Values value = Team::fetch(lines + (row - range.row), range.row + range.count - row);
                Team::store(target, row, value);
                power = power + squared(value);
            });
        }
        return team.total(power);
    }

    /// Factors the transient and the numerators' columns, r^j U_i / D with the lowest power first.
    PAGEFIT_KERNEL void factor()
    {
        const double* const offsets = column(Column::Offset);
        double* const weights = column(Column::Weight);
        double* const probe = column(Column::Probe);
        const bool bent = isBent();
        const Values one{Real(1.0), Real(0.0)};
        const Values first = inEveryLane<Real>(slope);
        const Values second = inEveryLane<Real>(bend);
        forRows([&](int row) {
            const Values offset = Team::load(offsets, row);
            Team::store(weights, row,
                        scaled(bent ? reciprocal(parabola(one, first, second, offset.re)) : one, offset.im));
            Team::store(probe, row, zeroPair<Real>());
        });
        absorbed = 0;
        for (int index = 0; index < problem.pieceCount; ++index)
            factorTransient(index);
        leastPivot = 1;
        const int drives = problem.driveCount;
        for (int drive = 0; drive < drives; ++drive)
            raise(column(Column::Drives + drive), basis(drive), basis(drives + drive),
                  basis(2 * drives + drive));
        team.meet();
        for (int number = 0; number < 3 * drives; ++number)
            orthonormalise(number);
        team.meet();
    }

    /// Adds the denominator's two columns, for a model that leaves this of the response, or null for nothing.
    PAGEFIT_KERNEL void extendByDenominator(const double* left)
    {
        const double* const offsets = column(Column::Offset);
        const double* const weights = column(Column::Weight);
        const double* const measured = column(Column::Measured);
        double* const first = basis(numeratorCount());
        double* const second = basis(numeratorCount() + 1);
        forRows([&](int row) {
            const Real r = Team::load(offsets, row).re;
            const Values rest = left != nullptr ? Team::load(left, row) : zeroPair<Real>();
            const Values value =
                scaled(times(minus(rest, Team::load(measured, row)), Team::load(weights, row)), r);
            Team::store(first, row, value);
            Team::store(second, row, scaled(value, r));
        });
        team.meet();
        for (int number = numeratorCount(); number < problem.unknowns(); ++number)
            orthonormalise(number);
        team.meet();
    }

    PAGEFIT_KERNEL void removeTransient(double* values) const
    {
        const double* const level = column(Column::Transient);
        const double* const rise = column(Column::Transient + 1);
        const double* const curve = column(Column::Transient + 2);
        for (int index = 0; index < problem.pieceCount && absorbed > 0; ++index) {
            const LineRange range = work.lines[index];
            const Shares shares = sharesOf(level, rise, curve, values, range.row, padded(range.count));
            const Values first = inEveryLane<Real>(shares.first);
            const Values second = inEveryLane<Real>(shares.second);
            const Values third = inEveryLane<Real>(shares.third);
            forRowsOf(range, [&](int row) {
                Values value = minusProduct(Team::load(values, row), first, Team::load(level, row));
                value = minusProduct(value, second, Team::load(rise, row));
                Team::store(values, row, minusProduct(value, third, Team::load(curve, row)));
            });
        }
    }

    /// The parts of a column along the first `count` of the basis.
    PAGEFIT_KERNEL void project(const double* values, int count, LineValue* parts) const
    {
        team.meet();
        for (int number = 0; number < count; number += 3) {
            // Only the denominator's two come in no three.
            const int last = number + 2 < count ? number + 2 : number + 1;
            const Shares shares = sharesOf(basis(number), basis(number + 1), basis(last), values, 0, m_rows);
            team.put(parts[number], shares.first);
            team.put(parts[number + 1], shares.second);
            team.put(parts[last], shares.third);
        }
        team.meet();
    }

    /// Turns parts along the basis into coefficients of the model's columns.
    PAGEFIT_KERNEL void substitute(LineValue* parts, int count) const
    {
        for (int number = count - 1; number >= 0; --number) {
            const LineValue value = scaled(parts[number], triangle(number, number).im);
            team.each(number + 1, [&](int row) {
                parts[row] = row == number ? value : minusProduct(parts[row], value, triangle(row, number));
            });
        }
    }

    /// target = from - sum_i N_i(r) U_i / D, without the transient.
    PAGEFIT_KERNEL void subtractModel(const double* from, const LineValue* numerators, double* target) const
    {
        const double* const offsets = column(Column::Offset);
        const double* const weights = column(Column::Weight);
        const int drives = problem.driveCount;
        for (int drive = 0; drive < drives; ++drive, from = target) {
            const double* const lines = column(Column::Drives + drive);
            const Values level = inEveryLane<Real>(numerators[drive]);
            const Values rise = inEveryLane<Real>(numerators[drives + drive]);
            const Values curve = inEveryLane<Real>(numerators[2 * drives + drive]);
            const auto subtract = [&](int row, Values weighted) {
                const Values gain = parabola(level, rise, curve, Team::load(offsets, row).re);
                Team::store(target, row, minusProduct(Team::load(from, row), gain, weighted));
            };
            if (isBent())
                forRows(
                    [&](int row) { subtract(row, times(Team::load(lines, row), Team::load(weights, row))); });
            else
                forRows([&](int row) { subtract(row, Team::load(lines, row)); });
        }
        removeTransient(target);
    }

    [[nodiscard]] PAGEFIT_KERNEL double powerOf(const double* values) const
    {
        return powerOf(values, 0, m_rows);
    }

    /// The sum of conj(a) b.
    [[nodiscard]] PAGEFIT_KERNEL LineValue dot(const double* a, const double* b) const
    {
        return dot(a, b, 0, m_rows);
    }

private:
    struct Shares {
        LineValue first;
        LineValue second;
        LineValue third;
    };

    /// A sum of conj(a) b in four parts, so that no addition waits for another.
    struct Dot {
        Values along = zeroPair<Real>();
        Values across = zeroPair<Real>();

        PAGEFIT_KERNEL void add(Values a, Values b)
        {
            along = plusScaled(along, b, a.re);
            across = plusScaled(across, b, a.im);
        }
        [[nodiscard]] PAGEFIT_KERNEL Values sum() const
        {
            return {along.re + across.im, along.im - across.re};
        }
    };

    [[nodiscard]] static PAGEFIT_KERNEL int padded(int count)
    {
        return (count + Team::width - 1) / Team::width * Team::width;
    }

    template <class Body>
    PAGEFIT_KERNEL void forRowsOf(const LineRange& range, Body body) const
    {
        team.forRows(range.row, padded(range.count), body);
    }

    [[nodiscard]] PAGEFIT_KERNEL LineValue total(Values sum) const
    {
        return {team.total(sum.re), team.total(sum.im)};
    }

    [[nodiscard]] PAGEFIT_KERNEL double powerOf(const double* values, int first, int count) const
    {
        Values sum = zeroPair<Real>();
        team.forRows(first, count, [&](int row) {
            const Values value = Team::load(values, row);
            sum = {mulAdd(value.re, value.re, sum.re), mulAdd(value.im, value.im, sum.im)};
        });
        return team.total(sum.re + sum.im);
    }

    [[nodiscard]] PAGEFIT_KERNEL LineValue dot(const double* a, const double* b, int first, int count) const
    {
        Dot sum;
        team.forRows(first, count, [&](int row) { sum.add(Team::load(a, row), Team::load(b, row)); });
        return total(sum.sum());
    }

    [[nodiscard]] PAGEFIT_KERNEL Shares sharesOf(const double* a, const double* b, const double* c,
                                                 const double* values, int first, int count) const
    {
        Values ofA = zeroPair<Real>();
        Values ofB = ofA;
        Values ofC = ofA;
        team.forRows(first, count, [&](int row) {
            const Values value = Team::load(values, row);
            ofA = plusConjProduct(ofA, Team::load(a, row), value);
            ofB = plusConjProduct(ofB, Team::load(b, row), value);
            ofC = plusConjProduct(ofC, Team::load(c, row), value);
        });
        return {total(ofA), total(ofB), total(ofC)};
    }

    /// Takes `share` times `earlier` out of the values, and returns the part of the rest along `next`.
    PAGEFIT_KERNEL LineValue sweep(double* values, LineValue share, const double* earlier, const double* next,
                                   int first, int count) const
    {
        const Values factor = inEveryLane<Real>(share);
        Dot sum;
        team.forRows(first, count, [&](int row) {
            const Values value = minusProduct(Team::load(values, row), factor, Team::load(earlier, row));
            Team::store(values, row, value);
            sum.add(Team::load(next, row), value);
        });
        return total(sum.sum());
    }

    /// A drive over D, and that times r and r squared.
    PAGEFIT_KERNEL void raise(const double* drive, double* level, double* rise, double* curve) const
    {
        const double* const offsets = column(Column::Offset);
        const double* const weights = column(Column::Weight);
        forRows([&](int row) {
            const Real r = Team::load(offsets, row).re;
            const Values value = times(Team::load(drive, row), Team::load(weights, row));
            Team::store(level, row, value);
            Team::store(rise, row, scaled(value, r));
            Team::store(curve, row, scaled(scaled(value, r), r));
        });
    }

    /// An orthonormal basis of T / D on the rows of one piece, filled up with zeros.
    PAGEFIT_KERNEL void factorTransient(int index)
    {
        const LocalPiece& piece = problem.pieces[index];
        const LineRange range = work.lines[index];
        const int rows = padded(range.count);
        const int powers = form.atRest && piece.rests ? 0 : range.count < 3 ? range.count : 3;
        const double* const offsets = column(Column::Offset);
        const double* const weights = column(Column::Weight);
        absorbed += powers;
        for (int power = 0; power < 3; ++power) {
            double* const values = column(Column::Transient + power);
            const double* const lower = column(Column::Transient + power - 1);
            const auto fill = [&](auto valueAt) {
                forRowsOf(range, [&](int row) { Team::store(values, row, valueAt(row)); });
            };
            if (power >= powers) {
                fill([](int) { return zeroPair<Real>(); });
                continue;
            }
            if (power > 0)
                fill([&](int row) { return scaled(Team::load(lower, row), Team::load(offsets, row).re); });
            else if (problem.transient == nullptr)
                fill([&](int row) { return Team::load(weights, row); });
            else
                fill([&](int row) {
                    const LineValue* line = problem.transient + piece.first + range.first + (row - range.row);
                    return times(Team::load(weights, row), Team::fetch(line, range.row + range.count - row));
                });
            // The last sweep is along the column itself, and so gives its power.
            LineValue share = dot(column(Column::Transient), values, range.row, rows);
            for (int earlier = Column::Transient; earlier < Column::Transient + power; ++earlier)
                share = sweep(values, share, column(earlier), column(earlier + 1), range.row, rows);
            const Real scale(1 / squareRoot(share.re));
            fill([&](int row) { return scaled(Team::load(values, row), scale); });
        }
    }

    /// Makes that column of the basis orthonormal to those before it, or zero.
    PAGEFIT_KERNEL void orthonormalise(int number)
    {
        // A column with less than this share of new power depends on the others. Gram-Schmidt then keeps 10
        // digits.
        constexpr double leastNewPower = 1e-12;
        double* const values = basis(number);
        const double before = powerOf(values);
        removeTransient(values);
        LineValue share = dot(basis(0), values);
        for (int earlier = 0; earlier < number; ++earlier) {
            team.put(triangle(earlier, number), share);
            share = sweep(values, share, basis(earlier), basis(earlier + 1), 0, m_rows);
        }
        const double norm = share.re > leastNewPower * before ? squareRoot(share.re) : 0;
        const double inverse = norm > 0 ? 1 / norm : 0;
        team.put(triangle(number, number), {norm, inverse});
        const Real scale(inverse);
        if (number >= numeratorCount()) {
            forRows([&](int row) { Team::store(values, row, scaled(Team::load(values, row), scale)); });
            return;
        }
        leastPivot = atMost(leastPivot, norm > 0 ? norm / squareRoot(before) : 0);
        // The probe is the sum of the numerators' basis.
        double* const probe = column(Column::Probe);
        forRows([&](int row) {
            const Values value = scaled(Team::load(values, row), scale);
            Team::store(values, row, value);
            Team::store(probe, row, Team::load(probe, row) + value);
        });
    }

    int m_rows = 0; ///< with the padding
};

} // namespace pagefit
