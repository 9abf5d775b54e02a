#include "compute/estimate/kernel/jobs.h"

using namespace pagefit;

#define PAGEFIT_JOB_ENTRY(Job)                                                                               \
    extern "C" __global__ void __launch_bounds__(128) run##Job(Job job, std::size_t threads)                 \
    {                                                                                                        \
        if (const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; thread < threads) \
            job(thread);                                                                                     \
    }

PAGEFIT_FOR_EACH_JOB(PAGEFIT_JOB_ENTRY)
