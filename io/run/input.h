#pragma once

#include "compute/response/response.h"
#include "compute/solve/solver_choice.h"
#include "compute/structure/merge.h"
#include "io/analysis/analysis.h"

namespace pagefit {

struct Recording;

/// What is known of the structure from elsewhere. Either may be null.
struct Specimen {
    std::shared_ptr<const Geometry> geometry;
    std::shared_ptr<const Shapes> otherShapes;
};

/// What an analysis works on, from files or from a caller's arrays: pages, a recording that has become pages,
/// or a finished response.
struct Input {
    Batch batch;                    ///< of a finished response only the labels, with no rows
    ImportSettings settings;        ///< as asked, with every open choice filled in
    std::vector<std::string> notes; ///< sentences on what was decided
    std::shared_ptr<const Recording> recording = {};
    std::shared_ptr<const Response> finished = {};
    std::vector<Visit> visits = {}; ///< of a roving test, which is `finished` from them
    Specimen structure = {};
    double seconds = 0;         ///< that it took to make
    Conditions conditions = {}; ///< a finished response has its own
};

/// Makes pages by the method that the settings name, and adjusts them. `memory` is in bytes.
[[nodiscard]] Input inputOf(Recording recording, ImportSettings settings, const Context& context,
                            const Progress& progress, std::size_t memory);

[[nodiscard]] Input inputOf(Response finished, std::vector<std::string> notes = {});

} // namespace pagefit
