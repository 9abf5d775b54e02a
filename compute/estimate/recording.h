#pragma once

#include "compute/pages/batch.h"

namespace pagefit {

/// The samples of one channel, run after run.
struct TimeSeries {
    Channel channel;
    Buffer<double> samples;
};

/// What decides how a recording can be cut.
struct RecordingSize {
    double rate = 0;         ///< samples a second
    std::size_t samples = 0; ///< in each run
    std::size_t runs = 1;
    std::size_t inputs = 1;
};

/// Time series that were sampled together. Each holds `runs` x `samples` values.
struct Recording {
    double rate = 0;
    std::size_t samples = 0;
    std::size_t runs = 1;
    double startSeconds = 0; ///< the time of each run's first sample
    std::vector<TimeSeries> inputs;
    std::vector<TimeSeries> outputs;
    std::vector<TimeSeries> references; ///< the injected test signal of a closed loop; may be empty

    [[nodiscard]] RecordingSize size() const { return {rate, samples, runs, inputs.size()}; }
};

} // namespace pagefit
