#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <vector>

namespace pagefit {

enum class OutlierMode { Off, Mark, Reject };

/// Where the noise is taken to lie: on the outputs, on the inputs, or on both.
enum class ResponseEstimator { H1, H2, Hv };

/// What the standard errors are derived from.
enum class ErrorSource {
    Noise,   ///< the residuals of all rows
    Scatter, ///< the differences between realisations of the input, which show distortion too
};

/// Where the references enter a loop.
enum class Injection {
    Input,    ///< added to the inputs, which are recorded after the sum
    Sensor,   ///< added to the outputs, which are recorded before the sum
    SetPoint, ///< subtracted from them
};

/// What "auto" should make quickest.
enum class Workload {
    OneFit, ///< counts the GPU's start-up and the upload
    Refits, ///< takes any usable GPU
};

/// A range of the axis, ends included.
struct Band {
    double low = 0;
    double high = 0;

    [[nodiscard]] bool holds(double value) const { return low <= value && value <= high; }
    bool operator==(const Band&) const = default;
};

/// What may change between fits of one batch.
struct FitOptions {
    OutlierMode outliers = OutlierMode::Off;
    std::set<std::size_t> excludedRows; ///< from 0
    std::optional<Band> band;           ///< the excited pages, in place of the automatic rule
    bool autoWeights = false;           ///< weigh each row by its own noise
    ResponseEstimator estimator = ResponseEstimator::H1;
    ErrorSource errors = ErrorSource::Noise;
    std::vector<Band> ignored = {}; ///< stretches of the axis that count as unexcited
    Injection injection = Injection::Input;

    /// Whether a value of the axis lies within any band, and is not ignored.
    [[nodiscard]] bool admits(double value) const
    {
        return (!band || band->holds(value)) &&
               std::ranges::none_of(ignored, [&](Band gap) { return gap.holds(value); });
    }
    /// Whether they ask for what only a fit of rows can give.
    [[nodiscard]] bool needRows() const
    {
        return autoWeights || estimator != ResponseEstimator::H1 || errors != ErrorSource::Noise;
    }
    bool operator==(const FitOptions&) const = default;
};

} // namespace pagefit
