#pragma once

#include "io/source/source.h"

/// The settings of a result in a text format, as words "settings=%7B%22pagefit_version..." that no reader of
/// CSV or UFF splits. Their ends, joined and decoded as a URL is, are the JSON.
namespace pagefit {

[[nodiscard]] std::vector<std::string> embeddedSettings(std::string_view json, std::size_t longestWord);

/// Adds to the source's text "settings", if it is such a word.
bool takeEmbeddedSettings(std::string_view word, Source& source);

} // namespace pagefit
