#pragma once

#include "compute/estimate/kernel/fft_jobs.h"
#include "compute/estimate/kernel/sample_jobs.h"

/// Expands JOB for each. The job's `name` is "run" and this one.
#define PAGEFIT_FOR_EACH_JOB(JOB)                                                                            \
    JOB(PackSamples)                                                                                         \
    JOB(TallyRanges)                                                                                         \
    JOB(TallyBends)                                                                                          \
    JOB(JoinRanges)                                                                                          \
    JOB(JoinBends)                                                                                           \
    JOB(PickSamples)                                                                                         \
    JOB(PickValues)                                                                                          \
    JOB(SumPowers)                                                                                           \
    JOB(AddAnswer)                                                                                           \
    JOB(SumRows)                                                                                             \
    JOB(FindTrends)                                                                                          \
    JOB(RaiseRows)                                                                                           \
    JOB(PassOf2)                                                                                             \
    JOB(PassOf4)                                                                                             \
    JOB(PassOf8)                                                                                             \
    JOB(PassOf16)                                                                                            \
    JOB(OddPass)                                                                                             \
    JOB(WriteLines)                                                                                          \
    JOB(ReadLines)                                                                                           \
    JOB(WriteSamples)
