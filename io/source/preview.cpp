#include "io/source/preview.h"

#include "compute/base/errors.h"
#include "io/source/slice.h"

#include <algorithm>

namespace pagefit {
namespace {

/// Runs along the axis that is fastest in storage, so that little has to be unpacked.
std::vector<Complex> cornerOf(const Array& array, std::size_t count)
{
    const std::vector<std::size_t> shape = inStorageOrder(array.info, array.info.shape);
    std::vector<SliceAxis> axes(shape.size(), {0, 1, 1});
    std::size_t length = 1;
    for (std::size_t axis = shape.size(); axis-- > 0 && length == 1;)
        length = axes[axis].count = std::min(count, shape[axis]);
    std::vector<Complex> values(length);
    array.copySlice({inStorageOrder(array.info, axes), values.data()});
    return values;
}

} // namespace

std::vector<std::vector<Complex>> firstValues(std::span<const std::shared_ptr<Array>> arrays,
                                              std::size_t count, const Progress& progress)
{
    std::vector<std::vector<Complex>> previews;
    for (const auto& array : arrays) {
        progress.report("Reading", static_cast<double>(previews.size()) / static_cast<double>(arrays.size()));
        try {
            previews.push_back(cornerOf(*array, count));
        } catch (const InputError&) {
            previews.emplace_back(); // The import says why, if this array is chosen.
        }
    }
    // These hold an unpacked copy. The others hold little, and would be read to their end for the checksum.
    for (const auto& array : arrays)
        if (!array->info.blockwise)
            array->finishReading();
    return previews;
}

} // namespace pagefit
