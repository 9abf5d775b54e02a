#pragma once

#include "compute/choose/choose.h"

namespace pagefit {

inline Estimate estimated(const Recording& recording, const SpectrumSettings& settings)
{
    return estimateRecording(std::make_shared<const Recording>(recording), settings);
}

} // namespace pagefit
