#pragma once

#include "io/analysis/analysis.h"

/// The user's settings that apply to pages from a file and from a recording alike.
namespace pagefit {

/// The chosen pages in order, each once. Throws InputError for a page that does not exist.
[[nodiscard]] std::vector<PageRange> chosenPages(const std::vector<NumberRange>& ranges, std::size_t pages);

/// Drops all other pages from a batch in memory.
void keepPages(Batch& batch, const std::vector<PageRange>& ranges);

/// Throws InputError unless there is no gain, or a finite one other than 0 for each column. `side` is 'A' or
/// 'B'.
void checkGains(const std::vector<double>& gains, std::size_t columns, char side);

/// Multiplies each column of whole pages by its gain.
void applyGains(const std::vector<double>& gains, std::size_t rows, std::span<Complex> pages);
void applyGains(const std::vector<double>& gains, std::size_t rows, std::span<double> pages);

/// Keeps the chosen pages of a batch, and applies the gains. Where there are any, it must own its pages.
void adjustBatch(const ImportSettings& settings, Batch& batch);

void applyTypedNames(const ImportSettings& settings, Batch& batch);

} // namespace pagefit
