#pragma once

#include "io/import/open_analysis.h"
#include "ui/document/snapshots.h"

/// Opening a measurement is slow, and belongs on a worker.
namespace pagefit {

enum class AfterOpening { Wait, Solve };

struct Opened {
    OpenRequest request;
    AfterOpening then = AfterOpening::Wait;
    std::filesystem::path analysisFile = {};
    std::shared_ptr<const OpenDataset> dataset = {}; ///< null where the user must choose first
    std::exception_ptr choiceNeeded = {};
    std::optional<std::size_t> member = {}; ///< its place in the open series
};

/// The limit, or less where the window itself would be left too little. Throws std::bad_alloc if it is.
[[nodiscard]] std::size_t memoryForData(std::optional<std::size_t> limit);

/// Gives `opened` its dataset, or says that a choice is needed. `title` is for an example; files give their
/// own.
[[nodiscard]] Opened openDataset(Opened opened, const Progress& progress, const QString& title = {});

[[nodiscard]] std::shared_ptr<const OpenDataset> makeExample(const ExampleEntry& entry,
                                                             const Progress& progress);

} // namespace pagefit
