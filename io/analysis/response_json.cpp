#include "io/analysis/response_json.h"

#include "compute/base/errors.h"
#include "compute/estimate/window.h"
#include "compute/pages/provenance.h"
#include "io/analysis/setting_names.h"
#include "io/files/text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>
#include <charconv>
#include <cmath>

namespace pagefit {
namespace {

Json channelsJson(std::span<const Channel> channels)
{
    Json list = Json::array();
    for (const auto& [name, unit, node, direction] : channels) {
        list.push_back({{"name", name}, {"unit", unit}});
        if (node != 0)
            list.back().update({{"node", node}, {"direction", direction}});
    }
    return list;
}

Channel storedChannel(const Json& json)
{
    return {json.value("name", ""), json.value("unit", ""), json.value("node", 0),
            json.value("direction", 0)};
}

/// As one text, since JSON has no NaN. A complex value is two numbers.
template <class T>
std::string numbersJson(std::span<const T> values)
{
    std::string text;
    for (const double value :
         std::span(reinterpret_cast<const double*>(values.data()), values.size_bytes() / sizeof(double))) {
        std::array<char, 32> digits{' '};
        const char* end = std::to_chars(&digits[1], digits.data() + digits.size(), value).ptr;
        text += std::string_view(&digits[text.empty() ? 1 : 0], end);
    }
    return text;
}

template <class T = double>
std::vector<T> storedNumbers(const Json& numbers, const char* name)
{
    std::vector<double> parts;
    const std::string text = numbers.value(name, "");
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find(' ', start), text.size());
        parts.push_back(parseNumber(std::string_view(text).substr(start, end - start)).value_or(NAN));
    }
    std::vector<T> values(parts.size() * sizeof(double) / sizeof(T));
    std::copy_n(parts.begin(), values.size() * sizeof(T) / sizeof(double),
                reinterpret_cast<double*>(values.data()));
    return values;
}

Json entriesJson(const Response& response, bool withX)
{
    return {{"X", withX ? numbersJson(response.x) : ""},
            {"stderr", numbersJson(response.standardError)},
            {"radius", numbersJson(response.radius)}};
}

/// Its remedy is left behind, since that takes the measurement.
Json storedFindingJson(const Finding& finding)
{
    constexpr std::size_t mostLines = 100;
    const std::vector<std::size_t>& pages = finding.evidence.pages;
    Json json = findingJson(finding);
    json.update({{"folded", finding.folded},
                 {"lines", std::vector(pages.data(), pages.data() + std::min(pages.size(), mostLines))},
                 {"channels", finding.evidence.channels}});
    return json;
}

Finding storedFinding(const Json& json, std::size_t lines)
{
    const std::string code = json.at("code");
    const std::optional<FindingKind> kind = findingKindNamed(code);
    if (!kind)
        throw InputError(
            fmt::format("This result has a finding '{}' of a newer pagefit. Update pagefit.", code));
    Finding finding{*kind, settingNamed<Severity>(json.at("severity")), json.at("headline"),
                    json.at("message")};
    json.at("lines").get_to(finding.evidence.pages);
    json.at("channels").get_to(finding.evidence.channels);
    std::erase_if(finding.evidence.pages, [&](std::size_t line) { return line >= lines; });
    finding.folded = json.at("folded");
    return finding;
}

Shaping storedShaping(const Json& json, double lineSpacing)
{
    if (json.contains("shaping"))
        return {json["shaping"].at("added_decay"), json["shaping"].at("tapered_spacing"),
                json["shaping"].at("shared_lines")};
    // The results of pagefit 1 tell only their settings.
    const Json recording = json.value("recording", Json());
    if (!recording.is_object())
        return {};
    const std::string name = recording.value("method", "segments");
    const Json window = recording.value("window", Json());
    Provenance method{.rows = name == "local" ? Subject::Lines : Subject::Segments};
    if (window == "hann" || window == "flattop" || (window.is_null() && name == "segments"))
        method.taper = Provenance::Taper::Other;
    method.addedDecay = json.value(
        "added_decay", window == "exponential" ? -std::log(exponentialWindowEnd) * lineSpacing : 0);
    return shapingOf(method, lineSpacing);
}

