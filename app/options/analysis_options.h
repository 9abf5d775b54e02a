#pragma once

#include "app/options/arguments.h"
#include "io/analysis/settings.h"
#include "io/import/open_analysis.h"

namespace pagefit {

/// FILE... and the options that make an Analysis, as both programs take them.
class AnalysisOptions {
public:
    enum class SolverOption { Offered, NotOffered };

    /// Declares the options. Ask for the results after arguments.parse().
    explicit AnalysisOptions(Arguments& arguments, SolverOption solver = SolverOption::Offered);
    AnalysisOptions(const AnalysisOptions&) = delete;
    AnalysisOptions& operator=(const AnalysisOptions&) = delete;

    /// Declares options that are not there by default: those of a model.
    void offer(SettingGroup group);
    /// Declares --apply, for a caller that goes through requestFor().
    void offerApply();

    /// These files with the options, and with the analysis of --apply.
    [[nodiscard]] OpenRequest requestFor(std::vector<std::filesystem::path> files) const;
    /// The .pagefit file of --apply; empty without one.
    [[nodiscard]] const std::filesystem::path& applied() const { return m_applied; }
    /// As typed, a .pagefit file included.
    [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return m_files; }
    [[nodiscard]] const std::vector<Edit>& edits() const { return m_edits; }
    [[nodiscard]] std::optional<std::size_t> memoryLimit() const { return m_memoryLimit; }

private:
    void add(const Setting& setting);

    Arguments& m_arguments;
    std::vector<std::filesystem::path> m_files;
    std::filesystem::path m_applied;
    std::vector<Edit> m_edits;
    std::optional<std::size_t> m_memoryLimit;
};

/// Declares --out for results.
void addResultsOption(Arguments& arguments, std::vector<std::filesystem::path>& outputs);

/// Declares --threads, which takes effect as it is parsed.
void addThreadsOption(Arguments& arguments);

/// The same for --device.
void addDeviceOption(Arguments& arguments);

} // namespace pagefit
