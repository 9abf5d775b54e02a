#pragma once

#include "compute/pages/shape.h"

#include <Eigen/Core>

#include <optional>
#include <vector>

/// Sines in one stretch of a recording, beside the response to the test signal. Frequencies are in bins:
/// cycles in the stretch. Over a few neighbouring bins k, each channel obeys
///
///     Y(k) = sum of G_r(k) Z_r(k) + T(k) + amplitude Φ(k) + noise,
///
/// where the responses G to the drives Z and the transient T are polynomials, and Φ is the spectrum of the
/// sine. Since G is smooth, this tells even a sine that lies on a line of a periodic drive.
namespace pagefit {

/// Without a window, and with a row for each bin.
struct StretchSpectra {
    Eigen::MatrixXcd drives;
    Eigen::MatrixXcd channels;
    Eigen::VectorXd drivePower; ///< of all drives together
};

/// How a sine turns through the stretch.
struct ToneCourse {
    double bins = 0;
    /// Cycles, as the factors of Legendre's polynomials from degree 2 on. Empty at a constant speed.
    std::vector<double> wander = {};

    /// `time` runs from 0 to 1.
    [[nodiscard]] double cyclesAt(double time) const;
    [[nodiscard]] ToneCourse times(double factor) const;
};

struct FittedTone {
    ToneCourse course;
    Eigen::VectorXcd amplitudes; ///< of each channel: its share of Φ, which is 1 on the sine's own bin
    double evidence = 0;         ///< the log of the likelihood ratio, in the channel that shows the tone best
    /// In that channel, the power that the sine explains over what it leaves near it beyond the noise. It is
    /// low for a resonance, whose amplitude is not constant.
    double purity = 0;
    bool driven = false; ///< whether the drive has a line of its own there
};

/// The few dozen places where a sine would explain most, each with its best sine.
[[nodiscard]] std::vector<FittedTone> searchTones(const StretchSpectra& spectra);

/// Nothing where the spectra do not reach that far.
[[nodiscard]] std::optional<FittedTone> toneOnCourse(const StretchSpectra& spectra, const ToneCourse& course);

/// The number of equal lines that would spread their power as evenly.
[[nodiscard]] double effectiveLines(const Eigen::Ref<const Eigen::VectorXd>& power);

} // namespace pagefit
