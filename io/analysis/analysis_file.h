#pragma once

#include "io/analysis/analysis.h"

/// A .pagefit file is an Analysis as JSON, with a format version, and the size and checksum of each input.
/// Input paths are relative to the file, so a folder can be moved.
namespace pagefit {

struct SavedAnalysis {
    Analysis analysis;
    std::vector<std::string> changedInputs; ///< a sentence for each input that differs from when it was saved
};

/// One member of a series.
struct MemberFiles {
    std::string name;
    std::vector<std::filesystem::path> files = {};
    std::vector<std::string> changedInputs = {};
    OwnChoices own = {};

    bool operator==(const MemberFiles&) const = default;
};

struct SavedSeries {
    Analysis analysis; ///< as it applies to the first member, whose files it has
    std::vector<MemberFiles> members;

    bool operator==(const SavedSeries&) const = default;
};

[[nodiscard]] bool isAnalysisFile(const std::filesystem::path& path);

/// Throws InputError for a damaged file, a newer format or a missing input.
[[nodiscard]] SavedAnalysis loadAnalysis(const std::filesystem::path& path);

/// The same for other files: it neither looks for the saved inputs nor checks them.
[[nodiscard]] Analysis loadSettings(const std::filesystem::path& path);

/// Whether a .pagefit file holds a series, which loadAnalysis() refuses.
[[nodiscard]] bool isSeriesFile(const std::filesystem::path& path);
/// An analysis is a series of one member. A missing input is left for that member to tell.
[[nodiscard]] SavedSeries loadSeries(const std::filesystem::path& path);
[[nodiscard]] std::string seriesFileText(const std::filesystem::path& path, const SavedSeries& series);

/// After a failure, an earlier file is as it was. Throws InputError for an analysis with no input file.
void saveAnalysis(const std::filesystem::path& path, const Analysis& analysis);

/// The content of a .pagefit file that is to lie at `path`.
[[nodiscard]] std::string analysisFileText(const std::filesystem::path& path, const Analysis& analysis);

} // namespace pagefit
