#include "compute/base/errors.h"
#include "compute/base/wording.h"
#include "compute/response/differences.h"
#include "compute/response/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

/// Where the second response has a channel of the first, or why it has not.
struct Partner {
    std::size_t index = 0;
    double factor = 1; ///< into the first's unit
    std::string problem = {};
};

std::vector<Partner> partnersOf(const std::vector<Channel>& first, const std::vector<Channel>& second,
                                Paired& paired)
{
    const bool byPlace =
        first.size() == second.size() &&
        std::ranges::find_first_of(first, second, {}, &Channel::name, &Channel::name) == first.end();
    paired.byPlace = paired.byPlace || byPlace;
    std::vector<bool> taken(second.size());
    std::vector<Partner> partners;
    for (const Channel& channel : first) {
        std::size_t index = byPlace ? partners.size() : 0;
        while (!byPlace && index < second.size() && (taken[index] || second[index].name != channel.name))
            ++index;
        Partner& partner = partners.emplace_back(Partner{index});
        if (index == second.size()) {
            partner.problem = fmt::format("'{}' is only in the first", channel.name);
            continue;
        }
        taken[index] = true;
        const std::string& unit = second[index].unit;
        if (const auto factor = unit.empty() || channel.unit.empty() ? 1 : conversion(unit, channel.unit))
            partner.factor = *factor;
        else
            partner.problem = fmt::format("'{}' is in {} in the first and in {} in the second", channel.name,
                                          channel.unit, unit);
    }
    for (std::size_t index = 0; index < second.size(); ++index)
        if (!taken[index])
            paired.notCompared.push_back(
                {.reason = fmt::format("'{}' is only in the second", second[index].name)});
    return partners;
}

} // namespace

Paired pairWith(const Response& first, const Response& second)
{
    const std::optional<double> step = conversion(second.axis.unit, first.axis.unit);
    if (!step)
        throw InputError("The two responses run along different axes, so they cannot be compared.");
    Paired paired{{.hertz = second.hertz,
                   .inputs = first.inputs,
                   .outputs = first.outputs,
                   .usable = second.usable,
                   .axis = first.axis,
                   .shaping = second.shaping}};
    for (double& value : paired.second.hertz)
        value *= *step;
    const std::vector<Partner> inputs = partnersOf(first.inputs, second.inputs, paired);
    const std::vector<Partner> outputs = partnersOf(first.outputs, second.outputs, paired);

    std::vector<Complex> x(second.hertz.size() * first.entries(), {NAN, NAN});
    std::vector<double> errors(second.radius.empty() ? 0 : x.size(), NAN);
    std::vector<double> radii = errors;
    bool any = false;
    for (std::size_t entry = 0; entry < first.entries(); ++entry) {
        const Partner& input = inputs[entry % inputs.size()];
        const Partner& output = outputs[entry / inputs.size()];
        if (const std::string& problem = output.problem.empty() ? input.problem : output.problem;
            !problem.empty()) {
            paired.notCompared.push_back({entry % inputs.size(), entry / inputs.size(), problem});
            continue;
        }
        any = true;
        const double factor = output.factor / input.factor;
        for (std::size_t line = 0; line < second.hertz.size(); ++line) {
            const std::size_t from = second.entry(line, input.index, output.index);
            const std::size_t to = line * first.entries() + entry;
            x[to] = factor * second.x[from];
            if (!errors.empty()) {
                errors[to] = factor * second.standardError[from];
                radii[to] = factor * second.radius[from];
            }
        }
    }
    if (!any)
        throw InputError(
            fmt::format("The two responses have no entry in common, so they cannot be compared: {}.",
                        paired.notCompared.back().reason));
    paired.second.x = std::move(x);
    paired.second.setBands(std::move(errors), std::move(radii));
    return paired;
}

std::string describeCaveats(const Response& first, const Paired& paired)
{
    std::string text;
    if (paired.byPlace)
        text += " The channels have other names, so they are paired in their order.";
    if (first.radius.empty() || paired.second.radius.empty())
        text += " One of the two has no error bands, and counts as exact.";
    if (!paired.notCompared.empty())
        text += " Not compared: " +
                firstFew(paired.notCompared.size(),
                         [&](std::size_t index) {
                             const auto& [input, output, reason] = paired.notCompared[index];
                             return input && output ? fmt::format("{} ← {} ({})", first.outputs[*output].name,
                                                                  first.inputs[*input].name, reason)
                                                    : reason;
                         }) +
                '.';
    return text.erase(0, 1);
}

} // namespace pagefit
