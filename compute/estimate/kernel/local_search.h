#pragma once

#include "compute/estimate/kernel/local_results.h"

namespace pagefit {

/// Finds the best form of local model for each response on one group of pages. All groups are surveyed
/// before any is answered.
template <class Team>
class LocalSearch {
public:
    PAGEFIT_KERNEL LocalSearch(const LocalProblem& problem, void* memory, std::size_t group)
        : m_problem(problem), m_model(problem, memory), m_number(group), m_group(problem.groups[group])
    {
    }

    /// The narrowest polynomial tells the strength of the drive and, where the curve is smooth, the noise.
    PAGEFIT_KERNEL void survey()
    {
        const bool settled = m_problem.transient != nullptr;
        bool placed = false;
        DriveSurvey found;
        for (bool atRest = false;; atRest = true) {
            placed = m_model.place(m_group, {m_group.halfWidth, false, atRest});
            if (atRest)
                break;
            found.smooth = m_model.distinct() < smoothShare;
            for (int piece = 0; piece < m_problem.pieceCount && (found.smooth || settled); ++piece)
                found.mayRest = found.mayRest || m_problem.pieces[piece].rests;
            if (!found.mayRest || (placed && !settled))
                break;
        }
        m_model.team.put(m_problem.surveys[m_number], found);
        // As over a window of one width, so that pages can be compared.
        const int drives = m_problem.driveCount;
        m_model.team.each(drives * m_group.pages, [&](int index) {
            m_problem.onDrives.columnNorm[m_group.firstPage * drives + index] =
                m_model.work.norms[index % drives] / squareRoot(m_group.halfWidth);
        });
        for (int response = 0; response < m_problem.responseCount; ++response)
            m_model.team.put(m_problem.noise[response * m_problem.groupCount + m_number],
                             placed ? m_model.noiseOf(response) : NAN);
    }

    /// Tries the forms from the most exact on. A response is done with once a wide polynomial fits it.
    PAGEFIT_KERNEL void answer()
    {
        m_drive = m_problem.surveys[m_number];
        LocalAnswer* const best = m_model.work.best;
        m_model.team.each(m_problem.responseCount, [&](int response) { best[response] = {}; });
        m_open = m_problem.responseCount;
        const int widest = widthsToTellDrive();
        // In a closed loop, a last round fits the best form again if others have taken its place.
        int bestTurn = -1;
        int lastTurn = -1;
        for (int round = 0; round <= 2 * formCount; ++round) {
            const bool again = round == 2 * formCount;
            if (again ? bestTurn < 0 || bestTurn == lastTurn : m_open == 0)
                continue;
            const int turn = again ? bestTurn : round;
            const int widths = widthsOf(turn % formCount, widest);
            const LocalForm form{widths * m_group.halfWidth, turn % formCount >= polynomialCount,
                                 turn < formCount};
            if (!isWorthTrying(form, widths))
                continue;
            lastTurn = turn;
            if (m_model.place(m_group, form) && !reachesFarDrive(form) &&
                tryForm(!form.rational && widths > 1, again))
                bestTurn = turn;
        }
        bool answered = true;
        for (int response = 0; response < m_problem.responseCount; ++response)
            answered = answered && hasScore(best[response]);
        answered ? results().complete() : results().giveUp();
    }

private:
    static constexpr int polynomialCount = 5;
    static constexpr int formCount = polynomialCount + 3;

    /// Polynomials of `widest`, 8, 4, 2 and 1 times the narrowest window, then rational models of 4, 2 and 1.
    [[nodiscard]] static PAGEFIT_KERNEL int widthsOf(int form, int widest)
    {
        return form == 0 ? widest : 1 << ((form < polynomialCount ? polynomialCount : formCount) - 1 - form);
    }

    [[nodiscard]] static PAGEFIT_KERNEL bool hasScore(const LocalAnswer& answer)
    {
        return !std::isnan(answer.score);
    }

    [[nodiscard]] PAGEFIT_KERNEL LocalResults<Team> results() const { return {m_model, m_group}; }

    /// What the drive does within 1 / w of an end of its run looks like a transient over w lines. Where it
    /// still does over 8 narrow windows, this is how many it takes; otherwise, or where none serve, 0.
    [[nodiscard]] PAGEFIT_KERNEL int widthsToTellDrive()
    {
        // A slope and a bend raise the variance of X 2.25 times, and the transient may double its band.
        constexpr double mostInflation = 4 * 2.25;
        const int drives = m_problem.driveCount;
        for (int widths = 8; widths <= mostLocalWidths && m_drive.smooth && !m_drive.mayRest; widths *= 2) {
            if (!m_model.place(m_group, {widths * m_group.halfWidth}))
                continue;
            m_model.measureSpread(0);
            bool tells = true;
            for (int drive = 0; drive < drives; ++drive) {
                double sum = 0;
                for (int place = 0; place < m_group.pages; ++place)
                    sum += m_model.spread(0)[place * drives + drive];
                const double norm = m_model.work.norms[drive];
                tells = tells && sum / m_group.pages * norm * norm < mostInflation;
            }
            if (tells)
                return widths > 8 ? widths : 0;
        }
        return 0;
    }

    [[nodiscard]] PAGEFIT_KERNEL bool isWorthTrying(LocalForm form, int widths) const
    {
        // Where a transient would mimic a step, a model with one only guesses.
        if (form.atRest ? !m_drive.mayRest
                        : m_problem.transient != nullptr && m_drive.mayRest && m_drive.smooth)
            return false;
        // The widest windows are dear where pages lie far apart, and narrower ones average enough there. They
        // also tell a drive from a transient nearer to the ends of its run.
        const bool everyLine = 2 * m_group.pages > m_group.halfWidth;
        if (widths > 4 && (form.atRest || (!m_drive.smooth && !everyLine)))
            return false;
        return widths == 1 || (widths > 1 && 2 * form.halfWidth <= m_problem.lastLine);
    }

