#pragma once

#include <cstddef>
#include <cstdint>

/// What the kernels read and write, in the memory of the processor that runs them. Each pointer is to the
/// first page's entries, and complex numbers are pairs of doubles.
namespace pagefit {

/// As Matrices, but the steps count doubles.
struct MatrixArray {
    const double* parts = nullptr;
    std::ptrdiff_t pageStep = 0;
    std::ptrdiff_t columnStep = 0;
    std::ptrdiff_t rowStep = 2;

    [[nodiscard]] constexpr const double* at(std::size_t page, int row, int column) const
    {
        return parts + static_cast<std::ptrdiff_t>(page) * pageStep + row * rowStep + column * columnStep;
    }
};

struct PageArrays {
    std::size_t pages = 0;
    MatrixArray a;
    MatrixArray b;
    const std::uint8_t* excluded = nullptr; ///< m flags for all pages, or null
    const std::uint8_t* rejected = nullptr; ///< m flags a page, or null
    const double* weights = nullptr;        ///< m for the first page, or null
    int weightStep = 0;
    const double* factor =
        nullptr; ///< what FitArrays::factor got for an A that all these pages share, or null

    [[nodiscard]] constexpr bool altersRows() const
    {
        return excluded != nullptr || rejected != nullptr || weights != nullptr;
    }
};

/// As in Fit. A page that the kernel cannot vouch for gets `statusUndecided`, and goes to the careful path.
struct FitArrays {
    double* x = nullptr;
    double* standardError = nullptr;
    double* relres = nullptr;
    double* cond = nullptr;
    double* backwardError = nullptr;
    double* errorBound = nullptr;
    double* columnNorm = nullptr;
    std::int32_t* rank = nullptr;
    std::int32_t* dominantRow = nullptr;
    std::uint8_t* status = nullptr;
    double* factor = nullptr; ///< null, or room for Plan::factorSize() where there is one page
};

inline constexpr int statusOk = 0;
inline constexpr int statusRankDeficient = 1;
inline constexpr int statusUndecided = 3;

/// As in SearchRules and SearchResults.
struct SearchArrays {
    const double* limits = nullptr;
    const double* rowScale = nullptr;
    double cutoff = 0;
    float* score = nullptr;
    float* level = nullptr;
    std::uint8_t* outlier = nullptr;
    std::uint8_t* verdict = nullptr;
};

inline constexpr std::uint8_t pageNotJudged = 0;
inline constexpr std::uint8_t pageJudged = 1;
/// Not judged, because the rows that stand out are the ones that carry the signal.
inline constexpr std::uint8_t pageHasFewSignalRows = 2;

} // namespace pagefit
