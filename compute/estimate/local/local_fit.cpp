#include "compute/estimate/local/local_fit.h"

#include "compute/base/order_statistics.h"
#include "compute/base/orthonormal.h"
#include "compute/base/parallel.h"
#include "compute/estimate/local/local_model.h"
#include "compute/fit/excited.h"

#include <atomic>
#include <numbers>
#include <numeric>

namespace pagefit {
namespace {

/// A polynomial fits where it leaves no more than the noise around it, plus so many deviations of its own
/// estimate.
constexpr double fitsWithin = 2.5;
/// In a crowd of peaks, the noise around is misfit too. But misfit falls as the window narrows, and noise by
/// no more than this, even with the fewest degrees of freedom.
constexpr double mostFall = 2;
/// Choosing the narrowest of several bands favours those that are too narrow by chance.
constexpr double choiceWidening = 1.03;
/// A hundred times what Gram-Schmidt can lose on the worst columns that it takes.
constexpr double worstBackwardError = 1e-8;

/// Neighbouring pages that one fit serves.
struct PageGroup {
    PageRange pages;
    double halfWidth = 0; ///< the narrowest
    double low = 0;       ///< its own lines lie above this,
    double high = 0;      ///< and up to this
};

std::vector<PageGroup> groupPages(std::span<const double> places, double narrowest, double top)
{
    std::vector<PageGroup> groups;
    for (std::size_t first = 0, end = 0; first < places.size(); first = end) {
        while (end < places.size() && places[end] < places[first] + narrowest)
            ++end;
        const double low = groups.empty() ? -1 : groups.back().high;
        const double high = end < places.size() ? (places[end - 1] + places[end]) / 2 : top + 1;
        groups.push_back(
            {{first, end - first}, std::max(narrowest, end - first == 1 ? high - low : 0), low, high});
    }
    return groups;
}

Fit makeLocalFit(Shape shape)
{
    Fit fit = makeFit(shape);
    fit.freedom.assign(shape.pages * shape.outputs, 0);
    std::ranges::fill(fit.x, 0);
    std::ranges::fill(fit.standardError, NAN);
    std::ranges::fill(fit.relres, 1);
    std::ranges::fill(fit.cond, INFINITY);
    std::ranges::fill(fit.backwardError, 0);
    std::ranges::fill(fit.errorBound, 0);
    std::ranges::fill(fit.rank, 0);
    std::ranges::fill(fit.status, PageStatus::RankDeficient);
    std::ranges::fill(fit.columnNorm, 0);
    std::ranges::fill(fit.dominantRow, -1);
    return fit;
}

/// As if X alone had been fitted, so that a fit by chance has the usual residual.
double relresOf(double noise, const LocalAnswer& answer)
{
    return answer.level > 0 ? std::sqrt(noise / answer.level * answer.freedom /
                                        (answer.freedom + static_cast<double>(answer.x.rows())))
                            : 0;
}

void storeCheck(const LocalAnswer& answer, std::size_t page, Fit& fit)
{
    fit.rank[page] = static_cast<std::int32_t>(fit.shape.columns) - (answer.determined ? 0 : 1);
    fit.cond[page] = answer.determined ? answer.cond : INFINITY;
    fit.backwardError[page] = std::max(fit.backwardError[page], answer.backwardError);
    fit.errorBound[page] = std::max(fit.errorBound[page], answer.errorBound);
    fit.status[page] = !answer.determined                             ? PageStatus::RankDeficient
                       : fit.backwardError[page] < worstBackwardError ? PageStatus::Ok
                                                                      : PageStatus::Failed;
}

class LocalSearch {
public:
    LocalSearch(const Recording& recording, const RunSpectra& spectra, std::span<const double> places)
        : m_spectra(spectra), m_places(places), m_top(std::floor(static_cast<double>(recording.samples) / 2)),
          m_responses(spectra.responses.count), m_closed(!recording.references.empty()),
          m_radiansPerLine(2 * std::numbers::pi / static_cast<double>(recording.samples))
    {
        std::vector<Excerpt> parts;
        for (const PieceSpectra& piece : spectra.pieces) {
            parts.push_back(piece.part);
            m_result.residual.emplace_back(
                Eigen::MatrixXcd::Zero(piece.lines.rows(), std::ssize(recording.outputs)));
        }
        m_groups = groupPages(places, narrowestHalfWidth(recording, parts), m_top);
        m_onDrives = makeLocalFit({0, static_cast<std::size_t>(spectra.drives.count),
                                   static_cast<std::size_t>(m_responses), places.size()});
        if (m_closed) {
            m_result.fit =
                makeLocalFit({0, recording.inputs.size(), recording.outputs.size(), places.size()});
            m_result.fit.onReferences.assign(m_onDrives.x.size(), 0);
            m_result.fit.onReferencesError.assign(m_onDrives.x.size(), NAN);
        }
        m_noise.assign(m_groups.size() * m_responses, NAN);
        m_smooth.resize(m_groups.size());
        m_mayRest.resize(m_groups.size());
    }

