#include "ui/response/response_settings.h"

#include "io/results/summary.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

bool unitsAgree(const Channel& one, const Channel& other)
{
    return one.unit.empty() || other.unit.empty() || one.unit == other.unit;
}

std::optional<std::size_t> matchChannel(const std::vector<Channel>& pinned,
                                        const std::vector<Channel>& current, std::size_t index)
{
    const Channel& wanted = current[index];
    const bool inPlace = index < pinned.size() && pinned[index].name == wanted.name;
    const auto named =
        static_cast<std::size_t>(std::ranges::find(pinned, wanted.name, &Channel::name) - pinned.begin());
    const bool otherNames =
        std::ranges::find_first_of(pinned, current, {}, &Channel::name, &Channel::name) == pinned.end();
    const std::size_t found = inPlace || (otherNames && pinned.size() == current.size()) ? index : named;
    return found < pinned.size() && unitsAgree(pinned[found], wanted) ? std::optional(found) : std::nullopt;
}

} // namespace

PinnedResponse::PinnedResponse(const Solution& solution)
    : fit(solution.fit), axis(solution.dataset->axis), inputs(solution.batch().inputs),
      outputs(solution.batch().outputs)
{
    QStringList traits;
    if (!solution.batch().rowOrigins.empty())
        traits.append((solution.batch().references > 0 ? "closed loop, " : "plain, ") +
                      countText(fit.shape.rows, "segment"));
    for (const std::string& phrase : leftOut({solution.analysis, solution.batch(), solution.fit}))
        traits.append("without " + toQString(phrase));
    // A legend shortens this, and the title is what comparisons most often share.
    traits.append(solution.dataset->title);
    label = traits.join(", ");
}

std::optional<std::pair<std::size_t, std::size_t>>
PinnedResponse::match(const OpenDataset& dataset, std::size_t column, std::size_t output) const
{
    const Batch& batch = dataset.batch();
    const auto pinnedColumn = matchChannel(inputs, batch.inputs, column);
    const auto pinnedOutput = matchChannel(outputs, batch.outputs, output);
    const Channel& ours = axis->channel();
    const Channel& theirs = dataset.axis->channel();
    if (!pinnedColumn || !pinnedOutput || (ours.name == "page") != (theirs.name == "page") ||
        !unitsAgree(ours, theirs))
        return std::nullopt;
    return std::pair(*pinnedColumn, *pinnedOutput);
}

} // namespace pagefit
