#include "compute/findings/residuals.h"

#include "compute/base/count_rare.h"
#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/pages/provenance.h"

#include <utility>

namespace pagefit {

Residuals::Residuals(const Fit& fit, PageCover cover, std::optional<std::size_t> output)
    : m_fit(fit), m_cover(cover), m_firstOutput(output.value_or(0)),
      m_outputs(output ? 1 : fit.shape.outputs), m_pagesInPiece(8192 / m_outputs + 1),
      m_room(fit.shape.pages * m_outputs), m_pieces((fit.shape.pages + m_pagesInPiece - 1) / m_pagesInPiece)
{
    gather();
}

void Residuals::gather()
{
    const auto pieceFrom = [&](std::size_t firstPage) {
        double* const values = &m_room[firstPage * m_outputs];
        const std::size_t endPage = std::min(firstPage + m_pagesInPiece, m_fit.shape.pages);
        std::size_t count = 0;
        Piece piece;
        for (std::size_t page = firstPage; page < endPage; ++page) {
            if (m_cover == PageCover::Excited && m_fit.excited[page] == 0)
                continue;
            const std::size_t before = count;
            for (const double relres :
                 std::span(m_fit.relres).subspan(page * m_fit.shape.outputs + m_firstOutput, m_outputs))
                if (std::isfinite(relres)) {
                    values[count++] = relres;
                    piece.sum += relres;
                    piece.max = std::max(piece.max, relres);
                }
            piece.pages += count > before ? 1 : 0;
        }
        piece.values = {values, count};
        return piece;
    };
    parallelFor(m_pieces.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index)
            m_pieces[index] = pieceFrom(index * m_pagesInPiece);
    });
}

std::size_t Residuals::pages() const
{
    std::size_t count = 0;
    for (const Piece& piece : m_pieces)
        count += piece.pages;
    return count;
}

/// A range that is all but sure to hold the median, and holds an eighth of many values.
std::pair<double, double> Residuals::rangeOfMedian(std::size_t count) const
{
    constexpr std::size_t drawn = 1024;
    // Four deviations of the median's rank among those drawn.
    constexpr std::ptrdiff_t margin = 64;
    if (count < 8 * drawn)
        return {-HUGE_VAL, HUGE_VAL};
    std::vector<double> some;
    some.reserve(drawn);
    std::span<const Piece> pieces = m_pieces;
    std::size_t before = 0;
    for (const std::size_t index : spreadIndices(count, drawn)) {
        for (; index >= before + pieces.front().values.size(); pieces = pieces.subspan(1))
            before += pieces.front().values.size();
        some.push_back(pieces.front().values[index - before]);
    }
    const auto middle = some.begin() + drawn / 2;
    std::nth_element(some.begin(), middle - margin, some.end());
    std::nth_element(middle - margin + 1, middle + margin, some.end());
    return {middle[-margin], middle[margin]};
}

void Residuals::narrow(std::pair<double, double> range, double mean)
{
    parallelFor(m_pieces.size(), 1, [this, range, mean](std::size_t begin, std::size_t end) {
        for (Piece& piece : std::span(m_pieces).subspan(begin, end - begin)) {
            Piece own{piece.values};
            std::size_t kept = 0;
            for (const double value : own.values) {
                own.squares += (value - mean) * (value - mean);
                // Half of all branches here would be foreseen wrongly.
                const auto below = static_cast<std::size_t>(value < range.first);
                own.below += below;
                own.values[kept] = value;
                kept += static_cast<std::size_t>(value <= range.second) - below;
            }
            own.values = own.values.first(kept);
            piece = own;
        }
    });
}

ResidualStatistics Residuals::statistics() &&
{
    std::size_t count = 0;
    ResidualStatistics statistics{pages(), 0, 0, 0, 0};
    for (const Piece& piece : m_pieces) {
        count += piece.values.size();
        statistics.mean += piece.sum;
        statistics.max = std::max(statistics.max, piece.max);
    }
    if (count == 0)
        return {};
    statistics.mean /= static_cast<double>(count);

    for (std::pair range = rangeOfMedian(count);; range = {-HUGE_VAL, HUGE_VAL}) {
        narrow(range, statistics.mean);
        std::vector<double> middling;
        std::size_t below = 0;
        double squares = 0;
        for (const Piece& piece : m_pieces) {
            middling.insert(middling.end(), piece.values.begin(), piece.values.end());
            below += piece.below;
            squares += piece.squares;
        }
        if (below <= (count - 1) / 2 && count / 2 < below + middling.size()) {
            // The median stays where it is if as many values stand in for those on either side.
            const std::size_t above = count - below - middling.size();
            middling.insert(middling.end(), std::max(below, above) - std::min(below, above),
                            below > above ? range.first : range.second);
            statistics.median = medianOf(std::move(middling));
            statistics.deviation = std::sqrt(squares / static_cast<double>(count));
            return statistics;
        }
        gather();
    }
}

