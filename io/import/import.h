#pragma once

#include "compute/base/errors.h"
#include "io/analysis/analysis.h"

namespace pagefit {

struct Recording;

/// The files are sound, but do not say which arrays, channels or layout to use. The remedies are the
/// candidates; the window opens its import dialog instead.
class ChoiceNeeded : public InputError {
public:
    using InputError::InputError;
};

struct Input {
    Batch batch;
    ImportSettings settings;        ///< as asked, with every open choice filled in
    std::vector<std::string> notes; ///< sentences on what was decided, and the source's notes
    std::shared_ptr<const Recording> recording = {}; ///< the samples, where the pages were made from some
};

/// Makes a batch from pages or from a recording. With a `memoryLimit` in bytes that the pages would exceed,
/// the batch reads them block by block, or the import is refused where the format cannot be read that way.
/// `bytesPerCell` is set aside for each row of each page.
[[nodiscard]] Input importBatch(const Source& source, const ImportSettings& settings,
                                const Progress& progress = {}, std::optional<std::size_t> memoryLimit = {},
                                std::size_t bytesPerCell = 0);

} // namespace pagefit
