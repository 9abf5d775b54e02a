#include "io/results/writers/writers.h"

#include "compute/base/parallel.h"
#include "compute/response/units.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/formats/embedded_settings.h"
#include "io/results/contents/contents.h"
#include "io/results/contents/summary.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

namespace pagefit {

std::string asciiField(std::string_view utf8, std::size_t width)
{
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 7> spellings{
        {{"µ", "u"}, {"μ", "u"}, {"²", "^2"}, {"³", "^3"}, {"°", "deg"}, {"Ω", "ohm"}, {"–", "-"}}};
    std::string field;
    for (utf8 = trimmed(utf8); !utf8.empty(); utf8.remove_prefix(1)) {
        const auto letter = static_cast<unsigned char>(utf8.front());
        const auto* known =
            std::ranges::find_if(spellings, [&](const auto& each) { return utf8.starts_with(each.first); });
        if (known != spellings.end())
            field += known->second;
        else if (letter < 0x80 || letter >= 0xC0)
            field += letter >= ' ' && letter < 0x7F ? static_cast<char>(letter) : '?';
    }
    if (field.size() > width)
        field = field.substr(0, width - 3) + "...";
    return fmt::format("{:<{}}", field.empty() ? "NONE" : field, width);
}

namespace {

/// UFF's number for what a unit measures, and the powers of length and force in it.
std::array<int, 3> uffQuantityOf(const Channel& channel, bool isInput)
{
    const int force = isInput ? 13 : 9;
    for (const auto& [unit, quantity] :
         std::initializer_list<std::pair<const char*, std::array<int, 3>>>{{"m", {8, 1, 0}},
                                                                           {"m/s", {11, 1, 0}},
                                                                           {"m/s2", {12, 1, 0}},
                                                                           {"rad", {8, 0, 0}},
                                                                           {"rad/s", {11, 0, 0}},
                                                                           {"rad/s2", {12, 0, 0}},
                                                                           {"N", {force, 0, 1}},
                                                                           {"Nm", {force, 1, 1}},
                                                                           {"Pa", {15, -2, 1}}})
        if (conversion(channel.unit, unit))
            return quantity;
    return {1};
}

std::string uffAxisRecord(std::array<int, 3> quantity, const Channel& channel)
{
    return fmt::format("{:10}{:5}{:5}{:5} {} {}\n", quantity[0], quantity[1], quantity[2], 0,
                       asciiField(channel.name, 20), asciiField(channel.unit, 20));
}

/// As Fortran's E format, and quicker than fmt.
void appendUffNumber(std::string& text, double value, std::size_t width, int decimals)
{
    std::array<char, 32> digits{};
    char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value,
                              std::chars_format::scientific, decimals)
                    .ptr;
    std::transform(digits.data(), end, digits.data(), [](char letter) {
        return letter >= 'a' ? static_cast<char>(letter - 'a' + 'A') : letter;
    });
    const std::string_view number(digits.data(), end);
    text.append(width - std::min(width, number.size()), ' ') += number;
}

/// Thirteen columns with a space in front, and as many digits as fit.
std::string uffAbscissa(double value)
{
    const bool roomy = !std::signbit(value) && (value == 0 || (value > 1e-99 && value < 1e99));
    std::string text;
    appendUffNumber(text, value, 13, roomy ? 6 : 5);
    return text;
}

std::optional<double> evenAxisStep(std::span<const double> axis)
{
    const double step =
        axis.size() > 1 ? (axis.back() - axis.front()) / static_cast<double>(axis.size() - 1) : 1;
    for (std::size_t page = 0; page < axis.size(); ++page)
        if (!(step > 0 &&
              std::abs(axis[page] - axis.front() - step * static_cast<double>(page)) <= 1e-6 * step))
            return std::nullopt;
    return step;
}

std::string uffHeader(const Outcome& outcome, std::size_t column, std::size_t output,
                      std::optional<double> step)
{
    constexpr int responseFunction = 4;
    constexpr int complexDouble = 6;
    constexpr int frequencyAxis = 18;
    constexpr int general = 1;
    const Response& response = outcome.response;
    const Channel& input = response.inputs[column];
    const Channel& measured = response.outputs[output];
    const auto& files = outcome.analysis.files;
    const std::vector<std::string> omitted = leftOut(outcome);
    const auto point = [](const Channel& channel, std::size_t index) {
        return fmt::format("{}{:10}{:4}", asciiField("", 10),
                           channel.node != 0 ? channel.node : static_cast<int>(index + 1), channel.direction);
    };

    std::string text = "    -1\n    58\n";
    for (const std::string& line :
         {fmt::format("X({},{}) {} / {}", column + 1, output + 1, measured.name, input.name),
          files.empty() ? std::string() : "Input: " + pathText(files.front().filename()),
          std::string(), // by custom, a date
          fmt::format("pagefit{}{}{}", outcome.fit ? ", solver " + outcome.fit->solver : "",
                      response.sensitivity ? ", closed-loop estimator" : "",
                      outcome.failedCheck()
                          ? fmt::format("; {} pages FAILED the check", outcome.fit->summary.counts.failed)
                          : ""),
          omitted.empty() ? std::string() : fmt::format("Left out: {}", fmt::join(omitted, "; "))})
        text += asciiField(line, 80) + '\n';
    text += fmt::format("{:5}{:10}{:5}{:10} {} {}\n", responseFunction, response.entry(0, column, output) + 1,
                        0, 0, point(measured, output), point(input, column));
    text += fmt::format("{:10}{:10}{:10}{}{}{}\n", complexDouble, response.hertz.size(), step ? 1 : 0,
                        uffAbscissa(step ? response.hertz.front() : 0), uffAbscissa(step.value_or(0)),
                        uffAbscissa(0));
    return text + uffAxisRecord({response.overFrequency() ? frequencyAxis : general}, response.axis) +
           uffAxisRecord(uffQuantityOf(measured, false), measured) +
           uffAxisRecord(uffQuantityOf(input, true), input) + uffAxisRecord({}, {});
}

std::string uffResponseRecord(const Outcome& outcome, std::size_t entry, std::optional<double> step)
{
    const Response& response = outcome.response;
    std::string text =
        uffHeader(outcome, entry % response.inputs.size(), entry / response.inputs.size(), step);
    for (std::size_t line = 0; line < response.hertz.size(); ++line) {
        const Complex value = response.x[line * response.entries() + entry];
        if (!step)
            text += uffAbscissa(response.hertz[line]);
        for (const double part : {value.real(), value.imag()})
            appendUffNumber(text, part, 20, 12);
        if (!step || line % 2 == 1 || line + 1 == response.hertz.size())
            text += '\n';
    }
    text += "    -1\n";
    return text;
}

} // namespace