    /// Beyond the end of a sweep, a wide window would answer from lines far away.
    [[nodiscard]] PAGEFIT_KERNEL bool reachesFarDrive(LocalForm form) const
    {
        if (form.atRest || !m_drive.smooth)
            return false;
        double here = 0;
        double inWindow = 0;
        for (int drive = 0; drive < m_problem.driveCount; ++drive) {
            const double norm =
                m_problem.onDrives.columnNorm[m_group.firstPage * m_problem.driveCount + drive];
            here += norm * norm;
            inWindow += m_model.work.norms[drive] * m_model.work.norms[drive];
        }
        return inWindow > 10 * form.halfWidth * here;
    }

    /// Whether this noise is no more than the median of the survey over a dozen groups, `stride` apart.
    [[nodiscard]] PAGEFIT_KERNEL bool isWithinSurvey(double noise, int response, std::size_t stride) const
    {
        constexpr std::size_t reach = 6;
        const double* const survey = m_problem.noise + response * m_problem.groupCount;
        int known = 0;
        int below = 0;
        for (std::size_t group = m_number > reach * stride ? m_number - reach * stride : m_number % stride;
             group <= m_number + reach * stride && group < m_problem.groupCount; group += stride) {
            known += std::isnan(survey[group]) ? 0 : 1;
            below += survey[group] < noise ? 1 : 0;
        }
        return noise == 0 || (noise > 0 && known > 0 && below <= known / 2);
    }

    /// A peak spoils the survey of a few groups, and a crowd of peaks that of dozens. Where noise really is
    /// so much stronger than further off, the search is only longer.
    [[nodiscard]] PAGEFIT_KERNEL bool isWithinNoiseAround(double noise, int response) const
    {
        constexpr std::size_t strideOverCrowd = 6;
        constexpr double mostOverFar = 10;
        return isWithinSurvey(noise, response, 1) &&
               isWithinSurvey(noise / mostOverFar, response, strideOverCrowd);
    }

    /// Whether the best answer so far is good enough, now that a wide polynomial has left this noise.
    [[nodiscard]] PAGEFIT_KERNEL bool fits(int response, const LocalAnswer& before, const LocalAnswer& now,
                                           bool taken) const
    {
        // A polynomial fits where it leaves no more than the noise around it, plus so many deviations of its
        // own estimate.
        constexpr double fitsWithin = 2.5;
        // In a crowd of peaks, the noise around is misfit too. But misfit falls as the window narrows, and
        // noise by no more than this, even with the fewest degrees of freedom.
        constexpr double mostFall = 2;
        const LocalAnswer& best = taken ? now : before;
        return !(hasScore(before) && before.noise > mostFall * now.noise) && best.determined &&
               isWithinNoiseAround(best.noise / (1 + fitsWithin / squareRoot(best.freedom)), response);
    }

    /// In a closed loop all responses take one form, so that the disturbance cancels in their ratio. Returns
    /// whether they have taken this one.
    PAGEFIT_KERNEL bool tryForm(bool maySettle, bool again)
    {
        const int together = m_problem.slotCount();
        const bool closed = m_problem.loopInputs > 0;
        LocalAnswer* const tried = m_model.work.tried;
        bool taken = false;
        for (int first = 0; first < m_problem.responseCount; first += together) {
            LocalAnswer* const best = m_model.work.best + first;
            if (best->settled && !again)
                continue;
            double loss = 0;
            bool usable = true;
            for (int slot = 0; slot < together; ++slot) {
                const LocalAnswer now = m_model.fit(first + slot, slot);
                m_model.team.once([&] { tried[slot] = now; });
                loss += now.score - best[slot].score;
                usable = usable && std::isfinite(now.score);
                taken = usable && (!hasScore(*best) ||
                                   (tried->determined == best->determined ? loss < 0 : tried->determined));
                if (closed || taken)
                    results().storeResponse(first + slot, slot, now);
            }
            bool settled = maySettle;
            for (int slot = 0; slot < together && settled; ++slot)
                settled = fits(first + slot, best[slot], tried[slot], taken);
            m_open -= settled ? together : 0;
            m_model.team.each(together, [&](int slot) {
                if (taken)
                    best[slot] = tried[slot];
                best[slot].settled = settled;
            });
        }
        return closed && taken;
    }

    const LocalProblem& m_problem;
    LocalModel<Team> m_model;
    std::size_t m_number;
    PageGroup m_group;
    DriveSurvey m_drive;
    int m_open = 0; ///< responses that are not settled
};

/// One stage of the search, on every `teams`-th of some groups. Each team has a workspace in `memory`.
template <bool Surveys>
struct LocalStage {
    static constexpr const char* name = Surveys ? "runLocalSurvey" : "runLocalAnswers";

    LocalProblem problem;
    std::size_t firstGroup = 0;
    std::size_t endGroup = 0;
    char* memory = nullptr;
    std::size_t teams = 1;

    template <class Team>
    PAGEFIT_KERNEL void run(std::size_t team) const
    {
        char* const own = memory + team * LocalWorkspace(problem, nullptr).bytes;
        for (std::size_t group = firstGroup + team; group < endGroup; group += teams) {
            LocalSearch<Team> search(problem, own, group);
            if constexpr (Surveys)
                search.survey();
            else
                search.answer();
        }
    }
};

using LocalSurvey = LocalStage<true>;
using LocalAnswers = LocalStage<false>;

} // namespace pagefit
