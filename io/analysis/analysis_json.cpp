#include "io/analysis/analysis_json.h"

#include "io/analysis/setting_names.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace pagefit {
namespace {

// Each of these lists its type's keys once, for reading and for writing.

void visitKeys(Channel& channel, auto&& key)
{
    key("name", channel.name);
    key("unit", channel.unit);
}

void visitKeys(NumberRange& range, auto&& key)
{
    key("first", range.first);
    key("last", range.last);
}

void visitKeys(EvenAxis& axis, auto&& key)
{
    key("start", axis.start);
    key("step", axis.step);
}

void visitKeys(Band& band, auto&& key)
{
    key("low", band.low);
    key("high", band.high);
}

void visitKeys(ArrayChoice& arrays, auto&& key)
{
    key("a", arrays.a);
    key("b", arrays.b);
    key("axis", arrays.axis);
    key("layout", arrays.layout);
    key("even_axis", arrays.evenAxis);
    key("toeplitz", arrays.toeplitz);
    key("weights", arrays.weights);
    key("one_a", arrays.oneA);
}

void visitKeys(RecordingChoice& recording, auto&& key)
{
    key("inputs", recording.inputs);
    key("outputs", recording.outputs);
    key("reference", recording.references);
    key("rate", recording.rate);
    key("axes", recording.axes);
    key("segment", recording.spectrum.segment);
    key("overlap", recording.spectrum.overlap);
    key("window", recording.spectrum.window);
    key("detrend", recording.spectrum.detrend);
    key("method", recording.spectrum.method);
    key("method_reason", recording.spectrum.reason);
    key("time", recording.spectrum.time);
}

void visitKeys(PoleGuess& pole, auto&& key)
{
    key("frequency", pole.frequency);
    key("damping", pole.damping);
}

void visitKeys(ModelOptions& model, auto&& key)
{
    key("max_order", model.maxOrder);
    key("stable", model.stable);
    key("delay", model.delay);
    key("band", model.band);
    key("poles", model.poles);
}

void visitKeys(Analysis& analysis, auto&& key)
{
    key("arrays", analysis.import.arrays);
    key("recording", analysis.import.recording);
    key("gain_a", analysis.import.gainsA);
    key("gain_b", analysis.import.gainsB);
    key("pages", analysis.import.pages);
    key("input_channels", analysis.import.inputs);
    key("output_channels", analysis.import.outputs);
    key("axis_channel", analysis.import.axis);
    key("solver", analysis.solver);
    key("outliers", analysis.options.outliers);
    key("exclude_rows", analysis.options.excludedRows);
    key("band", analysis.options.band);
    key("limit_lines", analysis.limitLines);
    key("auto_weights", analysis.options.autoWeights);
    key("errors", analysis.options.errors);
    key("ignore", analysis.options.ignored);
    key("estimator", analysis.options.estimator);
    key("model", analysis.model);
}

template <class T>
concept JsonScalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;
template <class T>
concept JsonOptional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <class T>
concept JsonList = std::is_same_v<T, std::vector<typename T::value_type>>;
using RowSet = decltype(FitOptions::excludedRows);

template <class T>
Json encodeSetting(T value)
{
    if constexpr (JsonScalar<T>) {
        return value;
    } else if constexpr (std::is_enum_v<T>) {
        return settingName(value);
    } else if constexpr (JsonOptional<T>) {
        return value ? encodeSetting(*value) : Json();
    } else if constexpr (std::is_same_v<T, RowSet>) {
        Json list = Json::array();
        for (const std::size_t row : value)
            list.push_back(row + 1);
        return list;
    } else if constexpr (JsonList<T>) {
        Json list = Json::array();
        for (const auto& item : value)
            list.push_back(encodeSetting(item));
        return list;
    } else {
        Json object = Json::object();
        visitKeys(value, [&](const char* key, const auto& member) { object[key] = encodeSetting(member); });
        return object;
    }
}

void expectSetting(bool holds, const std::string& place, std::string_view kind)
{
    if (!holds)
        throw InputError(fmt::format("'{}' should be {}.", place, kind));
}

template <JsonScalar T>
T decodeScalar(const Json& json, const std::string& place)
{
    if constexpr (std::is_same_v<T, bool>)
        expectSetting(json.is_boolean(), place, "true or false");
    else if constexpr (std::is_integral_v<T>)
        expectSetting(json.is_number_unsigned() && json.get<T>() > 0, place, "a whole number from 1");
    else if constexpr (std::is_floating_point_v<T>)
        expectSetting(json.is_number(), place, "a number");
    else
        expectSetting(json.is_string(), place, "text");
    return json.get<T>();
}

template <class T>
T decodeSetting(const Json& json, const std::string& place)
{
    T value{};
    if constexpr (JsonScalar<T>) {
        value = decodeScalar<T>(json, place);
    } else if constexpr (std::is_enum_v<T>) {
        value = settingNamed<T>(decodeScalar<std::string>(json, place));
    } else if constexpr (JsonOptional<T>) {
        if (!json.is_null())
            value = decodeSetting<typename T::value_type>(json, place);
    } else if constexpr (std::is_same_v<T, RowSet>) {
        for (const std::size_t number : decodeSetting<std::vector<std::size_t>>(json, place))
            value.insert(number - 1);
    } else if constexpr (JsonList<T>) {
        expectSetting(json.is_array(), place, "a list");
        for (const Json& item : json)
            value.push_back(decodeSetting<typename T::value_type>(item, place + "[]"));
    } else {
        expectSetting(json.is_object(), place, "an object");
        // A misspelt key must not pass as a default.
        for (const auto& item : json.items()) {
            const std::string inner = place + '.' + item.key();
            bool known = false;
            visitKeys(value, [&]<class Member>(const char* key, Member& member) {
                if (item.key() == key) {
                    member = decodeSetting<Member>(item.value(), inner);
                    known = true;
                }
            });
            if (!known)
                throw InputError(fmt::format("'{}' is not a setting.", inner));
        }
    }
    return value;
}

/// Drops the keys that version 1 of the format lacks, where they hold their default. Returns whether any is
/// left.
bool dropUnusedNewKeys(Json& settings, const Json& defaults)
{
    static const std::set<std::string> firstKeys{"arrays",
                                                 "recording",
                                                 "gain_a",
                                                 "gain_b",
                                                 "pages",
                                                 "input_channels",
                                                 "output_channels",
                                                 "axis_channel",
                                                 "solver",
                                                 "outliers",
                                                 "exclude_rows",
                                                 "band",
                                                 "limit_lines",
                                                 "a",
                                                 "b",
                                                 "axis",
                                                 "layout",
                                                 "even_axis",
                                                 "toeplitz",
                                                 "inputs",
                                                 "outputs",
                                                 "reference",
                                                 "rate",
                                                 "axes",
                                                 "segment",
                                                 "overlap",
                                                 "window",
                                                 "detrend"};
    bool left = false;
    for (const auto& item : defaults.items()) {
        const std::string& key = item.key();
        if (!settings.contains(key))
            continue;
        if (key == "arrays" || key == "recording")
            left = dropUnusedNewKeys(settings[key], item.value()) || left;
        else if (!firstKeys.contains(key) && settings[key] == item.value())
            settings.erase(key);
        else
            left = left || !firstKeys.contains(key);
    }
    return left;
}

Json defaultSettings()
{
    return encodeSetting(Analysis{.import = {.recording = RecordingChoice()}});
}

} // namespace

Json settingsToJson(const Analysis& analysis)
{
    Json settings = encodeSetting(analysis);
    dropUnusedNewKeys(settings, defaultSettings());
    return settings;
}

int settingsVersion(const Analysis& analysis)
{
    Json settings = encodeSetting(analysis);
    return dropUnusedNewKeys(settings, defaultSettings()) ? 2 : 1;
}

Analysis settingsFromJson(const Json& json)
{
    return decodeSetting<Analysis>(json, "settings");
}

} // namespace pagefit
