#include "compute/estimate/estimate.h"
#include "compute/verify/solvers.h"
#include "io/analysis/setting_json.h"
#include "io/analysis/settings.h"
#include "io/analysis/values.h"
#include "io/files/paths.h"
#include "io/files/text.h"

#include <algorithm>

namespace pagefit {
namespace {

template <class T, class... Others>
concept OneOf = (std::is_same_v<T, Others> || ...);

template <class Part>
Part& partOf(Analysis& analysis)
{
    ImportSettings& import = analysis.import;
    if constexpr (OneOf<Part, RecordingChoice, SpectrumSettings>) {
        RecordingChoice& recording = import.recording ? *import.recording : import.recording.emplace();
        return std::get<Part&>(std::tie(recording, recording.spectrum));
    } else {
        return std::get<Part&>(std::tie(analysis, import, import.arrays, import.structure, analysis.options,
                                        analysis.model, analysis.view, analysis.loop));
    }
}

template <class T>
T parseSetting(const std::string& text)
{
    if constexpr (Optional<T>) {
        return parseSetting<typename T::value_type>(text);
    } else if constexpr (std::is_enum_v<T>) {
        return settingNamed<T>(text);
    } else if constexpr (std::is_same_v<T, std::vector<NumberRange>>) {
        return parseRanges(text);
    } else if constexpr (List<T>) {
        T items;
        for (const std::string& item : text == "none" && !OneOf<T, std::vector<std::string>>
                                           ? std::vector<std::string>()
                                           : parseList(text))
            items.push_back(parseSetting<typename T::value_type>(item));
        return items;
    } else {
        return std::get<T (*)(const std::string&)>(std::tuple(
            +[](const std::string& same) { return same; }, +[](const std::string&) { return true; },
            +[](const std::string& number) { return parseReal(number); },
            +[](const std::string& number) { return parseWhole(number); }, &parseBand, &parseRows,
            &parsePole))(text);
    }
}

template <class T>
constexpr ValueKind valueKindOf = OneOf<T, bool>                                     ? ValueKind::Switch
                                  : OneOf<T, RowSet, std::vector<NumberRange>>       ? ValueKind::Indices
                                  : OneOf<T, std::optional<Band>, std::vector<Band>> ? ValueKind::Ranges
                                  : OneOf<T, decltype(ModelOptions::poles)>          ? ValueKind::Poles
                                                                                     : ValueKind::Plain;

/// A setting that is saved, but is no option.
template <class Part, class T>
Setting saved(T Part::*member, const std::string& key)
{
    return {.object = OneOf<Part, RecordingChoice, SpectrumSettings> ? "recording"
                      : OneOf<Part, ArrayChoice>                     ? "arrays"
                      : OneOf<Part, StructureChoice>                 ? "structure"
                      : OneOf<Part, ModelOptions>                    ? "model"
                      : OneOf<Part, Presentation>                    ? "view"
                      : OneOf<Part, LoopOptions>                     ? "loop"
                                                                     : "",
            .key = key,
            .store = [member](Analysis& from) { return encodeSetting(partOf<Part>(from).*member); },
            .load =
                [member](Analysis& to, const Json& json, const std::string& place) {
                    partOf<Part>(to).*member = decodeSetting<T>(json, place);
                }};
}

/// What only some options have.
struct Traits {
    const char* unset = nullptr; ///< the word that empties it
    bool repeats = false;
    bool namesArrays = false;
    const char* key = nullptr;              ///< where that is not its name with underscores
    std::optional<SettingGroup> group = {}; ///< where its place does not tell
    /// Refuses a value that its type allows, or follows it up.
    void (*then)(Analysis& analysis) = nullptr;
};

/// Its type tells how it is typed, saved and passed by the bindings, and its place tells its group.
template <class Part, class T>
Setting option(T Part::*member, std::string name, std::string valueName, std::string help, Traits traits = {})
{
    Setting setting = saved(member, traits.key != nullptr ? traits.key : name);
    std::ranges::replace(setting.key, '-', '_');
    setting.name = std::move(name);
    setting.group = traits.group                                     ? *traits.group
                    : OneOf<Part, LoopOptions>                       ? SettingGroup::Loop
                    : OneOf<Part, RecordingChoice, SpectrumSettings> ? SettingGroup::Recordings
                    : OneOf<Part, ArrayChoice, ImportSettings>       ? SettingGroup::Pages
                    : OneOf<Part, StructureChoice>                   ? SettingGroup::Structure
                    : OneOf<Part, ModelOptions>                      ? SettingGroup::Model
                    : OneOf<Part, Presentation>                      ? SettingGroup::Report
                                                                     : SettingGroup::Fit;
    setting.valueName = std::move(valueName);
    setting.help = std::move(help);
    setting.kind = valueKindOf<T>;
    setting.repeats = traits.repeats;
    setting.namesArrays = traits.namesArrays;
    setting.parse = [member, traits](Analysis& to, const std::string& text) {
        partOf<Part>(to).*member =
            traits.unset != nullptr && text == traits.unset ? T() : parseSetting<T>(text);
        if (traits.then != nullptr)
            traits.then(to);
    };
    return setting;
}

void takeMethod(Analysis& analysis)
{
    auto& spectrum = partOf<SpectrumSettings>(analysis);
    spectrum.reason.clear();
    std::string known = "auto";
    for (const Method* method : methodTable())
        known.append("|").append(method->name);
    if (spectrum.method != "auto" && std::ranges::count(methodTable(), spectrum.method, &Method::name) == 0)
        throw InputError("'" + spectrum.method + "' is not one of " + known + ".");
}

void takeSolver(Analysis& analysis)
{
    if (analysis.solver != "auto")
        analysis.solver = findSolver(analysis.solver).name;
}

/// A switch that takes back one of the model's, as a saved analysis or a remedy needs.
template <bool ModelOptions::*member>
Setting undoing(const char* name, const char* help)
{
    return {.name = name,
            .group = SettingGroup::Model,
            .help = help,
            .kind = ValueKind::Switch,
            .parse = [](Analysis& to, const std::string& /*text*/) { to.model.*member = false; }};
}

void takePoints(Analysis& analysis)
{
    std::ignore = pointsNamed(analysis.import.structure.inputPoints);
    std::ignore = pointsNamed(analysis.import.structure.outputPoints);
}

/// A saved analysis keeps these beside its inputs.
Setting fileOption(std::filesystem::path StructureChoice::*member, std::string name, std::string help)
{
    return {.name = std::move(name),
            .group = SettingGroup::Structure,
            .valueName = "FILE",
            .help = std::move(help),
            .namesArrays = true,
            .parse = [member](Analysis& to, const std::string& text) {
                to.import.structure.*member =
                    text == "none" ? std::filesystem::path() : absolutePath(pathFromText(text));
            }};
}

/// A saved analysis keeps these with the names that were typed.
Setting unitsOption(std::vector<Channel> ImportSettings::*member, std::string name, std::string help)
{
    return {.name = std::move(name),
            .group = SettingGroup::Structure,
            .valueName = "UNIT,...",
            .help = std::move(help),
            .parse = [member](Analysis& to, const std::string& text) {
                const std::vector<std::string> units = parseList(text);
                std::vector<Channel>& typed = to.import.*member;
                typed.resize(std::max(typed.size(), units.size()));
                for (std::size_t index = 0; index < typed.size(); ++index)
                    typed[index].unit = index < units.size() ? units[index] : "";
            }};
}

void takeOrder(Analysis& analysis)
{
    if (analysis.model.maxOrder > greatestModelOrder)
        throw InputError(fmt::format("a model has at most {} poles.", greatestModelOrder));
}

void takeSpeed(Analysis& analysis)
{
    if (!(std::abs(parseNumber(analysis.import.speed).value_or(0)) < 1e9))
        throw InputError("a speed is a finite number of rpm, or the name of a value in the file.");
}

void takePeakLimit(Analysis& analysis)
{
    if (analysis.loop.peakLimit.value_or(1) < 1)
        throw InputError("the limit is a ratio of at least 1, such as 3 for 9.5 dB.");
}

} // namespace

std::span<const Setting> settingTable()
{
    constexpr Traits repeats{.repeats = true};
    constexpr Traits orAuto{.unset = "auto", .repeats = true};
    constexpr Traits ofFiles{.namesArrays = true};
    static const Setting table[] = {
        option(&ArrayChoice::a, "a", "NAME",
               "The array of inputs, A; found without help where its name says so", ofFiles),
        option(&ArrayChoice::b, "b", "NAME", "The array of outputs, B", ofFiles),
        option(&ArrayChoice::axis, "axis", "NAME", "The frequency of each page", ofFiles),
        option(&ArrayChoice::layout, "layout", settingChoices<Layout>(),
               "(P, m, n) as in NumPy, or (m, n, P) as in MATLAB", ofFiles),
        option(&ArrayChoice::response, "response", "NAME|RE,IM",
               "The array of a finished response, or its two columns; several are several outputs", ofFiles),
        option(&ArrayChoice::parts, "parts", "KIND", "What those columns are: " + settingChoices<Parts>(),
               ofFiles),
        option(&ArrayChoice::axisUnit, "axis-unit", "UNIT",
               "Hz, kHz, rad/s, rpm or the like, for the axis of a finished response", ofFiles),
        saved(&ArrayChoice::evenAxis, "even_axis"),
        option(&ArrayChoice::toeplitz, "toeplitz", "",
               "A is the first column of a Hermitian Toeplitz matrix"),
        option(&ArrayChoice::oneA, "one-a", "", "A is one matrix for all pages"),
        saved(&ArrayChoice::weights, "weights"),
        option(&ImportSettings::gainsA, "gain-a", "G,...", "A calibration factor for each column of A"),
        option(&ImportSettings::gainsB, "gain-b", "G,...", "The same for B"),
        option(&ImportSettings::pages, "pages", "1-1000", "Take only these pages; they keep their numbers",
               {"all"}),
        saved(&ImportSettings::inputs, "input_channels"),
        saved(&ImportSettings::outputs, "output_channels"),
        saved(&ImportSettings::axis, "axis_channel"),

        option(&Analysis::solver, "solver", "NAME",
               "auto (the default), gpu, cpu, or another from 'pagefit-cli solvers'", {.then = takeSolver}),
        option(&FitOptions::outliers, "outliers", settingChoices<OutlierMode>(),
               "Find outliers; reject also fits without them", repeats),
        option(&FitOptions::excludedRows, "exclude-rows", "1,5-7",
               "Leave these experiments out; the others keep their numbers", {"none", true}),
        option(&FitOptions::band, "band", "LO:HI",
               "The excited range of the axis, in place of the automatic rule", {"auto"}),
        option(&FitOptions::ignored, "ignore", "LO:HI,...", "Count these stretches of the axis as unexcited",
               repeats),
        saved(&FitOptions::autoWeights, "auto_weights"),
        {.name = "weights",
         .group = SettingGroup::Fit,
         .valueName = "NAME|auto|none",
         .help = "An array of m or P×m weights on the squared residuals; auto estimates one for each row",
         .repeats = true,
         .parse =
             [](Analysis& to, const std::string& text) {
                 to.options.autoWeights = text == "auto";
                 to.import.arrays.weights = text == "auto" || text == "none" ? "" : text;
             }},
        option(&FitOptions::errors, "errors", settingChoices<ErrorSource>(),
               "scatter widens the bands to cover distortion too", repeats),
        option(&FitOptions::estimator, "estimator", settingChoices<ResponseEstimator>(),
               "For noise on the outputs (the default), on the inputs, or on both", repeats),
        saved(&Analysis::limitLines, "limit_lines"),
        saved(&Analysis::limitQuantity, "limit_quantity"),

        option(&RecordingChoice::inputs, "inputs", "NAME,...",
               "The channels for A; NAME[2-4] picks channels of an array", ofFiles),
        option(&RecordingChoice::outputs, "outputs", "NAME,...", "The channels for B", ofFiles),
        option(&RecordingChoice::references, "reference", "NAME,...",
               "The injected test signal; selects the closed-loop estimator", ofFiles),
        option(&RecordingChoice::rate, "rate", "HZ", "The sample rate, where the file does not give it",
               repeats),
        option(&SpectrumSettings::method, "method", "NAME",
               "auto (the default), impacts, sines, periods, steps, local or segments",
               {.repeats = true, .then = takeMethod}),
        saved(&SpectrumSettings::reason, "method_reason"),
        option(&SpectrumSettings::time, "time", "FROM:TO", "Use only these seconds of each run",
               {"all", true}),
        option(&SpectrumSettings::segment, "segment", "N", "Samples in a row; by default, the method chooses",
               orAuto),
        option(&SpectrumSettings::overlap, "overlap", "0.5",
               "The share of a segment that the next one repeats", orAuto),
        option(&SpectrumSettings::window, "window", settingChoices<Window>(),
               "The weighting of each row; hann for segments", orAuto),
        option(&SpectrumSettings::detrend, "detrend", settingChoices<Detrend>(),
               "What is removed from each segment; mean by default"),
        option(&RecordingChoice::axes, "axes", "time,channel,run",
               "The role of each axis of an array; by default the longest is time"),

        option(&StructureChoice::roving, "roving", settingChoices<Roving>(),
               "The files or runs are other points, not repeats; by default their nodes tell",
               {.unset = "auto", .repeats = true, .namesArrays = true}),
        option(&StructureChoice::inputPoints, "input-points", "12+Z,...",
               "The node and direction of each input or, where they rove, of each in each run",
               {.then = takePoints}),
        option(&StructureChoice::outputPoints, "output-points", "1-25,...", "The same for the outputs",
               {.then = takePoints}),
        unitsOption(&ImportSettings::inputs, "input-units", "The unit of each input, in place of the file's"),
        unitsOption(&ImportSettings::outputs, "output-units", "The same for the outputs"),
        option(&StructureChoice::motion, "convert", settingChoices<Motion>(),
               "Give the outputs as displacements, velocities or accelerations in SI", {"none", true}),
        fileOption(&StructureChoice::geometry, "geometry",
                   "Nodes, lines and faces in UFF, or a table of node, x, y, z"),
        fileOption(&StructureChoice::otherShapes, "mac-with",
                   "Shapes to compare with: UFF 55, or a model of pagefit's"),

        option(&FitOptions::injection, "inject", settingChoices<Injection>(),
               "Where the reference is added; input by default",
               {.repeats = true, .group = SettingGroup::Loop}),
        option(&LoopOptions::role, "as", settingChoices<LoopRole>(),
               "What the response is to its loop, so that it gives margins", {"none"}),
        option(&LoopOptions::peakLimit, "peak-limit", "N",
               "Your limit on each axis's sensitivity peak, as a ratio",
               {.unset = "none", .then = takePeakLimit}),
        option(&ImportSettings::speed, "speed", "RPM|NAME",
               "The rotor's speed; by default the file or the tones tell it",
               {.unset = "auto", .repeats = true, .group = SettingGroup::Loop, .then = takeSpeed}),
        option(&SpectrumSettings::tones, "tones", settingChoices<Tones>(),
               "What becomes of unbalance and run-out; remove by default",
               {.repeats = true, .group = SettingGroup::Loop}),

        option(&ModelOptions::maxOrder, "max-order", "N", "Limit the number of poles; a pair counts 2",
               {.repeats = true, .then = takeOrder}),
        option(&ModelOptions::stable, "stable", "", "Keep every pole in the left half plane"),
        undoing<&ModelOptions::stable>("unstable", "Allow unstable poles again, as by default"),
        option(&ModelOptions::delay, "delay", "", "Fit a delay too"),
        undoing<&ModelOptions::delay>("no-delay", "Fit no delay, as by default"),
        option(&ModelOptions::conjugate, "conjugate", "",
               "Fit the conjugate, for a response in which a delay raises the phase"),
        undoing<&ModelOptions::conjugate>("no-conjugate", "Fit the response as it is, as by default"),
        option(&ModelOptions::band, "model-band", "LO:HI", "Fit only the excited lines within these hertz",
               {.unset = "all", .repeats = true, .key = "band"}),
        option(&ModelOptions::poles, "poles", "HZ:DAMPING,...",
               "Refit these poles, and add none; a real one has a damping of 1 or -1", orAuto),
        option(&ModelOptions::planes, "planes", "X:Y,...",
               "Pairs of outputs, for the whirl of a rotor that turns from X towards Y", {"auto"}),
        option(&Analysis::by, "by", "NAME",
               "What orders the members: speed, date, name, or a value in each file",
               {.unset = "auto", .repeats = true, .group = SettingGroup::Series}),

        option(&Presentation::title, "title", "TEXT", "The title of the report"),
        option(&Presentation::notes, "notes", "TEXT", "The notes under its title"),
        saved(&Presentation::range, "range"),
        saved(&Presentation::responseLimits, "response_limits"),
        saved(&Presentation::modelLimits, "model_limits"),
    };
    return table;
}

} // namespace pagefit