    [[nodiscard]] LocalFit run(const Progress& progress)
    {
        constexpr std::size_t grain = 16;
        parallelFor(m_groups.size(), grain, [&](std::size_t begin, std::size_t end) {
            progress.report("Fitting local models", 0);
            LocalModel model(m_spectra, m_top);
            for (std::size_t group = begin; group < end; ++group)
                survey(model, group);
        });
        std::atomic<std::size_t> done = 0;
        parallelFor(m_groups.size(), grain, [&](std::size_t begin, std::size_t end) {
            LocalModel model(m_spectra, m_top);
            std::vector<LocalAnswer> best(m_responses);
            std::vector<LocalAnswer> tried(m_responses);
            for (std::size_t group = begin; group < end; ++group) {
                if (group % grain == 0)
                    progress.report("Fitting local models", shareOf(done += grain, m_groups.size() + grain));
                choose(model, group, best, tried);
                store(group, best);
            }
        });
        std::vector<std::uint8_t> excited = drivenPages(m_onDrives, DriveKind::Broadband);
        if (m_places[0] < static_cast<double>(m_spectra.firstLine()))
            excited[0] = 0;
        if (!m_closed)
            m_result.fit = std::move(m_onDrives);
        m_result.fit.excited = std::move(excited);
        return std::move(m_result);
    }

private:
    [[nodiscard]] std::span<const double> placesOf(std::size_t group) const
    {
        return m_places.subspan(m_groups[group].pages.first, m_groups[group].pages.count);
    }

    [[nodiscard]] double driveOf(std::size_t group) const
    {
        const Eigen::Index drives = m_spectra.drives.count;
        return Eigen::VectorXd::Map(&m_onDrives.columnNorm[m_groups[group].pages.first * drives], drives)
            .squaredNorm();
    }

    /// The narrowest polynomial tells the strength of the drive and, where the curve is smooth, the noise.
    void survey(LocalModel& model, std::size_t group)
    {
        const auto& [pages, halfWidth, low, high] = m_groups[group];
        bool placed = model.place(placesOf(group), {halfWidth});
        m_smooth[group] = model.distinct() < smoothShare;
        const bool settled = m_spectra.differenced;
        m_mayRest[group] =
            (m_smooth[group] != 0 || settled) && std::ranges::any_of(m_spectra.pieces, &PieceSpectra::rests);
        if (m_mayRest[group] != 0 && (settled || !placed))
            placed = model.place(placesOf(group), {halfWidth, false, true});
        // As over a window of one width, so that pages can be compared.
        for (std::size_t page = pages.first; page < pages.end(); ++page)
            Eigen::VectorXd::Map(&m_onDrives.columnNorm[page * model.norms().size()], model.norms().size()) =
                model.norms() / std::sqrt(halfWidth);
        for (Eigen::Index response = 0; response < m_responses && placed; ++response)
            m_noise[response * m_groups.size() + group] = model.noiseOf(response);
    }

    /// The median of the survey over a dozen groups, `stride` apart.
    [[nodiscard]] double surveyAround(std::size_t group, Eigen::Index response, std::size_t stride) const
    {
        constexpr std::size_t reach = 6;
        const double* noise = &m_noise[response * m_groups.size()];
        std::array<double, 2 * reach + 1> around{};
        double* end = around.data();
        for (std::size_t other = group - std::min(group / stride, reach) * stride;
             other < std::min(group + reach * stride + 1, m_groups.size()); other += stride)
            if (!std::isnan(noise[other]))
                *end++ = noise[other];
        double* const median = around.data() + (end - around.data()) / 2;
        std::nth_element(around.data(), median, end);
        return *median;
    }

