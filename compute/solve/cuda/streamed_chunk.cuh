#pragma once

#include "compute/pages/page_view.h"
#include "compute/solve/cuda/tensor_product.cuh"

/// The two usual passes over a chunk of a narrow page, by one warp. It loads the operands of the tensor cores
/// straight from the page, and so stages nothing and waits for no other warp. The bits are those of TileWork.
/// Lane 4g + t is in group g and slot t, as for addFourTerms(), and a complex term is two, as in TensorTile.
namespace pagefit {

/// Part is the type of a real number in A and B.
template <int Parts, class Part>
struct StreamedChunk {
    Matrices a;
    Matrices b;
    int n;
    int k;
    int begin; ///< rows
    int end;
    int blockRows;
    double* matrix; ///< the chunk's totals of [AᴴA AᴴB], `stride` values apart by row
    int stride;
    double* squares;

    /// Sums a tile of [A B]ᴴ[A B], and keeps what is needed of it.
    template <int Down>
    PAGEFIT_KERNEL void sumProducts(int top, int first) const
    {
        constexpr int across = 2;
        constexpr int steps = Down == 1 ? 8 : 4;
        Column lefts[2 * Down];
        Column rights[across];
        PAGEFIT_UNROLL
        for (int i = 0; i < 2 * Down; ++i)
            lefts[i] = columnOf(top + 8 * i + group(), slot() % Parts);
        PAGEFIT_UNROLL
        for (int j = 0; j < across; ++j)
            rights[j] = columnOf(first + (8 * j + group()) / Parts, (slot() ^ group()) % Parts);

        double totals[2 * Down][across][2] = {};
#pragma unroll 1
        for (int firstRow = begin; firstRow < end; firstRow += blockRows) {
            const int endRow = min(firstRow + blockRows, end);
            double sums[2 * Down][across][2] = {};
#pragma unroll 1
            for (int row = firstRow + slot() / Parts; row - slot() / Parts < endRow;
                 row += steps * rowsPerStep) {
                Part left[steps][2 * Down];
                Part right[steps][across];
                PAGEFIT_UNROLL
                for (int step = 0; step < steps; ++step) {
                    const int own = min(row + step * rowsPerStep, endRow - 1);
                    PAGEFIT_UNROLL
                    for (int i = 0; i < 2 * Down; ++i)
                        left[step][i] = lefts[i][own];
                    PAGEFIT_UNROLL
                    for (int j = 0; j < across; ++j)
                        right[step][j] = rights[j][own];
                }
                PAGEFIT_UNROLL
                for (int step = 0; step < steps; ++step) {
                    PAGEFIT_UNROLL
                    for (int index = 0; index < Down * across; ++index) {
                        const int i = index / across * 2;
                        const int j = index % across;
                        addFourTerms(
                            sums[i][j], sums[i + 1][j], left[step][i], left[step][i + 1],
                            againstConjugate(row + step * rowsPerStep < endRow ? right[step][j] : 0));
                    }
                }
            }
            PAGEFIT_UNROLL
            for (int index = 0; index < 4 * Down * across; ++index)
                totals[index / 4][index / 2 % 2][index % 2] += sums[index / 4][index / 2 % 2][index % 2];
        }
        PAGEFIT_UNROLL
        for (int index = 0; index < 4 * Down * across; ++index) {
            const int row = top + index / 4 * 8 + group();
            const int real = index / 2 % 2 * 8 + 2 * slot() + index % 2;
            const int column = first + real / Parts;
            const double total = totals[index / 4][index / 2 % 2][index % 2];
            if (row < n && row <= column && column < n + k)
                matrix[(row * stride + column) * Parts + real % Parts] = total;
            else if (row == column && row < n + k && real % Parts == 0)
                squares[row - n] = total;
        }
    }

