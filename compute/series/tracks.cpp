#include "compute/series/tracks.h"

#include "compute/modal/mac.h"
#include "compute/series/assignment.h"

#include <boost/math/distributions/chi_squared.hpp>

#include <numbers>

namespace pagefit {
namespace {

/// Two modes that cost more are not the same. A mode at rest is half like each of the two whirls that it
/// parts into, which leaves room for a quarter's change of its frequency.
constexpr double costOfStrangers = 0.75;
/// A mode that has been missing may return. At this price, it does not take the place of one that stayed.
constexpr double costOfAbsence = 0.05;

bool makesPeak(const Sighting& mode)
{
    return std::abs(mode.damping) < 1 / std::numbers::sqrt2;
}

/// By the sides that have more than one channel.
double likeness(const Mode& first, const Mode& second)
{
    const double ofOutputs = mac(first.shape, second.shape);
    const double ofInputs = mac(first.participation, second.participation);
    return first.shape.size() > 1 && first.participation.size() > 1 ? std::sqrt(ofOutputs * ofInputs)
                                                                    : ofOutputs * ofInputs;
}

class Follower {
public:
    explicit Follower(std::span<const MemberModes> members) : m_members(members) {}

    void extendTo(std::size_t member)
    {
        const std::vector<Mode>& modes = m_members[member].modes;
        std::vector<std::size_t> physical;
        for (std::size_t mode = 0; mode < modes.size(); ++mode)
            if (modes[mode].isPhysical())
                physical.push_back(mode);
        // The further columns start new tracks.
        const std::size_t old = tracks.size();
        const std::size_t columns = old + physical.size();
        std::vector<double> costs(physical.size() * columns, costOfStrangers);
        for (std::size_t row = 0; row < physical.size(); ++row)
            for (std::size_t track = 0; track < old; ++track)
                costs[row * columns + track] =
                    std::fmin(costOf(track, member, modes[physical[row]]), 2 * costOfStrangers);
        const std::vector<std::size_t> chosen = cheapestAssignment(costs, physical.size());
        for (std::size_t row = 0; row < physical.size(); ++row) {
            const std::size_t track = chosen[row] < old ? chosen[row] : tracks.size();
            if (track == tracks.size()) {
                tracks.push_back({std::vector<std::optional<Sighting>>(m_members.size())});
                m_seenIn.emplace_back();
            }
            const Mode& mode = modes[physical[row]];
            tracks[track].members[member] = {physical[row], mode.frequency, mode.frequencyError, mode.damping,
                                             mode.dampingError};
            m_seenIn[track].push_back(member);
        }
    }

    std::vector<Track> tracks;

private:
    [[nodiscard]] const Mode& modeOf(std::size_t track, std::size_t member) const
    {
        return m_members[member].modes[tracks[track].members[member].value_or(Sighting()).mode];
    }

    [[nodiscard]] double costOf(std::size_t track, std::size_t member, const Mode& mode) const
    {
        const std::vector<std::size_t>& seen = m_seenIn[track];
        const Mode& last = modeOf(track, seen.back());
        // The pull of a magnet makes two poles with one shape and one frequency, on either side of the axis.
        if (std::abs(last.damping - mode.damping) > 1)
            return HUGE_VAL;
        double distance = std::abs(std::log(mode.frequency / last.frequency));
        // Where shapes cannot tell two crossing branches apart, each keeps its slope.
        if (seen.size() > 1) {
            const std::size_t before = seen.end()[-2];
            const double from = m_members[seen.back()].value;
            const double ahead = (m_members[member].value - from) / (from - m_members[before].value);
            const double expected =
                last.frequency + ahead * (last.frequency - modeOf(track, before).frequency);
            distance = std::fmin(2 * distance, std::abs(std::log(mode.frequency / expected)));
        }
        return 1 - likeness(last, mode) + distance + (seen.back() + 1 < member ? costOfAbsence : 0);
    }

