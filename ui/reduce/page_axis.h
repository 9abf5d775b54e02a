#pragma once

#include "compute/pages/batch.h"

namespace pagefit {

/// Where each page lies in a plot. A *position* counts pages from the left, and its *key* is the coordinate
/// there: the batch's axis or, where that repeats a value or is not finite, the page number.
class PageAxis {
public:
    explicit PageAxis(const Labels& batch);

    /// Ascending, one for each position.
    [[nodiscard]] std::span<const double> keys() const { return m_keys; }
    [[nodiscard]] const std::vector<std::size_t>& pagesFromLeft() const { return m_pages; }
    [[nodiscard]] std::size_t size() const { return m_keys.size(); }
    [[nodiscard]] std::size_t pageAt(std::size_t position) const { return m_pages[position]; }
    [[nodiscard]] std::size_t positionOf(std::size_t page) const { return m_positions[page]; }
    [[nodiscard]] double keyOf(std::size_t page) const { return m_keys[m_positions[page]]; }

    /// The first position whose key is at least `key`; size() if there is none.
    [[nodiscard]] std::size_t firstFrom(double key) const;
    /// The roundest position from firstFrom(key) to firstFrom(latestKey). A pyramid sums up the stretch
    /// between two such in a few nodes, however many pages it holds.
    [[nodiscard]] std::size_t roundPositionFrom(double key, double latestKey) const;
    [[nodiscard]] std::size_t nearestPosition(double key) const;

    /// Whether the keys are the values of Batch::axis, so that a range of them is a band.
    [[nodiscard]] bool followsBatchAxis() const { return m_followsBatchAxis; }
    [[nodiscard]] const Channel& channel() const { return m_channel; }

private:
    std::vector<double> m_keys;
    std::vector<std::size_t> m_pages;
    std::vector<std::size_t> m_positions;
    bool m_followsBatchAxis = false;
    Channel m_channel;
};

} // namespace pagefit