    /// A peak spoils the survey of a few groups, and a crowd of peaks that of dozens. Where noise really is
    /// so much stronger than further off, the search is only longer.
    [[nodiscard]] double noiseAround(std::size_t group, Eigen::Index response) const
    {
        constexpr std::size_t strideOverCrowd = 6;
        constexpr double mostOverFar = 10;
        return std::min(surveyAround(group, response, 1),
                        mostOverFar * surveyAround(group, response, strideOverCrowd));
    }

    /// What the drive does within 1 / w of an end of its run looks like a transient over w lines. Where it
    /// still does over 8 narrow windows, this is how many it takes; otherwise, or where none serve, 0.
    [[nodiscard]] int widthsToTellDrive(LocalModel& model, std::size_t group, LocalAnswer& scratch) const
    {
        // A slope and a bend raise the variance of X 2.25 times, and the transient may double its band.
        constexpr double mostInflation = 4 * 2.25;
        // That reaches to a five-hundredth of the run from its ends, where a sweep has hardly begun.
        constexpr int mostWidths = 32;
        const auto tellsDrive = [&](int widths) {
            if (!model.place(placesOf(group), {widths * m_groups[group].halfWidth}))
                return false;
            model.fit(0, scratch);
            return scratch.spread.rowwise().mean().cwiseProduct(model.norms().cwiseAbs2()).maxCoeff() <
                   mostInflation;
        };
        if (m_smooth[group] == 0 || m_mayRest[group] != 0 || tellsDrive(8))
            return 0;
        return tellsDrive(mostWidths / 2) ? mostWidths / 2 : tellsDrive(mostWidths) ? mostWidths : 0;
    }

    /// Tries the forms from the most exact on. A response is done with once a wide polynomial fits it.
    void choose(LocalModel& model, std::size_t group, std::vector<LocalAnswer>& best,
                std::vector<LocalAnswer>& tried) const
    {
        std::vector<Eigen::Index> open(m_responses);
        std::iota(open.begin(), open.end(), 0);
        std::vector<bool> falling(m_responses);
        for (LocalAnswer& answer : best)
            answer.score = NAN;
        const bool everyLine =
            2 * static_cast<double>(m_groups[group].pages.count) > m_groups[group].halfWidth;
        const int widest = widthsToTellDrive(model, group, tried.front());
        for (const bool atRest : {true, false}) {
            // Where a transient would mimic a step, a model with one only guesses.
            if (atRest ? m_mayRest[group] == 0
                       : m_spectra.differenced && m_mayRest[group] != 0 && m_smooth[group] != 0)
                continue;
            for (const auto& [widths, rational] : {std::pair{widest, false},
                                                   {8, false},
                                                   {4, false},
                                                   {2, false},
                                                   {1, false},
                                                   {4, true},
                                                   {2, true},
                                                   {1, true}}) {
                const double halfWidth = widths * m_groups[group].halfWidth;
                // The widest window is dear where pages lie far apart, and narrower ones average enough
                // there. It also tells a drive from a transient nearer to the ends of its run.
                if (open.empty() || widths == 0 ||
                    (widths > 4 && (atRest || (m_smooth[group] == 0 && !everyLine))) ||
                    (widths > 1 && 2 * halfWidth > m_top) ||
                    !model.place(placesOf(group), {halfWidth, rational, atRest}))
                    continue;
                // Beyond the end of a sweep, a wide window would answer from lines far away.
                if (!atRest && m_smooth[group] != 0 &&
                    model.norms().squaredNorm() > 10 * halfWidth * driveOf(group))
                    continue;
                for (const Eigen::Index response : open) {
                    model.fit(response, tried[response]);
                    falling[response] = !std::isnan(best[response].score) &&
                                        best[response].noise > mostFall * tried[response].noise;
                }
                keepBetter(open, tried, best);
                const bool widePolynomial = !rational && widths > 1;
                const auto fits = [&](Eigen::Index response) {
                    return widePolynomial && !falling[response] && best[response].determined &&
                           best[response].noise <= (1 + fitsWithin / std::sqrt(best[response].freedom)) *
                                                       noiseAround(group, response);
                };
                if (!m_closed || std::ranges::all_of(open, fits))
                    std::erase_if(open, fits);
            }
        }
    }

