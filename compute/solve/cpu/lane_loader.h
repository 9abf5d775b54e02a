#pragma once

#include "compute/base/lanes.h"
#include "compute/pages/page_view.h"
#include "compute/solve/kernel/real_values.h"

#include <algorithm>
#include <array>

/// From pages as they lie to a page in each lane.
namespace pagefit {

using LaneSources = std::array<const char*, laneCount>;

/// Rows of a matrix, and how far apart their columns are to lie.
struct StagedBlock {
    int firstRow;
    int rows;
    int columns;
    int stride;
};

/// Two neighbouring numbers from every second lane's page, side by side.
template <class Tag>
simd::Vec<Tag> loadPairs(Tag tag, const char* const* sources, std::ptrdiff_t offset)
{
    if constexpr (simd::MaxLanes(Tag()) == 2) {
        return simd::LoadU(tag, reinterpret_cast<const simd::TFromD<Tag>*>(sources[0] + offset));
    } else {
        const simd::Half<Tag> half;
        return simd::Combine(tag, loadPairs(half, sources + simd::MaxLanes(half), offset),
                             loadPairs(half, sources, offset));
    }
}

/// Two neighbouring numbers of each lane's page.
template <class Part>
Pair<Lanes> loadNeighbours(const LaneSources& sources, std::ptrdiff_t offset)
{
    const auto widened = [&](int lane) {
        const auto pairs = loadPairs(simd::Rebind<Part, LaneTag>(), &sources[lane], offset);
        if constexpr (std::is_same_v<Part, float>)
            return simd::PromoteTo(LaneTag(), pairs);
        else
            return pairs;
    };
    const auto even = widened(0);
    const auto odd = widened(1);
    return {Lanes(simd::InterleaveLower(LaneTag(), even, odd)),
            Lanes(simd::InterleaveUpper(LaneTag(), even, odd))};
}

template <class Part, class Value>
void loadRealLanes(const Matrices& matrices, const LaneSources& sources, StagedBlock block, Value* target)
{
    constexpr std::ptrdiff_t bytes = sizeof(Part);
    const auto put = [](Value& value, Lanes number) {
        value.re = number;
        if constexpr (sizeof(Value) > sizeof(Lanes))
            value.im = Lanes(0.0);
    };
    // Values that follow one another in memory are taken two at a time, and an odd last one with the one
    // before.
    const auto loadRun = [&](std::ptrdiff_t offset, int length, auto nextPlace) {
        for (int index = 0; index + 1 < length; index += 2) {
            const Pair<Lanes> both = loadNeighbours<Part>(sources, offset + index * bytes);
            put(nextPlace(), both.re);
            put(nextPlace(), both.im);
        }
        if (length % 2 != 0)
            put(nextPlace(), loadNeighbours<Part>(sources, offset + (length - 2) * bytes).im);
    };
    if (matrices.rowStep == bytes && block.rows > 1) {
        for (int j = 0; j < block.columns; ++j)
            loadRun(j * matrices.columnStep, block.rows,
                    [place = target + j * block.stride]() mutable -> Value& { return *place++; });
    } else if (matrices.columnStep == bytes && block.columns > 1) {
        for (int row = 0; row < block.rows; ++row)
            loadRun(row * matrices.rowStep, block.columns,
                    [&, j = 0]() mutable -> Value& { return target[row + block.stride * j++]; });
    } else {
        for (int j = 0; j < block.columns; ++j)
            for (int row = 0; row < block.rows; ++row) {
                std::array<double, laneCount> numbers{};
                for (int lane = 0; lane < laneCount; ++lane)
                    numbers[lane] = *reinterpret_cast<const Part*>(sources[lane] + j * matrices.columnStep +
                                                                   row * matrices.rowStep);
                put(target[j * block.stride + row], Lanes(simd::LoadU(LaneTag(), numbers.data())));
            }
    }
}

template <class Part>
void loadComplexLanes(const Matrices& matrices, const LaneSources& sources, StagedBlock block,
                      Pair<Lanes>* target)
{
    for (int j = 0; j < block.columns; ++j, target += block.stride)
        for (int row = 0; row < block.rows; ++row) {
            const Pair<Lanes> value =
                loadNeighbours<Part>(sources, j * matrices.columnStep + row * matrices.rowStep);
            target[row].re = value.re;
            target[row].im = value.im;
        }
}

/// Lanes beyond the `live` ones repeat the last page.
template <class Value>
[[gnu::flatten, gnu::noinline]] void loadLanes(const Matrices& given, std::size_t firstPage, int live,
                                               StagedBlock block, Value* target)
{
    // No store can change a copy.
    const Matrices matrices = given;
    LaneSources sources{};
    PAGEFIT_UNROLL
    for (int lane = 0; lane < laneCount; ++lane)
        sources[lane] = matrices.at(firstPage + std::min(lane, live - 1), block.firstRow, 0);
    if (matrices.element == Element::Float64)
        loadRealLanes<double>(matrices, sources, block, target);
    else if (matrices.element == Element::Float32)
        loadRealLanes<float>(matrices, sources, block, target);
    else if constexpr (sizeof(Value) > sizeof(Lanes))
        isSingle(matrices.element) ? loadComplexLanes<float>(matrices, sources, block, target)
                                   : loadComplexLanes<double>(matrices, sources, block, target);
}

} // namespace pagefit
