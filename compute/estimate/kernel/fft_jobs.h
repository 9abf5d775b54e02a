#pragma once

#include "compute/estimate/kernel/values.h"

#include <cstddef>

/// Real transforms as jobs (sample_jobs.h): Stockham's passes over complex values, one row after another.
namespace pagefit {

/// A row of an even length is transformed as half as many complex values, and an odd one as it is.
struct FftLength {
    std::size_t samples = 0;

    [[nodiscard]] constexpr bool isHalved() const { return samples % 2 == 0; }
    [[nodiscard]] constexpr std::size_t values() const { return isHalved() ? samples / 2 : samples; }
    [[nodiscard]] constexpr std::size_t lines() const { return samples / 2 + 1; }
    [[nodiscard]] constexpr double fromMiddle(std::size_t sample) const
    {
        return static_cast<double>(sample) - static_cast<double>(samples - 1) / 2;
    }
};

/// exp(-2 pi i part / whole)
PAGEFIT_KERNEL Pair<double> rootOfUnity(std::size_t part, std::size_t whole)
{
    return turnedBy(-2 * static_cast<double>(part) / static_cast<double>(whole));
}

/// A row's mean and slope, or the sums that they come from.
struct Trend {
    double level = 0;
    double slope = 0;
};

/// A thread for each of `shares` interleaved shares of each row.
struct SumRows {
    static constexpr const char* name = "runSumRows";

    const double* const* rows = nullptr;
    FftLength length;
    std::size_t shares = 1;
    Trend* sums = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const double* const samples = rows[index / shares];
        // Summing differences from the first sample takes a constant channel to exactly zero.
        const double first = samples[0];
        Trend sum;
        PAGEFIT_UNROLL_SOME
        for (std::size_t at = index % shares; at < length.samples; at += shares) {
            sum.level += samples[at] - first;
            sum.slope += length.fromMiddle(at) * (samples[at] - first);
        }
        sums[index] = sum;
    }
};

/// A thread for each row.
struct FindTrends {
    static constexpr const char* name = "runFindTrends";

    SumRows summed;
    bool sloped = false;
    Trend* trends = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t row) const
    {
        Trend sum;
        PAGEFIT_UNROLL_SOME
        for (std::size_t share = row * summed.shares; share < (row + 1) * summed.shares; ++share)
            sum = {sum.level + summed.sums[share].level, sum.slope + summed.sums[share].slope};
        const auto count = static_cast<double>(summed.length.samples);
        trends[row] = {summed.rows[row][0] + sum.level / count,
                       sloped ? sum.slope / (count * (count * count - 1) / 12) : 0};
    }
};

/// Detrends and windows. A thread for each complex value.
struct PrepareRows {
    static constexpr const char* name = "runPrepareRows";

    const double* const* rows = nullptr;
    FftLength length;
    const Trend* trends = nullptr;  ///< or null
    const double* window = nullptr; ///< or null
    Pair<double>* values = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const std::size_t row = index / length.values();
        const std::size_t place = index % length.values();
        const Trend trend = trends != nullptr ? trends[row] : Trend();
        const auto sample = [&](std::size_t at) {
            return (rows[row][at] - trend.level - trend.slope * length.fromMiddle(at)) *
                   (window != nullptr ? window[at] : 1);
        };
        values[index] = length.isHalved() ? Pair<double>{sample(2 * place), sample(2 * place + 1)}
                                          : Pair<double>{sample(place), 0};
    }
};

/// What a pass reads and writes. The passes before it have made transforms of `done` values.
struct FftPass {
    const Pair<double>* from = nullptr;
    Pair<double>* to = nullptr;
    std::size_t count = 0; ///< values in a row
    std::size_t done = 1;
};

/// A thread for each `Radix` values, which it transforms in its registers.
template <int Radix>
struct EvenPass : FftPass {
    static constexpr const char* name = Radix == 2   ? "runPassOf2"
                                        : Radix == 4 ? "runPassOf4"
                                        : Radix == 8 ? "runPassOf8"
                                                     : "runPassOf16";

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const std::size_t step = count / Radix;
        const std::size_t start = index / step * count;
        const std::size_t place = index % step;
        const std::size_t line = place % done;
        Pair<double> values[Radix];
        Pair<double> turns[Radix];
        turns[1] = rootOfUnity(line, done * Radix);
        PAGEFIT_UNROLL
        for (int part = 0; part < Radix; ++part) {
            if (part > 1)
                turns[part] = times(turns[part / 2], turns[part - part / 2]);
            const Pair<double> value = from[start + place + part * step];
            values[part] = part > 0 ? times(value, turns[part]) : value;
        }
        Pair<double> lines[Radix];
        transform<Radix>(values, lines);
        PAGEFIT_UNROLL
        for (int part = 0; part < Radix; ++part)
            to[start + (place - line) * Radix + line + part * done] = lines[part];
    }

