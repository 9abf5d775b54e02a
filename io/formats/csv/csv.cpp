#include "compute/base/errors.h"
#include "io/files/limits.h"
#include "io/files/paths.h"
#include "io/formats/arrays.h"
#include "io/formats/csv/groups.h"
#include "io/formats/csv/paging.h"
#include "io/formats/csv/records.h"
#include "io/formats/embedded_settings.h"
#include "io/formats/format.h"
#include "io/source/headings.h"

#include <fmt/core.h>

#include <set>

namespace pagefit {
namespace {

using LineOrder = std::shared_ptr<const std::vector<std::size_t>>;

/// Columns side by side, with their lines in the given order or, without one, as they come.
std::shared_ptr<Array> makeTableArray(ArrayInfo info, const std::vector<const CsvColumn*>& chosen,
                                      const LineOrder& order)
{
    std::vector<CsvColumn> columns;
    for (const CsvColumn* column : chosen) {
        columns.push_back(*column);
        info.complex = info.complex || column->imaginary;
        info.columns.push_back(column->channel);
    }
    if (std::ranges::count(info.columns, info.columns.front().unit, &Channel::unit) == std::ssize(columns))
        info.unit = info.columns.front().unit;
    info.type = info.complex ? "complex128" : "float64";
    return makeArray(std::move(info),
                     [columns, order]<class Value>(std::size_t first, std::span<Value> values) {
                         std::size_t place = first / columns.size();
                         auto column = columns.begin() + static_cast<std::ptrdiff_t>(first % columns.size());
                         for (Value& value : values) {
                             const std::size_t line = order ? (*order)[place] : place;
                             value = (*column->real)[line];
                             if constexpr (std::is_same_v<Value, Complex>)
                                 value.imag(column->imaginary ? (*column->imaginary)[line] : 0);
                             if (++column == columns.end()) {
                                 column = columns.begin();
                                 ++place;
                             }
                         }
                     });
}

/// A column whose value holds for stretches of one length may number pages, under a name that we do not know.
const CsvColumn* unknownPageColumn(const CsvTable& table, const std::vector<CsvGroup>& groups)
{
    std::set<const CsvColumn*> sides;
    for (const CsvGroup& group : groups)
        if (group.isSide())
            sides.insert(group.columns.begin(), group.columns.end());
    for (const CsvColumn& column : table.columns) {
        if (!column.real || sides.contains(&column))
            continue;
        const Buffer<double>& values = *column.real;
        const std::size_t stretch =
            std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) - values.begin() + 1;
        bool holds = stretch > 1 && stretch < values.size();
        for (std::size_t i = 0; holds && i < values.size(); ++i)
            holds = values[i] == values[i - i % stretch];
        if (holds)
            return &column;
    }
    return nullptr;
}

class CsvLister {
public:
    CsvLister(const CsvTable& table, Source& source)
        : m_table(table), m_source(source), m_keys(findCsvKeys(table)), m_groups(groupCsvColumns(table))
    {
    }

    void list()
    {
        const bool hasSides =
            std::count_if(m_groups.begin(), m_groups.end(), std::mem_fn(&CsvGroup::isSide)) == 2;
        const bool hasKey = m_keys.page != nullptr || m_keys.frequency != nullptr || m_keys.row != nullptr;
        // A table with a time column is a recording, unless it plainly holds pages.
        if (m_keys.time != nullptr ? !(hasSides && hasKey) : !hasSides && !hasKey)
            return listColumns();
        try {
            const bool named = m_keys.page != nullptr || m_keys.frequency != nullptr;
            if (const CsvColumn* unknown = named ? nullptr : unknownPageColumn(m_table, m_groups))
                throw InputError(
                    fmt::format("column {} may tell pages apart. Name it page or frequency if it does, and "
                                "delete it if not",
                                unknown->channel.name));
            listPages(arrangeCsvLines(m_table, m_keys));
        } catch (const InputError& error) {
            for (const char* side : {"A", "B"})
                m_source.skipped.push_back({side, error.what()});
            // The columns may still be the channels of a recording.
            if (!hasSides)
                listColumns();
        }
    }

private:
    void add(const std::string& name, std::vector<std::size_t> shape,
             const std::vector<const CsvColumn*>& columns, const LineOrder& order)
    {
        const ArrayInfo info{.name = name, .shape = std::move(shape), .layoutKnown = order != nullptr};
        m_source.arrays.push_back(makeTableArray(info, columns, order));
    }

    void addColumn(const CsvColumn& column, std::vector<std::size_t> shape, const LineOrder& order)
    {
        if (column.real) {
            add(column.channel.name, std::move(shape), {&column}, order);
            m_source.arrays.back()->info.alias = column.alias;
        } else if (!column.isText || column.hasBadTime || !column.channel.name.starts_with('#')) {
            m_source.skipped.push_back({.name = column.channel.name,
                                        .reason = column.problem,
                                        .damaged = !column.isText || column.hasBadTime,
                                        .holdsTimes = column.hasBadTime});
        }
    }

    void listColumns()
    {
        for (const CsvColumn& column : m_table.columns) {
            addColumn(column.seconds ? CsvColumn{{column.channel.name, "s"}, column.seconds} : column,
                      {m_table.lines.size()}, nullptr);
            if (column.seconds)
                m_source.arrays.back()->info.holdsTimes = true;
        }
        // An oscilloscope's file for one channel names it only in the settings.
        if (!m_table.hasHeader && !m_table.source.name.empty() && !m_source.arrays.empty()) {
            ArrayInfo& last = m_source.arrays.back()->info;
            last.columns = {m_table.source};
            last.label = m_table.source.name;
            last.unit = m_table.source.unit;
        }
    }

