#pragma once

#include "compute/modal/model.h"
#include "compute/rotation/whirl.h"

/// Modes, followed from one measurement to the next. docs/rotor.md has the method.
namespace pagefit {

/// One member of a series. All have the same channels, in the same order.
struct MemberModes {
    double value = 0; ///< by which they are ordered
    std::vector<Mode> modes;
    std::vector<Whirl> whirls;
};

/// A mode in one member.
struct Sighting {
    std::size_t mode = 0; ///< its place in that member's model
    double frequency = 0;
    double frequencyError = 0;
    double damping = 0;
    double dampingError = 0;
};

struct Track {
    std::vector<std::optional<Sighting>> members;
    Whirl whirl = Whirl::None; ///< that it has most often
    /// Each moves by more than chance would move either of any track in 1% of such series.
    bool frequencyChanged = false;
    bool dampingChanged = false;

    [[nodiscard]] bool changed() const { return frequencyChanged || dampingChanged; }
    [[nodiscard]] const Sighting& first() const;
    [[nodiscard]] const Sighting& last() const;
    /// Whether it makes a peak anywhere, as a real pole never does.
    [[nodiscard]] bool resonates() const;
};

/// One for each physical mode, by the frequency at which it is first seen. Resonances come first.
[[nodiscard]] std::vector<Track> followModes(std::span<const MemberModes> members);

struct CriticalSpeed {
    double speed = 0; ///< in rpm
    std::size_t track = 0;
};

/// Where a forward resonance meets the speed, on the line between two members. `speeds` are in rpm.
[[nodiscard]] std::vector<CriticalSpeed> criticalSpeeds(std::span<const Track> tracks,
                                                        std::span<const double> speeds);

} // namespace pagefit
