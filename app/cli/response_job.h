#pragma once

#include "app/cli/job.h"
#include "compute/response/response.h"

#include <nlohmann/json.hpp>

namespace pagefit {

/// A response that was read, or solved from a measurement, and what there is to say of that.
struct ResponseJob {
    Analysis analysis;
    Response response;
    Json json;
    std::string text;
    ExitStatus status = ExitStatus::Done;
};

[[nodiscard]] ResponseJob loadResponse(OpenRequest request, const Progress& progress);

} // namespace pagefit
