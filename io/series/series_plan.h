#pragma once

#include "io/import/open_analysis.h"
#include "io/run/series.h"

/// From what the user names to a series.
namespace pagefit {

struct SeriesPlan : SavedSeries {
    /// For each member, where the members are simulated and lie in no file.
    std::vector<std::shared_ptr<const Source>> sources = {};
    std::optional<std::size_t> memoryLimit = {};

    [[nodiscard]] std::vector<std::filesystem::path> files() const;
    /// Each file or folder is a member, but a lone folder stands for those in it. None is added twice.
    void add(const std::vector<std::filesystem::path>& paths);
    /// Another must remain.
    void remove(std::size_t place);
    /// Takes the settings of an analysis that was made for other files, or for one of the members.
    void apply(const Analysis& other);
    /// What opens one member as a measurement.
    [[nodiscard]] OpenRequest requestFor(std::size_t place) const;
};

/// Moves out of a member's analysis what can only be meant for that member, and puts back what `all` has
/// there.
OwnChoices takeOwnChoices(Analysis& member, const Analysis& all);

/// Drops the settings of a recording where the member, whose source must be open, is a finished response.
void fitToSource(OpenRequest& request);

/// The saved series or analysis among the paths, with the others as further members, and the edits on top.
[[nodiscard]] SeriesPlan planSeries(std::vector<std::filesystem::path> paths,
                                    std::span<const Edit> edits = {},
                                    const std::optional<Analysis>& applied = {});

/// Members run side by side, as far as the memory allows. Those that an `earlier` series holds with the same
/// files and settings do not run again. Throws InputError only where none can be read.
[[nodiscard]] Series runSeries(const SeriesPlan& plan, const Progress& progress = {},
                               const Series* earlier = nullptr);

} // namespace pagefit
