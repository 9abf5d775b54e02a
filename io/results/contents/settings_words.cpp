#include "compute/base/build_info.h"
#include "compute/base/wording.h"
#include "io/results/contents/summary.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

std::string loopWords(const Analysis& analysis)
{
    constexpr std::array roles{"the open loop", "the sensitivity", "the closed loop"};
    constexpr std::array injections{"added to its input", "added to its sensor",
                                    "the set point of its sensor"};
    if (const std::optional<LoopRole> role = analysis.loop.role)
        return fmt::format("The response is taken as {}, under negative feedback.",
                           roles.at(static_cast<std::size_t>(*role)));
    return fmt::format("Each reference is {}.",
                       injections.at(static_cast<std::size_t>(analysis.options.injection)));
}

std::string modelWords(const ModelOptions& options)
{
    std::vector<std::string> parts{options.poles ? "the poles that the user chose"
                                                 : "an order that pagefit chose"};
    if (options.maxOrder != ModelOptions().maxOrder && !options.poles)
        parts.push_back(fmt::format("at most {} poles", options.maxOrder));
    parts.emplace_back(options.stable ? "only stable poles" : "unstable poles allowed");
    parts.emplace_back(options.delay ? "a delay" : "no delay");
    return "Fitted" +
           (options.band ? fmt::format(" from {:g} to {:g} Hz", options.band->low, options.band->high) : "") +
           " with " + listed(parts) + '.' +
           (options.planes.empty() ? "" : " The rotor's planes are " + listed(options.planes) + '.');
}

} // namespace

std::vector<SummaryLine> settingsLines(const Outcome& outcome)
{
    const Analysis& analysis = outcome.analysis;
    std::vector<SummaryLine> lines = summaryLines(outcome);
    std::erase_if(lines, [](const SummaryLine& line) {
        return std::ranges::count(std::array{"File", "Speed", "Date", "A", "B", "Solver", "Sensitivity"},
                                  line.label) > 0;
    });
    if (const auto& recording = analysis.import.recording) {
        constexpr std::array removed{"Nothing", "The mean", "A straight line"};
        lines.push_back(
            {"Samples",
             fmt::format("{} was removed from each stretch.{}",
                         removed.at(static_cast<std::size_t>(recording->spectrum.detrend)),
                         recording->spectrum.tones == Tones::Keep ? " The tones of a rotor were kept."
                                                                  : "")});
    }
    if (outcome.fit)
        lines.push_back(
            {"Bands",
             analysis.options.errors == ErrorSource::Noise
                 ? "They hold the truth 95% of the time, and follow from the noise."
                 : "They follow from the scatter between test signals, and so cover distortion too."});
    if (outcome.loop)
        lines.push_back({"Loop", loopWords(analysis)});
    if (outcome.model)
        lines.push_back({"Model", modelWords(analysis.model)});
    lines.push_back(
        {"Program", fmt::format("pagefit {}{}", version,
                                outcome.fit ? ", with the solver '" + outcome.fit->solver + "'" : "")});
    return lines;
}

} // namespace pagefit
