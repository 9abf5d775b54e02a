#include "io/results/writers/uff_writer.h"

#include "compute/pages/provenance.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/results/contents/summary.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ostream>

namespace pagefit {
namespace {

/// Other programs count the columns of a record in bytes, and read ASCII.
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

std::string uffAxisRecord(int dataType, const Channel& channel)
{
    return fmt::format("{:10}{:5}{:5}{:5} {} {}\n", dataType, 0, 0, 0, asciiField(channel.name, 20),
                       asciiField(channel.unit, 20));
}

/// Thirteen columns with a space in front, and as many digits as fit.
std::string uffAbscissa(double value)
{
    const bool roomy = !std::signbit(value) && (value == 0 || (value > 1e-99 && value < 1e99));
    return fmt::format("{:13.{}E}", value, roomy ? 6 : 5);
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

/// That of the channel in a UFF input, or else its number among the inputs or the outputs.
Provenance::Point uffPointOf(const Batch& batch, std::size_t channel, std::size_t index)
{
    const bool known = batch.provenance && channel < batch.provenance->points.size() &&
                       batch.provenance->points[channel].node != 0;
    return known ? batch.provenance->points[channel] : Provenance::Point{static_cast<int>(index + 1), 0};
}

std::string uffHeader(const Results& results, std::size_t column, std::size_t output,
                      std::optional<double> step)
{
    constexpr int responseFunction = 4;
    constexpr int complexDouble = 6;
    constexpr int frequencyAxis = 18;
    constexpr int general = 1;
    const Batch& batch = results.batch;
    const Channel& input = batch.inputs[column];
    const Channel& measured = batch.outputs[output];
    const auto& files = results.analysis.files;
    const std::vector<std::string> omitted = leftOut(results);
    const auto failed = std::ranges::count(results.fit.status, PageStatus::Failed);

    const Provenance::Point response = uffPointOf(batch, batch.shape.columns + output, output);
    const Provenance::Point reference = uffPointOf(batch, column, column);

    std::string text = "    -1\n    58\n";
    for (const std::string& line :
         {fmt::format("X({},{}) {} / {}", column + 1, output + 1, measured.name, input.name),
          files.empty() ? std::string() : "Input: " + pathText(files.front().filename()),
          std::string(), // by custom, a date
          fmt::format("pagefit, solver {}{}{}", results.fit.solver,
                      batch.references > 0 ? ", closed-loop estimator" : "",
                      failed > 0 ? fmt::format("; {} pages FAILED the check", failed) : ""),
          omitted.empty() ? std::string() : fmt::format("Left out: {}", fmt::join(omitted, "; "))})
        text += asciiField(line, 80) + '\n';
    text += fmt::format("{:5}{:10}{:5}{:10} {}{:10}{:4} {}{:10}{:4}\n", responseFunction,
                        output * batch.shape.columns + column + 1, 0, 0, asciiField("", 10), response.node,
                        response.direction, asciiField("", 10), reference.node, reference.direction);
    text += fmt::format("{:10}{:10}{:10}{}{}{}\n", complexDouble, batch.shape.pages, step ? 1 : 0,
                        uffAbscissa(step ? batch.axis.front() : 0), uffAbscissa(step.value_or(0)),
                        uffAbscissa(0));
    const bool hertz =
        batch.hasAxis && (batch.axisChannel.unit.empty() || lowerCase(batch.axisChannel.unit) == "hz");
    return text + uffAxisRecord(hertz ? frequencyAxis : general, batch.axisChannel) +
           uffAxisRecord(general, measured) + uffAxisRecord(general, input) + uffAxisRecord(0, {});
}

} // namespace

void writeUff(std::ostream& stream, const Results& results, const Progress& progress)
{
    const Fit& fit = results.fit;
    const std::optional<double> step = evenAxisStep(results.batch.axis);
    const std::size_t entries = fit.shape.columns * fit.shape.outputs;
    for (std::size_t entry = 0; entry < entries; ++entry) {
        progress.report("Writing", static_cast<double>(entry) / static_cast<double>(entries));
        const std::size_t column = entry % fit.shape.columns;
        const std::size_t output = entry / fit.shape.columns;
        std::string text = uffHeader(results, column, output, step);
        for (std::size_t page = 0; page < fit.shape.pages; ++page) {
            const Complex value = fit.x[fit.entry(page, column, output)];
            if (!step)
                text += uffAbscissa(results.batch.axis[page]);
            fmt::format_to(std::back_inserter(text), "{:20.12E}{:20.12E}", value.real(), value.imag());
            if (!step || page % 2 == 1 || page + 1 == fit.shape.pages)
                text += '\n';
        }
        stream << text << "    -1\n";
    }
}

} // namespace pagefit
