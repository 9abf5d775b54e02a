#pragma once

#include "io/formats/elements.h"

#include <optional>
#include <vector>

namespace pagefit {

/// How TDMS stores a value.
struct TdmsType {
    enum class Kind { Number, Extended, TimeStamp };

    Kind kind = Kind::Number;
    Scalar scalar = Scalar::Float64;
    bool complex = false;
    std::optional<unsigned> bit; ///< of a digital line within its word

    [[nodiscard]] std::size_t bytes() const;
    [[nodiscard]] std::string name() const;
    /// The real part of one value. A time stamp counts from `epoch`, in seconds since 1904.
    [[nodiscard]] double load(const std::byte* stored, std::endian order, double epoch = 0) const;

    bool operator==(const TdmsType&) const = default;
};

/// The type behind a code of the format, or of a DAQmx scaler. None for text and for unknown codes.
[[nodiscard]] std::optional<TdmsType> tdmsType(std::uint32_t code);
[[nodiscard]] std::optional<TdmsType> daqmxType(std::uint32_t code);

/// A channel's values within one segment, which repeats one layout chunk after chunk.
struct TdmsExtent {
    std::uint64_t offset = 0; ///< of the first value in the file
    std::size_t stride = 0;   ///< bytes from one value to the next
    std::size_t valuesPerChunk = 0;
    std::size_t chunkBytes = 0;
    std::size_t chunks = 0;
    std::endian order = std::endian::little;
    std::size_t firstValue = 0;
};

/// The stored values of a channel, scattered over a file's segments.
class TdmsStream {
public:
    explicit TdmsStream(TdmsType type) : m_type(type) {}

    [[nodiscard]] const TdmsType& type() const { return m_type; }
    [[nodiscard]] std::size_t size() const { return m_size; }

    /// Sets the extent's `firstValue`.
    void append(TdmsExtent extent);

    /// For double and Complex. Time stamps come as seconds from the first one.
    template <class Value>
    void read(const InputFile& file, std::size_t first, std::span<Value> values) const;

private:
    TdmsType m_type;
    std::vector<TdmsExtent> m_extents;
    std::size_t m_size = 0;
};

} // namespace pagefit