    std::span<const MemberModes> m_members;
    std::vector<std::vector<std::size_t>> m_seenIn; ///< for each track
};

/// Whether the values scatter about their weighted mean by more than they would with this chance.
bool movesBeyondChance(const Track& track, double Sighting::*value, double Sighting::*error, double chance)
{
    const double origin = track.first().*value;
    double weights = 0;
    double sum = 0;
    double squares = 0;
    double count = 0;
    for (const std::optional<Sighting>& seen : track.members) {
        if (!seen || !((*seen).*error > 0))
            continue;
        // Exact data still leave rounding.
        const double weight = std::pow(std::max((*seen).*error, 1e-9 * std::abs(origin)), -2);
        const double offset = (*seen).*value - origin;
        weights += weight;
        sum += weight * offset;
        squares += weight * offset * offset;
        ++count;
    }
    using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    return count > 1 && squares - sum * sum / weights >
                            quantile(complement(
                                boost::math::chi_squared_distribution<double, InDoubles>(count - 1), chance));
}

Whirl usualWhirl(const Track& track, std::span<const MemberModes> members)
{
    int votes = 0;
    for (std::size_t member = 0; member < members.size(); ++member)
        if (const std::optional<Sighting>& seen = track.members[member])
            if (const Whirl whirl = members[member].whirls.at(seen->mode); whirl != Whirl::None)
                votes += whirl == Whirl::Forward ? 1 : -1;
    return votes == 0 ? Whirl::None : votes > 0 ? Whirl::Forward : Whirl::Backward;
}

template <class Iterator>
const Sighting& firstSighting(Iterator from, Iterator to)
{
    for (; from != to; ++from)
        if (const std::optional<Sighting>& seen = *from)
            return *seen;
    throw std::logic_error("A track has no mode.");
}

} // namespace

const Sighting& Track::first() const
{
    return firstSighting(members.begin(), members.end());
}

const Sighting& Track::last() const
{
    return firstSighting(members.rbegin(), members.rend());
}

bool Track::resonates() const
{
    return std::ranges::any_of(members,
                               [](const std::optional<Sighting>& seen) { return seen && makesPeak(*seen); });
}

std::vector<Track> followModes(std::span<const MemberModes> members)
{
    Follower follower(members);
    for (std::size_t member = 0; member < members.size(); ++member)
        follower.extendTo(member);
    std::vector<Track> tracks = std::move(follower.tracks);
    std::ranges::stable_sort(tracks, {}, [](const Track& track) {
        return std::pair(!track.resonates(), track.first().frequency);
    });
    for (Track& track : tracks) {
        const double chance = 0.01 / 2 / static_cast<double>(tracks.size());
        track.whirl = usualWhirl(track, members);
        track.frequencyChanged =
            movesBeyondChance(track, &Sighting::frequency, &Sighting::frequencyError, chance);
        track.dampingChanged = movesBeyondChance(track, &Sighting::damping, &Sighting::dampingError, chance);
    }
    return tracks;
}

std::vector<CriticalSpeed> criticalSpeeds(std::span<const Track> tracks, std::span<const double> speeds)
{
    std::vector<CriticalSpeed> found;
    for (std::size_t track = 0; track < tracks.size(); ++track) {
        double lastSpeed = NAN;
        double lastLead = NAN;
        for (std::size_t member = 0; member < speeds.size() && tracks[track].whirl == Whirl::Forward;
             ++member) {
            const std::optional<Sighting>& seen = tracks[track].members[member];
            if (!seen || !makesPeak(*seen))
                continue;
            const double lead = 60 * seen->frequency - speeds[member];
            if (!std::isnan(lastLead) && (lastLead > 0) != (lead > 0))
                found.push_back({std::lerp(lastSpeed, speeds[member], lastLead / (lastLead - lead)), track});
            lastSpeed = speeds[member];
            lastLead = lead;
        }
    }
    std::ranges::sort(found, {}, &CriticalSpeed::speed);
    return found;
}

} // namespace pagefit
