#pragma once

#include "compute/solve/kernel/arithmetic.h"

#include <cstddef>
#include <cstdint>

/// What the local models read and write. All pointers are to the memory of the processor that fits them.
/// Places and widths count lines of the longest run.
namespace pagefit {

using LineValue = Pair<double>;

/// An unbroken piece of a run, transformed as a whole.
struct LocalPiece {
    std::int64_t first = 0; ///< of its lines, among those of all pieces
    std::int64_t lines = 0; ///< from 0 Hz on
    double density = 1;     ///< its lines to one of the longest run
    /// Times the transient squared, the share of a line's noise that is that of a step's two levels.
    double levelNoise = 0;
    bool rests = false; ///< the drive does, at both ends, so there may be no transient
};

/// Neighbouring pages that one fit serves.
struct PageGroup {
    std::size_t firstPage = 0;
    int pages = 0;
    double halfWidth = 0; ///< the narrowest
    double low = 0;       ///< its own lines lie above this,
    double high = 0;      ///< and up to this
};

/// The arrays of a Fit that local models fill.
struct LocalArrays {
    LineValue* x = nullptr;
    double* standardError = nullptr;
    double* relres = nullptr;
    float* freedom = nullptr;
    double* cond = nullptr;
    double* backwardError = nullptr;
    double* errorBound = nullptr;
    double* columnNorm = nullptr;
    std::int32_t* rank = nullptr;
    std::uint8_t* status = nullptr;
};

/// The values of PageStatus.
enum class LocalStatus : std::uint8_t { Ok = 0, RankDeficient = 1, Failed = 3 };

/// What the narrowest window shows of a group's drive.
struct DriveSurvey {
    bool smooth = false;  ///< a transient mimics most of it
    bool mayRest = false; ///< models without a transient are tried
};

/// The lines of one piece that lie in a window.
struct LineRange {
    std::int64_t first = 0;
    int count = 0;
    int row = 0; ///< of the first, among those of all pieces
};

/// One response by one form.
struct LocalAnswer {
    double score = NAN; ///< the lower the better; NaN where there is no answer
    double noise = NAN; ///< the variance of the residual
    double freedom = 0;
    double level = 0; ///< the mean square of the response, without its transient
    double cond = 1;
    double backwardError = 0;
    double errorBound = 0;
    bool determined = false; ///< the drives can be told apart
    bool settled = false;    ///< no other form need be tried
};

/// Where the drive starts within a five-hundredth of its run, a window must be this many times the narrowest
/// to tell it from a transient.
inline constexpr int mostLocalWidths = 32;

struct LocalProblem {
    const LineValue* drives = nullptr; ///< a channel after another, `stride` apart
    const LineValue* responses = nullptr;
    const LineValue* transient = nullptr; ///< what differencing makes of a flat one; null without it
    const double* rounding = nullptr; ///< for each response, the variance on a line that no residual shows
    const LocalPiece* pieces = nullptr;
    const PageGroup* groups = nullptr;
    const double* places = nullptr; ///< of the pages
    std::size_t stride = 0;
    std::size_t groupCount = 0;
    int pieceCount = 0;
    int driveCount = 0;
    int responseCount = 0;
    int loopInputs = 0; ///< in a closed loop, the first responses are its inputs
    int mostPlaces = 0; ///< of a group
    int mostRows = 0;   ///< of a window, with its padding
    double firstLine = 1;
    double lastLine = 0;
    double turnPerLine = 0; ///< in half turns, by the delay that was taken out of the samples

    DriveSurvey* surveys = nullptr;
    double* noise = nullptr; ///< by the survey: the groups of one response after another
    LocalArrays onDrives;
    LocalArrays ofLoop;
    LineValue* residual = nullptr; ///< of the outputs, laid out as the responses

    /// Three for each drive, and the denominator's two.
    [[nodiscard]] constexpr int unknowns() const { return 3 * driveCount + 2; }
    /// How many responses' residuals and spreads are needed at once.
    [[nodiscard]] constexpr int slotCount() const { return loopInputs > 0 ? responseCount : 1; }
};

/// A team's own memory.
struct LocalWorkspace {
    /// The long columns, which have a value for each row of the window.
    enum Column : int { Offset, Weight, Transient, Probe = Transient + 3, Measured, Drives };

    /// With a null `memory`, it only counts.
    constexpr LocalWorkspace(const LocalProblem& problem, void* memory)
    {
        const auto drives = static_cast<std::size_t>(problem.driveCount);
        const auto unknowns = static_cast<std::size_t>(problem.unknowns());
        take(triangle, unknowns * unknowns, memory);
        take(inverse, unknowns * unknowns, memory);
        take(numerators, unknowns, memory);
        take(shares, unknowns, memory);
        take(x, drives * problem.mostPlaces, memory);
        take(spread, drives * problem.mostPlaces * problem.slotCount(), memory);
        take(norms, drives, memory);
        take(lines, problem.pieceCount, memory);
        take(best, problem.responseCount, memory);
        take(tried, problem.slotCount(), memory);
        take(columns, 2 * (Drives + drives + unknowns + problem.slotCount()) * problem.mostRows, memory);
    }

    /// By columns. The diagonal holds each pivot and, as its imaginary part, the reciprocal or 0.
    LineValue* triangle = nullptr;
    LineValue* inverse = nullptr;
    LineValue* numerators = nullptr; ///< the lowest power of all drives first
    LineValue* shares = nullptr;
    LineValue* x = nullptr;   ///< drives x places
    double* spread = nullptr; ///< likewise for each slot: the variance of x over that of the noise
    double* norms = nullptr;  ///< of each drive over the window
    LineRange* lines = nullptr;
    LocalAnswer* best = nullptr;
    LocalAnswer* tried = nullptr;
    double* columns = nullptr;
    std::size_t bytes = 0;

private:
    template <class T>
    constexpr void take(T*& array, std::size_t count, void* memory)
    {
        constexpr std::size_t cacheLine = 128;
        if (memory != nullptr)
            array = static_cast<T*>(static_cast<void*>(static_cast<char*>(memory) + bytes));
        bytes += (count * sizeof(T) + cacheLine - 1) / cacheLine * cacheLine;
    }
};

} // namespace pagefit
