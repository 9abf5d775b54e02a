#include "compute/response/units.h"

#include "compute/base/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

namespace pagefit {
namespace {

/// A size in SI, and the power of each base unit. A symbol that is not known is a base unit of its own.
struct Measure {
    double size = 1;
    std::map<std::string, int> powers = {};
};

std::string respelt(std::string_view unit)
{
    std::string text(unit);
    for (const auto& [from, to] :
         std::initializer_list<std::pair<std::string_view, std::string_view>>{{"µ", "u"},
                                                                              {"μ", "u"},
                                                                              {"²", "2"},
                                                                              {"³", "3"},
                                                                              {"^", ""},
                                                                              {"**", ""},
                                                                              {"·", "*"},
                                                                              {"°", "deg"},
                                                                              {"Ω", "ohm"},
                                                                              {"Ohm", "ohm"},
                                                                              {"sec", "s"}})
        for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from))
            text.replace(at, from.size(), to);
    return text;
}

std::string inSmallLetters(std::string_view unit)
{
    std::string lower(unit);
    for (char& letter : lower)
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return lower;
}

Measure measureOfSymbol(const std::string& symbol)
{
    constexpr double gravity = 9.80665;
    constexpr double pound = 0.45359237 * gravity;
    static const std::map<std::string, Measure> known{
        {"1", {}},
        {"m", {1, {{"m", 1}}}},
        {"in", {0.0254, {{"m", 1}}}},
        {"mil", {2.54e-5, {{"m", 1}}}},
        {"ft", {0.3048, {{"m", 1}}}},
        {"s", {1, {{"s", 1}}}},
        {"min", {60, {{"s", 1}}}},
        {"g", {gravity, {{"m", 1}, {"s", -2}}}},
        {"N", {1, {{"N", 1}}}},
        {"lbf", {pound, {{"N", 1}}}},
        {"kgf", {gravity, {{"N", 1}}}},
        {"kg", {1, {{"N", 1}, {"m", -1}, {"s", 2}}}},
        {"Nm", {1, {{"N", 1}, {"m", 1}}}},
        {"Pa", {1, {{"N", 1}, {"m", -2}}}},
        {"bar", {1e5, {{"N", 1}, {"m", -2}}}},
        {"V", {1, {{"V", 1}}}},
        {"A", {1, {{"A", 1}}}},
        {"ohm", {1, {{"V", 1}, {"A", -1}}}},
        {"rad", {1, {{"rad", 1}}}},
        {"deg", {std::numbers::pi / 180, {{"rad", 1}}}},
        {"rpm", {std::numbers::pi / 30, {{"rad", 1}, {"s", -1}}}}};
    static const std::map<char, double> prefixes{{'p', 1e-12}, {'n', 1e-9}, {'u', 1e-6}, {'m', 1e-3},
                                                 {'c', 1e-2},  {'k', 1e3},  {'M', 1e6},  {'G', 1e9}};
    if (known.contains(symbol))
        return known.at(symbol);
    if (!prefixes.contains(symbol.front()) || !known.contains(symbol.substr(1)))
        return {1, {{symbol, 1}}};
    const Measure& plain = known.at(symbol.substr(1));
    return {prefixes.at(symbol.front()) * plain.size, plain.powers};
}

Measure measureOf(std::string_view unit)
{
    const std::string text = respelt(unit);
    Measure whole;
    std::vector<int> signs{1}; // of the brackets that are open
    int sign = 1;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_of("/*() ", at), text.size());
        if (end == at) {
            if (text[at] == '(')
                signs.push_back(sign);
            else if (text[at] == ')' && signs.size() > 1)
                signs.pop_back();
            sign = text[at] == '/' ? -signs.back() : text[at] == ' ' ? sign : signs.back();
            ++at;
            continue;
        }
        std::string symbol = text.substr(at, end - at);
        int power = sign;
        if (symbol.size() > 1 && symbol.back() >= '1' && symbol.back() <= '4') {
            const bool negative = symbol.size() > 2 && symbol.end()[-2] == '-';
            power *= negative ? '0' - symbol.back() : symbol.back() - '0';
            symbol.resize(symbol.size() - (negative ? 2 : 1));
        }
        const Measure factor = measureOfSymbol(symbol);
        whole.size *= std::pow(factor.size, power);
        for (const auto& [base, own] : factor.powers)
            whole.powers[base] += own * power;
        at = end;
    }
    std::erase_if(whole.powers, [](const auto& base) { return base.second == 0; });
    return whole;
}

} // namespace

