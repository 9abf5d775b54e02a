#pragma once

#include "compute/base/buffer.h"
#include "compute/base/lanes.h"
#include "compute/solve/kernel/arithmetic.h"

#include <memory>

namespace pagefit {

/// Unset memory for a kernel. A pair of vectors may need more alignment than a Buffer has.
class LaneWorkspace {
public:
    explicit LaneWorkspace(std::size_t doubles) : m_memory(doubles + 2 * laneCount), m_start(m_memory.data())
    {
        std::size_t room = m_memory.size() * sizeof(double);
        std::align(alignof(Pair<Lanes>), doubles * sizeof(double), m_start, room);
    }

    template <class Real>
    [[nodiscard]] Real* as() const
    {
        return static_cast<Real*>(m_start);
    }

private:
    Buffer<double> m_memory;
    void* m_start;
};

} // namespace pagefit
