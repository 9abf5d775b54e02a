#pragma once

#include "compute/estimate/kernel/values.h"

#include <cstddef>

/// Real transforms as jobs (sample_jobs.h): Stockham's passes over blocks of rows of complex values.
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
    [[nodiscard]] constexpr double varianceOfPlaces() const
    {
        return (static_cast<double>(samples) * static_cast<double>(samples) - 1) / 12;
    }
};

/// Rows that are transformed together, and lie interleaved. A warp takes four neighbouring places of eight
/// rows, and so moves whole sectors of memory both here and in rows or pages elsewhere.
struct FftBlock {
    static constexpr std::size_t together = 4;

    struct Cell {
        std::size_t row;
        std::size_t place; ///< a few threads get one beyond the last
    };

    std::size_t rows = 1;

    [[nodiscard]] constexpr std::size_t threadsFor(std::size_t places) const
    {
        return rows * ((places + together - 1) / together * together);
    }
    [[nodiscard]] constexpr Cell cellOf(std::size_t thread) const
    {
        return {thread / together % rows, thread / together / rows * together + thread % together};
    }
    [[nodiscard]] constexpr std::size_t at(std::size_t row, std::size_t place) const
    {
        return place * rows + row;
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
                       sloped ? sum.slope / (count * summed.length.varianceOfPlaces()) : 0};
    }
};

/// Detrended and windowed as they are read.
struct PreparedRows {
    const double* const* rows = nullptr;
    FftLength length;
    const Trend* trends = nullptr;  ///< or null
    const double* window = nullptr; ///< or null

    struct Row {
        const PreparedRows& all;
        const double* samples;
        Trend trend;

        [[nodiscard]] PAGEFIT_KERNEL double sample(std::size_t at) const
        {
            return (samples[at] - trend.level - trend.slope * all.length.fromMiddle(at)) *
                   (all.window != nullptr ? all.window[at] : 1);
        }
        [[nodiscard]] PAGEFIT_KERNEL Pair<double> value(std::size_t place) const
        {
            return all.length.isHalved() ? Pair<double>{sample(2 * place), sample(2 * place + 1)}
                                         : Pair<double>{sample(place), 0};
        }
    };

    [[nodiscard]] PAGEFIT_KERNEL Row row(std::size_t index) const
    {
        return {*this, rows[index], trends != nullptr ? trends[index] : Trend()};
    }
};

/// Less three times the variance times the value, so that it does not follow the noise in that.
PAGEFIT_KERNEL double cubeWithoutItself(double value, double variance)
{
    return value * (value * value - 3 * variance);
}

/// Writes the squares of each row or, once their means are known, its cubes behind those. A thread for each
/// sample.
struct RaiseRows {
    static constexpr const char* name = "runRaiseRows";

    PreparedRows given;
    const Trend* ofSquares = nullptr;
    double* powers = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const std::size_t count = given.length.samples;
        const std::size_t row = index / count;
        const double value = given.row(row).sample(index % count);
        if (ofSquares == nullptr)
            powers[index + row * count] = value * value;
        else
            powers[index + (row + 1) * count] = cubeWithoutItself(value, ofSquares[row].level);
    }
};

/// What a pass reads and writes. The passes before it have made transforms of `done` values.
struct FftPass {
    PreparedRows given; ///< where it has rows, they stand for `from`
    const Pair<double>* from = nullptr;
    Pair<double>* to = nullptr;
    FftBlock block;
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
        const auto [row, place] = block.cellOf(index);
        if (place >= step)
            return;
        const std::size_t line = place % done;
        Pair<double> values[Radix];
        if (given.rows != nullptr) {
            const PreparedRows::Row own = given.row(row);
            PAGEFIT_UNROLL
            for (int part = 0; part < Radix; ++part)
                values[part] = own.value(place + part * step);
        } else {
            Pair<double> turns[Radix];
            turns[1] = rootOfUnity(line, done * Radix);
            PAGEFIT_UNROLL
            for (int part = 0; part < Radix; ++part) {
                if (part > 1)
                    turns[part] = times(turns[part / 2], turns[part - part / 2]);
                const Pair<double> value = from[block.at(row, place + part * step)];
                values[part] = part > 0 ? times(value, turns[part]) : value;
            }
        }
        Pair<double> lines[Radix];
        transform<Radix>(values, lines);
        PAGEFIT_UNROLL
        for (int part = 0; part < Radix; ++part)
            to[block.at(row, (place - line) * Radix + line + part * done)] = lines[part];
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
        const FftBlock::Cell cell = block.cellOf(index);
        if (cell.place >= count)
            return;
        const std::size_t line = cell.place % (done * radix);
        const auto valueOf = [&, first = (cell.place - line) / radix + line % done](std::size_t part) {
            return given.rows != nullptr ? given.row(cell.row).value(first + part * step)
                                         : from[block.at(cell.row, first + part * step)];
        };
        const Pair<double> turn = rootOfUnity(line, done * radix);
        Pair<double> sum = valueOf(radix - 1);
        for (std::size_t part = radix - 1; part-- > 0;)
            sum = plusProduct(valueOf(part), sum, turn);
        to[block.at(cell.row, cell.place)] = sum;
    }
};

/// Gives each row its lines from 0 Hz on. A thread for each line of each row.
struct WriteLines {
    static constexpr const char* name = "runWriteLines";

    const Pair<double>* values = nullptr;
    FftLength length;
    FftBlock block;
    Pair<double>* target = nullptr;
    std::size_t lineStride = 1;
    std::size_t rowStride = 1;
    double scale = 1;
    bool emptyAtZero = false;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const auto [row, line] = block.cellOf(index);
        if (line >= length.lines())
            return;
        const std::size_t count = length.values();
        Pair<double> value = values[block.at(row, line == count ? 0 : line)];
        if (length.isHalved()) {
            const Pair<double> mirrored = conjugated(values[block.at(row, line == 0 ? 0 : count - line)]);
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
    FftBlock block;
    Pair<double>* values = nullptr;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const std::size_t count = length.values();
        const FftBlock::Cell cell = block.cellOf(index);
        const std::size_t place = cell.place;
        if (place >= count)
            return;
        Pair<double>& target = values[block.at(cell.row, place)];
        const auto lineAt = [&](std::size_t line) {
            const Pair<double> value = line == 0 ? zeroPair<double>() : lines[cell.row * rowStride + line];
            return Pair<double>{value.re, 2 * line == length.samples ? 0 : value.im};
        };
        if (!length.isHalved()) {
            target = place < length.lines() ? conjugated(lineAt(place)) : lineAt(count - place);
            return;
        }
        const Pair<double> value = conjugated(lineAt(place));
        const Pair<double> mirrored = lineAt(count - place);
        const Pair<double> odd = times(minus(value, mirrored), rootOfUnity(place, length.samples));
        target = value + mirrored + Pair<double>{odd.im, -odd.re};
    }
};

/// A thread for each sample.
struct WriteSamples {
    static constexpr const char* name = "runWriteSamples";

    const Pair<double>* values = nullptr;
    FftLength length;
    FftBlock block;
    double* target = nullptr;
    std::size_t rowStride = 0;
    double scale = 1;

    PAGEFIT_KERNEL void operator()(std::size_t index) const
    {
        const auto [row, sample] = block.cellOf(index);
        if (sample >= length.samples)
            return;
        const Pair<double> value = values[block.at(row, length.isHalved() ? sample / 2 : sample)];
        target[row * rowStride + sample] =
            scale * (length.isHalved() && sample % 2 == 1 ? -value.im : value.re);
    }
};

} // namespace pagefit
