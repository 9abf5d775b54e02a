#include "io/import/applying.h"

#include "compute/base/wording.h"
#include "io/analysis/settings.h"
#include "io/files/paths.h"
#include "io/files/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace pagefit {
namespace {

using FileList = std::vector<std::filesystem::path>;

std::vector<std::string> stemsOf(const FileList& files)
{
    std::vector<std::string> stems;
    for (const std::filesystem::path& file : files)
        stems.push_back(pathText(file.stem()));
    return stems;
}

/// "u" and "y" for "jan_u_raw" and "jan_y_raw".
std::vector<std::string> tellingParts(std::vector<std::string> stems)
{
    for (int end = 0; end < 2; ++end) {
        std::size_t shared = stems.front().size();
        for (const std::string& stem : stems)
            shared =
                std::min<std::size_t>(shared, std::ranges::mismatch(stem, stems.front()).in1 - stem.begin());
        for (std::string& stem : stems)
            std::ranges::reverse(stem.erase(0, shared));
    }
    return stems;
}

/// The new stem whose telling part is that of an old one. Failing that, the place in the list decides, but
/// only where the order of the names agrees with it.
std::string successorOf(std::size_t index, const std::vector<std::string>& before,
                        const std::vector<std::string>& after)
{
    const std::vector<std::string> old = tellingParts(before);
    const std::vector<std::string> fresh = tellingParts(after);
    if (std::ranges::is_permutation(old, fresh) && std::ranges::count(old, old[index]) == 1)
        return after[std::ranges::find(fresh, old[index]) - fresh.begin()];
    const auto rank = [index](const std::vector<std::string>& stems) {
        return std::ranges::count_if(
            stems, [&](const std::string& stem) { return naturallyBefore(stem, stems[index]); });
    };
    if (index < after.size() && rank(before) == rank(after))
        return after[index];
    throw InputError(
        fmt::format("The analysis takes an array from {}, and the names of the new files do not tell "
                    "which stands for that.",
                    before[index]),
        {{"Name the new channels", {{"inputs"}, {"outputs"}}}, {"Or the new arrays", {{"a"}, {"b"}}}});
}

/// For "run1:u", and for "run1[2]" where an array has its file's name.
void followFiles(std::string& name, const FileList& before, const FileList& after,
                 std::vector<std::string>& moves)
{
    const std::vector<std::string> stems = stemsOf(before);
    for (std::size_t index = 0; index < before.size(); ++index) {
        const std::string& stem = stems[index];
        const bool lone = before[index].extension() == ".npy" || before[index].extension() == ".wav";
        if (name.starts_with(stem + ':') || (lone && (name == stem || name.starts_with(stem + '[')))) {
            const std::string old = name;
            if (name.replace(0, stem.size(), successorOf(index, stems, stemsOf(after))) != old)
                moves.push_back(fmt::format("{} stands for {}", name, old));
            return;
        }
    }
}

} // namespace

OpenRequest requestApplying(Analysis analysis, std::vector<std::filesystem::path> files,
                            std::span<const Edit> edits)
{
    if (const auto saved = std::ranges::find_if(files, isAnalysisFile); saved != files.end())
        throw InputError(pathText(*saved) +
                         ": this is a saved analysis. Name the measurement that the analysis is for.");
    std::vector<std::string> moves;
    const auto follow = [&](std::string_view option, std::span<std::string> names) {
        if (std::ranges::count(edits, option, &Edit::setting) == 0 && !files.empty())
            for (std::string& name : names)
                followFiles(name, analysis.files, files, moves);
    };
    ArrayChoice& arrays = analysis.import.arrays;
    for (const auto& [option, name] :
         {std::pair{"a", &arrays.a}, {"b", &arrays.b}, {"axis", &arrays.axis}, {"weights", &arrays.weights}})
        follow(option, {name, 1});
    if (auto& recording = analysis.import.recording) {
        follow("inputs", recording->inputs);
        follow("outputs", recording->outputs);
        follow("reference", recording->references);
    }
    analysis.files = std::move(files);
    analysis.view.notes.clear();
    const std::set<std::size_t> excluded = std::exchange(analysis.options.excludedRows, {});
    OpenRequest request{{edited(std::move(analysis), edits), {}}};
    if (!moves.empty())
        request.notes.push_back(listed(moves) + '.');
    if (!excluded.empty() && request.analysis.options.excludedRows.empty())
        request.notes.push_back("The analysis excluded experiments of its own files (" +
                                numbersText(excluded, ", ") + "). Here all are used.");
    return request;
}

} // namespace pagefit
