#pragma once

#include "io/source/source.h"

/// The arrays that a typed name means. Besides its full name an array answers to its label, to the end of its
/// path, and to MATLAB's name for an element: trial.Y(2).Data. The closest match wins.
namespace pagefit {

/// Before a name, takes that array from every file that holds it.
inline constexpr std::string_view everyFile = "*:";

/// None, the one, or all that are equally close. Throws InputError for the name of an item that was skipped.
[[nodiscard]] Arrays arraysMeant(const Source& source, const std::string& name);

/// Whether the name has a star, and is not that of an array.
[[nodiscard]] bool isPattern(const Source& source, const std::string& name);

/// What "*:A", "u*" or "run*:u" stacks, in the source's order. Throws InputError where that is nothing.
[[nodiscard]] Arrays arraysMatching(const Source& source, const std::string& pattern);

/// By file and then by name, with 2 before 10.
void sortNaturally(Arrays& arrays);

/// For each array of a stack its file, its variable or both: whatever tells it from the others.
[[nodiscard]] std::vector<std::string> stackedNames(const Arrays& stack);

/// Throws InputError for stacks such as u1, u2, u3 and y1, y3, y4.
void requirePairedStacks(const Arrays& first, const Arrays& second);

} // namespace pagefit
