#pragma once

#include <string>

namespace pagefit {

/// The units of length and force that dataset 164 sets. Both are empty in a file without one.
struct UffUnits {
    std::string length;
    std::string force;

    /// From the factors that divide the file's values to give SI.
    [[nodiscard]] static UffUnits ofFactors(double lengthFactor, double forceFactor);
    /// For a specific data type of dataset 58, such as 12 for acceleration. Empty for one that these do not
    /// decide.
    [[nodiscard]] std::string unitOf(double dataType, bool rotation) const;
};

} // namespace pagefit
