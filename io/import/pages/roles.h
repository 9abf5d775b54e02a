#pragma once

#include "compute/base/remedy.h"
#include "io/analysis/analysis.h"

/// Which arrays are A, B and the axis.
namespace pagefit {

/// Each side is one array, or several whose columns stand side by side.
struct Sides {
    Arrays a;
    Arrays b;
};

/// Takes the arrays that were chosen, and finds the others by their names. Throws ChoiceNeeded.
[[nodiscard]] Sides findSides(const Source& source, const ArrayChoice& choice);

/// The axis that the user named. Of several files' namesakes, the one beside `a`.
[[nodiscard]] std::shared_ptr<Array> findAxis(const Source& source, const std::string& name, const Array& a);

/// Vectors whose name and place say that they are the axis of `a`, best first.
[[nodiscard]] Arrays findAxisCandidates(const Source& source, const Array& a);

/// The number of axes that are longer than 1.
[[nodiscard]] std::size_t longAxes(const ArrayInfo& info);
[[nodiscard]] bool isVector(const ArrayInfo& info);

/// Whether any array could be a channel of a recording.
[[nodiscard]] bool holdsTimeSeries(const Source& source);
/// Whether the source holds time series rather than pages.
[[nodiscard]] bool looksLikeRecording(const Source& source);

/// The advice for a file that may hold a recording.
[[nodiscard]] inline Remedy nameChannels()
{
    return {"For a recording, name its channels", {{"inputs"}, {"outputs"}}};
}

/// "x,y", as it is typed.
[[nodiscard]] std::string namesOf(const Arrays& arrays);

} // namespace pagefit
