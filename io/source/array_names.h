#pragma once

#include "io/source/source.h"

/// What the names of arrays say.
namespace pagefit {

/// "run2." and "A" for "run2.A"; "/run2/" and "A" for "/run2/A".
struct ScopedName {
    std::string_view scope;
    std::string_view leaf;
};
[[nodiscard]] ScopedName splitScope(std::string_view name);

/// An array's name without the file, struct or group that holds it.
[[nodiscard]] std::string_view lastNamePart(std::string_view name);

/// Without the STEM: or PATH: that tells the namesakes of several files apart.
[[nodiscard]] std::string nameWithinFile(const ArrayInfo& info);

/// "A" for "A_re", "A/imag", "Re(A)" and the like.
struct PartName {
    std::string whole;
    bool imaginary = false;
};
[[nodiscard]] std::optional<PartName> splitPartName(std::string_view name);

/// The name of A + i A_im, where the name A is taken by a real array.
[[nodiscard]] inline std::string complexTwinName(const std::string& name)
{
    return name + "_complex";
}

/// For a leaf that means frequency, how plainly it does: 0 is plainest.
[[nodiscard]] std::optional<std::size_t> frequencyNameRank(std::string_view leaf);
[[nodiscard]] bool isTimeName(std::string_view leaf);
/// More strictly: whether a vector of this name and unit holds the times of samples.
[[nodiscard]] bool namesTimes(std::string_view name, std::string_view unit);
/// From the unit, or from a name such as "time_ms". "Ts" and "times" name no unit.
[[nodiscard]] std::optional<double> secondsInColumn(std::string_view name, std::string_view unit);

/// "60×2×60001"
[[nodiscard]] std::string sizesText(const std::vector<std::size_t>& shape);
/// "A (60×2×7), B (60×3×7) and 12 more"
[[nodiscard]] std::string listArrays(const std::vector<std::shared_ptr<Array>>& arrays);
/// The paths of a source's files, with which a message about it starts.
[[nodiscard]] std::string filesText(const Source& source);

} // namespace pagefit