std::optional<double> hertzIn(std::string_view unit)
{
    constexpr double radian = 0.5 / std::numbers::pi;
    static const std::map<std::string, double> units{{"", 1},           {"hz", 1},          {"hertz", 1},
                                                     {"1/s", 1},        {"khz", 1e3},       {"mhz", 1e6},
                                                     {"ghz", 1e9},      {"rad/s", radian},  {"rpm", 1.0 / 60},
                                                     {"cpm", 1.0 / 60}, {"1/min", 1.0 / 60}};
    if (unit == "mHz")
        return 1e-3;
    const auto found = units.find(respelt(inSmallLetters(unit)));
    return found == units.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> radiansIn(std::string_view unit)
{
    constexpr double degree = std::numbers::pi / 180;
    // "Â°" is a degree sign that has been through the wrong encoding.
    static const std::map<std::string, double> units{
        {"degs", degree}, {"deg.", degree}, {"degree", degree},       {"degrees", degree},
        {"grad", degree}, {"º", degree},    {"Â°", degree},           {"rads", 1},
        {"radian", 1},    {"radians", 1},   {"cycles", 360 * degree}, {"turns", 360 * degree}};
    const auto found = units.find(inSmallLetters(unit));
    return found != units.end() ? found->second : conversion(inSmallLetters(unit), "rad");
}

bool isLinearUnit(std::string_view unit)
{
    static const std::set<std::string> others{
        "abs",   "amps",    "c",     "counts", "eu",     "f",     "g",     "h",     "k",     "kohm",
        "kohms", "lb",      "lbs",   "lin",    "linear", "lsb",   "mils",  "mohm",  "nf",    "ohm",
        "ohms",  "p",       "peak",  "pf",     "pk",     "pp",    "psi",   "ratio", "rms",   "s",
        "si",    "siemens", "t",     "u",      "uf",     "units", "v",     "volt",  "volts", "w",
        "x",     "a.u.",    "pk-pk", "p-p",    "0-p",    "ohm-",  "ohm.cm"};
    return unit.find('/') != std::string_view::npos ||
           std::ranges::all_of(measureOf(unit).powers, [](const auto& base) {
               std::string_view symbol = base.first;
               for (const std::string_view level : {"pp", "pk", "rms", "peak"})
                   symbol.remove_suffix(symbol.size() > level.size() && symbol.ends_with(level) ? level.size()
                                                                                                : 0);
               return others.contains(inSmallLetters(symbol)) ||
                      !measureOfSymbol(std::string(symbol)).powers.contains(std::string(symbol)) ||
                      std::set<std::string_view>{"m", "N", "V", "A", "rad"}.contains(symbol);
           });
}

void refuseAsFrequency(std::string_view unit)
{
    throw InputError(fmt::format(
        "The axis is in '{}', which is no unit of frequency. A response needs one in Hz, kHz, rad/s or rpm.",
        unit));
}

std::optional<double> conversion(std::string_view from, std::string_view to)
{
    const Measure given = measureOf(from);
    const Measure wanted = measureOf(to);
    return given.powers == wanted.powers ? std::optional(given.size / wanted.size) : std::nullopt;
}

std::vector<double> toCommonUnits(std::span<const Channel> channels)
{
    std::vector<std::string_view> firsts;
    std::vector<double> factors;
    for (const Channel& channel : channels) {
        std::optional<double> factor;
        for (auto first = firsts.begin(); !factor && first != firsts.end(); ++first)
            factor = *first == channel.unit ? 1 : conversion(channel.unit, *first);
        if (!factor)
            firsts.emplace_back(channel.unit);
        factors.push_back(factor.value_or(1));
    }
    return factors;
}

} // namespace pagefit
