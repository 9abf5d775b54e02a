#pragma once

#include "compute/cpu/lanes.h"
#include "compute/kernel/arrays.h"
#include "compute/kernel/plan.h"

#include <algorithm>

namespace pagefit {

/// Memory would idle during the arithmetic, so each chain of a sum asks for a share of what is staged next.
class Prefetcher {
public:
    /// Aims at a block of rows of one page for each lane.
    void aim(const Plan& plan, const PageArrays& pages, std::size_t firstPage, int firstRow)
    {
        if (firstPage + laneCount > pages.pages)
            return;
        m_a = Stream(plan, pages.a, plan.columns, plan.columns, firstPage, firstRow);
        m_b = Stream(plan, pages.b, plan.outputs, plan.storedOutputs, firstPage, firstRow);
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
        Stream(const Plan& plan, const double* matrix, int columns, int storedColumns, std::size_t firstPage,
               int firstRow)
            : m_spacing(2 * static_cast<std::size_t>(plan.rows)),
              m_length(2 * static_cast<std::size_t>(std::min(plan.order.blockRows, plan.rows - firstRow))),
              m_columns(columns), m_skipped(storedColumns - columns), m_runs(laneCount * columns),
              m_run(matrix + firstPage * storedColumns * m_spacing + 2 * firstRow)
        {
            // A page that is staged whole lasts for both passes.
            const bool whole = m_length == m_spacing;
            const std::size_t calls = plan.order.chains * (1 + (whole ? 2 : 1) * plan.outputs);
            m_share = std::min(m_runs * m_length / calls + 1, 48 * doublesPerLine);
            if (whole) {
                m_length *= m_runs;
                m_runs = 1;
            }
        }

        void fetchSome()
        {
            for (std::size_t fetched = 0; fetched < m_share && m_runs > 0; fetched += doublesPerLine) {
                __builtin_prefetch(m_run + m_done, 0, secondLevel);
                m_done += doublesPerLine;
                if (m_done >= m_length && --m_runs > 0) {
                    m_run += m_spacing * (m_skipped > 0 && m_runs % m_columns == 0 ? 1 + m_skipped : 1);
                    m_done = 0;
                }
            }
        }

    private:
        static constexpr std::size_t doublesPerLine = 8;
        static constexpr int secondLevel = 2;

        std::size_t m_spacing = 0;
        std::size_t m_length = 0;
        std::size_t m_columns = 0;
        std::size_t m_skipped = 0;
        std::size_t m_runs = 0;
        const double* m_run = nullptr;
        std::size_t m_share = 0;
        std::size_t m_done = 0;
    };

    Stream m_a;
    Stream m_b;
};

} // namespace pagefit
