#pragma once

#include "compute/response/loop.h"
#include "ui/document/snapshots.h"

namespace pagefit {

/// A response that is kept for comparison. It holds no measurements, so it outlives its file cheaply.
struct Overlay {
    QString name;  ///< "pinned", or that of its file
    QString label; ///< for a legend
    Channel axis;
    Response response; ///< its `hertz` are values of that axis
    std::optional<Loop> loop = {};
};

/// The response on show, whether or not its axis is a frequency.
[[nodiscard]] Overlay overlayOf(const ResponseSource& source, bool withLoop);

/// Throws InputError unless the file holds a finished response.
[[nodiscard]] Overlay readOverlay(const std::filesystem::path& file, const Progress& progress,
                                  std::optional<std::size_t> memoryLimit);

/// `other` with the channels of `shown` and in the unit of its axis, and NaN where it has no such entry.
/// Channels pair up by name or, where all names differ and the counts agree, by place. Throws InputError
/// where the axes or the units leave nothing to draw.
[[nodiscard]] Response alignedWith(const Response& shown, const Channel& shownAxis, const Response& other,
                                   const Channel& otherAxis);

} // namespace pagefit
