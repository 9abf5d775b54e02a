#pragma once

#include "compute/modal/dense/dense.h"

#include <functional>
#include <span>

namespace pagefit::modal {

/// What terms are fitted to: entries along lines, with frequencies in units of the highest. Its inputs are
/// the side of the response that has fewer channels.
struct Curves {
    std::vector<double> omega; ///< rising
    Index inputs = 1;
    ComplexMatrix x; ///< lines x entries, with the inputs of each output side by side
    /// The first output of each group, and the end. The outputs of a group share their weights.
    std::vector<Index> groups;
    Matrix weight; ///< 1 / the standard error, or 0 without a value: a column for each group and input
    double sharedLines = 1; ///< about how many neighbours share an error
    /// For each block and column of weights, the mean squared misfit that is excused. It may be empty.
    Matrix excused = {};
    /// Called for each chunk of lines and each group that is worked on, from any thread. It may throw
    /// Cancelled.
    std::function<void()> tick = [] {};

    [[nodiscard]] Index lines() const { return x.rows(); }
    [[nodiscard]] Index outputs() const { return x.cols() / inputs; }
    [[nodiscard]] Index groupCount() const { return std::ssize(groups) - 1; }
    /// For each entry, its column of weights.
    [[nodiscard]] std::vector<Index> weightColumns() const;

    /// The misfit has a level of its own in each block of lines.
    [[nodiscard]] Index blocks() const;
    [[nodiscard]] Index blockStart(Index block) const { return block * lines() / blocks(); }
    [[nodiscard]] Index blockOf(Index line) const { return ((line + 1) * blocks() - 1) / lines(); }

    /// The line that is nearest to a frequency.
    [[nodiscard]] Index lineNear(double frequency) const;
    [[nodiscard]] double spacingAt(Index line) const;
    /// How far a pole may move before its curve looks different: its distance from the lines.
    [[nodiscard]] double reachOf(Complex pole) const;
    [[nodiscard]] bool holds(Complex pole) const
    {
        return omega.front() <= std::abs(pole) && std::abs(pole) <= omega.back();
    }
};

[[nodiscard]] std::vector<Index> indicesBelow(Index count);

/// So many lines from `first` on, with nothing excused.
[[nodiscard]] Curves someLinesOf(const Curves& curves, Index first, Index count);
/// Of curves in which each output has its own weights, likewise.
[[nodiscard]] Curves someOutputsOf(const Curves& curves, std::span<const std::size_t> outputs);

/// The same curves as the outputs of one input, so that a term's residue may have any rank.
[[nodiscard]] Curves flattened(Curves curves);

/// So few lines keep their values in the cache.
inline constexpr Index linesOfChunk = 128;

/// Neighbouring blocks with about that many lines.
struct Chunk {
    Index firstBlock = 0;
    Index endBlock = 0;
    Index first = 0; ///< line
    Index count = 0; ///< of lines
};

/// Lets `add` add each chunk's share to a matrix. Neither this nor the next depends on the threads in any
/// bit.
[[nodiscard]] Matrix sumOverChunks(const Curves& curves, Index rows, Index columns,
                                   const std::function<void(const Chunk&, Matrix&)>& add);
[[nodiscard]] Matrix sumOver(Index count, Index rows, Index columns,
                             const std::function<void(Index, Matrix&)>& add);
/// Calls `work` for each index below `count`, on all threads.
void forEach(Index count, const std::function<void(Index)>& work);
void forEachGroup(const Curves& curves, const std::function<void(Index)>& work);

} // namespace pagefit::modal
