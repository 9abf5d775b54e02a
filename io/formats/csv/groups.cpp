#include "io/formats/csv/groups.h"

#include "io/files/text.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace pagefit {
namespace {

struct MemberName {
    std::string group;
    std::optional<std::size_t> number;
};

/// Every column that starts like A1 or A_x belongs to A, so that a misspelt one is never left out in silence.
std::optional<MemberName> memberNameOf(std::string_view name)
{
    constexpr std::string_view digits = "0123456789";
    constexpr std::string_view marks = "_ -.([#";
    const std::size_t side = std::string_view("AaBb").find(name.front());
    if (side != std::string_view::npos &&
        (name.size() == 1 || digits.find(name[1]) != std::string_view::npos ||
         marks.find(name[1]) != std::string_view::npos)) {
        const std::string_view rest = name.substr(std::min(name.find_first_not_of(marks, 1), name.size()));
        return MemberName{side < 2 ? "A" : "B", parseCount(rest.substr(0, rest.find_first_not_of(digits)))};
    }
    name.remove_suffix(name.ends_with(')') || name.ends_with(']') ? 1 : 0);
    const std::size_t start = name.find_last_not_of(digits) + 1;
    const std::string_view stem = name.substr(0, name.substr(0, start).find_last_not_of(marks) + 1);
    const auto number = parseCount(name.substr(start));
    return number && !stem.empty() ? std::optional(MemberName{std::string(stem), number}) : std::nullopt;
}

std::string problemOfMember(const CsvColumn& column)
{
    const std::string& name = column.channel.name;
    if (!column.real)
        return column.problem;
    if (name.find('#') != std::string::npos)
        return fmt::format("two columns are named {}. Rename one", name.substr(0, name.find('#')));
    if (const auto part = splitPartName(name))
        return fmt::format("column {} has no {} part beside it. Add that column, or rename this one to {}",
                           name, part->imaginary ? "real" : "imaginary", part->whole);
    for (const std::string_view word : {"mag", "abs", "amp", "phase", "angle", "deg", "db"})
        if (lowerCase(name).find(word, 1) <= name.find_first_of("_ -.") + 1)
            return fmt::format(
                "column {} seems to hold a magnitude or a phase. Save real and imaginary parts instead",
                name);
    return {};
}

CsvColumn joinedColumn(const std::string& name, const CsvColumn& real, const CsvColumn& imaginary)
{
    CsvColumn joined{
        .channel = {name, real.channel.unit.empty() ? imaginary.channel.unit : real.channel.unit}};
    if (!real.real || !imaginary.real)
        joined.problem = real.real ? imaginary.problem : real.problem;
    else if (real.imaginary || imaginary.imaginary)
        joined.problem = fmt::format("columns {} and {} are parts, but hold complex numbers",
                                     real.channel.name, imaginary.channel.name);
    else if (!imaginary.channel.unit.empty() && imaginary.channel.unit != joined.channel.unit)
        joined.problem =
            fmt::format("columns {} and {} differ in their unit", real.channel.name, imaginary.channel.name);
    else
        std::tie(joined.real, joined.imaginary) = std::tie(real.real, imaginary.real);
    return joined;
}

} // namespace

void joinCsvParts(CsvTable& table)
{
    std::map<std::pair<std::string, bool>, std::size_t> parts;
    std::vector<CsvColumn> kept;
    for (CsvColumn& column : table.columns) {
        if (const auto part = splitPartName(column.channel.name)) {
            if (const auto other = parts.extract({lowerCase(part->whole), !part->imaginary})) {
                CsvColumn& earlier = kept[other.mapped()];
                earlier = part->imaginary ? joinedColumn(part->whole, earlier, column)
                                          : joinedColumn(part->whole, column, earlier);
                continue;
            }
            parts.emplace(std::pair(lowerCase(part->whole), part->imaginary), kept.size());
        }
        kept.push_back(std::move(column));
    }
    table.columns = std::move(kept);
}

std::vector<CsvGroup> groupCsvColumns(const CsvTable& table)
{
    std::map<std::string, std::multimap<std::optional<std::size_t>, const CsvColumn*>> members;
    for (const CsvColumn& column : table.columns) {
        const auto part = splitPartName(column.channel.name);
        const auto member = memberNameOf(part ? part->whole : column.channel.name);
        if (member && (member->number || !column.isText))
            members[member->group].emplace(member->number, &column);
    }
    std::vector<CsvGroup> groups;
    for (const auto& [name, numbered] : members) {
        CsvGroup group{name};
        for (const auto& [number, column] : numbered) {
            if (group.problem.empty())
                group.problem = problemOfMember(*column);
            group.columns.push_back(column);
        }
        for (auto next = std::next(numbered.begin()); next != numbered.end() && group.problem.empty(); ++next)
            if (const auto& [number, column] = *std::prev(next);
                number ? number == next->first : next->first.has_value())
                group.problem = fmt::format(
                    "columns {} and {} do not go together. Number the columns of {} once each, or "
                    "choose them by name",
                    column->channel.name, next->second->channel.name, name);
        if (group.isSide() || group.columns.size() > 1)
            groups.push_back(std::move(group));
    }
    return groups;
}

} // namespace pagefit
