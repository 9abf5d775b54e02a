#pragma once

#include "io/files/input_file.h"
#include "tests/io/recording_files.h"

/// Builds MAT files.
namespace pagefit {

/// A matrix element of a MAT file, once it is given a name.
using MatValue = std::function<std::string(const std::string& name)>;
using MatFields = std::vector<std::pair<std::string, MatValue>>;

inline std::string matElement(int type, const std::string& bytes)
{
    return ByteWriter().add(type).text(bytes).raw(std::string((8 - bytes.size() % 8) % 8, '\0')).bytes;
}

inline MatValue matMatrix(int matClass, std::size_t rows, std::size_t columns, const std::string& contents)
{
    return [=](const std::string& name) {
        return matElement(
            14, matElement(6, ByteWriter().add(matClass, 0).bytes) +
                    matElement(5, ByteWriter().add(static_cast<int>(rows), static_cast<int>(columns)).bytes) +
                    matElement(1, name) + contents);
    };
}

inline MatValue matNumbers(const std::vector<double>& values, std::size_t rows = 1)
{
    return matMatrix(6, rows, values.size() / rows,
                     matElement(9, std::string(asText(std::as_bytes(std::span(values))))));
}

inline MatValue matText(const std::string& text, std::size_t rows = 1)
{
    return matMatrix(4, rows, QString::fromStdString(text).size() / rows, matElement(16, text));
}

inline MatValue matCell(const MatValue& only)
{
    return matMatrix(1, 1, 1, only(""));
}

inline MatValue matStructs(const std::vector<MatFields>& elements, const std::string& className = {})
{
    std::string names;
    std::string values;
    for (const auto& field : elements.front())
        names += field.first + std::string(32 - field.first.size(), '\0');
    for (const MatFields& element : elements)
        for (const auto& field : element)
            values += field.second("");
    return matMatrix(className.empty() ? 2 : 3, 1, elements.size(),
                     (className.empty() ? "" : matElement(1, className)) +
                         matElement(5, ByteWriter().add(32).bytes) + matElement(1, names) + values);
}

inline MatValue matStruct(const MatFields& fields)
{
    return matStructs({fields});
}

inline std::string matFile(const MatFields& variables)
{
    std::string bytes = std::string(124, ' ') + std::string("\0\1IM", 4);
    for (const auto& [name, value] : variables)
        bytes += value(name);
    return bytes;
}

} // namespace pagefit
