#pragma once

#include "compute/base/remedy.h"

#include <cstdint>
#include <optional>

namespace pagefit {

/// One row of one page.
struct Cell {
    std::size_t page = 0;
    std::size_t row = 0;

    bool operator==(const Cell&) const = default;
};

/// A stretch of one run of a recording.
struct Stretch {
    std::size_t run = 0;
    double startSeconds = 0;
    double endSeconds = 0;

    bool operator==(const Stretch&) const = default;
};

/// Where a finding can be seen. Any part may be empty.
struct Evidence {
    std::vector<std::size_t> pages = {};
    std::vector<std::size_t> rows = {};
    std::vector<Cell> cells = {};           ///< that the outlier search scored, worst first
    std::vector<std::string> channels = {}; ///< by name
    std::vector<Stretch> stretches = {};

    [[nodiscard]] bool empty() const
    {
        return pages.empty() && rows.empty() && cells.empty() && channels.empty() && stretches.empty();
    }
};

/// The three questions of a verdict: was it computed correctly, do the data fit, was it measured soundly?
enum class Topic : std::uint8_t { Computation, Fit, Measurement };

enum class Severity : std::uint8_t {
    Note,    ///< nothing is wrong
    Caution, ///< a part of X, or its bands, may be off
    Fault,   ///< X is wrong
};

/// Something that the user should know about an answer. Its texts may hold names from the user's file.
struct Finding {
    std::string kind; ///< stable, for scripts: "no-relation"
    Topic topic = Topic::Fit;
    Severity severity = Severity::Caution;
    std::string headline; ///< a few words, with a full stop
    std::string message;  ///< what was seen and where, what it does to the answer, and what to do
    Evidence evidence = {};
    std::optional<Remedy> remedy = {}; ///< none where only a new measurement helps
    /// False for what scripts read from a count or a list of its own, and not among the warnings.
    bool isWarning = true;
    /// The known effect of another finding. Scripts get it, and people are spared it.
    bool folded = false;
};

} // namespace pagefit
