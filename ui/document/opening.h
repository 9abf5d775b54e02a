#pragma once

#include "compute/base/stopwatch.h"
#include "ui/document/snapshots.h"

/// The steps of opening a measurement. They are slow, and belong on a worker.
namespace pagefit {

struct Opened {
    Analysis analysis;
    std::shared_ptr<const Source> source;
    std::shared_ptr<const OpenDataset> dataset; ///< null where the user must choose first
    QString choiceNeeded;
    std::filesystem::path analysisFile;
    QStringList changedInputs;
};

struct Opener {
    const Progress& progress;
    std::optional<std::size_t> memoryLimit;
    Stopwatch clock;

    [[nodiscard]] Opened analysisFile(const std::filesystem::path& path) const;
    [[nodiscard]] Opened inputs(Analysis analysis) const;
    /// `title` is that of an example; files give their own.
    [[nodiscard]] Opened arrays(std::shared_ptr<const Source> source, Analysis analysis,
                                const QString& title = {}) const;
    [[nodiscard]] Opened example(const ExampleEntry& entry) const;
};

} // namespace pagefit