    /// Sums Aᴴr and the squares of r. With `inverseSquares`, tells whether a row that this lane has seen is
    /// longer than is `harmless`.
    PAGEFIT_KERNEL bool sumResiduals(const double* solution, const double* inverseSquares,
                                     double harmless) const
    {
        constexpr int mostDown = (maxStagedColumns + 15) / 16;
        bool suspect = false;
        const int lastBlock = begin + (end - 1 - begin) / blockRows * blockRows;
#pragma unroll 1
        for (int firstRow = lastBlock; firstRow >= begin; firstRow -= blockRows) {
            const int endRow = min(firstRow + blockRows, end);
            double sums[2 * mostDown][2] = {};
            double ofSquares[2][2] = {};
#pragma unroll 1
            for (int row = firstRow; row < endRow; row += 8 * octets) {
                double rests[residualSteps];
                suspect = findResiduals(rests, row, endRow, solution, inverseSquares) > harmless || suspect;
                PAGEFIT_UNROLL
                for (int down = 0; down < mostDown; ++down)
                    if (16 * down < n)
                        addInputs(sums[2 * down], sums[2 * down + 1], rests, 16 * down + group(),
                                  row + slot() / Parts, endRow);
                PAGEFIT_UNROLL
                for (const double rest : rests)
                    addFourTerms(ofSquares[0], ofSquares[1], rest, 0, rest);
            }
            // An addition that nobody waits for keeps its place among this thread's others.
            const auto gather = [&](double* total, double sum) {
                firstRow == lastBlock ? void(*total = sum) : void(atomicAdd(total, sum));
            };
            PAGEFIT_UNROLL
            for (int index = 0; index < 4 * mostDown; ++index)
                if (const int i = index / 2 * 8 + group(), real = 2 * slot() + index % 2;
                    i < n && real < Parts * k)
                    gather(matrix + (i * stride + n) * Parts + real, sums[index / 2][index % 2]);
            if (slot() == group() / 2 && group() % Parts == 0 && group() < Parts * k)
                gather(squares + group() / Parts, group() % 2 == 0 ? ofSquares[0][0] : ofSquares[0][1]);
        }
        return suspect;
    }

private:
    static constexpr int rowsPerStep = 4 / Parts;
    static constexpr int residualSteps = 8;
    static constexpr int octets = residualSteps * rowsPerStep / 8; ///< of rows

    struct Column {
        const char* first;
        int step;

        PAGEFIT_KERNEL Part operator[](int row) const
        {
            return __ldg(reinterpret_cast<const Part*>(stepped(first, row, step)));
        }
    };

    PAGEFIT_KERNEL static int group()
    {
        return threadIdx.x % warpThreads / 4;
    }
    PAGEFIT_KERNEL static int slot()
    {
        return threadIdx.x % 4;
    }

    /// The sign that this lane's part of the right side takes where the left is conjugated.
    PAGEFIT_KERNEL static double againstConjugate(double part)
    {
        const int sign = Parts == 2 && slot() % 2 == 1 && group() % 2 == 1 ? INT_MIN : 0;
        return __hiloint2double(__double2hiint(part) ^ sign, __double2loint(part));
    }

    /// One part of a column of A. Those beyond it repeat the last, as rows beyond a block do.
    PAGEFIT_KERNEL Column inputOf(int j, int part) const
    {
        return {stepped(a.first, min(j, n - 1), a.columnStep) + part * sizeof(Part),
                static_cast<int>(a.rowStep)};
    }

    /// The same for [A B].
    PAGEFIT_KERNEL Column columnOf(int j, int part) const
    {
        return j < n ? inputOf(j, part)
                     : Column{stepped(b.first, min(j - n, k - 1), b.columnStep) + part * sizeof(Part),
                              static_cast<int>(b.rowStep)};
    }

