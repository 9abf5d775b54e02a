#include "io/analysis/json.h"

#include <nlohmann/json.hpp>

namespace pagefit {

std::string jsonText(const Json& json, bool indented)
{
    return json.dump(indented ? 2 : -1, ' ', true, Json::error_handler_t::replace) + (indented ? "\n" : "");
}

} // namespace pagefit
