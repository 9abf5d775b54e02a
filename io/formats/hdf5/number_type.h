#pragma once

#include "io/formats/elements.h"
#include "io/formats/hdf5/library.h"

namespace pagefit {

/// A number, or a compound of a real and an imaginary part. Values are read as they are stored and converted
/// here, because the library's own conversion can crash on a damaged type.
struct Hdf5Number {
    ElementType part;
    std::size_t bytes = 0;
    std::size_t realOffset = 0;
    std::optional<std::size_t> imaginaryOffset;

    /// The whole element, where its parts lie back to back and in the usual order.
    [[nodiscard]] std::optional<ElementType> packed() const;
    void convert(const std::byte* stored, std::span<Complex> values) const;

    bool operator==(const Hdf5Number&) const = default;
};

[[nodiscard]] std::optional<Hdf5Number> hdf5Number(const InputFile& file, hid_t type);

/// None where the attribute is missing, or is no real number or vector.
[[nodiscard]] std::vector<double> hdf5NumbersOfAttribute(const InputFile& file, hid_t object,
                                                         const char* name);

struct Hdf5Member {
    std::string name;
    ElementType type;
    std::size_t offset = 0;
};

/// The members of a small compound of plain numbers, each checked to lie inside it. None for any other type.
[[nodiscard]] std::vector<Hdf5Member> hdf5Members(const InputFile& file, hid_t type);

} // namespace pagefit
