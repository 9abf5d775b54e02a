#pragma once

#include "compute/response/differences.h"
#include "ui/panels/verdict.h"
#include "ui/reduce/response_data.h"

namespace pagefit {

enum class Quantity { Response, Inverse, Sensitivity, OpenLoop, Receptance, Mobility, Accelerance };

/// "Open loop"
[[nodiscard]] QString quantityTitle(Quantity quantity);
[[nodiscard]] bool hasQuantity(const OpenDataset& dataset, Quantity quantity);

using Overlays = std::vector<Overlay>;

/// The response on show, to be kept for comparison.
[[nodiscard]] Overlay pinnedOverlay(const Solution& source);

/// All that the plots of one response show. It does not change, so any thread may make it.
struct ResponseScene {
    /// An overlay with the channels of `data`.
    struct Other {
        QString name;
        QString label;
        ResponseData data;
        std::vector<Difference> differences = {}; ///< in keys of the axis
    };

    std::shared_ptr<const Solution> source;
    Quantity quantity = Quantity::Response;
    ResponseData data;
    std::vector<Other> others = {};
    std::vector<LoopAxis> loop = {};        ///< for the sensitivity and the open loop
    std::optional<ResponseData> model = {}; ///< on the same pages
    QList<Statement> statements = {};       ///< on the loop, and on each overlay

    [[nodiscard]] const Batch& batch() const { return source->dataset->batch(); }
    [[nodiscard]] double keyAt(double hertz) const { return hertz / source->dataset->hertzPerKey; }
    [[nodiscard]] std::size_t pageNear(double key) const
    {
        return data.axis->pageAt(data.axis->nearestPosition(key));
    }
    /// "X(1,2)"
    [[nodiscard]] QString symbol(std::size_t input, std::size_t output) const;
    /// "gap ← coil"
    [[nodiscard]] QString channelsText(std::size_t input, std::size_t output) const;
    /// "dB re 1 µm/A" or "µm/A"
    [[nodiscard]] QString magnitudeUnit(std::size_t input, std::size_t output, bool decibels) const;
};

/// The response alone takes no time; anything more belongs on a worker. Throws InputError where the quantity
/// does not exist.
[[nodiscard]] ResponseScene sceneOf(const std::shared_ptr<const Solution>& source,
                                    Quantity quantity = Quantity::Response, const Overlays& overlays = {});

} // namespace pagefit
