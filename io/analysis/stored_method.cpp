#include "io/analysis/stored_method.h"

#include "compute/estimate/window.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace pagefit {

void applyStoredMethod(const Json& settings, Response& response)
{
    response.addedDecay = settings.value("added_decay", 0.0);
    const Json recording = settings.value("recording", Json());
    if (!recording.is_object())
        return;
    const std::string method = recording.value("method", "segments");
    const Json window = recording.value("window", Json());
    if (method == "local")
        response.sharedLines = linesSharedByLocalModels;
    else if (window == "hann" || window == "flattop" || (window.is_null() && method == "segments"))
        response.noteTaper();
    else if (window == "exponential" && response.addedDecay == 0) // release 1.0.0 did not store it
        response.addedDecay = -std::log(exponentialWindowEnd) * response.lineSpacing();
}

} // namespace pagefit
