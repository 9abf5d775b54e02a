#pragma once

#include "app/options/arguments.h"
#include "io/analysis/analysis_file.h"
#include "io/analysis/settings.h"

namespace pagefit {

/// FILE... and the options that make an Analysis, as both programs take them.
class AnalysisOptions {
public:
    enum class SolverOption { Offered, NotOffered };

    /// Declares the options. Ask for the results after arguments.parse().
    explicit AnalysisOptions(Arguments& arguments, SolverOption solver = SolverOption::Offered);
    AnalysisOptions(const AnalysisOptions&) = delete;
    AnalysisOptions& operator=(const AnalysisOptions&) = delete;

    /// As typed, a .pagefit file included.
    [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return m_files; }
    /// Whether any option that goes into the Analysis was given.
    [[nodiscard]] bool hasSettings() const { return !m_edits.empty(); }
    [[nodiscard]] std::optional<std::size_t> memoryLimit() const { return m_memoryLimit; }

    /// The saved analysis among the files, if there is one, with the other files and the options on top.
    [[nodiscard]] SavedAnalysis resolve() const;

private:
    void add(const Setting& setting);

    Arguments& m_arguments;
    std::vector<std::filesystem::path> m_files;
    std::vector<Edit> m_edits;
    std::optional<std::size_t> m_memoryLimit;
};

/// Declares --out for results.
void addResultsOption(Arguments& arguments, std::vector<std::filesystem::path>& outputs);

/// Declares --threads, which takes effect as it is parsed.
void addThreadsOption(Arguments& arguments);

} // namespace pagefit
