#include "io/formats/elements.h"

#include <cmath>
#include <cstring>
#include <limits>

namespace pagefit {
namespace {

struct HalfFloat {
    std::uint16_t bits;

    explicit operator double() const
    {
        const int exponent = (bits >> 10) & 31;
        const int fraction = bits & 1023;
        double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
        if (exponent == 31)
            size = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
        return (bits & 0x8000) != 0 ? -size : size;
    }
};

template <class T>
void convertScalars(const std::byte* stored, std::size_t stride, std::endian order, double* values,
                    std::size_t step, std::size_t count)
{
    for (std::size_t i = 0; i < count; ++i)
        values[i * step] = static_cast<double>(loadScalar<T>(stored + i * stride, order));
}

struct ScalarKind {
    const char* name;
    std::size_t bytes;
    decltype(&convertScalars<double>) convert;
};

template <class T>
constexpr ScalarKind scalarKind(const char* name)
{
    return {name, sizeof(T), convertScalars<T>};
}

const ScalarKind& kindOf(Scalar scalar)
{
    static constexpr std::array kinds{scalarKind<std::int8_t>("int8"),   scalarKind<std::uint8_t>("uint8"),
                                      scalarKind<std::int16_t>("int16"), scalarKind<std::uint16_t>("uint16"),
                                      scalarKind<std::int32_t>("int32"), scalarKind<std::uint32_t>("uint32"),
                                      scalarKind<std::int64_t>("int64"), scalarKind<std::uint64_t>("uint64"),
                                      scalarKind<HalfFloat>("float16"),  scalarKind<float>("float32"),
                                      scalarKind<double>("float64")};
    return kinds.at(static_cast<std::size_t>(scalar));
}

} // namespace

std::size_t ElementType::bytes() const
{
    return kindOf(scalar).bytes * (complex ? 2 : 1);
}

std::string ElementType::name() const
{
    if (!complex)
        return kindOf(scalar).name;
    if (scalar == Scalar::Float32 || scalar == Scalar::Float64)
        return "complex" + std::to_string(8 * bytes());
    return std::string("complex ") + kindOf(scalar).name;
}

void convertElements(const std::byte* stored, ElementType type, std::span<double> values, std::size_t stride)
{
    kindOf(type.scalar)
        .convert(stored, stride != 0 ? stride : type.bytes(), type.order, values.data(), 1, values.size());
}

void convertElements(const std::byte* stored, ElementType type, std::span<Complex> values, std::size_t stride)
{
    if (values.empty())
        return;
    if (stride == 0)
        stride = type.bytes();
    auto* parts = reinterpret_cast<double*>(values.data());
    if (type == ElementType{Scalar::Float64, true, std::endian::native} && stride == sizeof(Complex)) {
        std::memcpy(parts, stored, values.size_bytes());
        return;
    }
    const ScalarKind& kind = kindOf(type.scalar);
    if (type.complex)
        kind.convert(stored + kind.bytes, stride, type.order, parts + 1, 2, values.size());
    else
        std::fill(values.begin(), values.end(), Complex());
    kind.convert(stored, stride, type.order, parts, 2, values.size());
}

void joinParts(
    std::span<Complex> values,
    const std::function<void(bool imaginary, std::size_t first, std::span<double> parts)>& readParts)
{
    Buffer<double> real(std::min(conversionPiece, values.size()));
    Buffer<double> imaginary(real.size());
    for (std::size_t first = 0; first < values.size(); first += conversionPiece) {
        const std::size_t count = std::min(conversionPiece, values.size() - first);
        readParts(false, first, std::span(real).first(count));
        readParts(true, first, std::span(imaginary).first(count));
        for (std::size_t i = 0; i < count; ++i)
            values[first + i] = {real[i], imaginary[i]};
    }
}

} // namespace pagefit