    /// Gives r for some rows as the right side of Aᴴr, and the largest squared norm among their rows of S. It
    /// forms rᵀ = bᵀ - xᵀAᵀ, with the rows in an order that leaves each sum in or beside the lane that needs
    /// it.
    PAGEFIT_KERNEL double findResiduals(double (&rests)[residualSteps], int firstRow, int endRow,
                                        const double* solution, const double* inverseSquares) const
    {
        const auto rowOf = [&](int octet, int item) {
            return min(firstRow + 8 * octet + (item / 2 / rowsPerStep * 2 + item % 2) * rowsPerStep +
                           item / 2 % rowsPerStep,
                       endRow - 1);
        };
        const Column measured = columnOf(n + group() / Parts, group() % Parts);
        double sums[octets][2];
        double unused[octets][2] = {};
        double sizes[octets] = {};
        PAGEFIT_UNROLL
        for (int index = 0; index < 2 * octets; ++index)
            sums[index / 2][index % 2] = measured[rowOf(index / 2, 2 * slot() + index % 2)];
        constexpr int steps = 2 * Parts;
#pragma unroll 1
        for (int first = 0; first < n; first += steps * rowsPerStep) {
            Part inputs[steps][octets];
            double factors[steps];
            PAGEFIT_UNROLL
            for (int step = 0; step < steps; ++step) {
                const int j = first + step * rowsPerStep + slot() / Parts;
                const Column input = inputOf(j, slot() % Parts);
                PAGEFIT_UNROLL
                for (int octet = 0; octet < octets; ++octet)
                    inputs[step][octet] = input[rowOf(octet, group())];
                factors[step] =
                    j < n && group() < Parts * k ? solution[j * k * Parts + (group() ^ slot() % Parts)] : 0;
            }
            PAGEFIT_UNROLL
            for (int step = 0; step < steps; ++step) {
                const int j = first + step * rowsPerStep + slot() / Parts;
                const double factor =
                    slot() % Parts == 1 && group() % 2 == 0 ? factors[step] : -factors[step];
                const double weight = inverseSquares != nullptr && j < n ? inverseSquares[j] : 0;
                PAGEFIT_UNROLL
                for (int octet = 0; octet < octets; ++octet) {
                    const double input = inputs[step][octet];
                    addFourTerms(sums[octet], unused[octet], factor, 0, input);
                    sizes[octet] = mulAdd(input * input, weight, sizes[octet]);
                }
            }
        }
        PAGEFIT_UNROLL
        for (int step = 0; step < residualSteps; ++step) {
            const double own = sums[step / (2 * Parts)][step % 2];
            const int source = 4 * (group() ^ slot() % 2) + step / 2 % 2 * 2 + slot() / 2;
            const double rest = Parts == 1 ? own : againstConjugate(__shfl_sync(0xffffffff, own, source));
            rests[step] = firstRow + step * rowsPerStep + slot() / Parts < endRow ? rest : 0;
        }
        double largest = 0;
        if (inverseSquares != nullptr) {
            PAGEFIT_UNROLL
            for (double size : sizes) {
                size += __shfl_xor_sync(0xffffffff, size, 1);
                largest = atLeast(largest, size + __shfl_xor_sync(0xffffffff, size, 2));
            }
        }
        return largest;
    }

    /// Adds to Aᴴr for column j of A, and the one 8 further on.
    PAGEFIT_KERNEL void addInputs(double* upper, double* lower, const double (&rests)[residualSteps], int j,
                                  int row, int endRow) const
    {
        Part inputs[residualSteps][2];
        PAGEFIT_UNROLL
        for (int half = 0; half < 2; ++half) {
            const Column input = inputOf(j + 8 * half, slot() % Parts);
            PAGEFIT_UNROLL
            for (int step = 0; step < residualSteps; ++step)
                inputs[step][half] = input[min(row + step * rowsPerStep, endRow - 1)];
        }
        PAGEFIT_UNROLL
        for (int step = 0; step < residualSteps; ++step)
            addFourTerms(upper, lower, inputs[step][0], inputs[step][1], rests[step]);
    }
};

} // namespace pagefit
