#include "io/results/writers/csv_writer.h"

#include "compute/base/parallel.h"
#include "compute/response/bands.h"
#include "io/analysis/number_ranges.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ostream>

namespace pagefit {
namespace {

bool leavesRowsOut(const Fit& fit)
{
    return !fit.options.excludedRows.empty() || fit.options.outliers == OutlierMode::Reject;
}

/// Entries of X row by row, as they are read aloud.
void forEachEntryOfX(Shape shape, const auto& visit)
{
    for (std::size_t column = 0; column < shape.columns; ++column)
        for (std::size_t output = 0; output < shape.outputs; ++output)
            visit(column, output);
}

std::string resultHeaderLine(const Results& results, CsvStyle style)
{
    const Fit& fit = results.fit;
    std::string line = "page,axis,status,excited,rank,cond,backward_error,digits,";
    for (std::size_t output = 1; output <= fit.shape.outputs; ++output)
        line += fmt::format("relres_{},", output);
    forEachEntryOfX(fit.shape, [&](std::size_t column, std::size_t output) {
        line += fmt::format("X_{0}_{1}_re,X_{0}_{1}_im,", column + 1, output + 1);
    });
    forEachEntryOfX(fit.shape, [&](std::size_t column, std::size_t output) {
        line += fmt::format("stderr_{}_{},", column + 1, output + 1);
    });
    for (const ExtraResult& extra : results.extras)
        for (std::size_t output = 1; output <= (extra.perOutput ? fit.shape.outputs : 1); ++output)
            line += extra.perOutput ? fmt::format("{}_{},", extra.name, output) : extra.name + ',';
    if (leavesRowsOut(fit))
        line += "rows_left_out,";
    if (!fit.outlier.empty())
        line += "outlier_rows,";
    forEachEntryOfX(fit.shape, [&](std::size_t column, std::size_t output) {
        line += fmt::format("radius_{}_{},", column + 1, output + 1);
    });
    std::ranges::replace(line, ',', csvSeparatorOf(style));
    endCsvLine(line);
    return line;
}

/// As "[2 5:7]", which MATLAB can evaluate, and which a spreadsheet takes neither for a date nor a number.
void appendRowList(std::string& line, std::size_t rows, CsvStyle style, const auto& isListed)
{
    std::vector<std::size_t> listed;
    for (std::size_t row = 0; row < rows; ++row)
        if (isListed(row))
            listed.push_back(row);
    line.append("[").append(rangesText(numberRanges(listed), " ", ':')).append("]") += csvSeparatorOf(style);
}

void appendResultLine(std::string& line, const Results& results, std::size_t page, CsvStyle style)
{
    const Fit& fit = results.fit;
    const Shape shape = fit.shape;
    const auto whole = [&](auto value) { line.append(std::to_string(value)) += csvSeparatorOf(style); };
    const auto number = [&](double value) { appendCsvNumber(line, value, style); };
    whole(results.batch.pageNumbers[page]);
    number(results.batch.axis[page]);
    whole(static_cast<int>(fit.status[page]));
    whole(fit.excited[page]);
    whole(fit.rank[page]);
    number(fit.cond[page]);
    number(fit.backwardError[page]);
    number(fit.digits(page));
    for (std::size_t output = 0; output < shape.outputs; ++output)
        number(fit.relres[page * shape.outputs + output]);
    forEachEntryOfX(shape, [&](std::size_t column, std::size_t output) {
        number(fit.x[fit.entry(page, column, output)].real());
        number(fit.x[fit.entry(page, column, output)].imag());
    });
    forEachEntryOfX(shape, [&](std::size_t column, std::size_t output) {
        number(fit.standardError[fit.entry(page, column, output)]);
    });
    for (const ExtraResult& extra : results.extras) {
        const std::size_t count = extra.perOutput ? shape.outputs : 1;
        std::ranges::for_each(extra.values.subspan(page * count, count), number);
    }
    if (leavesRowsOut(fit))
        appendRowList(line, shape.rows, style, [&](std::size_t row) { return !fit.usesRow(page, row); });
    if (!fit.outlier.empty())
        appendRowList(line, shape.rows, style,
                      [&](std::size_t row) { return fit.outlier[page * shape.rows + row] != 0; });
    forEachEntryOfX(shape, [&](std::size_t column, std::size_t output) {
        number(confidenceRadius(fit, page, column, output));
    });
    endCsvLine(line);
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

void writeCsv(std::ostream& stream, const Results& results, CsvStyle style, const Progress& progress)
{
    stream << resultHeaderLine(results, style);
    const Shape shape = results.fit.shape;
    constexpr std::size_t numbersPerPiece = 4096;
    const std::size_t pagesPerPiece = 1 + numbersPerPiece / (8 + 3 * shape.columns * shape.outputs);
    // The threads format a round of pieces, which are then written in order.
    std::vector<std::string> pieces(8 * threadCount());
    for (std::size_t first = 0; first < shape.pages; first += pieces.size() * pagesPerPiece) {
        progress.report("Writing CSV", static_cast<double>(first) / static_cast<double>(shape.pages));
        parallelFor(pieces.size(), 1, [&](std::size_t begin, std::size_t end) {
            for (std::size_t piece = begin; piece < end; ++piece) {
                // A local string keeps the threads off each other's cache lines.
                std::string text = std::move(pieces[piece]);
                text.clear();
                const std::size_t start = first + piece * pagesPerPiece;
                for (std::size_t page = start; page < std::min(start + pagesPerPiece, shape.pages); ++page)
                    appendResultLine(text, results, page, style);
                pieces[piece] = std::move(text);
            }
        });
        for (const std::string& piece : pieces)
            stream << piece;
    }
}

} // namespace pagefit
