#include "compute/pages/places.h"

#include "compute/base/wording.h"
#include "compute/pages/provenance.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pagefit {

std::string describeStretch(Stretch stretch)
{
    const auto [run, start, end] = stretch;
    // Three digits of the segment's length tell rows apart, however late the clock starts.
    const double perSecond = std::pow(10, 2 - std::floor(std::log10(end - start)));
    const auto rounded = [&](double seconds) {
        return std::isfinite(perSecond) ? std::round(seconds * perSecond) / perSecond + 0.0 : seconds;
    };
    return fmt::format("run {}, {:.15g} to {:.15g} s", run + 1, rounded(start), rounded(end));
}

std::string describeRowOrigin(const Labels& labels, std::size_t row)
{
    const std::size_t run = labels.rowOrigins.empty() ? row : labels.rowOrigins[row].run;
    std::string origin = labels.provenance && run < labels.provenance->runNames.size() &&
                                 (!labels.rowOrigins.empty() || !methodOf(labels))
                             ? labels.provenance->runNames[run]
                             : "";
    if (!labels.rowOrigins.empty())
        origin += (origin.empty() ? "" : ", ") + describeStretch(labels.rowOrigins[row]);
    return origin;
}

std::string describeRow(const Labels& labels, std::size_t row)
{
    const std::string origin = describeRowOrigin(labels, row);
    return "Experiment " + grouped(row + 1) + (origin.empty() ? "" : " (" + origin + ")");
}

std::string describeRows(std::span<const std::size_t> rows)
{
    return (rows.size() == 1 ? "experiment " : "experiments ") +
           firstFew(rows.size(), [&](std::size_t index) { return std::to_string(rows[index] + 1); });
}

std::string valueOnAxis(const Labels& labels, double value)
{
    const std::string& unit = labels.axisChannel.unit;
    return fmt::format("{:g}{}{}", value, unit.empty() ? "" : " ", unit);
}

std::string describeAxis(const Labels& labels)
{
    const auto [low, high] = std::ranges::minmax(labels.axis);
    return (low < high ? fmt::format("{:g} to ", low) : "") + valueOnAxis(labels, high);
}

std::string describePages(const Labels& labels, std::span<const std::size_t> pages)
{
    const char* lead = pages.size() == 1 ? "on page " : "on pages ";
    return (labels.hasAxis ? "at " : lead) + firstFew(pages.size(), [&](std::size_t index) {
               return labels.hasAxis ? valueOnAxis(labels, labels.axis[pages[index]])
                                     : std::to_string(labels.pageNumbers[pages[index]]);
           });
}

} // namespace pagefit
