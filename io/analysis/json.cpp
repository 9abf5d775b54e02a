#include "io/analysis/json.h"

#include <nlohmann/json.hpp>

namespace pagefit {

std::string jsonText(const Json& json)
{
    return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

} // namespace pagefit
