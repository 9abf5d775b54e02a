#include "io/formats/tdms/stream.h"

#include "io/formats/read_ahead.h"

#include <cmath>
#include <limits>
#include <map>

namespace pagefit {
namespace {

/// The 80-bit form of x86, whose mantissa keeps its leading 1.
double loadExtended(const std::byte* stored, std::endian order)
{
    const bool little = order == std::endian::little;
    const auto mantissa = loadScalar<std::uint64_t>(stored + (little ? 0 : 2), order);
    const auto top = loadScalar<std::uint16_t>(stored + (little ? 8 : 0), order);
    const int exponent = top & 0x7FFF;
    if (exponent == 0x7FFF && (mantissa << 1) != 0)
        return std::numeric_limits<double>::quiet_NaN();
    return std::ldexp(static_cast<double>(mantissa), exponent - 16383 - 63) * (top == exponent ? 1 : -1);
}

double loadTimeStamp(const std::byte* stored, std::endian order, double epoch)
{
    const bool little = order == std::endian::little;
    const auto fraction = loadScalar<std::uint64_t>(stored + (little ? 0 : 8), order);
    const auto seconds = loadScalar<std::int64_t>(stored + (little ? 8 : 0), order);
    return (static_cast<double>(seconds) - epoch) + std::ldexp(static_cast<double>(fraction), -64);
}

} // namespace

std::size_t TdmsType::bytes() const
{
    return kind == Kind::Extended ? 10 : kind == Kind::TimeStamp ? 16 : ElementType{scalar, complex}.bytes();
}

std::string TdmsType::name() const
{
    return kind == Kind::Extended    ? "float80"
           : kind == Kind::TimeStamp ? "time stamp"
                                     : ElementType{scalar, complex}.name();
}

double TdmsType::load(const std::byte* stored, std::endian order, double epoch) const
{
    if (kind == Kind::Extended)
        return loadExtended(stored, order);
    if (kind == Kind::TimeStamp)
        return loadTimeStamp(stored, order, epoch);
    if (bit)
        return std::to_integer<unsigned>(stored[order == std::endian::little ? 0 : bytes() - 1]) >> *bit & 1;
    double value = 0;
    convertElements(stored, {scalar, complex, order}, std::span(&value, 1));
    return value;
}

std::optional<TdmsType> tdmsType(std::uint32_t code)
{
    using enum Scalar;
    constexpr std::array plain{Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Float32, Float64};
    if (code >= 0x19 && code <= 0x1B) // the three floating-point types again, "with unit"
        code -= 0x10;
    if (code >= 1 && code <= plain.size())
        return TdmsType{.scalar = plain[code - 1]};
    static const std::map<std::uint32_t, TdmsType> others{{0x0B, {.kind = TdmsType::Kind::Extended}},
                                                          {0x21, {.scalar = UInt8}}, // Boolean
                                                          {0x44, {.kind = TdmsType::Kind::TimeStamp}},
                                                          {0x08000C, {.scalar = Float32, .complex = true}},
                                                          {0x10000D, {.scalar = Float64, .complex = true}}};
    return others.contains(code) ? std::optional(others.at(code)) : std::nullopt;
}

std::optional<TdmsType> daqmxType(std::uint32_t code)
{
    using enum Scalar;
    constexpr std::array plain{UInt8, Int8, UInt16, Int16, UInt32, Int32, UInt64, Int64, Float32, Float64};
    if (code < plain.size())
        return TdmsType{.scalar = plain[code]};
    if (code == 0xFFFFFFFF)
        return TdmsType{.kind = TdmsType::Kind::TimeStamp};
    return std::nullopt;
}

void TdmsStream::append(TdmsExtent extent)
{
    extent.firstValue = m_size;
    m_size += extent.valuesPerChunk * extent.chunks;
    m_extents.push_back(extent);
}

template <class Value>
void TdmsStream::read(const InputFile& file, std::size_t first, std::span<Value> values) const
{
    if (values.empty())
        return;
    constexpr std::size_t mostBytes = 256 * 1024;
    ReadAhead reader(file, 16 * 1024);
    double epoch = 0;
    if (m_type.kind == TdmsType::Kind::TimeStamp)
        epoch = std::floor(
            m_type.load(reader.from(m_extents[0].offset, m_type.bytes()).data(), m_extents[0].order));

    auto extent = std::ranges::upper_bound(m_extents, first, {}, &TdmsExtent::firstValue) - 1;
    while (!values.empty()) {
        if (first == extent->firstValue + extent->valuesPerChunk * extent->chunks)
            ++extent;
        const std::size_t chunk = (first - extent->firstValue) / extent->valuesPerChunk;
        const std::size_t inChunk = (first - extent->firstValue) % extent->valuesPerChunk;
        const std::size_t count =
            std::min({values.size(), extent->valuesPerChunk - inChunk, mostBytes / extent->stride + 1});
        const std::uint64_t offset = extent->offset + chunk * extent->chunkBytes + inChunk * extent->stride;
        const std::byte* stored = reader.from(offset, (count - 1) * extent->stride + m_type.bytes()).data();
        if (m_type.kind == TdmsType::Kind::Number && !m_type.bit)
            convertElements(stored, {m_type.scalar, m_type.complex, extent->order}, values.first(count),
                            extent->stride);
        else
            for (std::size_t i = 0; i < count; ++i)
                values[i] = m_type.load(stored + i * extent->stride, extent->order, epoch);
        first += count;
        values = values.subspan(count);
    }
}

template void TdmsStream::read(const InputFile&, std::size_t, std::span<double>) const;
template void TdmsStream::read(const InputFile&, std::size_t, std::span<Complex>) const;

} // namespace pagefit
