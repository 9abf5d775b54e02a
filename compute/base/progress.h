#pragma once

#include <functional>
#include <stop_token>
#include <string_view>

namespace pagefit {

/// Tells the user how far long work is, and lets them stop it. The default does neither.
struct Progress {
    /// May be called from any thread, and from several at once.
    std::function<void(std::string_view stage, double fraction)> listener;
    std::stop_token stop;

    /// Throws Cancelled once a stop has been requested.
    void report(std::string_view stage, double fraction) const;
};

} // namespace pagefit
