#pragma once

#include "io/formats/elements.h"
#include "io/source/source.h"

namespace pagefit {

/// Numbers that were parsed when their file was opened. A complex one is two doubles.
[[nodiscard]] std::shared_ptr<Array> makeMemoryArray(ArrayInfo info, std::vector<double> numbers);

/// Elements that lie back to back in a file, which is refused unless it holds them all.
/// Sets `complex` and `type` of the description.
[[nodiscard]] std::shared_ptr<Array> makeFileArray(ArrayInfo info, SharedFile file, std::uint64_t offset,
                                                   ElementType type);

/// One complex array from two real ones of the same shape and order.
[[nodiscard]] std::shared_ptr<Array> makeJoinedArray(std::string name, std::shared_ptr<Array> real,
                                                     std::shared_ptr<Array> imaginary);

/// Column-major matrices of one shape as the pages of one array.
[[nodiscard]] std::shared_ptr<Array> makeStackedArray(std::string name,
                                                      std::vector<std::shared_ptr<Array>> pages);

} // namespace pagefit
