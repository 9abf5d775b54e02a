#include "io/analysis/settings.h"

#include "compute/estimate/estimate.h"
#include "compute/verify/solvers.h"
#include "io/analysis/setting_names.h"
#include "io/analysis/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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

/// Nothing for the word that leaves a setting open.
template <class Parse>
auto unless(const std::string& text, std::string_view open, Parse parse)
{
    return text == open ? std::nullopt : std::optional(parse(text));
}

std::string parseMethod(const std::string& name)
{
    std::string known = "auto";
    for (const Method* method : methodTable()) {
        if (name == method->name || name == "auto")
            return name;
        known.append("|").append(method->name);
    }
    throw InputError("'" + name + "' is not one of " + known + ".");
}

std::size_t parseOrder(const std::string& text)
{
    const std::size_t order = parseWhole(text);
    if (order > greatestModelOrder)
        throw InputError(fmt::format("a model has at most {} poles.", greatestModelOrder));
    return order;
}

std::vector<PoleGuess> parsePoles(const std::string& text)
{
    std::vector<PoleGuess> poles;
    for (const std::string& item : text == "none" ? std::vector<std::string>() : parseList(text)) {
        const std::size_t colon = item.find(':');
        PoleGuess& pole = poles.emplace_back(PoleGuess{parseReal(item.substr(0, colon))});
        if (colon != std::string::npos)
            pole.damping = parseReal(item.substr(colon + 1));
        if (pole.frequency < 0 || std::abs(pole.damping) > 1)
            throw InputError("'" + item +
                             "' is no pole. Give hertz and a damping ratio from -1 to 1, such as 120:0.02.");
    }
    return poles;
}

std::string parseSolver(const std::string& name)
{
    return name == "auto" ? name : std::string(findSolver(name).name);
}

} // namespace

