#include "compute/base/parallel.h"

#include "compute/base/platform.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#ifdef __AVX__
#include <immintrin.h>
#endif

namespace pagefit {
namespace {

/// GCC lets some functions return with the upper halves of the vector registers in use. Until those are
/// cleared, Intel's cores take thirty times as long over the C library's logarithms.
void clearVectorRegisters()
{
#ifdef __AVX__
    _mm256_zeroupper();
#endif
}

} // namespace

void parallelFor(std::size_t count, std::size_t grain,
                 const std::function<void(std::size_t begin, std::size_t end)>& body)
{
    grain = std::max<std::size_t>(grain, 1);
    if (count <= grain || threadCount() == 1) {
        if (count > 0)
            body(0, count);
        clearVectorRegisters();
        return;
    }
    // A waiting thread takes no unrelated task, so a caller may hold a lock or thread-local scratch. A
    // context of its own keeps a failure elsewhere from ending this loop early and in silence.
    tbb::this_task_arena::isolate([&] {
        tbb::task_group_context context(tbb::task_group_context::isolated);
        tbb::parallel_for(
            tbb::blocked_range<std::size_t>(0, (count + grain - 1) / grain),
            [&](const tbb::blocked_range<std::size_t>& pieces) {
                body(pieces.begin() * grain, std::min(pieces.end() * grain, count));
                clearVectorRegisters();
            },
            context);
    });
}

void withThreads(std::size_t threads, const std::function<void()>& work)
{
    if (threads == 0 || threads >= threadCount())
        work();
    else
        tbb::task_arena(static_cast<int>(threads)).execute(work);
}

std::size_t threadCount()
{
    static const long owner = processId();
    if (processId() != owner)
        return 1;
    // Never released. Otherwise the last thread that used the workers would end them as it exits, and on
    // Windows it then holds a lock that they need. Volatile keeps the pointer, so that this is no leak.
    [[maybe_unused]] static const auto* volatile workers = new tbb::task_scheduler_handle(tbb::attach{});
    return std::min(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism),
                    static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()));
}

} // namespace pagefit