    /// In a closed loop all responses take one form, so that the disturbance cancels in their ratio.
    void keepBetter(std::span<const Eigen::Index> open, std::vector<LocalAnswer>& tried,
                    std::vector<LocalAnswer>& best) const
    {
        const std::size_t together = m_closed ? open.size() : 1;
        for (std::size_t first = 0; first < open.size(); first += together) {
            double loss = 0;
            bool usable = true;
            for (const Eigen::Index response : open.subspan(first, together)) {
                loss += tried[response].score - best[response].score;
                usable = usable && std::isfinite(tried[response].score);
            }
            const LocalAnswer& now = tried[open[first]];
            const LocalAnswer& before = best[open[first]];
            if (usable && (std::isnan(before.score) ||
                           (now.determined == before.determined ? loss < 0 : now.determined)))
                for (const Eigen::Index response : open.subspan(first, together))
                    std::swap(tried[response], best[response]);
        }
    }

    void store(std::size_t group, std::span<const LocalAnswer> best)
    {
        if (std::ranges::any_of(best, [](const LocalAnswer& answer) { return std::isnan(answer.score); }))
            return;
        const PageRange pages = m_groups[group].pages;
        std::vector<Complex> turns;
        for (const double place : placesOf(group))
            turns.push_back(m_spectra.lag == 0 ? 1
                                               : std::polar(1.0, -m_radiansPerLine * place *
                                                                     static_cast<double>(m_spectra.lag)));
        for (std::size_t response = 0; response < best.size(); ++response) {
            const LocalAnswer& answer = best[response];
            for (std::size_t page = pages.first; page < pages.end(); ++page) {
                const auto place = static_cast<Eigen::Index>(page - pages.first);
                storeCheck(answer, page, m_onDrives);
                m_onDrives.relres[page * best.size() + response] = relresOf(answer.noise, answer);
                m_onDrives.freedom[page * best.size() + response] = static_cast<float>(answer.freedom);
                for (Eigen::Index drive = 0; drive < answer.x.rows(); ++drive) {
                    const std::size_t entry = m_onDrives.entry(page, drive, response);
                    const Complex x = answer.x(drive, place) * turns[place];
                    m_onDrives.x[entry] = m_places[page] == 0 ? x.real() : x;
                    m_onDrives.standardError[entry] =
                        answer.determined
                            ? choiceWidening *
                                  std::sqrt(answer.noise * answer.spread(drive, place) + answer.unseen[drive])
                            : NAN;
                }
            }
            if (!m_closed)
                storeResidual(group, answer.lines, answer.residual, static_cast<Eigen::Index>(response));
        }
        for (std::size_t page = pages.first; page < pages.end() && m_closed; ++page)
            closeLoop(group, page, best);
    }

    void storeResidual(std::size_t group, std::span<const LineRange> lines, const Eigen::VectorXcd& residual,
                       Eigen::Index output)
    {
        for (std::size_t piece = 0; piece < lines.size(); ++piece) {
            const auto [first, count, row] = lines[piece];
            const auto above = [&](double place) {
                return static_cast<Eigen::Index>(std::floor(place * m_spectra.pieces[piece].density)) + 1;
            };
            for (Eigen::Index line = std::max(first, above(m_groups[group].low));
                 line < std::min(first + count, above(m_groups[group].high)); ++line)
                m_result.residual[piece](line, output) = residual[row + line - first];
        }
    }

