#pragma once

#include "app/options/arguments.h"
#include "io/analysis/settings.h"
#include "io/series/series_plan.h"

namespace pagefit {

/// What a command takes for --out. With no help, it has no such option.
struct OutputKind {
    const char* help = nullptr;
    void (*requireFormat)(const std::filesystem::path& path) = nullptr;
};

extern const OutputKind resultOutputs;

/// FILE..., --out, and the options that make an Analysis, as both programs take them.
class AnalysisOptions {
public:
    enum class SolverOption { Offered, NotOffered };

    /// Declares the options. Ask for the results after arguments.parse().
    AnalysisOptions(Arguments& arguments, OutputKind outputs, SolverOption solver = SolverOption::Offered);
    AnalysisOptions(const AnalysisOptions&) = delete;
    AnalysisOptions& operator=(const AnalysisOptions&) = delete;

    /// Declares options that are not there by default: those of a model or a report.
    void offer(SettingGroup group);
    /// Declares --apply.
    void offerApply();

    /// These files with the options, and with the analysis of --apply.
    [[nodiscard]] OpenRequest requestFor(std::vector<std::filesystem::path> files) const;
    /// The same for FILE.... Throws InputError where there is none, or an output must not be written.
    [[nodiscard]] OpenRequest request() const;

    /// The same, with each FILE as a member.
    [[nodiscard]] SeriesPlan seriesPlan() const;

    /// The .pagefit file of --apply; empty without one.
    [[nodiscard]] const std::filesystem::path& applied() const { return m_applied; }
    /// As typed, a .pagefit file included.
    [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return m_files; }
    [[nodiscard]] const std::vector<std::filesystem::path>& outputs() const { return m_outputs; }
    [[nodiscard]] const std::vector<Edit>& edits() const { return m_edits; }
    [[nodiscard]] std::optional<std::size_t> memoryLimit() const { return m_memoryLimit; }

private:
    void add(const Setting& setting);
    void checkOutputs(std::vector<std::filesystem::path> inputs) const;

    Arguments& m_arguments;
    OutputKind m_outputKind;
    std::vector<std::filesystem::path> m_files;
    std::vector<std::filesystem::path> m_outputs;
    bool m_overwrite = false;
    std::filesystem::path m_applied;
    std::vector<Edit> m_edits;
    std::optional<std::size_t> m_memoryLimit;
};

/// Declares --threads, which takes effect as it is parsed.
void addThreadsOption(Arguments& arguments);

/// The same for --device.
void addDeviceOption(Arguments& arguments);

} // namespace pagefit
