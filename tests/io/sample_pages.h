#pragma once

#include "io/files/input_file.h"
#include "io/formats/open_source.h"
#include "io/import/import.h"
#include "tests/support/scratch_folder.h"

#include <fmt/ranges.h>

/// The problem that the files in tests/io/samples hold, and files of it that tests write themselves.
namespace pagefit {

inline constexpr Shape sampleShape{.rows = 4, .columns = 2, .outputs = 3, .pages = 5};

/// These count from 1. Every value says where it belongs, and is exact in single precision.
inline Complex sampleA(double page, double row, double column)
{
    return {100 * page + 10 * row + column, (page - row + 2 * column) / 2};
}

inline Complex sampleB(double page, double row, double column)
{
    return {100 * page - 10 * row - column, (page + row * column) / 4};
}

inline std::filesystem::path sampleFile(const std::string& name)
{
    return checkoutFile("tests/io/samples/" + name);
}

inline std::string bytesOfFile(const std::filesystem::path& path)
{
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
}

/// The first place where a batch differs from the formulas; empty where it does not.
inline QString differenceFromSample(const Batch& batch, Shape shape = sampleShape)
{
    if (batch.shape != shape)
        return QString::fromStdString("the shape is " + shapeText(batch.shape));
    for (std::size_t page = 0; page < shape.pages; ++page)
        for (std::size_t row = 0; row < shape.rows; ++row)
            for (std::size_t column = 0; column < std::max(shape.columns, shape.outputs); ++column) {
                const std::size_t number = batch.pageNumbers[page];
                if ((column < shape.columns &&
                     batch.input(page, row, column) != sampleA(number, row + 1, column + 1)) ||
                    (column < shape.outputs &&
                     batch.measured(page, row, column) != sampleB(number, row + 1, column + 1)))
                    return QString("page %1, row %2, column %3").arg(number).arg(row + 1).arg(column + 1);
            }
    return {};
}

inline Input importFile(const std::filesystem::path& path, const ImportSettings& settings = {})
{
    return importBatch(openSource({path}), settings);
}

/// The message with which a file is refused; empty where it is imported.
inline QString refusalOfFile(const std::filesystem::path& path, const ImportSettings& settings = {})
{
    try {
        importFile(path, settings);
    } catch (const InputError& error) {
        return error.what();
    }
    return {};
}

/// An NPY file of complex doubles in row-major order. Without values, only its header.
inline std::string npyBytes(const std::vector<std::size_t>& shape, std::span<const Complex> values)
{
    const std::string header =
        fmt::format("{{'descr': '<c16', 'fortran_order': False, 'shape': ({},), }}", fmt::join(shape, ", "));
    return std::string("\x93NUMPY\1\0\x76\0", 10) + fmt::format("{:117}\n", header) +
           std::string(asText(std::as_bytes(values)));
}

/// One side of the sample at any size, as an NPY file.
inline std::string sampleNpy(Complex (*value)(double, double, double), std::size_t pages, std::size_t rows,
                             std::size_t columns, Layout layout = Layout::PagesFirst)
{
    const bool first = layout == Layout::PagesFirst;
    std::vector<Complex> values(pages * rows * columns);
    for (std::size_t page = 0; page < pages; ++page)
        for (std::size_t cell = 0; cell < rows * columns; ++cell) {
            const std::size_t row = cell / columns;
            values[first ? page * rows * columns + cell : cell * pages + page] =
                value(page + 1, row + 1, cell % columns + 1);
        }
    return npyBytes(first ? std::vector{pages, rows, columns} : std::vector{rows, columns, pages}, values);
}

} // namespace pagefit

#define VERIFY_CONTAINS(text, part)                                                                          \
    do {                                                                                                     \
        const QString whole = (text);                                                                        \
        QVERIFY2(whole.contains(part), qPrintable("The text is: " + whole));                                 \
    } while (false)
