#pragma once

#include "io/formats/byte_source.h"
#include "io/formats/workspace.h"

/// The tagged elements that MAT files of versions 5 to 7 are made of.
namespace pagefit {

inline constexpr std::uint32_t matMatrixType = 14;
inline constexpr std::uint32_t matCompressedType = 15;
inline constexpr std::size_t matTagBytes = 8;

struct NamedVariable {
    std::string name;
    Variable variable;
    /// Of the variable without a name, whose bytes are a small MAT file: reads the store of objects from it.
    std::function<Variable()> readStore = {};
};

/// Lists the matrix element whose contents lie from `begin` to `end`. Numbers are read later, on demand.
[[nodiscard]] NamedVariable parseMatMatrix(const SharedBytes& bytes, std::endian order, std::uint64_t begin,
                                           std::uint64_t end);

} // namespace pagefit
