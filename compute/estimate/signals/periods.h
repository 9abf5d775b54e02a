#pragma once

#include "compute/estimate/signals/levels.h"

namespace pagefit {

/// In a run of more than so many times its reach, findPeriods() looks at the start alone.
inline constexpr std::size_t reachesInLongRun = 8;

/// A test signal that repeats.
struct Periods {
    std::size_t length = 0;
    std::vector<Excerpt> whole; ///< every whole period in which the signal was on
    /// False where runs merely repeat each other, so that each may begin and end with a transient.
    bool closed = true;
};

/// The shortest period that all drives share in all runs. It is sought in at most `reach` samples, which must
/// hold it twice.
[[nodiscard]] std::optional<Periods> findPeriods(const Recording& recording, std::span<const Drive> drives,
                                                 std::size_t reach);

/// A quick look at whether the first run comes back to its values after a lag between these two.
[[nodiscard]] bool mayRepeatLate(const Recording& recording, std::span<const Drive> drives,
                                 std::size_t shortest, std::size_t longest);

/// "Multisine", "Square wave", "Repeated sweep" and so on.
[[nodiscard]] std::string nameOfPeriod(const Recording& recording, const Drive& drive, Excerpt period);

/// Whether the first samples have lines that are empty, 40 dB down. Without a window, any signal but a whole
/// period leaks into the lines between those that it drives.
[[nodiscard]] bool isOnePeriod(const Drive& drive, std::size_t length);

/// Where each run is exactly one period: then runs repeat each other, or their spectra have empty lines.
[[nodiscard]] std::optional<Periods> findRunsAsPeriods(const Recording& recording,
                                                       std::span<const Drive> drives);

} // namespace pagefit
