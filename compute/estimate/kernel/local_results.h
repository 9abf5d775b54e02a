#pragma once

#include "compute/estimate/kernel/local_model.h"

namespace pagefit {

/// Writes what a model has just fitted onto the pages and lines of its group.
template <class Team>
class LocalResults {
public:
    PAGEFIT_KERNEL LocalResults(const LocalModel<Team>& model, const PageGroup& group)
        : m_model(model), m_problem(model.problem), m_work(model.work), m_group(group)
    {
    }

    /// The last response that the model has fitted.
    PAGEFIT_KERNEL void storeResponse(int response, int slot, const LocalAnswer& answer) const
    {
        const LocalArrays& fit = m_problem.onDrives;
        const int drives = m_problem.driveCount;
        const double unseen = m_model.unseen(response, answer.noise);
        const double* const spread = m_model.spread(slot);
        m_model.team.each(drives * m_group.pages, [&](int index) {
            const int drive = index % drives;
            const std::size_t page = m_group.firstPage + index / drives;
            const std::size_t cell = page * m_problem.responseCount + response;
            const double place = m_problem.places[page];
            LineValue x = m_work.x[index];
            if (m_problem.turnPerLine != 0)
                x = times(x, turnedBy(m_problem.turnPerLine * place));
            fit.x[cell * drives + drive] = {x.re, place == 0 ? 0 : x.im};
            const double norm = m_work.norms[drive];
            fit.standardError[cell * drives + drive] =
                answer.determined ? widened(answer.noise * spread[index] + unseen / (norm * norm)) : NAN;
            if (drive == 0)
                storeNoise(fit, cell, answer.noise, answer);
        });
        if (m_problem.loopInputs == 0)
            storeResidual(response, m_model.residual(slot));
    }

    /// Once all responses have their best answer. In a closed loop, those must be the last that were fitted.
    PAGEFIT_KERNEL void complete() const
    {
        const int inputs = m_problem.loopInputs;
        m_model.team.each(m_group.pages, [&](int place) {
            storeCheck(m_problem.onDrives, m_group.firstPage + place, m_problem.driveCount);
        });
        if (inputs == 0)
            return;
        clear(true);
        for (int place = 0; place < m_group.pages; ++place)
            closeLoop(place);
    }

    /// Where some response has no answer.
    PAGEFIT_KERNEL void giveUp() const
    {
        clear(false);
        if (m_problem.loopInputs > 0)
            clear(true);
    }

private:
    using Real = typename Team::Real;

    /// Choosing the narrowest of several bands favours those that are too narrow by chance.
    [[nodiscard]] static PAGEFIT_KERNEL double widened(double variance)
    {
        return 1.03 * squareRoot(variance);
    }

    /// As if X alone had been fitted, so that a fit by chance has the usual residual.
    PAGEFIT_KERNEL void storeNoise(const LocalArrays& fit, std::size_t cell, double noise,
                                   const LocalAnswer& answer) const
    {
        const double share = answer.freedom / (answer.freedom + m_problem.driveCount);
        fit.relres[cell] = answer.level > 0 ? squareRoot(noise / answer.level * share) : 0;
        fit.freedom[cell] = static_cast<float>(answer.freedom);
    }

    PAGEFIT_KERNEL void storeCheck(const LocalArrays& fit, std::size_t page, int columns) const
    {
        // A hundred times what Gram-Schmidt can lose on the worst columns that it takes.
        constexpr double worstBackwardError = 1e-8;
        double backwardError = 0;
        double errorBound = 0;
        for (int response = 0; response < m_problem.responseCount; ++response) {
            backwardError = atLeast(backwardError, m_work.best[response].backwardError);
            errorBound = atLeast(errorBound, m_work.best[response].errorBound);
        }
        const LocalAnswer& last = m_work.best[m_problem.responseCount - 1];
        fit.rank[page] = columns - (last.determined ? 0 : 1);
        fit.cond[page] = last.determined ? last.cond : HUGE_VAL;
        fit.backwardError[page] = backwardError;
        fit.errorBound[page] = errorBound;
        fit.status[page] =
            static_cast<std::uint8_t>(!last.determined                     ? LocalStatus::RankDeficient
                                      : backwardError < worstBackwardError ? LocalStatus::Ok
                                                                           : LocalStatus::Failed);
    }