std::span<const Setting> settingTable()
{
    static const Setting table[] = {
        {"a", SettingGroup::Pages, "NAME",
         "The array of inputs, A; found without help where its name says so",
         [](Analysis& to, auto& text) { to.import.arrays.a = text; }},
        {"b", SettingGroup::Pages, "NAME", "The array of outputs, B",
         [](Analysis& to, auto& text) { to.import.arrays.b = text; }},
        {"axis", SettingGroup::Pages, "NAME", "The frequency of each page",
         [](Analysis& to, auto& text) { to.import.arrays.axis = text; }},
        {"layout", SettingGroup::Pages, settingChoices<Layout>(),
         "(P, m, n) as in NumPy, or (m, n, P) as in MATLAB",
         [](Analysis& to, auto& text) { to.import.arrays.layout = settingNamed<Layout>(text); }},
        {"gain-a", SettingGroup::Pages, "G,...", "A calibration factor for each column of A",
         [](Analysis& to, auto& text) { to.import.gainsA = parseReals(text); }},
        {"gain-b", SettingGroup::Pages, "G,...", "The same for B",
         [](Analysis& to, auto& text) { to.import.gainsB = parseReals(text); }},
        {"pages", SettingGroup::Pages, "1-1000", "Take only these pages; they keep their numbers",
         [](Analysis& to, auto& text) {
             to.import.pages = text == "all" ? std::vector<NumberRange>() : parseRanges(text);
         }},
        {"toeplitz", SettingGroup::Pages, "", "A is the first column of a Hermitian Toeplitz matrix",
         [](Analysis& to, auto& /*text*/) { to.import.arrays.toeplitz = true; }},
        {"one-a", SettingGroup::Pages, "", "A is one matrix for all pages",
         [](Analysis& to, auto& /*text*/) { to.import.arrays.oneA = true; }},
        {"solver", SettingGroup::Fit, "NAME",
         "auto (the default), gpu, cpu, or another from 'pagefit-cli solvers'",
         [](Analysis& to, auto& text) { to.solver = parseSolver(text); }},
        {"outliers", SettingGroup::Fit, settingChoices<OutlierMode>(),
         "Find outliers; reject also fits without them",
         [](Analysis& to, auto& text) { to.options.outliers = settingNamed<OutlierMode>(text); }, true},
        {"exclude-rows", SettingGroup::Fit, "1,5-7",
         "Leave these experiments out; the others keep their numbers",
         [](Analysis& to, auto& text) { to.options.excludedRows = parseRows(text); }, true},
        {"band", SettingGroup::Fit, "LO:HI", "The excited range of the axis, in place of the automatic rule",
         [](Analysis& to, auto& text) {
             to.options.band = text == "auto" ? std::optional<Band>() : parseBand(text);
         }},
        {"ignore", SettingGroup::Fit, "LO:HI,...", "Count these stretches of the axis as unexcited",
         [](Analysis& to, auto& text) {
             to.options.ignored.clear();
             for (const std::string& band : text == "none" ? std::vector<std::string>() : parseList(text))
                 to.options.ignored.push_back(parseBand(band));
         },
         true},
        {"weights", SettingGroup::Fit, "NAME|auto|none",
         "An array of m or P×m weights on the squared residuals; auto estimates one for each row",
         [](Analysis& to, auto& text) {
             to.options.autoWeights = text == "auto";
             to.import.arrays.weights = text == "auto" || text == "none" ? "" : text;
         },
         true},
        {"errors", SettingGroup::Fit, settingChoices<ErrorSource>(),
         "scatter widens the bands to cover distortion too",
         [](Analysis& to, auto& text) { to.options.errors = settingNamed<ErrorSource>(text); }, true},
        {"estimator", SettingGroup::Fit, settingChoices<ResponseEstimator>(),
         "For noise on the outputs (the default), on the inputs, or on both",
         [](Analysis& to, auto& text) { to.options.estimator = settingNamed<ResponseEstimator>(text); },
         true},
        {"inputs", SettingGroup::Recordings, "NAME,...",
         "The channels for A; NAME[2-4] picks channels of an array",
         [](Analysis& to, auto& text) { recordingOf(to).inputs = parseList(text); }},
        {"outputs", SettingGroup::Recordings, "NAME,...", "The channels for B",
         [](Analysis& to, auto& text) { recordingOf(to).outputs = parseList(text); }},
        {"reference", SettingGroup::Recordings, "NAME,...",
         "The injected test signal; selects the closed-loop estimator",
         [](Analysis& to, auto& text) { recordingOf(to).references = parseList(text); }},
        {"rate", SettingGroup::Recordings, "HZ", "The sample rate, where the file does not give it",
         [](Analysis& to, auto& text) { recordingOf(to).rate = parseReal(text); }},
        {"method", SettingGroup::Recordings, "NAME",
         "segments (the default), periods, impacts, sines, local, or auto to choose",
         [](Analysis& to, auto& text) {
             recordingOf(to).spectrum.method = parseMethod(text);
             recordingOf(to).spectrum.reason.clear();
         },
         true},
        {"time", SettingGroup::Recordings, "FROM:TO", "Use only these seconds of each run",
         [](Analysis& to, auto& text) { recordingOf(to).spectrum.time = unless(text, "all", parseBand); },
         true},
        {"segment", SettingGroup::Recordings, "N", "Samples in a row; by default, the method chooses",
         [](Analysis& to, auto& text) {
             recordingOf(to).spectrum.segment =
                 unless(text, "auto", [](auto& number) { return parseWhole(number); });
         },
         true},
        {"overlap", SettingGroup::Recordings, "0.5", "The share of a segment that the next one repeats",
         [](Analysis& to, auto& text) { recordingOf(to).spectrum.overlap = unless(text, "auto", parseReal); },
         true},
        {"window", SettingGroup::Recordings, settingChoices<Window>(),
         "The weighting of each row; hann for segments",
         [](Analysis& to, auto& text) {
             recordingOf(to).spectrum.window = unless(text, "auto", settingNamed<Window>);
         },
         true},
        {"detrend", SettingGroup::Recordings, settingChoices<Detrend>(),
         "What is removed from each segment; mean by default",
         [](Analysis& to, auto& text) { recordingOf(to).spectrum.detrend = settingNamed<Detrend>(text); }},
        {"axes", SettingGroup::Recordings, "time,channel,run",
         "The role of each axis of an array; by default the longest is time",
         [](Analysis& to, auto& text) { recordingOf(to).axes = parseList(text); }},
        {"max-order", SettingGroup::Model, "N", "The most poles to try, 40 by default; a pair counts 2",
         [](Analysis& to, auto& text) { to.model.maxOrder = parseOrder(text); }, true},
        {"stable", SettingGroup::Model, "", "Keep every pole in the left half plane",
         [](Analysis& to, auto& /*text*/) { to.model.stable = true; }},
        {"unstable", SettingGroup::Model, "", "Allow unstable poles again, as by default",
         [](Analysis& to, auto& /*text*/) { to.model.stable = false; }},
        {"delay", SettingGroup::Model, "", "Fit a delay too",
         [](Analysis& to, auto& /*text*/) { to.model.delay = true; }},
        {"model-band", SettingGroup::Model, "LO:HI", "Fit only the excited lines within these hertz",
         [](Analysis& to, auto& text) { to.model.band = unless(text, "all", parseBand); }, true},
        {"poles", SettingGroup::Model, "HZ:DAMPING,...",
         "Refit these poles, and add none; a real one has a damping of 1 or -1",
         [](Analysis& to, auto& text) { to.model.poles = unless(text, "auto", parsePoles); }, true},
    };
    return table;
}

Analysis edited(Analysis analysis, std::span<const Edit> edits)
{
    const ArrayChoice arrays = analysis.import.arrays;
    // A saved analysis holds the cut that its method chose, which is not the next method's.
    if (const auto method = std::ranges::find(edits, "method", &Edit::setting); method != edits.end())
        if (SpectrumSettings& spectrum = recordingOf(analysis).spectrum; spectrum.method != method->value)
            spectrum = {.detrend = spectrum.detrend, .time = spectrum.time};
    for (const Edit& edit : edits) {
        const auto setting = std::ranges::find(settingTable(), edit.setting, &Setting::name);
        if (setting == settingTable().end())
            throw InputError(fmt::format("'{}' is not a setting.", edit.setting));
        setting->apply(analysis, edit.value);
    }
    if (analysis.import.recording && analysis.import.arrays != arrays)
        throw InputError("--a, --b, --axis, --layout, --toeplitz, --one-a and an array of --weights are for "
                         "pages, while --inputs, --rate, "
                         "--segment and their like are for recordings. Give options of one kind.");
    return analysis;
}

} // namespace pagefit
