#pragma once

#include "compute/base/lanes.h"
#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

#include <algorithm>
#include <utility>

namespace pagefit {

/// 768 KiB for four pages: those in hand and the next stay in a core's cache together.
inline constexpr int valuesInCache = 12288;

[[nodiscard]] inline bool staysInCache(const Plan& plan)
{
    return plan.rows <= plan.order.blockRows || plan.rows <= valuesInCache / (plan.columns + plan.outputs);
}

/// Memory would idle during the arithmetic, so each chain of a sum asks for a share of what is needed next.
class LanePrefetcher {
public:
    /// Aims at some rows of the first pages, one for each lane, to be fetched during `passes` over as many.
    void aim(const Plan& plan, const PageArrays& pages, int firstRow, int rows, int passes)
    {
        if (pages.pages < laneCount)
            return;
        const int blocks = (rows + plan.order.blockRows - 1) / plan.order.blockRows;
        const int calls = plan.family == KernelFamily::WideFit
                              ? 1
                              : blocks * plan.order.chains * (1 + passes * plan.outputs);
        m_a = Stream(pages.a, firstRow, rows, plan.rows, plan.columns, calls);
        m_b = Stream(pages.b, firstRow, rows, plan.rows, plan.outputs, calls);
    }

    /// Aims at some rows of the first page alone, to be fetched during so many calls.
    void aimAtRows(const Plan& plan, const PageArrays& page, int firstRow, int rows, int calls)
    {
        const auto streamOf = [&](const Matrices& side, std::size_t columns) {
            const std::size_t bytes = bytesOf(side.element) * std::max(rows, 0);
            const char* const first = side.at(0, firstRow, 0);
            if (side.rowStep == bytesOf(side.element))
                return Stream(first, bytes, side.columnStep, columns, calls);
            const bool dense = std::cmp_equal(side.rowStep, bytesOf(side.element) * columns);
            return Stream(first, bytes * columns, 0, dense ? 1 : 0, calls);
        };
        m_a = streamOf(page.a, plan.columns);
        m_b = streamOf(page.b, plan.outputs);
    }

    void fetchSome()
    {
        m_a.fetchSome();
        m_b.fetchSome();
    }

private:
    /// Walks a run of rows in each column of each page.
    class Stream {
    public:
        Stream() = default;
        Stream(const char* run, std::size_t length, std::ptrdiff_t spacing, std::size_t runs,
               std::size_t calls)
            : m_run(run), m_length(length), m_spacing(spacing), m_runs(runs),
              m_share(std::min(runs * length / calls + 1, mostLinesAtOnce * lineBytes))
        {
        }

        Stream(const Matrices& matrices, int firstRow, std::size_t rows, std::ptrdiff_t storedRows,
               std::size_t columns, std::size_t calls)
            : Stream(matrices.at(0, firstRow, 0), bytesOf(matrices.element) * rows,
                     bytesOf(matrices.element) * storedRows, laneCount * columns, calls)
        {
            // Pages that do not follow one another are left to the processor.
            if (!std::cmp_equal(matrices.pageStep, m_spacing * columns) ||
                (std::cmp_less(rows, storedRows) && matrices.rowStep != bytesOf(matrices.element))) {
                m_runs = 0;
            } else if (std::cmp_equal(rows, storedRows)) {
                m_length *= m_runs;
                m_runs = 1;
            }
        }

        void fetchSome()
        {
            for (std::size_t fetched = 0; fetched < m_share && m_runs > 0; fetched += lineBytes) {
                __builtin_prefetch(m_run + m_done, 0, secondLevel);
                m_done += lineBytes;
                if (m_done >= m_length && --m_runs > 0) {
                    m_run += m_spacing;
                    m_done = 0;
                }
            }
        }

    private:
        static constexpr std::size_t lineBytes = 64;
        static constexpr std::size_t mostLinesAtOnce = 48;
        static constexpr int secondLevel = 2;

        const char* m_run = nullptr;
        std::size_t m_length = 0;
        std::ptrdiff_t m_spacing = 0;
        std::size_t m_runs = 0;
        std::size_t m_share = 0;
        std::size_t m_done = 0;
    };

    Stream m_a;
    Stream m_b;
};

} // namespace pagefit
