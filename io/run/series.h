#pragma once

#include "compute/series/tracks.h"
#include "io/run/run.h"

/// Many measurements under one analysis.
namespace pagefit {

struct Member {
    std::string name;
    std::size_t place = 0;               ///< among the members as they were given
    std::optional<double> value = {};    ///< a date counts the days since 1970
    std::optional<Outcome> outcome = {}; ///< without the pages and the samples
    std::string error = {};              ///< why it has no outcome, no value or no model
    OwnChoices own = {};
};

struct Series {
    Analysis analysis;
    std::string by;              ///< "speed", "date", "name", or the name of a value
    std::vector<Member> members; ///< by their values, and then those that have none
    std::vector<Track> tracks = {};
    std::vector<CriticalSpeed> criticalSpeeds = {};

    [[nodiscard]] bool bySpeed() const { return by == "speed"; }
    /// Whether a member has an error, or a page that failed its check.
    [[nodiscard]] bool failed() const;
};

/// Whether collectSeries() finds the values of this order by itself.
[[nodiscard]] bool isBuiltInOrder(std::string_view by);

/// Gives the member its outcome with a model, or else the reason why not.
void finishMember(Member& member, Outcome outcome, const Progress& progress);

/// Calls `work` for each member, for at most `sideBySide` at a time. An InputError becomes that member's
/// error.
void forEachMember(std::span<Member> members, std::size_t sideBySide, const Progress& progress,
                   const std::function<void(Member&, const Progress&)>& work);

/// Orders the members, and follows their modes.
[[nodiscard]] Series collectSeries(Analysis analysis, std::vector<Member> members);

} // namespace pagefit