    /// Leaves the group's pages of one fit without an answer, and its lines without a residual.
    PAGEFIT_KERNEL void clear(bool ofLoop) const
    {
        const LocalArrays& fit = ofLoop ? m_problem.ofLoop : m_problem.onDrives;
        const int columns = ofLoop ? m_problem.loopInputs : m_problem.driveCount;
        const int outputs = m_problem.responseCount - (ofLoop ? m_problem.loopInputs : 0);
        m_model.team.each(m_group.pages, [&](int place) {
            const std::size_t page = m_group.firstPage + place;
            for (std::size_t cell = page * outputs; cell < (page + 1) * outputs; ++cell) {
                fit.relres[cell] = 1;
                fit.freedom[cell] = 0;
                for (std::size_t entry = cell * columns; entry < (cell + 1) * columns; ++entry) {
                    fit.x[entry] = {0, 0};
                    fit.standardError[entry] = NAN;
                }
            }
            for (int column = 0; column < columns && ofLoop; ++column)
                fit.columnNorm[page * columns + column] = 0;
            fit.rank[page] = 0;
            fit.cond[page] = HUGE_VAL;
            fit.backwardError[page] = fit.errorBound[page] = 0;
            fit.status[page] = static_cast<std::uint8_t>(LocalStatus::RankDeficient);
        });
        for (int output = 0; output < outputs && (ofLoop || m_problem.loopInputs == 0); ++output)
            storeResidual(output, nullptr);
    }

    /// On the group's own lines, and 0 where the window does not reach or `values` is null.
    PAGEFIT_KERNEL void storeResidual(int output, const double* values) const
    {
        for (int index = 0; index < m_problem.pieceCount; ++index) {
            const LocalPiece& piece = m_problem.pieces[index];
            const LineRange range = m_work.lines[index];
            const auto above = [&](double place) {
                const auto line = static_cast<std::int64_t>(std::floor(place * piece.density)) + 1;
                return line < piece.lines ? line : piece.lines;
            };
            const std::int64_t first = above(m_group.low);
            LineValue* const lines = m_problem.residual + output * m_problem.stride + piece.first + first;
            m_model.team.each(static_cast<int>(above(m_group.high) - first), [&](int line) {
                const std::int64_t row = first + line - range.first;
                lines[line] = values != nullptr && row >= 0 && row < range.count
                                  ? Team::valueAt(values, range.row + static_cast<int>(row))
                                  : zeroPair<double>();
            });
        }
    }

