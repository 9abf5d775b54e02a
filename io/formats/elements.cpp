#include "io/formats/elements.h"

#include <Eigen/Core>

namespace pagefit {
namespace {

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

/// In the order of Scalar.
constexpr std::array scalarKinds{scalarKind<std::int8_t>("int8"),    scalarKind<std::uint8_t>("uint8"),
                                 scalarKind<std::int16_t>("int16"),  scalarKind<std::uint16_t>("uint16"),
                                 scalarKind<std::int32_t>("int32"),  scalarKind<std::uint32_t>("uint32"),
                                 scalarKind<std::int64_t>("int64"),  scalarKind<std::uint64_t>("uint64"),
                                 scalarKind<Eigen::half>("float16"), scalarKind<float>("float32"),
                                 scalarKind<double>("float64")};

const ScalarKind& kindOf(Scalar scalar)
{
    return scalarKinds.at(static_cast<std::size_t>(scalar));
}

} // namespace

std::optional<Scalar> scalarOf(char letter, std::size_t bytes)
{
    for (std::size_t index = 0; index < scalarKinds.size(); ++index)
        if (scalarKinds[index].name[0] == letter && scalarKinds[index].bytes == bytes)
            return static_cast<Scalar>(index);
    return std::nullopt;
}

std::string complexTypeName(const std::string& part)
{
    return part == "float64" ? "complex128" : part == "float32" ? "complex64" : "complex " + part;
}

std::size_t ElementType::bytes() const
{
    return kindOf(scalar).bytes * (complex ? 2 : 1);
}

std::string ElementType::name() const
{
    return complex ? complexTypeName(kindOf(scalar).name) : kindOf(scalar).name;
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
