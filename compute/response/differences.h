#pragma once

#include "compute/response/response.h"

namespace pagefit {

/// A stretch of one entry on which two responses differ by more than their bands allow.
struct Difference {
    std::size_t input = 0;
    std::size_t output = 0;
    Band band; ///< in hertz
    double worstHertz = 0;
    double radii = 0; ///< the distance there, in radii of the two 95% discs together
    double share = 0; ///< the same, over the first's magnitude
};

/// An entry of the first response that could not be judged. With no place, it is a channel of the second.
struct NotCompared {
    std::optional<std::size_t> input;
    std::optional<std::size_t> output;
    std::string reason; ///< a phrase
};

/// A second response as the first has it: with its channels and in its units, and NaN where there is none.
struct Paired {
    Response second;
    std::vector<NotCompared> notCompared = {};
    bool byPlace = false; ///< whether the inputs or the outputs had no name in common
};

/// Channels pair up by name or, where all names differ and the counts agree, by place. Throws InputError
/// where the axes, the names or the units leave nothing to compare.
[[nodiscard]] Paired pairWith(const Response& first, const Response& second);

/// By entry, then by frequency. One line in twenty leaves its band by chance, so a stretch counts only where
/// chance would hardly give one like it in the whole response. Where the lines differ, the finer response is
/// interpolated. One without bands counts as exact. Entries with no line to judge join those not compared.
/// Throws InputError where neither has bands, or no entry can be judged.
[[nodiscard]] std::vector<Difference> differencesBetween(const Response& first, Paired& paired);

/// Sentences on what a comparison left out or assumed, if anything.
[[nodiscard]] std::string describeCaveats(const Response& first, const Paired& paired);

} // namespace pagefit