    /// Makes the workspace's `inverse` the pseudo-inverse of S, row after row, by modified Gram-Schmidt. The
    /// first of its `shares` is 0 where there is none.
    PAGEFIT_KERNEL void invertInputs(std::size_t page) const
    {
        // Less new power than this is rounding.
        constexpr double leastNewPower = 1e-24;
        const int drives = m_problem.driveCount;
        const int inputs = m_problem.loopInputs;
        const LineValue* const given = m_problem.onDrives.x + page * m_problem.responseCount * drives;
        const double* const norms = m_problem.onDrives.columnNorm + page * drives;
        LineValue* const rows = m_work.inverse;
        const auto subtract = [&](int row, LineValue share, int other) {
            for (int drive = 0; drive < drives; ++drive)
                rows[row * drives + drive] =
                    minusProduct(rows[row * drives + drive], share, rows[other * drives + drive]);
        };
        const auto dot = [&](int first, int second) {
            LineValue sum{0, 0};
            for (int drive = 0; drive < drives; ++drive)
                sum = plusConjProduct(sum, rows[first * drives + drive], rows[second * drives + drive]);
            return sum;
        };
        const auto scale = [&](int row, double factor) {
            for (int drive = 0; drive < drives; ++drive)
                rows[row * drives + drive] = scaled(rows[row * drives + drive], factor);
        };
        bool regular = true;
        for (int input = 0; input < inputs; ++input) {
            double power = 0;
            for (int drive = 0; drive < drives; ++drive) {
                rows[input * drives + drive] = conjugated(given[input * drives + drive]);
                power += squared(scaled(given[input * drives + drive], norms[drive]));
            }
            m_problem.ofLoop.columnNorm[page * inputs + input] = squareRoot(power);
            const double before = dot(input, input).re;
            for (int earlier = 0; earlier < input; ++earlier) {
                m_model.triangle(earlier, input) = dot(earlier, input);
                subtract(input, m_model.triangle(earlier, input), earlier);
            }
            const double square = dot(input, input).re;
            const bool isNew = square > leastNewPower * before;
            regular = regular && isNew;
            m_model.triangle(input, input) = {0, isNew ? 1 / squareRoot(square) : 0};
            scale(input, m_model.triangle(input, input).im);
        }
        for (int input = inputs - 1; input >= 0; --input) {
            scale(input, m_model.triangle(input, input).im);
            for (int earlier = 0; earlier < input; ++earlier)
                subtract(earlier, conjugated(m_model.triangle(earlier, input)), input);
        }
        m_work.shares[0] = {regular ? 1.0 : 0.0, 0};
    }

    /// With S the inputs' and Y the outputs' response to the references, X solves S X = Y. Its error is that
    /// of Y - S X.
    PAGEFIT_KERNEL void closeLoop(int place) const
    {
        const LocalArrays& fit = m_problem.ofLoop;
        const int drives = m_problem.driveCount;
        const int inputs = m_problem.loopInputs;
        const int outputs = m_problem.responseCount - inputs;
        const std::size_t page = m_group.firstPage + place;
        m_model.team.once([&] { invertInputs(page); });
        if (!m_work.best[m_problem.responseCount - 1].determined || isZero(m_work.shares[0]))
            return;
        m_model.team.once([&] { storeCheck(fit, page, inputs); });
        for (int output = 0; output < outputs; ++output) {
            const int response = inputs + output;
            const std::size_t cell = page * outputs + output;
            const LineValue* const given =
                m_problem.onDrives.x + (page * m_problem.responseCount + response) * drives;
            LineValue* const x = fit.x + cell * inputs;
            m_model.team.each(inputs, [&](int input) {
                LineValue sum{0, 0};
                for (int drive = 0; drive < drives; ++drive)
                    sum = plusProduct(sum, m_work.inverse[input * drives + drive], given[drive]);
                x[input] = sum;
            });
            double* const residual = m_model.column(LocalWorkspace::Measured);
            m_model.forRows([&](int row) {
                Pair<Real> value = Team::load(m_model.residual(response), row);
                for (int input = 0; input < inputs; ++input)
                    value = minusProduct(value, inEveryLane<Real>(x[input]),
                                         Team::load(m_model.residual(input), row));
                Team::store(residual, row, value);
            });
            const LocalAnswer& answer = m_work.best[response];
            const double noise = m_model.powerOf(residual) / answer.freedom;
            m_model.team.each(inputs, [&](int input) {
                double variance = 0;
                for (int drive = 0; drive < drives; ++drive) {
                    double spread = m_model.spread(response)[place * drives + drive];
                    for (int other = 0; other < inputs; ++other)
                        spread = atLeast(spread, m_model.spread(other)[place * drives + drive]);
                    variance += squared(m_work.inverse[input * drives + drive]) * spread;
                }
                fit.standardError[cell * inputs + input] = widened(noise * variance);
                if (input == 0)
                    storeNoise(fit, cell, noise, answer);
            });
            if (place == m_group.pages / 2)
                storeResidual(output, residual);
        }
    }

    const LocalModel<Team>& m_model;
    const LocalProblem& m_problem;
    const LocalWorkspace& m_work;
    const PageGroup& m_group;
};

} // namespace pagefit
