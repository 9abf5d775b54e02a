#pragma once

#include "compute/pages/shape.h"
#include "io/files/input_file.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>

namespace pagefit {

enum class Scalar { Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Float16, Float32, Float64 };

/// `letter` is NumPy's: i, u or f.
[[nodiscard]] std::optional<Scalar> scalarOf(char letter, std::size_t bytes);
/// "complex128" for "float64"
[[nodiscard]] std::string complexTypeName(const std::string& part);

/// How a file stores one number. A complex one is its real part, then its imaginary part.
struct ElementType {
    Scalar scalar = Scalar::Float64;
    bool complex = false;
    std::endian order = std::endian::little;

    [[nodiscard]] std::size_t bytes() const;
    /// "int16", "complex128"
    [[nodiscard]] std::string name() const;

    bool operator==(const ElementType&) const = default;
};

/// So many elements stay in the cache between their reading and their conversion.
inline constexpr std::size_t conversionPiece = 4096;

/// Converts values.size() elements that lie `stride` bytes apart; 0 means back to back.
/// The form for doubles takes real parts. The caller sees to it that the bytes are there.
void convertElements(const std::byte* stored, ElementType type, std::span<double> values,
                     std::size_t stride = 0);
void convertElements(const std::byte* stored, ElementType type, std::span<Complex> values,
                     std::size_t stride = 0);

/// Fills `values` from real and imaginary parts that are kept apart.
void joinParts(
    std::span<Complex> values,
    const std::function<void(bool imaginary, std::size_t first, std::span<double> parts)>& readParts);

template <class T>
[[nodiscard]] T loadScalar(const std::byte* stored, std::endian order = std::endian::little)
{
    T value{};
    std::memcpy(static_cast<void*>(&value), stored, sizeof(T));
    if (order == std::endian::native)
        return value;
    auto bytes = std::bit_cast<std::array<std::byte, sizeof(T)>>(value);
    std::reverse(bytes.begin(), bytes.end());
    return std::bit_cast<T>(bytes);
}

/// Walks through bytes of a file that are in memory, and refuses the file rather than pass their end.
class ByteCursor {
public:
    ByteCursor(const InputFile& file, Bytes bytes, std::endian byteOrder = std::endian::little)
        : order(byteOrder), m_file(file), m_rest(bytes)
    {
    }

    [[nodiscard]] std::size_t left() const { return m_rest.size(); }
    Bytes take(std::uint64_t count)
    {
        if (count > m_rest.size())
            m_file.damaged("a record is shorter than its contents");
        const Bytes taken = m_rest.first(count);
        m_rest = m_rest.subspan(count);
        return taken;
    }
    template <class T>
    T next()
    {
        return loadScalar<T>(take(sizeof(T)).data(), order);
    }

    std::endian order;

private:
    const InputFile& m_file;
    Bytes m_rest;
};

} // namespace pagefit
