#pragma once

#include "io/formats/workspace.h"

/// The classes of MATLAB whose objects hold measurements.
namespace pagefit {

/// Whether a variable of this class is read.
[[nodiscard]] bool isMeasuredClass(std::string_view className);
/// Whether it is read as a property of such an object.
[[nodiscard]] bool isHelperClass(std::string_view className);

/// Turns a struct of what an object stores into one of what MATLAB shows of it.
[[nodiscard]] Variable asShown(const Variable& stored);

} // namespace pagefit
