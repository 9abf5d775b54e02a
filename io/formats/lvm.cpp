// A LabVIEW measurement file: a header, then segments. Each has a header of its own, or shares the first
// one's. Every line has the same columns, so a channel's settings stand above its values.
#include "compute/response/units.h"
#include "io/files/limits.h"
#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/formats/csv/header.h"
#include "io/formats/csv/table.h"
#include "io/formats/format.h"
#include "io/source/time_units.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace pagefit {
namespace {

constexpr std::string_view lvmMark = "LabVIEW Measurement";

struct LvmSegment {
    std::size_t first = 0; ///< among the channel's values
    double start = 0;      ///< X0
};

struct LvmColumn {
    std::string name;
    std::string unit;
    std::string axisUnit;
    std::string printedStep;
    double step = 0;
    std::size_t samples = 0;         ///< of the first segment
    const LvmColumn* axis = nullptr; ///< the X column to its left
    bool isAxis = false;
    std::vector<double> values;
    std::size_t emptyCells = 0; ///< since the last value. Channels of a segment may differ in length.
    std::vector<LvmSegment> segments;
    std::string problem;
    double scale = 1; ///< from the unit of the segment at hand to that of the first

    [[nodiscard]] bool hasStamps() const { return axis != nullptr && !axis->values.empty(); }
};

class LvmParser {
public:
    LvmParser(const InputFile& file, Source& source) : m_file(file), m_source(source) {}

    /// In the order of their first appearance.
    std::vector<const LvmColumn*> parse(std::string_view text, const Progress& progress)
    {
        text.remove_prefix(std::min(text.find(lvmMark), text.size()));
        m_separator =
            text.size() > lvmMark.size() && (text[lvmMark.size()] == ',' || text[lvmMark.size()] == ';')
                ? text[lvmMark.size()]
                : '\t';
        bool special = false;
        for (std::size_t at = 0; at < text.size();) {
            const std::size_t end = text.find('\n', at);
            if (++m_line % 65536 == 0) {
                progress.report("Reading", static_cast<double>(at) / static_cast<double>(text.size()));
                m_file.requireMemory(text.size() + 3 * m_values * sizeof(double), "reading it");
            }
            if (end == std::string_view::npos) {
                m_source.notes.push_back(
                    fmt::format("Line {} has no end, so it may be cut short, and is not read.", m_line));
                break;
            }
            const std::vector<std::string_view> cells = splitAt(text.substr(at, end - at), m_separator);
            at = end + 1;
            special = cells[0] == "***Start_Special***" || (special && cells[0] != "***End_Special***");
            if (!special && !cells[0].starts_with("***"))
                readLine(cells);
        }
        if (m_gaps > 0)
            m_source.notes.push_back(fmt::format("Empty cells are read as NaN: {} of them.", m_gaps));
        return m_order;
    }

private:
    [[nodiscard]] std::optional<double> numberIn(std::string_view cell) const
    {
        const auto number =
            takeNumber(cell, m_separator != ',' && cell.find(',') != std::string_view::npos ? ',' : '.');
        return cell.empty() ? number : std::nullopt;
    }

    void readLine(const std::vector<std::string_view>& cells)
    {
        if (cells.size() > maxCsvColumns)
            m_file.refuse(
                fmt::format("line {} has more than {} columns. Save fewer channels.", m_line, maxCsvColumns));
        if (cells[0] == "X_Value") {
            startSegment(cells);
        } else if (isAmong(cells[0], {"Channels", "Samples", "Y_Unit_Label", "X_Unit_Label", "X_Dimension",
                                      "X0", "Delta_X"})) {
            m_settings[std::string(cells[0])] = cells;
            m_current.clear();
        } else if (!isAmong(cells[0], {"Notes", "Test_Name", "Test_Numbers", "Test_Series", "UUT_M/N",
                                       "UUT_Name", "UUT_S/N"})) {
            readValues(cells);
        }
    }

    [[nodiscard]] std::string_view setting(const std::string& key, std::size_t column) const
    {
        const auto found = m_settings.find(key);
        return found != m_settings.end() && column < found->second.size() ? found->second[column]
                                                                          : std::string_view();
    }

