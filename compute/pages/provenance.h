#pragma once

#include <string>

namespace pagefit {

/// What the method that made pages from a recording tells those who fit, judge and show them.
struct Provenance {
    std::string method; ///< its name
    std::string reason; ///< why it ran, as a sentence
};

} // namespace pagefit
