#pragma once

#include "io/import/pages/roles.h"

/// Julia and Fortran write HDF5 with the axes reversed, and leave no mark of it. Pages of m×n then look like
/// n×m.
namespace pagefit {

/// For "/A_reversed", the array /A as a column-major writer saw it. Null for any other name.
[[nodiscard]] std::shared_ptr<Array> findReversed(const Source& source, const std::string& name);

/// Both sides reversed, if as they are stored they have more columns than rows, and the same number of
/// columns.
[[nodiscard]] std::optional<Sides> plausiblyReversed(const Source& source, const Sides& sides,
                                                     const ArrayChoice& choice);

} // namespace pagefit