    void startSegment(const std::vector<std::string_view>& names)
    {
        m_current.clear();
        const LvmColumn* axis = nullptr;
        std::size_t axisIndex = 0;
        std::map<std::string_view, std::size_t> seen;
        for (std::size_t index = 0; index < names.size() && names[index] != "Comment"; ++index) {
            std::string name(names[index]);
            if (name.empty() || ++seen[names[index]] > 1)
                name += fmt::format("#{}", index + 1);
            const auto [entry, isNew] = m_columns.try_emplace(name);
            LvmColumn& column = entry->second;
            if (isNew) {
                const std::string_view axisUnit =
                    setting("X_Dimension", index) == "Frequency" ? "Hz" : setting("X_Unit_Label", index);
                column = {name,
                          std::string(setting("Y_Unit_Label", index)),
                          std::string(axisUnit),
                          std::string(setting("Delta_X", index)),
                          numberIn(setting("Delta_X", index)).value_or(0),
                          parseCount(setting("Samples", index)).value_or(0),
                          axis,
                          names[index] == "X_Value"};
                // An X column holds the times of the channel next to it, and of those that were sampled
                // alike.
                for (const char* key : {"Delta_X", "X0"})
                    if (setting(key, index) != setting(key, axisIndex + 1))
                        column.axis = nullptr;
                m_order.push_back(&column);
            } else if (!column.isAxis && numberIn(setting("Delta_X", index)).value_or(0) != column.step &&
                       column.problem.empty()) {
                column.problem = fmt::format(
                    "its Delta_X changes above line {}. Save each rate in a file of its own", m_line);
            }
            if (!column.isAxis)
                followUnit(column, std::string(setting("Y_Unit_Label", index)));
            if (m_columns.size() > maxCsvColumns)
                m_file.refuse(fmt::format("it has more than {} channels. Save fewer.", maxCsvColumns));
            axis = column.isAxis ? &column : axis;
            axisIndex = column.isAxis ? index : axisIndex;
            column.emptyCells = 0;
            column.segments.push_back({column.values.size(), numberIn(setting("X0", index)).value_or(0)});
            m_current.push_back(&column);
        }
    }

    void followUnit(LvmColumn& column, const std::string& unit)
    {
        const auto scale = unit == column.unit ? 1 : conversion(plainText(unit), plainText(column.unit));
        if (!scale && column.problem.empty())
            column.problem = fmt::format(
                "its unit changes from '{}' to '{}' above line {}. Save each in a file of its own",
                column.unit, unit, m_line);
        column.scale = scale.value_or(1);
        if (const std::string note =
                fmt::format("The segments of {} in {} are converted to {}.", column.name, unit, column.unit);
            column.scale != 1 && m_conversions.insert(note).second)
            m_source.notes.push_back(note);
    }

    void readValues(const std::vector<std::string_view>& cells)
    {
        if (std::ranges::all_of(cells, &std::string_view::empty))
            return;
        for (std::size_t index = 0; index < m_current.size(); ++index) {
            LvmColumn& column = *m_current[index];
            if (index >= cells.size() || cells[index].empty()) {
                ++column.emptyCells;
                continue;
            }
            const auto number = numberIn(cells[index]);
            if (!number && column.problem.empty())
                column.problem =
                    fmt::format("line {}, column {} holds '{}', which is not a number. Enter a number there",
                                m_line, index + 1, plainText(cells[index].substr(0, 40)));
            m_gaps += column.emptyCells;
            m_values += column.emptyCells + 1;
            column.values.insert(column.values.end(), std::exchange(column.emptyCells, 0), std::nan(""));
            column.values.push_back(column.scale * number.value_or(0));
        }
    }

