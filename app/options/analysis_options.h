#pragma once

#include "app/options/arguments.h"
#include "io/analysis/analysis_file.h"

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
    [[nodiscard]] bool hasSettings() const { return !m_edits.empty() || m_toeplitz; }
    [[nodiscard]] std::optional<std::size_t> memoryLimit() const { return m_memoryLimit; }

    /// The saved analysis among the files, if there is one, with the other files and the options on top.
    [[nodiscard]] SavedAnalysis resolve() const;

private:
    using Apply = std::function<void(Analysis&, const std::string& value)>;

    void add(const std::string& name, const std::string& valueName, const std::string& help, Apply apply);
    void addPageOptions();
    void addFitOptions(SolverOption solver);
    void addRecordingOptions();

    Arguments& m_arguments;
    std::vector<std::filesystem::path> m_files;
    std::vector<std::function<void(Analysis&)>> m_edits;
    bool m_toeplitz = false;
    std::optional<std::size_t> m_memoryLimit;
};

/// Declares --out for results.
void addResultsOption(Arguments& arguments, std::vector<std::filesystem::path>& outputs);

/// Declares --threads, which takes effect as it is parsed.
void addThreadsOption(Arguments& arguments);

} // namespace pagefit
