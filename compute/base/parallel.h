#pragma once

#include <cstddef>
#include <functional>

namespace pagefit {

/// Calls body(begin, end) on all threads, for pieces that tile [0, count) and start at multiples of `grain`.
/// An exception from the body reaches the caller.
void parallelFor(std::size_t count, std::size_t grain,
                 const std::function<void(std::size_t begin, std::size_t end)>& body);

/// Sets an upper limit on the threads of the whole process; 0 lifts it.
void limitThreads(std::size_t threads);

[[nodiscard]] std::size_t threadCount();

} // namespace pagefit
