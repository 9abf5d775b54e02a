#pragma once

#include "compute/base/lanes.h"
#include "compute/pages/page_view.h"
#include "compute/solve/kernel/real_values.h"

namespace pagefit {

/// Copies real numbers that lie side by side to doubles.
template <class Part>
void widenRun(const Part* source, int count, double* target)
{
    const LaneTag tag;
    const simd::Rebind<Part, LaneTag> stored;
    const auto widened = [&](auto parts) {
        if constexpr (std::is_same_v<Part, float>)
            return simd::PromoteTo(tag, parts);
        else
            return parts;
    };
    int done = 0;
    for (; done + laneCount <= count; done += laneCount)
        simd::StoreU(widened(simd::LoadU(stored, source + done)), tag, target + done);
    if constexpr (laneCount == 8)
        simd::BlendedStore(
            widened(simd::MaskedLoad(simd::FirstN(stored, count - done), stored, source + done)),
            simd::FirstN(tag, count - done), tag, target + done);
    else
        for (; done < count; ++done)
            target[done] = source[done];
}

/// Copies some rows of the first page to values that lie `rowStride` and `columnStride` apart, in the order
/// in which memory serves them best. What lies `ahead` bytes further on is asked for meanwhile.
template <class Value>
[[gnu::flatten, gnu::noinline]] void widenRows(Matrices matrices, int firstRow, int rows, int columns,
                                               Value* target, int rowStride, int columnStride,
                                               std::ptrdiff_t ahead)
{
    // A short row pays only where it can be copied whole.
    const bool byRows =
        columns > (columnStride == 1 ? 1 : 8) && std::abs(matrices.columnStep) < std::abs(matrices.rowStep);
    const auto [runs, length] = byRows ? std::pair(rows, columns) : std::pair(columns, rows);
    const std::ptrdiff_t runStep = byRows ? matrices.rowStep : matrices.columnStep;
    const std::ptrdiff_t valueStep = byRows ? matrices.columnStep : matrices.rowStep;
    const auto [runStride, valueStride] =
        byRows ? std::pair(rowStride, columnStride) : std::pair(columnStride, rowStride);
    withElement(matrices.element, [&, runs = runs, length = length, runStride = runStride,
                                   valueStride = valueStride]<class Stored>(Stored) {
        using Part = decltype(std::real(Stored()));
        constexpr int storedParts = std::is_same_v<Stored, Part> ? 1 : 2;
        constexpr int parts = sizeof(Value) / sizeof(double);
        constexpr int lineBytes = 64;
        const char* run = matrices.at(0, firstRow, 0);
        for (int index = 0; index < runs; ++index, run += runStep, target += runStride) {
            for (std::ptrdiff_t done = 0; ahead != 0 && done < length * std::ptrdiff_t{sizeof(Stored)};
                 done += lineBytes)
                __builtin_prefetch(run + ahead + done, 0, 2);
            if (storedParts == parts && valueStep == sizeof(Stored) && valueStride == 1) {
                widenRun(reinterpret_cast<const Part*>(run), parts * length, &target->re);
                continue;
            }
            for (std::ptrdiff_t place = 0; place < length; ++place) {
                const auto* source = reinterpret_cast<const Part*>(run + place * valueStep);
                Value& value = target[place * valueStride];
                if constexpr (std::is_same_v<Stored, Complex> && parts == 2)
                    std::memcpy(&value, source, sizeof value);
                else if constexpr (parts == 2)
                    value = {source[0], storedParts == 2 ? source[storedParts - 1] : 0};
                else
                    value = {source[0]};
            }
        }
    });
}

} // namespace pagefit
