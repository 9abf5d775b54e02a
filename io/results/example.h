#pragma once

#include "compute/examples/example.h"
#include "compute/examples/simulated_loop.h"
#include "io/analysis/analysis.h"
#include "io/results/writers/dataset.h"

namespace pagefit {

/// Borrows A, B, X_true (unless it is empty) and the axis, with the names and units of the channels.
[[nodiscard]] Dataset exampleDataset(const Example& example, const std::string& description);

/// What the default settings make of the default simulated loop.
inline constexpr Shape loopExampleShape{60, 2, 2, 4097};

/// A simulated closed-loop recording, as it is written to a file and as the window opens it.
class LoopExample {
public:
    /// Records for as long as it takes to get this shape from segments that overlap by half.
    /// Throws InputError unless it has as many inputs as outputs, and three pages or more.
    LoopExample(Shape shape, std::uint64_t seed);

    /// The roles of the channels, with the references.
    [[nodiscard]] RecordingChoice choice() const;
    [[nodiscard]] Source source() const;
    /// Borrows the channels, `time`, and `X_true` over `frequency`.
    [[nodiscard]] Dataset dataset() const;

private:
    std::size_t m_segment;
    SimulatedLoop m_loop;
    Recording m_recording;
    std::vector<double> m_time;
    std::vector<double> m_frequency;
    std::vector<Complex> m_trueX;
};

} // namespace pagefit