void restore(Response& response, const Json& json)
{
    const Json& channels = json.at("channels");
    const Json none = Json::object();
    const Json& numbers = json.contains("numbers") ? json["numbers"] : none;
    if (!numbers.empty()) {
        // Whatever the format did to the axis, this one is exact.
        const std::vector<Complex> x = storedNumbers<Complex>(numbers, "X");
        response = makeResponse(storedNumbers(numbers, "axis"), channels.at("inputs").size(),
                                channels.at("outputs").size(), x.empty() ? response.x : x);
        response.setBands(storedNumbers(numbers, "stderr"), storedNumbers(numbers, "radius"));
        response.keepSound(numbers.at("usable").get<std::vector<std::uint8_t>>(), {});
    }
    response.setAxis(storedChannel(channels.at("axis")));
    for (const auto& [key, side] : {std::pair{"inputs", &response.inputs}, {"outputs", &response.outputs}})
        if (channels.at(key).size() == side->size())
            std::ranges::transform(channels.at(key), side->begin(), storedChannel);
    response.shaping = storedShaping(json, response.lineSpacing());
    if (const auto conditions = json.find("conditions"); conditions != json.end()) {
        if (const Json& speed = conditions->at("speed"); !speed.is_null())
            response.conditions.speed = speed.get<double>();
        response.conditions.date = conditions->at("date");
        response.injection = settingNamed<Injection>(conditions->at("injection"));
    }
    for (const Json& finding : json.value("findings", Json::array()))
        response.findings.push_back(storedFinding(finding, response.hertz.size()));
    if (const auto loop = numbers.find("sensitivity"); loop != numbers.end())
        response.setSensitivity(storedNumbers<Complex>(*loop, "X"), storedNumbers(*loop, "stderr"),
                                storedNumbers(*loop, "radius"));
}

} // namespace

Json findingJson(const Finding& finding)
{
    return {{"code", codeOf(finding.kind)},
            {"severity", settingName(finding.severity)},
            {"headline", finding.headline},
            {"message", finding.message}};
}

Json responseJson(const Response& response, const Channel& axis, Numbers numbers)
{
    Json json{{"channels",
               {{"axis", channelsJson({&axis, 1})[0]},
                {"inputs", channelsJson(response.inputs)},
                {"outputs", channelsJson(response.outputs)}}},
              {"shaping",
               {{"added_decay", response.shaping.addedDecay},
                {"tapered_spacing", response.shaping.taperedSpacing},
                {"shared_lines", response.shaping.sharedLines}}},
              {"conditions",
               {{"speed", response.conditions.speed ? Json(*response.conditions.speed) : Json()},
                {"date", response.conditions.date},
                {"injection", settingName(response.injection)}}},
              {"findings", Json::array()}};
    for (const Finding& finding : response.findings)
        json["findings"].push_back(storedFindingJson(finding));
    if (numbers == Numbers::None)
        return json;
    Json& stored = json["numbers"] = entriesJson(response, numbers == Numbers::All);
    stored["axis"] = numbersJson(std::span(response.hertz));
    stored["usable"] = response.usable;
    if (response.sensitivity)
        stored["sensitivity"] = entriesJson(*response.sensitivity, true);
    return json;
}

Response restoredResponse(Response response, std::string_view json, bool atHand)
{
    try {
        const Json settings = Json::parse(json);
        restore(response, settings);
        response.fromRecording = atHand && settings.value("recording", Json()).is_object();
    } catch (const Json::exception&) {
        throw InputError("The settings of this result are damaged, and they tell its units and its findings. "
                         "Solve the measurement again.");
    }
    return response;
}

} // namespace pagefit