std::string uffTimeRecord(const TimeSeries& series, double rate, bool isInput)
{
    constexpr int timeAxis = 17;
    const Channel& channel = series.channel;
    std::string text = "    -1\n    58\n" + asciiField(channel.name, 80) + "\nNONE\nNONE\nNONE\nNONE\n";
    text += fmt::format("{:5}{:10}{:5}{:10} {:10}{:10}{:4} {:10}{:10}{:4}\n", 1, 0, 0, 0, "NONE",
                        channel.node, channel.direction, "NONE", 0, 0);
    text += fmt::format("{:10}{:10}{:10}{}{}{}\n", 2, series.samples.size(), 1, uffAbscissa(0),
                        uffAbscissa(1 / rate), uffAbscissa(0));
    text += uffAxisRecord({timeAxis}, {"time", "s"}) +
            uffAxisRecord(uffQuantityOf(channel, isInput), channel) + uffAxisRecord({}, {}) +
            uffAxisRecord({}, {});
    for (std::size_t sample = 0; sample < series.samples.size(); ++sample) {
        appendUffNumber(text, series.samples[sample], 13, 5);
        if (sample % 6 == 5 || sample + 1 == series.samples.size())
            text += '\n';
    }
    return text + "    -1\n";
}

void writeUff(std::ostream& stream, const Outcome& outcome, const Progress& progress)
{
    const Response& response = outcome.response;
    const std::optional<double> step = evenAxisStep(response.hertz);
    // The threads format a round of records, which are then written in order.
    std::vector<std::string> records(threadCount() * (1 + 16384 / response.hertz.size()));
    for (std::size_t first = 0; first < response.entries(); first += records.size()) {
        progress.report("Writing", static_cast<double>(first) / static_cast<double>(response.entries()));
        records.resize(std::min(records.size(), response.entries() - first));
        parallelFor(records.size(), 1, [&](std::size_t begin, std::size_t end) {
            for (std::size_t index = begin; index < end; ++index)
                records[index] = uffResponseRecord(outcome, first + index, step);
        });
        for (const std::string& record : records)
            stream << record;
    }
    for (const std::string& line :
         embeddedSettings(jsonText(storedJson(outcome, Numbers::AllButX), false), 80))
        stream << line << '\n';
}

} // namespace pagefit