    /// With S the inputs' and Y the outputs' response to the references, X solves S X = Y. Its error is that
    /// of Y - S X.
    void closeLoop(std::size_t group, std::size_t page, std::span<const LocalAnswer> best)
    {
        Fit& fit = m_result.fit;
        const auto n = static_cast<Eigen::Index>(fit.shape.columns);
        const auto place = static_cast<Eigen::Index>(page - m_groups[group].pages.first);
        const auto all = Eigen::MatrixXcd::Map(&m_onDrives.x[m_onDrives.entry(page, 0, 0)],
                                               m_spectra.drives.count, m_responses);
        Eigen::MatrixXcd basis = all.leftCols(n);
        std::copy_n(all.data(), all.size(), &fit.onReferences[page * all.size()]);
        std::copy_n(&m_onDrives.standardError[page * all.size()], all.size(),
                    &fit.onReferencesError[page * all.size()]);
        const auto drives = Eigen::VectorXd::Map(&m_onDrives.columnNorm[page * all.rows()], all.rows());
        Eigen::VectorXd::Map(&fit.columnNorm[page * n], n) =
            (drives.asDiagonal() * basis).colwise().norm().transpose();
        Eigen::MatrixXcd triangle;
        orthonormalise(basis, &triangle);
        if (m_onDrives.status[page] == PageStatus::RankDeficient ||
            (triangle.diagonal().array() == 0.0).any())
            return;
        Eigen::MatrixXcd inverse = basis.adjoint();
        for (Eigen::Index input = n; input-- > 0;) {
            inverse.row(input) /= triangle(input, input).real();
            inverse.topRows(input) -= triangle.col(input).head(input).lazyProduct(inverse.row(input));
        }
        for (const LocalAnswer& answer : best)
            storeCheck(answer, page, fit);
        for (std::size_t output = 0; output < fit.shape.outputs; ++output) {
            const LocalAnswer& answer = best[n + output];
            auto x = Eigen::VectorXcd::Map(&fit.x[fit.entry(page, 0, output)], n);
            x = inverse.lazyProduct(all.col(n + static_cast<Eigen::Index>(output)));
            Eigen::VectorXcd residual = answer.residual;
            Eigen::VectorXd spread = answer.spread.col(place);
            for (Eigen::Index input = 0; input < n; ++input) {
                residual -= x[input] * best[input].residual;
                spread = spread.cwiseMax(best[input].spread.col(place));
            }
            const double noise = residual.squaredNorm() / answer.freedom;
            Eigen::VectorXd::Map(&fit.standardError[fit.entry(page, 0, output)], n) =
                choiceWidening * (noise * inverse.cwiseAbs2().lazyProduct(spread)).cwiseSqrt();
            fit.relres[page * fit.shape.outputs + output] = relresOf(noise, answer);
            fit.freedom[page * fit.shape.outputs + output] = static_cast<float>(answer.freedom);
            if (page == m_groups[group].pages.first + m_groups[group].pages.count / 2)
                storeResidual(group, answer.lines, residual, static_cast<Eigen::Index>(output));
        }
    }

    const RunSpectra& m_spectra;
    std::span<const double> m_places;
    double m_top;
    Eigen::Index m_responses;
    bool m_closed;
    double m_radiansPerLine;
    std::vector<PageGroup> m_groups;
    std::vector<double> m_noise; ///< by the survey: the groups of one response after another
    std::vector<std::uint8_t> m_smooth;
    std::vector<std::uint8_t> m_mayRest;
    Fit m_onDrives;
    LocalFit m_result;
};

std::size_t unknownsOf(const Recording& recording)
{
    return 3 * std::max(recording.inputs.size(), recording.references.size()) + 2;
}

} // namespace

double narrowestHalfWidth(const Recording& recording, std::span<const Excerpt> pieces)
{
    // With 8 degrees of freedom, a band is a tenth wider than with many.
    const std::size_t needed = unknownsOf(recording) + 8;
    for (std::size_t half = 4; 4 * half + 2 <= recording.samples; half += 1 + half / 16) {
        std::size_t rows = 0;
        for (const Excerpt& piece : pieces)
            rows += std::max<std::size_t>(2 * half * piece.samples / recording.samples, 3) - 3;
        if (rows >= needed)
            return static_cast<double>(half);
    }
    return 0;
}

double localWork(const Recording& recording)
{
    // A line lies in 14 windows. A rational fit factors four times for each response, on up to a quarter of
    // the lines.
    const auto unknowns = static_cast<double>(unknownsOf(recording));
    const std::size_t responses =
        recording.outputs.size() + (recording.references.empty() ? 0 : recording.inputs.size());
    return 7.0 * static_cast<double>(recording.runs * recording.samples) * unknowns * unknowns *
           static_cast<double>(1 + responses);
}

LocalFit fitLocally(const Recording& recording, const RunSpectra& spectra, std::span<const double> places,
                    const Progress& progress)
{
    return LocalSearch(recording, spectra, places).run(progress);
}

} // namespace pagefit
