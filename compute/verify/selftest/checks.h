#pragma once

#include "compute/pages/shape.h"
#include "compute/verify/selftest/arithmetic.h"
#include "compute/verify/selftest/selftest.h"

/// Each check of the self-test is a measurement and, apart from it, a judgement, so that a test can hand the
/// judgement a wrong result.
namespace pagefit {

struct Judgement {
    bool passed = false;
    std::string detail;
};

/// A solver's X for pages whose answer is known exactly.
struct KnownAnswer {
    std::string solver;
    bool singlePrecision = false;
    std::size_t size = 0; ///< n
    std::vector<Complex> found;
    std::vector<Complex> right;
};

[[nodiscard]] std::vector<KnownAnswer> measureComplexPages();
[[nodiscard]] Judgement judgeComplexPages(const std::vector<KnownAnswer>& answers);

/// For each solver in turn, by rising size.
[[nodiscard]] std::vector<KnownAnswer> measureLevinson();
[[nodiscard]] Judgement judgeLevinson(const std::vector<KnownAnswer>& answers);

/// The results of one run. Runs of one family must agree in every bit.
struct RepeatedRun {
    std::string family;
    std::string description;
    std::vector<double> values;
};

[[nodiscard]] std::vector<RepeatedRun> measureRepeats();
[[nodiscard]] Judgement judgeRepeats(const std::vector<RepeatedRun>& runs);

/// factor · values, as one routine computed it.
struct ScaledValues {
    std::string routine;
    bool singlePrecision = false;
    double factor = 0;
    std::vector<double> values;
    std::vector<double> products;
};

/// Needs a usable GPU for all but the host's own products.
[[nodiscard]] std::vector<ScaledValues> measureScaling();
[[nodiscard]] Judgement judgeScaling(const std::vector<ScaledValues>& results);

struct ProcessorProbes {
    std::string processor; ///< "CPU" or "GPU"
    ProbeResults<float> single;
    ProbeResults<double> full;
};

[[nodiscard]] std::vector<ProcessorProbes> measureProbes();
[[nodiscard]] Judgement judgeFma(const std::vector<ProcessorProbes>& probes);
[[nodiscard]] Judgement judgeSubnormals(const std::vector<ProcessorProbes>& probes);

struct ProcessorSums {
    std::string processor;
    OrderedSums sums;
};

[[nodiscard]] std::vector<ProcessorSums> measureSums();
[[nodiscard]] Judgement judgeSums(const std::vector<ProcessorSums>& results);

// The rest are defined, for float and double, only in a build with CUDA. They need a usable GPU.

template <class Real>
[[nodiscard]] ProbeResults<Real> runProbesOnGpu();

/// Of sumTerms terms.
[[nodiscard]] OrderedSums sumOnGpu(const std::vector<double>& terms);

enum class ScaleRoutine { Kernel, CublasScal, CublasAxpy };

/// factor · values. For axpy, y starts at zero.
template <class Real>
[[nodiscard]] std::vector<Real> scaleOnGpu(ScaleRoutine routine, Real factor,
                                           const std::vector<Real>& values);

} // namespace pagefit
