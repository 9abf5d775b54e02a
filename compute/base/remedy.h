#pragma once

#include <string>
#include <vector>

namespace pagefit {

/// A new value for one setting of an analysis, both as typed on the command line: "exclude-rows", "3,5".
/// In advice that leaves the value to the user, it is empty.
struct Edit {
    std::string setting;
    std::string value = {};

    bool operator==(const Edit&) const = default;
};

/// What mends a fault or an error. The window shows the label on a button, and the terminal adds the edits
/// as flags.
struct Remedy {
    std::string label; ///< an order with no full stop: "Use whole periods"
    std::vector<Edit> edits;

    /// The edits as words to add to a command line.
    [[nodiscard]] std::vector<std::string> words() const;
    /// "Use whole periods (--method periods)."
    [[nodiscard]] std::string sentenceWithFlags() const;

    bool operator==(const Remedy&) const = default;
};

} // namespace pagefit
