#pragma once

#include "compute/pages/shape.h"

#include <string_view>

namespace pagefit {

struct CsvCell {
    enum class Kind {
        Number,
        /// "1,234" where the decimal mark is a point, or the reverse. The value takes the mark for thousands.
        Ambiguous,
        Missing, ///< empty, or a word such as NA
        Text,
    };

    Kind kind = Kind::Text;
    Complex value;

    [[nodiscard]] bool isNumeric() const { return kind == Kind::Number || kind == Kind::Ambiguous; }
};

/// Reads a real number or a complex literal such as 1+2i or (1+2j), whatever the locale.
[[nodiscard]] CsvCell parseCsvCell(std::string_view text, char decimalMark);

} // namespace pagefit
