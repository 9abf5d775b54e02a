#include "app/options/analysis_options.h"

#include "app/options/values.h"
#include "compute/base/parallel.h"
#include "compute/solve/solver_table.h"
#include "io/analysis/setting_names.h"
#include "io/files/paths.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

RecordingChoice& recordingOf(Analysis& analysis)
{
    std::optional<RecordingChoice>& recording = analysis.import.recording;
    return recording ? *recording : recording.emplace();
}

std::set<std::size_t> parseRows(const std::string& text)
{
    std::set<std::size_t> rows;
    if (text == "none")
        return rows;
    for (const NumberRange& range : parseRanges(text)) {
        if (range.last > maxRows)
            throw InputError(
                fmt::format("there is no row {}: a page has at most {} rows.", range.last, maxRows));
        for (std::size_t row = range.first - 1; row < range.last; ++row)
            rows.insert(rows.end(), row);
    }
    return rows;
}

std::string parseSolver(const std::string& name)
{
    return name == "auto" ? name : std::string(findSolver(name).name);
}

} // namespace

AnalysisOptions::AnalysisOptions(Arguments& arguments, SolverOption solver) : m_arguments(arguments)
{
    arguments.positionals("FILE", "Measurement files, or a saved analysis (.pagefit)",
                          [this](const std::string& text) { m_files.push_back(pathFromText(text)); });
    addPageOptions();
    addFitOptions(solver);
    addRecordingOptions();
    arguments.group("Limits, which change no bit of the result");
    addThreadsOption(arguments);
    arguments.option("--memory-limit", "SIZE", "Such as 512M; larger NPY, NPZ and HDF5 files pass in blocks",
                     [this](const std::string& text) { m_memoryLimit = parseBytes(text); });
}

void AnalysisOptions::add(const std::string& name, const std::string& valueName, const std::string& help,
                          Apply apply)
{
    m_arguments.option(name, valueName, help, [this, apply = std::move(apply)](const std::string& value) {
        // A trial refuses a bad value now, under the option's name.
        Analysis trial;
        apply(trial, value);
        m_edits.emplace_back([apply, value](Analysis& analysis) { apply(analysis, value); });
    });
}

void AnalysisOptions::addPageOptions()
{
    m_arguments.group("Pages");
    add("--a", "NAME", "The array of inputs, A; found without help where its name says so",
        [](Analysis& to, auto& text) { to.import.arrays.a = text; });
    add("--b", "NAME", "The array of outputs, B",
        [](Analysis& to, auto& text) { to.import.arrays.b = text; });
    add("--axis", "NAME", "The frequency of each page",
        [](Analysis& to, auto& text) { to.import.arrays.axis = text; });
    add("--layout", settingChoices<Layout>(), "(P, m, n) as in NumPy, or (m, n, P) as in MATLAB",
        [](Analysis& to, auto& text) { to.import.arrays.layout = settingNamed<Layout>(text); });
    add("--gain-a", "G,...", "A calibration factor for each column of A",
        [](Analysis& to, auto& text) { to.import.gainsA = parseReals(text); });
    add("--gain-b", "G,...", "The same for B",
        [](Analysis& to, auto& text) { to.import.gainsB = parseReals(text); });
    add("--pages", "1-1000", "Take only these pages; they keep their numbers", [](Analysis& to, auto& text) {
        to.import.pages = text == "all" ? std::vector<NumberRange>() : parseRanges(text);
    });
    m_arguments.flag("--toeplitz", "A is the first column of a Hermitian Toeplitz matrix", m_toeplitz);
}

