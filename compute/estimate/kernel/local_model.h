#pragma once

#include "compute/estimate/kernel/local_window.h"

namespace pagefit {

/// A transient that mimics all but this share of a drive costs more than doubling the noise would.
inline constexpr double smoothShare = 0.4;

/// Fits the responses in one window after another. Polynomials share their factors among the responses.
template <class Team>
class LocalModel : public LocalWindow<Team> {
    using Window = LocalWindow<Team>;
    using Column = LocalWorkspace::Column;

public:
    using Window::form;
    using Window::problem;
    using Window::team;
    using Window::work;

    PAGEFIT_KERNEL LocalModel(const LocalProblem& given, void* memory) : Window(given, memory) {}

    /// Takes the window around these pages. False where it holds too few lines, or no drive that a transient
    /// could not mimic: its own leakage is no drive.
    [[nodiscard]] PAGEFIT_KERNEL bool place(const PageGroup& group, LocalForm newForm)
    {
        // Where a transient mimics all but this share of a drive, the rest may be the noise of its sensor.
        constexpr double leastDistinct = 0.05;
        // With fewer degrees of freedom, the band would be more than half as wide again.
        constexpr int leastFreedom = 4;
        m_places = problem.places + group.firstPage;
        m_placeCount = group.pages;
        this->moveTo((m_places[0] + m_places[m_placeCount - 1]) / 2, newForm);
        this->factor();
        m_spreadKnown = false;
        double most = 0;
        m_distinct = 1;
        for (int drive = 0; drive < problem.driveCount; ++drive)
            if (const double norm = work.norms[drive]; norm > 0) {
                const double share = powerBeyondTransient(drive) / (norm * norm);
                most = atLeast(most, share);
                m_distinct = atMost(m_distinct, share);
            }
        return most >= leastDistinct && freedom() >= leastFreedom;
    }

    /// The least share of a drive that is unlike a transient.
    [[nodiscard]] PAGEFIT_KERNEL double distinct() const { return m_distinct; }

    /// The variance of x over that of the noise, drives x places.
    [[nodiscard]] PAGEFIT_KERNEL double* spread(int slot) const
    {
        return work.spread + (form.rational ? slot : 0) * problem.driveCount * problem.mostPlaces;
    }

    /// The variance that a polynomial leaves of a response, and nothing else.
    [[nodiscard]] PAGEFIT_KERNEL double noiseOf(int response)
    {
        double* const measured = this->column(Column::Measured);
        this->gather(problem.responses + response * problem.stride, measured);
        this->removeTransient(measured);
        this->project(measured, this->numeratorCount(), work.shares);
        double explained = 0;
        for (int number = 0; number < this->numeratorCount(); ++number)
            explained += squared(work.shares[number]);
        return atLeast(this->powerOf(measured) - explained, 0.0) / freedom();
    }

    /// Leaves x in the workspace, and the residual and the spread in that slot of it.
    [[nodiscard]] PAGEFIT_KERNEL LocalAnswer fit(int response, int slot)
    {
        const double measured =
            this->gather(problem.responses + response * problem.stride, this->column(Column::Measured));
        double* const residual = this->residual(slot);
        solve(residual);
        const int drives = problem.driveCount;
        team.each(drives * m_placeCount, [&](int entry) {
            const double r = offsetOf(entry / drives);
            const LineValue* const numerator = work.numerators + entry % drives;
            work.x[entry] = times(parabola(numerator[0], numerator[drives], numerator[2 * drives], r),
                                  reciprocal(denominatorAt(r)));
        });
        if (!m_spreadKnown)
            measureSpread(slot);

        LocalAnswer answer;
        const double rows = this->lineCount;
        answer.determined = this->leastPivot > 0;
        answer.cond = m_cond;
        answer.freedom = freedom();
        answer.noise = this->powerOf(residual) / answer.freedom;
        // A slow output's transient may dwarf what the drive does to it, and would feign a good fit.
        this->removeTransient(this->column(Column::Measured));
        answer.level = this->powerOf(this->column(Column::Measured)) / (rows - this->absorbed);
        // The check: the residual of a right answer has no part along the model's columns.
        const double along = squared(this->dot(this->column(Column::Probe), residual));
        answer.backwardError = measured > 0 ? squareRoot(along / measured) : 0;
        answer.errorBound = (answer.backwardError + rows * unitRoundoff) *
                            (answer.determined ? 1 / this->leastPivot : HUGE_VAL);
        // A narrow band is good, but a model that does not fit raises the residual, which counts twice more.
        answer.score = m_bandScore + 3 * std::log(atLeast(answer.noise, 0x1p-100 * measured / rows + 1e-300));
        return answer;
    }

    /// More variance of x, times the power of its drive, from errors that are as smooth as the response.
    [[nodiscard]] PAGEFIT_KERNEL double unseen(int response, double noise) const
    {
        if (!form.atRest)
            return 0;
        double levels = 0;
        for (int index = 0; index < problem.pieceCount && problem.transient != nullptr; ++index) {
            const LocalPiece& piece = problem.pieces[index];
            const LineRange range = work.lines[index];
            for (int line = 0; line < range.count; ++line)
                levels += piece.levelNoise * squared(problem.transient[piece.first + range.first + line]);
        }
        return problem.rounding[response] * this->lineCount + noise * levels / problem.pieceCount;
    }

