#pragma once

#include "compute/base/buffer.h"

#include <functional>
#include <memory>
#include <span>

namespace pagefit {

class CardQueue;

/// A series of numbers, much like a Buffer. It may lie on a card, and then comes to the host when it is first
/// read as a whole. Any thread may read.
class SampleArray {
public:
    using value_type = double;
    /// Most callers of forEachChange() have seen enough after so many samples.
    static constexpr std::size_t headLength = 2048;

    SampleArray() = default;
    SampleArray(Buffer<double> values) : m_own(std::move(values)) {} // NOLINT(google-explicit-constructor)
    /// Shares memory that will not change: that of the card or, where there is none, of the host. `head` is a
    /// copy of its first values.
    SampleArray(std::shared_ptr<const double> values, std::size_t count, std::shared_ptr<CardQueue> card,
                Buffer<double> head = {});

    [[nodiscard]] std::size_t size() const { return m_shared ? m_count : m_own.size(); }
    [[nodiscard]] const double* data() const { return m_shared ? sharedData() : m_own.data(); }
    [[nodiscard]] const double* begin() const { return data(); }
    [[nodiscard]] const double* end() const { return data() + size(); }
    [[nodiscard]] const double& operator[](std::size_t index) const { return data()[index]; }

    /// To change them. They then lie on the host alone.
    [[nodiscard]] Buffer<double>& own() { return m_shared ? takeOver() : m_own; }
    operator Buffer<double>&() { return own(); } // NOLINT(google-explicit-constructor)
    [[nodiscard]] double* data() { return own().data(); }
    [[nodiscard]] auto begin() { return own().begin(); }
    [[nodiscard]] auto end() { return own().end(); }
    [[nodiscard]] double& operator[](std::size_t index) { return own()[index]; }
    void resize(std::size_t count) { own().resize(count); }

    /// These two leave the rest on the card. The part lies in `room` if it has to be fetched.
    [[nodiscard]] std::span<const double> part(std::size_t first, std::size_t count,
                                               Buffer<double>& room) const;
    /// Calls visit(index, value, the value before) for the samples that differ from the one before, or are
    /// NaN, until it returns false.
    void forEachChange(const std::function<bool(std::size_t, double, double)>& visit) const;

    /// Whether reading them whole costs no transfer.
    [[nodiscard]] bool isOnHost() const;
    /// Both are null for samples that lie on the host alone.
    [[nodiscard]] std::shared_ptr<CardQueue> card() const;
    [[nodiscard]] const double* onCard() const;

private:
    struct Shared;

    [[nodiscard]] const double* sharedData() const;
    Buffer<double>& takeOver();

    Buffer<double> m_own;
    std::shared_ptr<Shared> m_shared;
    std::size_t m_count = 0;
};

} // namespace pagefit