void AnalysisOptions::addFitOptions(SolverOption solver)
{
    m_arguments.group("Fit");
    if (solver == SolverOption::Offered)
        add("--solver", "NAME", "auto (the default), gpu, cpu, or another from 'pagefit-cli solvers'",
            [](Analysis& to, auto& text) { to.solver = parseSolver(text); });
    add("--outliers", settingChoices<OutlierMode>(), "Find outliers; reject also fits without them",
        [](Analysis& to, auto& text) { to.options.outliers = settingNamed<OutlierMode>(text); });
    add("--exclude-rows", "1,5-7", "Leave these experiments out; the others keep their numbers",
        [](Analysis& to, auto& text) { to.options.excludedRows = parseRows(text); });
    add("--band", "LO:HI", "The excited range of the axis, in place of the automatic rule",
        [](Analysis& to, auto& text) {
            to.options.band = text == "auto" ? std::optional<Band>() : parseBand(text);
        });
}

void AnalysisOptions::addRecordingOptions()
{
    m_arguments.group("Recordings");
    add("--inputs", "NAME,...", "The channels for A; NAME[2-4] picks channels of an array",
        [](Analysis& to, auto& text) { recordingOf(to).inputs = parseList(text); });
    add("--outputs", "NAME,...", "The channels for B",
        [](Analysis& to, auto& text) { recordingOf(to).outputs = parseList(text); });
    add("--reference", "NAME,...", "The injected test signal; selects the closed-loop estimator",
        [](Analysis& to, auto& text) { recordingOf(to).references = parseList(text); });
    add("--rate", "HZ", "The sample rate, where the file does not give it",
        [](Analysis& to, auto& text) { recordingOf(to).rate = parseReal(text); });
    add("--segment", "N", "Samples in a segment; by default, chosen to leave enough rows",
        [](Analysis& to, auto& text) { recordingOf(to).spectrum.segment = parseWhole(text); });
    add("--overlap", "0.5", "The share of a segment that the next one repeats",
        [](Analysis& to, auto& text) { recordingOf(to).spectrum.overlap = parseReal(text); });
    add("--window", settingChoices<Window>(), "The weighting of each segment; hann by default",
        [](Analysis& to, auto& text) { recordingOf(to).spectrum.window = settingNamed<Window>(text); });
    add("--detrend", settingChoices<Detrend>(), "What is removed from each segment; mean by default",
        [](Analysis& to, auto& text) { recordingOf(to).spectrum.detrend = settingNamed<Detrend>(text); });
    add("--axes", "time,channel,run", "The role of each axis of an array; by default the longest is time",
        [](Analysis& to, auto& text) { recordingOf(to).axes = parseList(text); });
}

SavedAnalysis AnalysisOptions::resolve() const
{
    std::vector<std::filesystem::path> others = m_files;
    SavedAnalysis saved;
    if (const auto found = std::ranges::find_if(others, isAnalysisFile); found != others.end()) {
        saved = loadAnalysis(*found);
        others.erase(found);
    }
    if (const auto second = std::ranges::find_if(others, isAnalysisFile); second != others.end())
        throw InputError(pathText(*second) + ": this is a second saved analysis. Take one at a time.");

    Analysis& analysis = saved.analysis;
    analysis.files.insert(analysis.files.end(), others.begin(), others.end());
    const ArrayChoice savedArrays = analysis.import.arrays;
    for (const auto& edit : m_edits)
        edit(analysis);
    analysis.import.arrays.toeplitz |= m_toeplitz;
    if (analysis.import.recording && analysis.import.arrays != savedArrays)
        throw InputError("--a, --b, --axis, --layout and --toeplitz are for pages, while --inputs, --rate, "
                         "--segment and their like are for recordings. Give options of one kind.");
    return saved;
}

void addResultsOption(Arguments& arguments, std::vector<std::filesystem::path>& outputs)
{
    arguments.pathsOption("--out", "Write .csv, .mat, .npz, .h5, .uff or .pagefit; may be repeated", outputs);
}

void addThreadsOption(Arguments& arguments)
{
    arguments.option("--threads", "N", "Use at most this many threads", [](const std::string& text) {
        limitThreads(std::min(parseWhole(text), threadCount()));
    });
}

} // namespace pagefit