std::vector<double> pooledBands(const Labels& labels, const Fit& fit)
{
    const std::size_t n = fit.shape.columns;
    const std::size_t k = fit.shape.outputs;
    const std::vector<std::size_t> pages =
        spreadIndices(fit.shape.pages, methodOf(labels) != nullptr ? fit.shape.pages : 2048);
    std::vector<double> bands(k);
    parallelFor(k, 16384 / (pages.size() * n + 1) + 1, [&](std::size_t begin, std::size_t end) {
        std::vector<double> squares(end - begin);
        std::vector<double> sizes(end - begin);
        double known = 0;
        double factor = NAN;
        for (const std::size_t page : pages)
            for (std::size_t output = begin; output < end && fit.excited[page] != 0; ++output) {
                if (const double freedom = fit.freedom[page * k + output];
                    std::exchange(known, freedom) != freedom)
                    factor = freedom * std::expm1(std::log(20) / freedom);
                for (std::size_t input = 0; input < n; ++input) {
                    const double drive = fit.columnNorm[page * n + input];
                    const double error = drive * fit.standardError[fit.entry(page, input, output)];
                    if (!std::isfinite(factor * error))
                        continue;
                    squares[output - begin] += factor * error * error;
                    sizes[output - begin] += std::norm(drive * fit.x[fit.entry(page, input, output)]);
                }
            }
        for (std::size_t output = begin; output < end; ++output)
            bands[output] = std::sqrt(squares[output - begin] / sizes[output - begin]);
    });
    return bands;
}

std::vector<std::size_t> outputsFittedByChance(const Labels& labels, const Fit& fit)
{
    const bool allCount = allAre(fit.excited, 1) && countRare(fit.status, PageStatus::NonFinite) == 0;
    std::vector<std::size_t> pages;
    for (std::size_t page = 0; page < fit.shape.pages && !allCount; ++page)
        if (fit.excited[page] != 0 && fit.status[page] != PageStatus::NonFinite)
            pages.push_back(page);
    std::vector<std::size_t> some = spreadIndices(allCount ? fit.shape.pages : pages.size(), 512);
    for (std::size_t& place : some)
        place = allCount ? place : pages[place];
    const auto inputs = static_cast<double>(fit.shape.columns);
    // Fifty times the share that chance relates, and within a tenth of the residual that it leaves.
    constexpr double mostRelated = 0.05;
    constexpr double leastOfChance = 0.9;
    std::vector<std::size_t> outputs;
    for (std::size_t output = 0; output < fit.shape.outputs; ++output) {
        std::vector<double> ratios;
        std::size_t related = 0;
        for (const std::size_t page : some) {
            const double freedom = fit.freedom[page * fit.shape.outputs + output];
            const double square = std::pow(fit.relres[page * fit.shape.outputs + output], 2);
            if (!(freedom > 0) || std::isnan(square))
                continue;
            ratios.push_back(square * (freedom + inputs) / freedom);
            // Chance explains this much on one page in a thousand, or fewer.
            related += (1 - square) / inputs > square * std::expm1(7 / freedom) ? 1 : 0;
        }
        if (shareOf(related, ratios.size()) <= mostRelated && medianOf(ratios) > leastOfChance)
            outputs.push_back(output);
    }
    // An X that is mere noise has bands 1.7 times its size.
    if (!outputs.empty() && methodOf(labels) != nullptr)
        std::erase_if(outputs,
                      [bands = pooledBands(labels, fit)](std::size_t output) { return bands[output] < 1; });
    return outputs;
}

Finding noRelation()
{
    return {
        FindingKind::NoRelation, Severity::Fault, "The data do not fit.",
        "A explains B no better than chance. The solver is not at fault: check that the right arrays were "
        "chosen, and that their rows and pages belong together."};
}

} // namespace pagefit
