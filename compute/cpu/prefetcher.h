#pragma once

#include "compute/cpu/lanes.h"
#include "compute/kernel/arrays.h"
#include "compute/kernel/plan.h"

#include <hwy/cache_control.h>

#include <algorithm>

namespace pagefit {

/// Memory would idle during the arithmetic, so each chain of a sum asks for a share of the next pages.
class Prefetcher {
public:
    Prefetcher(const Plan& plan, const PageArrays& pages, std::size_t firstPage)
    {
        // Taller pages would push the present ones out of the cache.
        if (firstPage + laneCount > pages.pages || plan.rows > plan.order.blockRows)
            return;
        m_a = Stream(plan, pages.a, plan.columns, firstPage);
        m_b = Stream(plan, pages.b, plan.outputs, firstPage);
    }

    void fetchSome()
    {
        m_a.fetchSome();
        m_b.fetchSome();
    }

private:
    struct Stream {
        static constexpr std::size_t doublesPerLine = 8;
        const double* start = nullptr;
        std::size_t done = 0;
        std::size_t size = 0;
        std::size_t share = 0;

        Stream() = default;
        Stream(const Plan& plan, const double* matrix, int columns, std::size_t firstPage)
        {
            const std::size_t perPage = 2 * static_cast<std::size_t>(plan.rows) * columns;
            start = matrix + firstPage * perPage;
            size = laneCount * perPage;
            share = std::min(size / (plan.order.chains * (1 + 2 * plan.outputs)) + 1, 32 * doublesPerLine);
        }

        void fetchSome()
        {
            for (const std::size_t end = std::min(done + share, size); done < end; done += doublesPerLine)
                hwy::Prefetch(start + done);
        }
    };

    Stream m_a;
    Stream m_b;
};

} // namespace pagefit
