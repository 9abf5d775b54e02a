#pragma once

#include "compute/pages/page_view.h"

/// What the kernels read and write, in the memory of the processor that runs them. Each pointer is to the
/// first page's entries, and complex numbers are pairs of doubles.
namespace pagefit {

struct PageArrays {
    std::size_t pages = 0;
    Matrices a;
    Matrices b;
    const std::uint8_t* excluded = nullptr; ///< m flags for all pages, or null
    const std::uint8_t* rejected = nullptr; ///< m flags a page, or null
    const double* weights = nullptr;        ///< m for the first page, or null
    int weightStep = 0;
    const double* factor =
        nullptr; ///< what FitArrays::factor got for an A that all these pages share, or null

    /// Of a value in the arithmetic that these pages need.
    [[nodiscard]] constexpr int parts() const { return isComplex(a.element) || isComplex(b.element) ? 2 : 1; }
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
    int xParts = 2;           ///< 1 where `x` takes only real parts

    /// A plain fit makes the same check, but gives only `x` and `status`. The other arrays are null.
    [[nodiscard]] constexpr bool isPlain() const { return standardError == nullptr; }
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