    void listPages(CsvPaging paging)
    {
        const auto order = std::make_shared<const std::vector<std::size_t>>(std::move(paging.order));
        std::set<std::string> groupNames;
        for (const CsvGroup& group : m_groups) {
            groupNames.insert(group.name);
            if (group.problem.empty())
                add(group.name, {paging.pages, paging.rows, group.columns.size()}, group.columns, order);
            else
                m_source.skipped.push_back({group.name, group.problem});
        }
        if (const CsvColumn* axis = m_keys.frequency)
            m_source.arrays.push_back(makeMemoryArray({.name = axis->channel.name,
                                                       .shape = {paging.pages},
                                                       .type = "float64",
                                                       .unit = axis->channel.unit},
                                                      std::move(paging.axis)));
        for (const CsvColumn& column : m_table.columns)
            if (&column != m_keys.page && &column != m_keys.frequency && &column != m_keys.row &&
                !groupNames.contains(column.channel.name))
                addColumn(column, {paging.pages, paging.rows, 1}, order);
    }

    const CsvTable& m_table;
    Source& m_source;
    CsvKeys m_keys;
    std::vector<CsvGroup> m_groups;
};

void listCsvMatrix(const std::string& name, const CsvTable& table, Source& source)
{
    std::vector<const CsvColumn*> columns;
    for (const CsvColumn& column : table.columns) {
        if (column.real) {
            columns.push_back(&column);
        } else if (!column.isText) {
            source.skipped.push_back({name, column.problem});
            return;
        }
    }
    if (columns.empty())
        return;
    auto matrix = makeTableArray(ArrayInfo{.name = name, .shape = {table.lines.size(), columns.size()}},
                                 columns, nullptr);
    matrix->info.columns.clear();
    source.arrays.push_back(std::move(matrix));
}

void listCsvColumns(const InputFile& file, const CsvTable& table, Source& source)
{
    std::set<std::string> taken;
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
        const CsvColumn& column = table.columns[index];
        if (column.isText && readHeading(column.heading).quantity == Quantity::Unknown)
            continue;
        ArrayInfo info{.name = column.heading,
                       .shape = {table.lines.size()},
                       .label = column.heading,
                       .alias = fmt::format("#{}", index + 1),
                       .table = ""};
        if (info.name.empty() || !taken.insert(info.name).second)
            info.name += info.alias;
        const std::string refusal = fmt::format("{}: {}.", pathText(file.path()), column.problem);
        source.columns.push_back(column.real
                                     ? makeTableArray(info, {&column}, nullptr)
                                     : makeArray(info, [refusal](std::size_t /*first*/, auto /*values*/) {
                                           throw InputError(refusal);
                                       }));
        source.columns.back()->info.columns = {column.channel};
        // The heading has it.
        source.columns.back()->info.unit.clear();
    }
}

void listCsvTable(const InputFile& file, CsvTable table, const std::string& matrixName, Source& source)
{
    source.notes.insert(source.notes.end(), table.notes.begin(), table.notes.end());
    source.rates = table.rates;
    source.skipped.insert(source.skipped.end(), table.conditions.begin(), table.conditions.end());
    std::erase_if(table.columns,
                  [&](const CsvColumn& column) { return takeEmbeddedSettings(column.channel.name, source); });
    listCsvColumns(file, table, source);
    joinCsvParts(table);
    CsvLister(table, source).list();
    if (!table.hasHeader)
        listCsvMatrix(matrixName, table, source);
}

void listCsvFile(const SharedFile& file, Source& source, const Progress& progress)
{
    const Buffer<char> text = readCsvText(*file);
    listCsvText(*file, {text.data(), text.size()}, {}, pathText(file->path().stem()), source, progress);
}

} // namespace

void listCsvText(const InputFile& file, std::string_view text, std::optional<char> separator,
                 const std::string& matrixName, Source& source, const Progress& progress)
{
    std::vector<CsvRecord> emptyLines;
    std::vector<CsvSection> sections =
        findCsvSections(splitCsvRecords(file, text, emptyLines), separator, source.notes);
    if (sections.size() == 1)
        return listCsvTable(file, readCsvTable(file, std::move(sections[0]), emptyLines, progress),
                            matrixName, source);
    for (std::size_t index = 0; index < sections.size(); ++index) {
        const std::string name = fmt::format("table{}", index + 1);
        listOrSkip(file, source, name, [&] {
            Source table;
            listCsvTable(file, readCsvTable(file, std::move(sections[index]), emptyLines, progress), name,
                         table);
            for (std::string& note : table.notes)
                note = fmt::format("In {}: {}", name, note);
            addScoped(std::move(table), name + '/', name, source);
        });
        if (source.columns.size() > maxListed)
            refuseAsTooMany(file);
    }
}

void addScoped(Source part, const std::string& scope, const std::string& kept, Source& source)
{
    const auto addScope = [&](std::string& name) { name.insert(0, name != kept ? scope : ""); };
    for (const auto& array : part.arrays)
        addScope(source.arrays.emplace_back(array)->info.name);
    for (const auto& column : part.columns) {
        source.columns.emplace_back(column)->info.name.insert(0, scope);
        column->info.table = scope + column->info.table.value_or("");
    }
    for (SkippedItem& item : part.skipped)
        addScope(source.skipped.emplace_back(std::move(item)).name);
    for (StatedRate& rate : part.rates)
        addScope(source.rates.emplace_back(std::move(rate)).name);
    source.notes.insert(source.notes.end(), part.notes.begin(), part.notes.end());
}

extern const Format csvFormat{"CSV", [](const InputFile& file) { return looksLikeText(file.head()); },
                              listCsvFile};

} // namespace pagefit
