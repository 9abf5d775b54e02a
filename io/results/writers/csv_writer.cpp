#include "io/results/writers/csv_writer.h"

#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "io/formats/embedded_settings.h"
#include "io/results/contents/contents.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ostream>

namespace pagefit {
namespace {

/// Some neighbouring columns.
struct CsvColumns {
    std::vector<std::string> names;
    std::function<void(std::string& line, std::size_t page)> append;
};

/// A matrix goes row by row, as it is read aloud.
template <class T>
CsvColumns columnsOf(const DatasetArray& array, std::span<const T> values, CsvStyle style)
{
    const std::size_t count = array.perPage();
    const std::size_t rows = array.pageShape.empty() ? 1 : array.pageShape.front();
    std::vector<std::string> names;
    std::vector<std::size_t> places;
    for (std::size_t row = 0; row < rows; ++row)
        for (std::size_t column = 0; column < count / rows; ++column) {
            places.push_back(column * rows + row);
            const std::array spellings{array.name, fmt::format("{}_{}", array.name, row + 1),
                                       fmt::format("{}_{}_{}", array.name, row + 1, column + 1)};
            const std::string& name = spellings.at(array.pageShape.size());
            if constexpr (std::is_same_v<T, Complex>)
                names.insert(names.end(), {name + "_re", name + "_im"});
            else
                names.push_back(name);
        }
    return {names, [=](std::string& line, std::size_t page) {
                for (const std::size_t place : places) {
                    const T value = values[page * count + place];
                    if constexpr (std::is_same_v<T, Complex>) {
                        appendCsvNumber(line, value.real(), style);
                        appendCsvNumber(line, value.imag(), style);
                    } else if constexpr (std::is_floating_point_v<T>) {
                        appendCsvNumber(line, value, style);
                    } else {
                        line.append(std::to_string(static_cast<std::int64_t>(value))) +=
                            csvSeparatorOf(style);
                    }
                }
            }};
}

/// As "[2 5:7]", which MATLAB can evaluate, and which a spreadsheet takes neither for a date nor a number.
CsvColumns rowList(const char* name, std::size_t rows, CsvStyle style, auto isListed)
{
    return {{name}, [=](std::string& line, std::size_t page) {
                std::set<std::size_t> listed;
                for (std::size_t row = 0; row < rows; ++row)
                    if (isListed(page, row))
                        listed.insert(listed.end(), row);
                std::string text = numbersText(listed, " ");
                std::ranges::replace(text, '-', ':');
                line += '[' + text + ']' + csvSeparatorOf(style);
            }};
}

std::vector<CsvColumns> resultColumns(const Outcome& outcome, const Dataset& dataset, CsvStyle style)
{
    std::vector<CsvColumns> columns;
    const auto add = [&](std::initializer_list<std::string_view> names) {
        for (const std::string_view name : names)
            if (const auto array = std::ranges::find(dataset.arrays, name, &DatasetArray::name);
                array != dataset.arrays.end())
                columns.push_back(
                    std::visit([&](auto values) { return columnsOf(*array, values, style); }, array->values));
    };
    add({"page", "axis", "status", "excited", "rank", "cond", "backward_error", "digits", "relres", "X",
         "stderr"});
    for (const ExtraResult& extra : outcome.extras)
        add({extra.name});
    const Fit* fit = outcome.fit.get();
    if (fit != nullptr &&
        (!fit->options.excludedRows.empty() || fit->options.outliers == OutlierMode::Reject))
        columns.push_back(
            rowList("rows_left_out", fit->shape.rows, style,
                    [fit](std::size_t page, std::size_t row) { return !fit->usesRow(page, row); }));
    if (fit != nullptr && !fit->outlier.empty())
        columns.push_back(
            rowList("outlier_rows", fit->shape.rows, style, [fit](std::size_t page, std::size_t row) {
                return fit->outlier[page * fit->shape.rows + row] != 0;
            }));
    add({"radius", "sensitivity", "sensitivity_stderr", "sensitivity_radius", "sensitivity_singular"});
    // A name is the one place for text that leaves every line a page, and every cell a number.
    constexpr std::size_t spreadsheetCell = 32'000;
    for (const std::string& name : embeddedSettings(jsonText(storedJson(outcome), false), spreadsheetCell))
        columns.push_back(
            {{name}, [style](std::string& line, std::size_t) { appendCsvNumber(line, 0, style); }});
    return columns;
}

void writeColumns(std::ostream& stream, const std::vector<CsvColumns>& columns, std::size_t pages,
                  CsvStyle style, const Progress& progress)
{
    std::string header;
    for (const CsvColumns& some : columns)
        for (const std::string& name : some.names)
            header.append(name) += csvSeparatorOf(style);
    endCsvLine(header);
    stream << header;
    constexpr std::size_t numbersPerPiece = 4096;
    const std::size_t pagesPerPiece = 1 + numbersPerPiece / std::ranges::count(header, csvSeparatorOf(style));
    // The threads format a round of pieces, which are then written in order.
    std::vector<std::string> pieces(8 * threadCount());
    for (std::size_t first = 0; first < pages; first += pieces.size() * pagesPerPiece) {
        progress.report("Writing CSV", static_cast<double>(first) / static_cast<double>(pages));
        parallelFor(pieces.size(), 1, [&](std::size_t begin, std::size_t end) {
            for (std::size_t piece = begin; piece < end; ++piece) {
                // A local string keeps the threads off each other's cache lines.
                std::string text = std::move(pieces[piece]);
                text.clear();
                const std::size_t start = first + piece * pagesPerPiece;
                for (std::size_t page = start; page < std::min(start + pagesPerPiece, pages); ++page) {
                    for (const CsvColumns& some : columns)
                        some.append(text, page);
                    endCsvLine(text);
                }
                pieces[piece] = std::move(text);
            }
        });
        for (const std::string& piece : pieces)
            stream << piece;
    }
}

} // namespace

void appendCsvNumber(std::string& line, double value, CsvStyle style)
{
    if (std::isfinite(value)) {
        std::array<char, 32> text;
        char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
        if (style == CsvStyle::SemicolonAndComma)
            std::replace(text.data(), end, '.', ',');
        line.append(text.data(), static_cast<std::size_t>(end - text.data()));
    } else {
        line += std::isnan(value) ? "NaN" : value > 0 ? "Inf" : "-Inf";
    }
    line += csvSeparatorOf(style);
}

void appendCsvText(std::string& line, std::string_view text, CsvStyle style)
{
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    const bool formula = start != std::string_view::npos &&
                         std::string_view("=+-@").find(text[start]) != std::string_view::npos;
    line += formula ? "\"'" : "\"";
    for (const char letter : text)
        line.append(letter == '"' ? 2 : 1, letter);
    line.append("\"") += csvSeparatorOf(style);
}

void endCsvLine(std::string& line)
{
    line.back() = '\n';
}

void writeCsv(std::ostream& stream, const Outcome& outcome, CsvStyle style, const Progress& progress)
{
    const Dataset dataset = resultDataset(outcome);
    writeColumns(stream, resultColumns(outcome, dataset, style), outcome.response.hertz.size(), style,
                 progress);
}

void writeCsv(std::ostream& stream, const std::vector<DatasetArray>& arrays, CsvStyle style,
              const Progress& progress)
{
    std::vector<CsvColumns> columns(arrays.size());
    for (std::size_t index = 0; index < arrays.size(); ++index)
        columns[index] = std::visit([&](auto values) { return columnsOf(arrays[index], values, style); },
                                    arrays[index].values);
    writeColumns(stream, columns, arrays.front().pages(), style, progress);
}

void writeModesCsv(std::ostream& stream, const Outcome& outcome, CsvStyle style)
{
    std::string text;
    for (const char* name : {"mode", "frequency", "frequency_stderr", "damping", "damping_stderr", "pole_re",
                             "pole_im", "rank", "remark"})
        appendCsvText(text, name, style);
    for (const auto& [word, channels] :
         {std::pair{"shape", &outcome.response.outputs}, {"participation", &outcome.response.inputs}})
        for (const Channel& channel : *channels)
            for (const char* part : {"re", "im"})
                appendCsvText(text, fmt::format("{}_{}_{}", word, channel.name, part), style);
    for (const char* name : {"physical", "frequency_scatter"})
        appendCsvText(text, name, style);
    endCsvLine(text);
    double number = 0;
    for (const Mode& mode : outcome.model->modes) {
        for (const double value : {++number, mode.frequency, mode.frequencyError, mode.damping,
                                   mode.dampingError, mode.pole.real(), mode.pole.imag(), 1.0})
            appendCsvNumber(text, value, style);
        appendCsvText(text, mode.remark(), style);
        for (const std::vector<Complex>* values : {&mode.shape, &mode.participation})
            for (const Complex value : *values) {
                appendCsvNumber(text, value.real(), style);
                appendCsvNumber(text, value.imag(), style);
            }
        for (const double value : {mode.isPhysical() ? 1.0 : 0.0, mode.scatter})
            appendCsvNumber(text, value, style);
        endCsvLine(text);
    }
    stream << text;
}

} // namespace pagefit
