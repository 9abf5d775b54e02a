#pragma once

#include <cstddef>
#include <functional>

namespace pagefit {

/// Calls body(begin, end) on all threads, for pieces that tile [0, count) and start at multiples of `grain`.
/// An exception from the body reaches the caller.
void parallelFor(std::size_t count, std::size_t grain,
                 const std::function<void(std::size_t begin, std::size_t end)>& body);

/// Calls `work`, whose loops then take at most so many threads; 0 for no limit. Other callers keep theirs.
void withThreads(std::size_t threads, const std::function<void()>& work);

/// What a loop here may take. It is 1 in a forked process, which inherits none of its parent's threads.
[[nodiscard]] std::size_t threadCount();

} // namespace pagefit
