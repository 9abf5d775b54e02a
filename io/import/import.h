#pragma once

#include "compute/base/errors.h"
#include "io/run/input.h"

namespace pagefit {

/// The files are sound, but do not say which arrays, channels or layout to use. The remedies are the
/// candidates; the window opens its import dialog instead.
class ChoiceNeeded : public InputError {
public:
    using InputError::InputError;
};

/// Makes a batch from pages or from a recording. With a `memoryLimit` in bytes that the pages would exceed,
/// the batch reads them block by block, or the import is refused where the format cannot be read that way.
/// `bytesPerCell` is set aside for each row of each page.
[[nodiscard]] Input importBatch(const Source& source, const ImportSettings& settings,
                                const Progress& progress = {}, std::optional<std::size_t> memoryLimit = {},
                                std::size_t bytesPerCell = 0);

} // namespace pagefit
