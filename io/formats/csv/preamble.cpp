#include "io/formats/csv/preamble.h"

#include "io/files/text.h"
#include "io/source/array_names.h"
#include "io/source/condition_names.h"
#include "io/source/rate_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace pagefit {
namespace {

using CsvCells = std::vector<std::string>;

bool leadsNames(const std::string& key)
{
    return isAmong(lettersOf(key), {"ch", "chno", "chname", "channel", "channels", "channeldata",
                                    "channelname", "channeltitle", "name", "names", "signal", "signalname",
                                    "source", "label", "tracename", "xaxis"});
}

bool leadsUnits(const std::string& key)
{
    return isAmong(lettersOf(key),
                   {"unit", "units", "vunit", "verticalunit", "verticalunits", "yunit", "yunits", "einheit"});
}

/// Whether each column of numbers after the first has a word of its own.
bool namesEachColumn(const CsvCells& cells, const CsvDialect& dialect)
{
    std::set<std::string> seen{""};
    for (std::size_t column = 1; column < dialect.numeric.size(); ++column)
        if (dialect.numeric[column] &&
            (column >= cells.size() || !seen.insert(splitUnit(cells[column]).name).second))
            return false;
    return seen.size() > 1;
}

/// "a = 1" and "a: 1" become two cells. Where spaces part the columns, a key may hold some too.
CsvCells settingCells(std::string_view record, char separator)
{
    CsvCells cells;
    for (const std::string& cell : headerCells(record, separator == ' ' ? '\t' : separator)) {
        std::size_t mark = cell.find_first_of("=:");
        if (mark == std::string::npos && separator == ' ')
            mark = cell.find_last_of(' ', cell.find_first_of("0123456789"));
        for (const std::string& part :
             {cell.substr(0, mark), mark == std::string::npos ? std::string() : cell.substr(mark + 1)})
            if (!trimmed(part).empty())
                cells.emplace_back(trimmed(part));
    }
    return cells;
}

std::optional<double> rateAfterKey(std::span<const std::string> cells)
{
    // A channel's name may stand before the value, and its unit after it.
    const std::size_t value = cells.size() > 2 && lettersOf(cells[1]) == "ch" ? 2 : 1;
    const auto withUnit = cells.size() > value + 1
                              ? rateStatedBy(cells[0], cells[value] + ' ' + cells[value + 1])
                              : std::nullopt;
    return withUnit ? withUnit : rateStatedBy(cells[0], cells[value]);
}

} // namespace

void nameChannelsFromPreamble(std::span<const CsvRecord> records, const CsvDialect& dialect,
                              CsvHeader& header)
{
    if (header.columns.size() < dialect.numeric.size() || dialect.numeric.size() < 2)
        return;
    const CsvCells own = headerCells(header.record.text, dialect.separator);
    const bool ofUnits = leadsUnits(own[0]) || isPlainlyUnit(own[0]);
    const bool sound = !ofUnits && !leadsNames(own[0]) && namesEachColumn(own, dialect) &&
                       !own[0].ends_with('=') && !own[0].ends_with(':');
    CsvCells names;
    CsvCells units = isPlainlyUnit(own[0]) ? own : CsvCells();
    CsvCells last;
    for (const CsvRecord& record : records.first(header.firstData)) {
        CsvCells above = std::exchange(last, headerCells(record.text, dialect.separator));
        if (last == own && isPlainlyUnit(own[0]) && names.empty() && !above.empty() &&
            namesEachColumn(above, dialect))
            names = std::move(above);
        // A name that the user gave beats a number.
        if (leadsNames(last[0]) && namesEachColumn(last, dialect) &&
            (names.empty() || lettersOf(last[0]).ends_with("name")))
            names = last;
        else if (leadsUnits(last[0]) && last.size() >= dialect.numeric.size())
            units = last;
        else if (names.empty() && record.line < header.record.line &&
                 namesTimes(splitUnit(last[0]).name, {}) && namesEachColumn(last, dialect))
            names = last;
    }
    if (names.empty() || (names == own && units.empty()))
        return;
    if (sound) {
        header.aliases = names;
        header.aliases[0].clear();
        return;
    }
    const bool lastHasUnits = isTimeName(splitUnit(last[0]).name);
    for (CsvCells* cells : {&names, &units, &last})
        cells->resize(header.columns.size());
    std::set<std::string> taken;
    for (std::size_t column = 0; column < header.columns.size(); ++column) {
        Channel& channel = header.columns[column];
        header.aliases.push_back(taken.insert(channel.name).second
                                     ? channel.name
                                     : fmt::format("{}#{}", channel.name, column + 1));
        channel = splitUnit(names[column]);
        if (channel.unit.empty())
            channel.unit =
                lastHasUnits && units[column].empty() ? splitUnit(last[column]).unit : units[column];
    }
    // The first column holds the keys of the settings, and below them the time.
    if (lastHasUnits && !isPlainlyUnit(last[0]))
        header.columns[0] = splitUnit(last[0]);
    else if (!isPlainlyUnit(units[0]))
        header.columns[0] = {};
}

CsvSettings readCsvSettings(std::span<const CsvRecord> records, const CsvDialect& dialect,
                            const CsvHeader& header)
{
    constexpr std::size_t linesBeside = 32;
    CsvSettings settings;
    for (std::size_t line = 0; line < std::min(records.size(), header.firstData + linesBeside); ++line) {
        const CsvCells cells = settingCells(records[line].text, dialect.separator);
        for (std::size_t key = 0; key + 1 < cells.size(); ++key) {
            if (const auto rate =
                    namesRate(cells[key]) ? rateAfterKey(std::span(cells).subspan(key)) : std::nullopt)
                settings.rates.push_back({cells[key], *rate});
            else if (records[line].line < header.record.line && namesCondition(cells[key]))
                settings.conditions.push_back(conditionItem(cells[key], cells[key + 1]));
            else if (lettersOf(cells[key]) == "source")
                settings.source.name = cells[key + 1];
            else if (leadsUnits(cells[key]))
                settings.source.unit = cells[key + 1];
        }
    }
    // To the right of the table, a key may stand above its value.
    const auto own = std::ranges::find(records, header.record.line, &CsvRecord::line);
    if (records.end() - own < 2)
        return settings;
    const CsvCells keys = headerCells(own[0].text, dialect.separator);
    const CsvCells values = headerCells(own[1].text, dialect.separator);
    for (std::size_t column = dialect.numeric.size(); column < std::min(keys.size(), values.size()); ++column)
        if (const auto rate =
                rateStatedBy(lettersOf(keys[column]) == "increment" ? "dt" : keys[column], values[column]))
            settings.rates.push_back({keys[column], *rate});
    return settings;
}

} // namespace pagefit