    const InputFile& m_file;
    Source& m_source;
    char m_separator = '\t';
    std::size_t m_line = 0;
    std::size_t m_values = 0;
    std::size_t m_gaps = 0;
    std::map<std::string, std::vector<std::string_view>> m_settings;
    std::map<std::string, LvmColumn> m_columns;
    std::set<std::string> m_conversions;
    std::vector<const LvmColumn*> m_order;
    std::vector<LvmColumn*> m_current; ///< none within a header
};

/// Half the last digit of Delta_X, which has only six decimals unless it has an exponent.
double lvmStepRounding(const LvmColumn& column)
{
    const std::string& text = column.printedStep;
    const std::size_t mark = text.find_first_of(".,");
    return mark != std::string::npos && text.size() - mark == 7 &&
                   text.find_first_of("eE") == std::string::npos
               ? 5e-7
               : 0;
}

/// The samples that do not go on in time from the one before, as where each segment is a capture of its own.
std::vector<std::size_t> lvmBreaks(const LvmColumn& column)
{
    std::vector<std::size_t> breaks;
    const double rounding = lvmStepRounding(column);
    const auto check = [&](std::size_t first, double elapsed, std::size_t steps) {
        const auto count = static_cast<double>(steps);
        if (std::abs(elapsed - count * column.step) > column.step / 2 + (count + 2) * rounding)
            breaks.push_back(first);
    };
    if (column.hasStamps()) {
        const std::vector<double>& times = column.axis->values;
        for (std::size_t first = column.samples; column.samples > 1 && first < times.size();
             first += column.samples)
            check(first, times[first] - times[first - 1], 1);
        return breaks;
    }
    for (std::size_t i = 1; i < column.segments.size(); ++i)
        if (const LvmSegment& before = column.segments[i - 1];
            column.segments[i].first < column.values.size())
            check(column.segments[i].first, column.segments[i].start - before.start,
                  column.segments[i].first - before.first);
    return breaks;
}

/// The number of runs of equal length that the breaks make, or 0.
std::size_t lvmRuns(const LvmColumn& column)
{
    const std::vector<std::size_t> breaks = lvmBreaks(column);
    const std::size_t runs = breaks.size() + 1;
    const std::size_t length = column.values.size() / runs;
    if (runs > 1 && (length < runs || length * runs != column.values.size()))
        return 0;
    for (std::size_t run = 1; run < runs; ++run) {
        if (breaks[run - 1] != run * length)
            return 0;
        // Only the stamps of the first run are checked later.
        if (const double* times = column.hasStamps() ? column.axis->values.data() : nullptr;
            times != nullptr && (column.axis->values.size() != column.values.size() ||
                                 std::abs(times[(run + 1) * length - 1] - times[run * length] -
                                          (times[length - 1] - times[0])) > column.step / 2))
            return 0;
    }
    return runs;
}

/// Without an X column. The starts of segments give more digits than Delta_X does.
void describeLvmStep(const LvmColumn& column, std::size_t runs, double seconds, ArrayInfo& info)
{
    const LvmSegment& last = column.segments.back();
    const bool fromStarts = runs == 1 && last.first > 0 && last.first < column.values.size();
    info.start = column.segments.front().start * seconds;
    info.step = (fromStarts ? (last.start - column.segments.front().start) / static_cast<double>(last.first)
                            : column.step) *
                seconds;
    info.stepName = std::string(fromStarts ? "X0" : "Delta_X");
    info.stepRounding = fromStarts ? 0 : lvmStepRounding(column) * seconds;
}

void listLvmChannel(const LvmColumn& column, const std::shared_ptr<Array>& axis, Source& source)
{
    ArrayInfo info{.name = column.name,
                   .shape = {column.values.size()},
                   .type = "float64",
                   .unit = column.unit,
                   .spectrum = lowerCase(column.axisUnit) == "hz"};
    info.alias = splitUnit(plainText(column.name)).name;
    const std::size_t runs = info.spectrum ? 1 : lvmRuns(column);
    const double seconds = info.spectrum ? 1 : secondsInStepUnit(column.axisUnit, source.notes);
    if (runs == 0 && !column.hasStamps()) {
        source.skipped.push_back({.name = column.name,
                                  .reason = "its segments neither follow each other in time nor are runs of "
                                            "one length. Save each in a file of its own",
                                  .damaged = true});
        return;
    }
    if (runs > 1) {
        info.shape = {column.values.size() / runs, 1, runs};
        info.columnMajor = true;
    }
    if (axis) {
        axis->info.unit = seconds == 1 && !info.spectrum ? "s" : column.axisUnit;
        axis->info.holdsTimes = !info.spectrum;
        info.times = axis;
    } else if (column.step > 0 && std::isfinite(column.step)) {
        describeLvmStep(column, runs, seconds, info);
    }
    source.arrays.push_back(makeMemoryArray(std::move(info), column.values));
}

void listLvm(const SharedFile& file, Source& source, const Progress& progress)
{
    const Buffer<char> text = readCsvText(*file);
    LvmParser parser(*file, source);
    std::map<const LvmColumn*, std::shared_ptr<Array>> axes;
    for (const LvmColumn* column : parser.parse({text.data(), text.size()}, progress)) {
        if (!column->problem.empty())
            source.skipped.push_back({.name = column->name,
                                      .reason = column->problem,
                                      .damaged = true,
                                      .holdsTimes = column->isAxis});
        else if (column->isAxis && !column->values.empty())
            source.arrays.push_back(
                axes[column] = makeMemoryArray(
                    {.name = column->name, .shape = {column->values.size()}, .type = "float64"},
                    column->values));
        else if (!column->values.empty())
            listLvmChannel(*column, axes[column->axis], source);
    }
    if (source.arrays.empty() && source.skipped.empty())
        file->refuse("this LabVIEW file holds no values below a line that starts with X_Value. Record or "
                     "save it again.");
}

} // namespace

extern const Format lvmFormat{
    "LVM", [](const InputFile& file) { return decodedText(narrowText(file.head())).starts_with(lvmMark); },
    listLvm};

} // namespace pagefit
