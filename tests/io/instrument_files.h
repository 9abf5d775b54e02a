#pragma once

#include "io/import/recording/import_recording.h"
#include "io/import/recording/samples.h"
#include "tests/io/recording_files.h"

#include <fmt/format.h>

/// One recording for the tests of instruments' layouts: 64 samples at 500 Hz.
namespace pagefit {

inline constexpr int rigSamples = 64;

inline double rigInput(int sample)
{
    return sample * sample % 13 - 5.5;
}

inline double rigOutput(int sample)
{
    return sample * 5 % 17 - 7.25;
}

/// A line for each sample. The pattern may use {n}, {t}, {u} and {y}.
inline std::string rigLines(const std::string& pattern, int first = 0, int end = rigSamples)
{
    std::string text;
    for (int n = first; n < end; ++n)
        text += fmt::format(fmt::runtime(pattern), fmt::arg("n", n), fmt::arg("t", n / 500.0),
                            fmt::arg("ms", 2 * n), fmt::arg("u", rigInput(n)), fmt::arg("y", rigOutput(n)));
    return text;
}

/// "500 Hz: force [N], tip [g]" where the channels hold the recording, and else the refusal or what differs.
inline QString rigAsRead(const Source& source, const std::string& input, const std::string& output,
                         std::optional<double> rate = {})
{
    try {
        const RecordingPlan plan =
            planRecording(source, {.inputs = {input}, .outputs = {output}, .rate = rate});
        const auto samples = readChannels(plan.channels, plan.size.samples);
        for (int n = 0; n < rigSamples; ++n)
            if (samples[0].size() != rigSamples || samples[0][n] != rigInput(n) ||
                samples[1][n] != rigOutput(n))
                return QString("sample %1 of %2 differs").arg(n).arg(samples[0].size());
        const Channel& in = plan.channels[0].channel;
        const Channel& out = plan.channels[1].channel;
        std::string text =
            fmt::format("{:.10g} Hz: {} [{}], {} [{}]", plan.size.rate, in.name, in.unit, out.name, out.unit);
        for (const Finding& finding : plan.clock.findings)
            text += " " + finding.message;
        return QString::fromStdString(text);
    } catch (const InputError& error) {
        return error.what();
    }
}

inline QString rigAsRead(const std::string& bytes, const std::string& input, const std::string& output,
                         std::optional<double> rate = {})
{
    return rigAsRead(OpenedRecording(bytes).source, input, output, rate);
}

} // namespace pagefit
