#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

/// The GPU as the rest of pagefit sees it, in builds with and without CUDA.
namespace pagefit {

class Solver;
struct Pages;
struct CardLimits;

/// A card as the driver numbers them, from 0. None stands for the one that the environment's
/// PAGEFIT_DEVICE names or, without that, the best usable one.
using CardChoice = std::optional<int>;

/// A failure of the card or its driver, which the CPU would not meet.
class GpuError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct GpuStatus {
    bool usable = false;
    std::string name;   ///< of the card, where there is one
    std::string reason; ///< why it is not usable, as a clause: "no NVIDIA driver is installed"
};

/// The first call starts the GPU, which takes a few tenths of a second. Safe from any thread.
[[nodiscard]] GpuStatus gpuStatus(CardChoice card = {});

/// Of all cards that the driver knows, by number.
[[nodiscard]] std::vector<std::string> gpuNames();

/// Whether a card has been started, so that using it costs no start.
[[nodiscard]] bool gpuIsStarted();

/// Starts the GPU in the background, so that it is ready when a file has loaded.
void startGpuEarly();

// The rest are defined only in a build with CUDA, and need a usable GPU.

/// pagefit's own solver. The batch stays on the card if it fits.
[[nodiscard]] std::unique_ptr<Solver> makeGpuSolver(const Pages& batch, CardChoice card);

/// The same, as if the card had these limits.
[[nodiscard]] std::unique_ptr<Solver> makeGpuSolverWithin(const Pages& batch, const CardLimits& limits);

} // namespace pagefit
