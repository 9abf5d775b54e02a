#include "io/formats/csv/dialect.h"

#include "io/formats/csv/cells.h"
#include "io/formats/csv/dates.h"

#include <algorithm>
#include <map>

namespace pagefit {
namespace {

using CsvSample = std::vector<std::vector<std::string_view>>;

/// Lines from all over the table. Titles are few, or few among these.
CsvSample sampleCsv(std::span<const CsvRecord> records, char separator)
{
    constexpr std::size_t mostLines = 48;
    const std::size_t lines = std::min(records.size(), mostLines);
    CsvSample sample(lines);
    for (std::size_t i = 0; i < lines; ++i)
        splitCsvCells(records[records.size() - 1 - i * records.size() / lines].text, separator, sample[i]);
    return sample;
}

bool isNumericCell(std::string_view cell)
{
    return parseCsvCell(cell, '.').isNumeric() || parseCsvCell(cell, ',').isNumeric();
}

/// A time may have a decimal comma.
bool holdsSeparator(std::string_view cell)
{
    const auto commas = std::ranges::count(cell, ',');
    return cell.find_first_of(";\t|") != std::string_view::npos || commas > 1 ||
           (commas == 1 && !ClockCells().next(cell));
}

/// How well a separator cuts a line into numbers.
double lineScore(const std::vector<std::string_view>& cells, char separator)
{
    double numbers = 0;
    double others = 0;
    for (const std::string_view cell : cells) {
        // "1," is a number, but more likely one that was cut at the wrong place. So is "1 + 2i" at its
        // spaces.
        if (isNumericCell(cell) && !cell.ends_with(','))
            ++numbers;
        else if (holdsSeparator(cell) || (separator == ' ' && (cell == "+" || cell == "-")))
            ++others;
    }
    return numbers > 0 ? numbers - 2 * others : 0;
}

double separatorScore(const CsvSample& sample, char separator)
{
    double score = 0;
    for (const auto& cells : sample)
        score += lineScore(cells, separator);
    return score;
}

/// Spaces cut tabbed data as well as tabs do, and find numbers in sentences too. They are the separator only
/// where lines of numbers need them.
bool spacesOutdoTabs(const CsvSample& spaced, const CsvSample& tabbed)
{
    double balance = 0;
    for (std::size_t line = 0; line < spaced.size(); ++line) {
        const double bySpaces = lineScore(spaced[line], ' ');
        const double byTabs = lineScore(tabbed[line], '\t');
        const double share = bySpaces / static_cast<double>(spaced[line].size());
        balance += bySpaces > byTabs ? bySpaces * share * share : tabbed[line].size() > 1 ? -byTabs : 0;
    }
    return balance > 0;
}

void detectDecimalMark(const CsvSample& sample, CsvDialect& dialect)
{
    std::map<char, std::size_t> sure;
    std::map<char, std::size_t> seen;
    for (const auto& cells : sample)
        for (const std::string_view cell : cells) {
            const std::size_t last = cell.find_last_of(".,");
            if (last == std::string_view::npos || !parseCsvCell(cell, cell[last]).isNumeric())
                continue;
            ++seen[cell[last]];
            if (parseCsvCell(cell, cell[last] == '.' ? ',' : '.').kind != CsvCell::Kind::Ambiguous)
                ++sure[cell[last]];
        }
    dialect.decimalMarkIsSure = (sure['.'] == 0) != (sure[','] == 0);
    const bool semicolonsSuggestIt =
        dialect.separator == ';' && sure['.'] == 0 && seen[','] > 0 && seen['.'] == 0;
    dialect.decimalMark = sure[','] > sure['.'] || semicolonsSuggestIt ? ',' : '.';
}

/// Judges by the lines of the commonest length, weighted by their numbers.
void detectNumericColumns(const CsvSample& sample, CsvDialect& dialect)
{
    std::map<std::size_t, std::size_t> weightOfLength;
    for (const auto& cells : sample)
        weightOfLength[cells.size()] += std::count_if(cells.begin(), cells.end(), isNumericCell);
    const std::size_t length =
        std::ranges::max_element(weightOfLength, {}, [](auto entry) { return entry.second; })->first;
    std::vector<std::ptrdiff_t> balance(length);
    for (const auto& cells : sample)
        if (cells.size() == length && std::any_of(cells.begin(), cells.end(), isNumericCell))
            for (std::size_t column = 0; column < length; ++column)
                balance[column] += isNumericCell(cells[column]) ? 2 : cells[column].empty() ? 0 : -1;
    std::vector<bool> numeric(length);
    std::transform(balance.begin(), balance.end(), numeric.begin(), [](auto votes) { return votes > 0; });
    while (!numeric.empty() && !numeric.back())
        numeric.pop_back();
    dialect.numeric = std::move(numeric);
    dialect.width = length;
}

} // namespace

CsvDialect detectCsvDialect(std::span<const CsvRecord> records, std::optional<char> known)
{
    CsvDialect dialect;
    CsvSample sample;
    double best = 0;
    for (const char separator : {'\t', ';', ',', '|', ' '}) {
        if (known.value_or(separator) != separator)
            continue;
        CsvSample candidate = sampleCsv(records, separator);
        if (const double score = separatorScore(candidate, separator);
            score > best &&
            (separator != ' ' || dialect.separator != '\t' || spacesOutdoTabs(candidate, sample))) {
            best = score;
            dialect.separator = separator;
            sample = std::move(candidate);
        }
    }
    if (sample.empty())
        return dialect;
    detectDecimalMark(sample, dialect);
    detectNumericColumns(sample, dialect);
    return dialect;
}

} // namespace pagefit
