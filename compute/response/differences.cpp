#include "compute/response/differences.h"

#include "compute/base/errors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace pagefit {
namespace {

/// Where a line of the coarser response lies among the usable ones of the finer.
struct SharedLine {
    std::size_t line = 0;
    std::size_t below = 0; ///< an index into those
    double share = 0;      ///< of the way to the next
};

struct BandedValue {
    Complex value;
    double radius = 0;
};

class ResponsePair {
public:
    ResponsePair(const Response& coarse, const Response& fine)
        : m_coarse(coarse), m_fine(fine), m_fineLines(fine.usableLines())
    {
        for (const std::size_t line : coarse.usableLines()) {
            // Text files round their frequencies.
            const double hertz = coarse.hertz[line];
            const double slack = 2e-6 * hertz;
            const auto place = static_cast<std::size_t>(
                std::ranges::lower_bound(m_fineLines, hertz - slack, {},
                                         [&](std::size_t at) { return fine.hertz[at]; }) -
                m_fineLines.begin());
            if (place < m_fineLines.size() && fineHertz(place) <= hertz + slack)
                lines.push_back({line, place, 0});
            else if (place > 0 && place < m_fineLines.size() && m_fineLines.size() > 2 && !spansGap(place))
                lines.push_back({line, place - 1,
                                 (hertz - fineHertz(place - 1)) / (fineHertz(place) - fineHertz(place - 1))});
        }
    }

    [[nodiscard]] std::array<BandedValue, 2> at(SharedLine shared, std::size_t entry) const
    {
        const auto fine = [&](std::size_t place) { return banded(m_fine, m_fineLines[place], entry); };
        BandedValue other = fine(shared.below);
        if (shared.share > 0) {
            const BandedValue next = fine(shared.below + 1);
            // A straight line misses a peak by about as much as it misses a neighbouring value.
            double bend = 0;
            for (const std::size_t place : {shared.below, shared.below + 1})
                if (place > 0 && place + 1 < m_fineLines.size())
                    bend = std::max(bend, std::abs(fine(place - 1).value - 2.0 * fine(place).value +
                                                   fine(place + 1).value));
            other = {other.value + shared.share * (next.value - other.value),
                     std::hypot(std::lerp(other.radius, next.radius, shared.share),
                                shared.share * (1 - shared.share) * bend)};
        }
        return {banded(m_coarse, shared.line, entry), other};
    }

    std::vector<SharedLine> lines;

private:
    [[nodiscard]] double fineHertz(std::size_t place) const { return m_fine.hertz[m_fineLines[place]]; }
    [[nodiscard]] bool spansGap(std::size_t place) const
    {
        const auto step = [&](std::size_t at) {
            return at > 0 && at < m_fineLines.size() ? fineHertz(at) - fineHertz(at - 1) : 0;
        };
        return step(place) > 3 * std::max(step(place - 1), step(place + 1));
    }
    [[nodiscard]] static BandedValue banded(const Response& response, std::size_t line, std::size_t entry)
    {
        const std::size_t index = line * response.entries() + entry;
        return {response.x[index], response.radius.empty() ? 0 : response.radius[index]};
    }

    const Response& m_coarse;
    const Response& m_fine;
    std::vector<std::size_t> m_fineLines;
};

/// Marks each window of lines whose mean squared distance, in radii, is beyond chance.
std::vector<bool> surelyApart(std::span<const double> radii, double sharedLines, double values)
{
    std::vector<bool> marked(radii.size());
    for (const std::size_t window : {1, 9, 65}) {
        // In units of a third of a squared radius, a complex error is exponential with mean 1. One line alone
        // gets more room, since its band is an estimate too.
        const double tail = std::log(100 * values) * std::min(1.0, sharedLines / static_cast<double>(window));
        const double limit = (window == 1 ? 2 : 1.2) * (1 + std::sqrt(2 * tail) + tail);
        std::vector<double> sums{0};
        for (const double distance : radii)
            sums.push_back(sums.back() + std::min(3 * distance * distance, 2 * limit));
        for (std::size_t first = 0; first + window <= radii.size(); ++first)
            if (sums[first + window] - sums[first] > limit * static_cast<double>(window))
                std::fill_n(marked.begin() + static_cast<std::ptrdiff_t>(first), window, true);
    }
    return marked;
}

} // namespace

std::vector<Difference> differencesBetween(const Response& first, Paired& paired)
{
    const Response& second = paired.second;
    if (first.radius.empty() && second.radius.empty())
        throw InputError("Neither response has error bands, so nothing tells a difference from noise. "
                         "Compare results that hold stderr.");
    const ResponsePair forward(first, second);
    const ResponsePair backward(second, first);
    const bool swapped =
        forward.lines.empty() || (!backward.lines.empty() && backward.lines.size() < forward.lines.size());
    const ResponsePair& pair = swapped ? backward : forward;
    if (pair.lines.empty())
        throw InputError("The two responses share no usable frequency, so they cannot be compared.");

    std::vector<Difference> found;
    std::size_t judgedEntries = 0;
    for (std::size_t entry = 0; entry < first.entries(); ++entry) {
        std::vector<double> radii;
        std::vector<double> shares;
        bool judged = false;
        for (const SharedLine line : pair.lines) {
            const std::array<BandedValue, 2> both = pair.at(line, entry);
            const double distance = std::abs(both[0].value - both[1].value);
            const double size = std::abs(both.at(swapped ? 1 : 0).value);
            const double ratio = distance / std::hypot(both[0].radius, both[1].radius, 1e-6 * size);
            judged = judged || !std::isnan(ratio) || distance == 0;
            radii.push_back(std::isnan(ratio) ? 0 : ratio);
            shares.push_back(distance / size);
        }
        const std::size_t input = entry % first.inputs.size();
        const std::size_t output = entry / first.inputs.size();
        judgedEntries += judged ? 1 : 0;
        if (!judged && std::ranges::none_of(paired.notCompared, [&](const NotCompared& known) {
                return known.input == input && known.output == output;
            }))
            paired.notCompared.push_back({input, output, "no shared line has a value and a band in both"});
        const std::vector<bool> marked =
            surelyApart(radii, std::max(first.shaping.sharedLines, second.shaping.sharedLines),
                        static_cast<double>(radii.size() * first.entries()));
        bool open = false;
        for (std::size_t place = 0; place < radii.size(); ++place) {
            open = open && marked[place];
            if (!marked[place] || radii[place] <= 1)
                continue;
            const double hertz = (swapped ? second : first).hertz[pair.lines[place].line];
            if (!std::exchange(open, true))
                found.push_back({input, output, {hertz, hertz}});
            Difference& stretch = found.back();
            stretch.band.high = hertz;
            if (radii[place] > stretch.radii)
                stretch = {stretch.input, stretch.output, stretch.band, hertz, radii[place], shares[place]};
        }
    }
    if (judgedEntries == 0)
        throw InputError("No entry has values and bands in both responses, so they cannot be compared.");
    return found;
}

} // namespace pagefit
