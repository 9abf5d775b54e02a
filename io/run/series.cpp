#include "io/run/series.h"

#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "io/files/text.h"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <numeric>

namespace pagefit {
namespace {

std::optional<double> daysOfDate(std::string_view date)
{
    const auto number = [&](std::size_t at, std::size_t digits) {
        return at < date.size() ? static_cast<unsigned>(parseCount(date.substr(at, digits)).value_or(0)) : 0;
    };
    const std::chrono::year_month_day day(std::chrono::year(static_cast<int>(number(0, 4))),
                                          std::chrono::month(number(5, 2)), std::chrono::day(number(8, 2)));
    if (!day.ok())
        return std::nullopt;
    return static_cast<double>(std::chrono::sys_days(day).time_since_epoch().count()) +
           (number(11, 2) + number(14, 2) / 60.0) / 24;
}

/// A recorded loop that shows no tone is at rest.
std::optional<double> speedOfMember(const Outcome& outcome)
{
    if (const std::optional<double> speed = outcome.response.conditions.speed)
        return std::abs(*speed);
    const auto& recording = outcome.analysis.import.recording;
    return recording && !recording->references.empty() && recording->spectrum.tones == Tones::Remove
               ? std::optional(0.0)
               : std::nullopt;
}

/// Measurements at one speed differ by its slip, which is no order.
bool differInSpeed(std::span<const Member> members)
{
    std::vector<double> speeds;
    std::size_t sound = 0;
    for (const Member& member : members)
        if (member.outcome) {
            ++sound;
            if (const std::optional<double> speed = speedOfMember(*member.outcome))
                speeds.push_back(*speed);
        }
    return 2 * speeds.size() > sound && std::ranges::max(speeds) > 1.02 * std::ranges::min(speeds);
}

void order(Series& series)
{
    std::vector<Member>& members = series.members;
    std::ranges::stable_sort(members, naturallyBefore, &Member::name);
    double count = 0;
    for (Member& member : members) {
        if (!member.outcome)
            member.value.reset();
        else if (series.bySpeed())
            member.value = speedOfMember(*member.outcome);
        else if (series.by == "date")
            member.value = daysOfDate(member.outcome->response.conditions.date);
        else if (series.by == "name")
            member.value = ++count;
        if (member.outcome && !member.value)
            member.error = fmt::format(
                "{}: it states no '{}', so it has no place in the series. Put that in the file or in "
                "its name, or order the series by another value.",
                member.name, series.by);
    }
    std::ranges::stable_sort(members, {},
                             [](const Member& member) { return member.value.value_or(HUGE_VAL); });
}

/// For each usual channel, its place among the others: by name where those are the same, and else as they
/// lie.
std::vector<std::size_t> placesOfChannels(std::span<const Channel> usual, std::span<const Channel> others)
{
    std::vector<std::size_t> inOrder(usual.size());
    std::iota(inOrder.begin(), inOrder.end(), 0);
    std::vector<std::size_t> byName;
    byName.reserve(usual.size());
    for (const Channel& channel : usual)
        byName.push_back(static_cast<std::size_t>(std::ranges::find(others, channel.name, &Channel::name) -
                                                  others.begin()));
    return std::ranges::is_permutation(byName, inOrder) ? byName : inOrder;
}

MemberModes modesOfMember(const Outcome& outcome, const Response& usual, double value)
{
    MemberModes found{value, outcome.model->modes, outcome.whirls};
    for (const auto& [side, values] :
         {std::pair{&Response::inputs, &Mode::participation}, {&Response::outputs, &Mode::shape}}) {
        const std::vector<std::size_t> places = placesOfChannels(usual.*side, outcome.response.*side);
        for (Mode& mode : found.modes)
            std::ranges::transform(places, (mode.*values).begin(),
                                   [given = mode.*values](std::size_t place) { return given[place]; });
    }
    return found;
}

void follow(Series& series)
{
    const auto sizeOf = [](const Member& member) {
        return member.outcome && member.outcome->model && member.value
                   ? std::pair(member.outcome->response.inputs.size(),
                               member.outcome->response.outputs.size())
                   : std::pair<std::size_t, std::size_t>();
    };
    const Member& usual = *std::ranges::max_element(series.members, {}, [&](const Member& member) {
        return sizeOf(member).first > 0 ? std::ranges::count(series.members, sizeOf(member), sizeOf) : 0;
    });
    std::vector<MemberModes> modes;
    std::vector<double> values;
    for (Member& member : series.members) {
        values.push_back(member.value.value_or(NAN));
        modes.push_back({values.back()});
        if (!member.outcome || !usual.outcome || sizeOf(member).first == 0)
            continue;
        if (sizeOf(member) == sizeOf(usual))
            modes.back() = modesOfMember(*member.outcome, usual.outcome->response, values.back());
        else
            member.error = fmt::format(
                "{}: its response is {}×{}, and that of {} is {}×{}, so its modes cannot be followed.",
                member.name, sizeOf(member).first, sizeOf(member).second, usual.name, sizeOf(usual).first,
                sizeOf(usual).second);
    }
    series.tracks = followModes(modes);
    if (series.bySpeed())
        series.criticalSpeeds = criticalSpeeds(series.tracks, values);
}

} // namespace

bool Series::failed() const
{
    return std::ranges::any_of(members, [](const Member& member) {
        return !member.error.empty() || (member.outcome && member.outcome->failedCheck());
    });
}

bool isBuiltInOrder(std::string_view by)
{
    return isAmong(by, {"", "speed", "date", "name"});
}

void finishMember(Member& member, Outcome outcome, const Progress& progress)
{
    const Input& input = *outcome.input;
    Input labels{describeBatch(input.batch.shape, input.batch.toeplitz),
                 input.settings,
                 input.notes,
                 {},
                 input.finished,
                 input.visits,
                 input.structure,
                 input.seconds};
    static_cast<Labels&>(labels.batch) = input.batch;
    labels.batch.references = input.batch.references;
    outcome.input = std::make_shared<const Input>(std::move(labels));
    // Its loop counts even if it has no model.
    member.outcome = outcome;
    member.outcome = withModel(std::move(outcome), progress);
}

void forEachMember(std::span<Member> members, std::size_t sideBySide, const Progress& progress,
                   const std::function<void(Member&, const Progress&)>& work)
{
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> done = 0;
    const Progress within{[&](std::string_view /*stage*/, double /*fraction*/) {
                              progress.report("Running the series", shareOf(done, members.size()));
                          },
                          progress.stop};
    parallelFor(std::clamp<std::size_t>(sideBySide, 1, threadCount()), 1,
                [&](std::size_t /*begin*/, std::size_t /*end*/) {
                    for (std::size_t index = next++; index < members.size(); index = next++, ++done) {
                        Member& member = members[index];
                        try {
                            within.report({}, 0);
                            work(member, within);
                        } catch (const InputError& error) {
                            const std::string_view message = error.what();
                            member.error =
                                (message.find(member.name) == std::string_view::npos ? member.name + ": "
                                                                                     : "") +
                                error.what();
                        }
                    }
                });
}

Series collectSeries(Analysis analysis, std::vector<Member> members)
{
    if (members.empty())
        throw InputError("A series needs at least one member.");
    std::string by = !analysis.by.empty() ? analysis.by : differInSpeed(members) ? "speed" : "name";
    Series series{std::move(analysis), std::move(by), std::move(members)};
    order(series);
    follow(series);
    return series;
}

} // namespace pagefit