private:
    /// Of every (Radix / Size)-th value.
    template <int Size>
    static PAGEFIT_KERNEL void transform(const Pair<double>* values, Pair<double>* lines)
    {
        if constexpr (Size == 1) {
            lines[0] = values[0];
        } else {
            // Of 0 to 4 sixteenths of a turn.
            constexpr double cosines[] = {1, 0.92387953251128676, 0.70710678118654752, 0.38268343236508977,
                                          0};
            transform<Size / 2>(values, lines);
            transform<Size / 2>(values + Radix / Size, lines + Size / 2);
            PAGEFIT_UNROLL
            for (int line = 0; line < Size / 2; ++line) {
                const int angle = 16 / Size * line;
                Pair<double> odd = lines[Size / 2 + line];
                if (angle >= 4)
                    odd = {odd.im, -odd.re};
                if (angle % 4 != 0)
                    odd = times(odd, {cosines[angle % 4], -cosines[4 - angle % 4]});
                lines[Size / 2 + line] = minus(lines[line], odd);
                lines[line] = lines[line] + odd;
            }
        }
    }
};

using PassOf2 = EvenPass<2>;
using PassOf4 = EvenPass<4>;
using PassOf8 = EvenPass<8>;
using PassOf16 = EvenPass<16>;

/// Any other radix, by Horner's rule. A thread for each value.
struct OddPass : FftPass {
    static constexpr const char* name = "runOddPass";

    std::size_t radix = 3;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const std::size_t step = count / radix;
        const std::size_t place = index % count;
        const std::size_t line = place % (done * radix);
        const Pair<double>* const first = from + (index - place) + (place - line) / radix + line % done;
        const Pair<double> turn = rootOfUnity(line, done * radix);
        Pair<double> sum = first[(radix - 1) * step];
        for (std::size_t part = radix - 1; part-- > 0;)
            sum = plusProduct(first[part * step], sum, turn);
        to[index] = sum;
    }
};

/// Gives each row its lines from 0 Hz on. A thread for each line of each row.
struct WriteLines {
    static constexpr const char* name = "runWriteLines";

    const Pair<double>* values = nullptr;
    FftLength length;
    std::size_t rows = 1;
    Pair<double>* target = nullptr;
    std::size_t lineStride = 1;
    std::size_t rowStride = 1;
    double scale = 1;
    bool emptyAtZero = false;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        // Neighbouring threads write neighbouring values.
        const std::size_t row = rowStride < lineStride ? index % rows : index / length.lines();
        const std::size_t line = rowStride < lineStride ? index / rows : index % length.lines();
        const std::size_t count = length.values();
        const Pair<double>* const own = values + row * count;
        Pair<double> value = own[line == count ? 0 : line];
        if (length.isHalved()) {
            const Pair<double> mirrored = conjugated(own[line == 0 ? 0 : count - line]);
            const Pair<double> odd = times(minus(value, mirrored), rootOfUnity(line, length.samples));
            value = scaled(value + mirrored + Pair<double>{odd.im, -odd.re}, 0.5);
        }
        if (line == 0 || 2 * line == length.samples)
            value.im = 0;
        target[line * lineStride + row * rowStride] = scaled(value, line == 0 && emptyAtZero ? 0 : scale);
    }
};

/// The way back, without the line at 0 Hz: the forward transform of these values is the conjugate of the
/// samples. A thread for each complex value.
struct ReadLines {
    static constexpr const char* name = "runReadLines";

    const Pair<double>* lines = nullptr;
    std::size_t rowStride = 0;
    FftLength length;
    Pair<double>* values = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const std::size_t count = length.values();
        const std::size_t place = index % count;
        const auto lineAt = [&](std::size_t line) {
            const Pair<double> value =
                line == 0 ? zeroPair<double>() : lines[index / count * rowStride + line];
            return Pair<double>{value.re, 2 * line == length.samples ? 0 : value.im};
        };
        if (!length.isHalved()) {
            values[index] = place < length.lines() ? conjugated(lineAt(place)) : lineAt(count - place);
            return;
        }
        const Pair<double> value = conjugated(lineAt(place));
        const Pair<double> mirrored = lineAt(count - place);
        const Pair<double> odd = times(minus(value, mirrored), rootOfUnity(place, length.samples));
        values[index] = value + mirrored + Pair<double>{odd.im, -odd.re};
    }
};

/// A thread for each sample.
struct WriteSamples {
    static constexpr const char* name = "runWriteSamples";

    const Pair<double>* values = nullptr;
    FftLength length;
    double* target = nullptr;
    std::size_t rowStride = 0;
    double scale = 1;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const Pair<double> value = values[length.isHalved() ? index / 2 : index];
        target[index / length.samples * rowStride + index % length.samples] =
            scale * (length.isHalved() && index % 2 == 1 ? -value.im : value.re);
    }
};

} // namespace pagefit
