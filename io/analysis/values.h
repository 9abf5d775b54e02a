#pragma once

#include "io/analysis/analysis.h"

/// The values of options. Each function takes all of the text or throws InputError with an example.
namespace pagefit {

/// "a,b[1,3],c": commas inside brackets or quotes do not part names.
[[nodiscard]] std::vector<std::string> parseList(const std::string& text);

/// A finite number with a decimal point.
[[nodiscard]] double parseReal(std::string_view text);

[[nodiscard]] std::size_t parseWhole(const std::string& text, std::size_t least = 1);

/// "1,5-7"
[[nodiscard]] std::vector<NumberRange> parseRanges(const std::string& text);
/// "1, 5-7"
[[nodiscard]] std::string rangesText(const std::vector<NumberRange>& ranges);

/// "20:800"
[[nodiscard]] Band parseBand(const std::string& text);

/// "1,5-7" as indices from 0
[[nodiscard]] std::set<std::size_t> parseRows(const std::string& text);

/// "120:0.02", or only the hertz
[[nodiscard]] PoleGuess parsePole(const std::string& text);

/// "512M", "1.5G", or plain bytes. The prefixes are powers of 1024.
[[nodiscard]] std::size_t parseBytes(const std::string& text);

/// "60x2x2x60001"
[[nodiscard]] Shape parseShape(const std::string& text);

/// Throws InputError for pages that pagefit cannot take, or that this machine cannot hold.
void requireFeasible(Shape shape, bool toeplitz = false);

} // namespace pagefit
