#pragma once

#include <mutex>

namespace pagefit {

/// HDF5 is not thread-safe. Hold this around every call into it, closing a handle included.
[[nodiscard]] inline std::unique_lock<std::recursive_mutex> lockHdf5()
{
    static std::recursive_mutex mutex;
    return std::unique_lock(mutex);
}

} // namespace pagefit
