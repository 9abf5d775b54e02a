#pragma once

#include "compute/estimate/sample_array.h"
#include "compute/pages/batch.h"

namespace pagefit {

/// The samples of one channel, run after run.
struct TimeSeries {
    Channel channel;
    SampleArray samples;
    /// For each run, or none: the fraction of a step by which its samples were taken late.
    std::vector<double> skews = {};
};

/// What decides how a recording can be cut.
struct RecordingSize {
    double rate = 0;         ///< samples a second
    std::size_t samples = 0; ///< in the longest run
    std::size_t runs = 1;
    std::size_t inputs = 1;
    std::vector<std::size_t> lengths = {}; ///< of each run, where they differ

    [[nodiscard]] std::size_t lengthOf(std::size_t run) const
    {
        return lengths.empty() ? samples : lengths[run];
    }
};

/// Consecutive samples of one run.
struct Excerpt {
    std::size_t run = 0;
    std::size_t start = 0;
    std::size_t samples = 0;

    [[nodiscard]] std::size_t end() const { return start + samples; }
};

/// Time series that were sampled together. Each holds `runs` x `samples` values.
struct Recording {
    double rate = 0;
    std::size_t samples = 0;
    std::size_t runs = 1;
    double startSeconds = 0; ///< the time of each run's first sample
    std::vector<TimeSeries> inputs;
    std::vector<TimeSeries> outputs;
    std::vector<TimeSeries> references;    ///< the injected test signal of a closed loop; may be empty
    std::vector<std::size_t> lengths = {}; ///< of each run, where they differ. NaN fills it up to `samples`.
    std::vector<double> rates = {};   ///< of each run, where they differ. Times follow `rate` all the same.
    std::optional<double> speed = {}; ///< of a rotor, in rpm, where it is stated

    [[nodiscard]] Excerpt wholeRun(std::size_t run) const
    {
        return {run, 0, lengths.empty() ? samples : lengths[run]};
    }
    [[nodiscard]] double rateOf(std::size_t run) const { return rates.empty() ? rate : rates[run]; }
    [[nodiscard]] RecordingSize size() const { return {rate, samples, runs, inputs.size(), lengths}; }
    [[nodiscard]] double secondsAt(std::size_t sample) const
    {
        return startSeconds + static_cast<double>(sample) / rate;
    }
    /// Of its first sample, in TimeSeries::samples.
    [[nodiscard]] std::size_t indexOf(Excerpt part) const { return part.run * samples + part.start; }
    [[nodiscard]] std::span<const double> samplesOf(const TimeSeries& series, Excerpt part) const
    {
        return std::span(series.samples).subspan(indexOf(part), part.samples);
    }
    /// The same, without fetching the rest from a card.
    [[nodiscard]] std::span<const double> samplesOf(const TimeSeries& series, Excerpt part,
                                                    Buffer<double>& room) const
    {
        return series.samples.part(indexOf(part), part.samples, room);
    }
    [[nodiscard]] Stretch stretchOf(Excerpt part) const
    {
        return {part.run, secondsAt(part.start), secondsAt(part.start + part.samples)};
    }
    /// The inputs, then the outputs, then the references.
    [[nodiscard]] std::vector<const TimeSeries*> channels() const
    {
        std::vector<const TimeSeries*> all;
        for (const auto* role : {&inputs, &outputs, &references})
            for (const TimeSeries& series : *role)
                all.push_back(&series);
        return all;
    }
    /// In the same order.
    [[nodiscard]] std::vector<const SampleArray*> allSamples() const
    {
        std::vector<const SampleArray*> all;
        for (const TimeSeries* series : channels())
            all.push_back(&series->samples); // NOLINT(performance-inefficient-vector-operation)
        return all;
    }
};

} // namespace pagefit
