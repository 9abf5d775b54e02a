#pragma once

#include "io/import/pages/roles.h"

/// Files or variables that each hold some experiments, as one array of pages.
namespace pagefit {

/// The arrays that a pattern such as "*:A" or "A*" matches, one below the other in natural order. The result
/// has the pattern as its name. Throws InputError where they differ in their pages, columns, units or
/// frequencies.
[[nodiscard]] std::shared_ptr<Array> stackRows(const Source& source, const std::string& pattern,
                                               const ArrayChoice& choice);

/// The same for each name that most files hold, where that can be done.
[[nodiscard]] Arrays stacksOfAllFiles(const Source& source);

[[nodiscard]] bool isRowStack(const Array& array);

/// The file or variable of each row. Null unless the array is a stack.
[[nodiscard]] std::shared_ptr<const Provenance> provenanceOfRows(const Array& array);

} // namespace pagefit