    /// A rational model must have been fitted first.
    PAGEFIT_KERNEL void measureSpread(int slot)
    {
        // A slope and a bend raise the variance of X 2.25 times, or 9 times at the end of a window. Where
        // they and the transient together raise it more than this, what is left of the drive is no more than
        // the tail of its leakage.
        constexpr double mostStretch = 50;
        const int drives = problem.driveCount;
        const int count = unknowns();
        double* const spreads = spread(slot);
        invertTriangle();
        team.each(drives * m_placeCount, [&](int entry) {
            const int drive = entry % drives;
            const double r = offsetOf(entry / drives);
            const LineValue pull = form.rational ? scaled(work.x[entry], r) : zeroPair<double>();
            double sum = 0;
            for (int number = 0; number < count; ++number)
                sum += squared(minusProduct(
                    parabola(inverse(drive, number), inverse(drives + drive, number),
                             inverse(2 * drives + drive, number), r),
                    pull, plusScaled(inverse(count - 2, number), inverse(count - 1, number), r)));
            spreads[entry] = sum / squared(denominatorAt(r));
        });
        double inflation = 1;
        double stretch = HUGE_VAL;
        for (int drive = 0; drive < drives; ++drive) {
            double ofLevels = 0;
            double ofRest = 0;
            for (int number = drive; number < 3 * drives; ++number)
                (number < drives ? ofLevels : ofRest) += squared(inverse(drive, number));
            stretch = atMost(stretch, (ofLevels + ofRest) / ofLevels);
            inflation = atLeast(inflation, ofLevels * powerBeyondTransient(drive));
        }
        // Exact for two drives, and no more than the condition for more.
        m_cond = drives == 1 ? 1 : squareRoot(inflation) + squareRoot(inflation - 1);
        double all = 0;
        for (int entry = 0; entry < drives * m_placeCount; ++entry)
            all += spreads[entry];
        const bool guessed = !form.atRest && m_distinct < smoothShare && stretch > mostStretch * m_distinct;
        const double disc = freedom() * std::expm1(std::log(20.0) / freedom());
        m_bandScore = guessed ? NAN : std::log(all * disc);
        m_spreadKnown = !form.rational;
    }

private:
    [[nodiscard]] PAGEFIT_KERNEL int unknowns() const
    {
        return this->numeratorCount() + (form.rational ? 2 : 0);
    }
    [[nodiscard]] PAGEFIT_KERNEL int freedom() const { return this->lineCount - this->absorbed - unknowns(); }
    [[nodiscard]] PAGEFIT_KERNEL double offsetOf(int place) const
    {
        return (m_places[place] - this->middle) / form.halfWidth;
    }
    [[nodiscard]] PAGEFIT_KERNEL LineValue denominatorAt(double r) const
    {
        return parabola({1, 0}, this->slope, this->bend, r);
    }
    [[nodiscard]] PAGEFIT_KERNEL LineValue& inverse(int row, int number) const
    {
        return work.inverse[number * problem.unknowns() + row];
    }

    [[nodiscard]] PAGEFIT_KERNEL double powerBeyondTransient(int drive) const
    {
        const double pivot = this->triangle(drive, drive).re;
        double power = pivot * pivot;
        for (int row = 0; row < drive; ++row)
            power += squared(this->triangle(row, drive));
        return power;
    }

    /// Levy's linear fit of Y D = N U + T comes first. Noise biases it, which two steps of Gauss and Newton
    /// undo.
    PAGEFIT_KERNEL void solve(double* residual)
    {
        constexpr int steps = 3;
        bool stale = this->isBent();
        this->slope = this->bend = {0, 0};
        for (int step = 0;; ++step, stale = true) {
            if (stale)
                this->factor();
            solveNumerators(residual);
            if (!form.rational)
                return;
            this->extendByDenominator(step == 0 ? nullptr : residual);
            if (step == steps)
                return;
            this->project(residual, unknowns(), work.shares);
            this->substitute(work.shares, unknowns());
            this->slope = this->slope + work.shares[unknowns() - 2];
            this->bend = this->bend + work.shares[unknowns() - 1];
        }
    }

    PAGEFIT_KERNEL void solveNumerators(double* residual)
    {
        // Columns that are nearly alike leave the basis less than orthogonal, which one correction makes up
        // for.
        const int rounds = this->leastPivot > 1e-2 ? 1 : 2;
        const int count = this->numeratorCount();
        for (int round = 0; round < rounds; ++round) {
            const double* const values = round == 0 ? this->column(Column::Measured) : residual;
            LineValue* const found = round == 0 ? work.numerators : work.shares;
            this->project(values, count, found);
            this->substitute(found, count);
            this->subtractModel(values, found, residual);
            if (round > 0)
                team.each(count, [&](int row) { work.numerators[row] = work.numerators[row] + found[row]; });
        }
    }

    PAGEFIT_KERNEL void invertTriangle() const
    {
        const int count = unknowns();
        team.each(count, [&](int number) {
            for (int row = 0; row < count; ++row)
                inverse(row, number) = {row == number ? 1.0 : 0.0, 0};
            for (int pivot = number; pivot >= 0; --pivot) {
                const LineValue value = scaled(inverse(pivot, number), this->triangle(pivot, pivot).im);
                inverse(pivot, number) = value;
                for (int row = 0; row < pivot; ++row)
                    inverse(row, number) =
                        minusProduct(inverse(row, number), value, this->triangle(row, pivot));
            }
        });
    }

    const double* m_places = nullptr;
    int m_placeCount = 0;
    double m_distinct = 1;
    double m_cond = 1;
    double m_bandScore = 0;
    bool m_spreadKnown = false;
};

} // namespace pagefit
