#include "compute/base/build_info.h"
#include "compute/base/wording.h"
#include "compute/examples/noise.h"
#include "compute/solve/gpu.h"
#include "compute/verify/peers/peers.h"
#include "compute/verify/selftest/checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

namespace pagefit {
namespace {

template <class Measurement>
std::string processorsOf(const std::vector<Measurement>& measurements)
{
    return measurements.size() == 1 ? "the " + measurements[0].processor : "the CPU and the GPU";
}

template <class Real>
ProbeResults<Real> runProbesOnCpu()
{
    const volatile ProbeInputs<Real> inputs;
    return runProbes<Real>({inputs.small, inputs.leastNormal, inputs.leastSubnormal});
}

template <class Real>
bool followsFmaRules(const ProbeResults<Real>& results)
{
    constexpr Real small = ProbeInputs<Real>().small;
    return results.fused == -small * small && results.unfused == 0;
}

/// Compares bits, because a processor that flushes subnormals also compares them equal to zero.
template <class Real>
bool keepsSubnormals(const ProbeResults<Real>& results)
{
    using Bits = std::array<std::byte, sizeof(Real)>;
    constexpr Real shrunk = ProbeInputs<Real>().leastNormal / 4;
    constexpr Real magnified = ProbeInputs<Real>().leastSubnormal * Real{0x1p60};
    return std::bit_cast<Bits>(results.shrunk) == std::bit_cast<Bits>(shrunk) &&
           results.magnified == magnified;
}

template <class Real>
void measureScalingIn(Real magnitude, std::vector<ScaledValues>& results)
{
    constexpr auto factor = static_cast<Real>(0.3);
    Noise noise(1, 0);
    std::vector<Real> values(1000);
    std::ranges::generate(values, [&] { return magnitude * static_cast<Real>(1 + 999 * noise.uniform()); });
    const auto add = [&](const char* routine, const std::vector<Real>& products) {
        results.push_back({routine, std::is_same_v<Real, float>, factor,
                           std::vector<double>(values.begin(), values.end()),
                           std::vector<double>(products.begin(), products.end())});
    };

    std::vector<Real> onHost(values.size());
    std::ranges::transform(values, onHost.begin(), [](Real value) { return factor * value; });
    add("the host", onHost);
    if constexpr (PAGEFIT_WITH_CUDA) {
        if (!gpuStatus().usable)
            return;
        add("pagefit's kernel", scaleOnGpu(ScaleRoutine::Kernel, factor, values));
        if (!cublasMissing().empty())
            return;
        add("cuBLAS scal", scaleOnGpu(ScaleRoutine::CublasScal, factor, values));
        add("cuBLAS axpy", scaleOnGpu(ScaleRoutine::CublasAxpy, factor, values));
    }
}

/// In units of the largest error that one correct rounding makes.
double worstScalingError(const ScaledValues& result)
{
    const double roundoff = result.singlePrecision ? 0x1p-24 : 0x1p-53;
    double worst = 0;
    for (std::size_t i = 0; i < result.values.size(); ++i) {
        const double missed = std::fma(result.factor, result.values[i], -result.products[i]);
        const double error = std::abs(missed / (result.factor * result.values[i])) / roundoff;
        worst = std::isnan(error) ? error : std::max(worst, error);
    }
    return worst;
}

constexpr double exactCancellingSum = 0x1p-45;

/// Pairs that cancel exactly, in random order, and two terms that make exactCancellingSum.
std::vector<double> cancellingTerms()
{
    Noise noise(1, 0);
    std::vector<double> terms(2, exactCancellingSum / 2);
    while (terms.size() < sumTerms) {
        const double term = noise.uniform() * (1 + noise.uniform());
        terms.insert(terms.end(), {term, -term});
    }
    std::shuffle(terms.begin(), terms.end(), noise);
    return terms;
}

OrderedSums sumOnCpu(std::vector<double> terms)
{
    OrderedSums sums = sumInOrder(terms.data());
    for (std::size_t half = sumTerms / 2; half > 0; half /= 2)
        for (std::size_t i = 0; i < half; ++i)
            terms[i] += terms[i + half];
    sums.tree = terms[0];
    return sums;
}

} // namespace

std::vector<ProcessorProbes> measureProbes()
{
    std::vector<ProcessorProbes> probes{{"CPU", runProbesOnCpu<float>(), runProbesOnCpu<double>()}};
    if constexpr (PAGEFIT_WITH_CUDA)
        if (gpuStatus().usable)
            probes.push_back({"GPU", runProbesOnGpu<float>(), runProbesOnGpu<double>()});
    return probes;
}

Judgement judgeFma(const std::vector<ProcessorProbes>& probes)
{
    for (const auto& [processor, single, full] : probes)
        if (!followsFmaRules(single) || !followsFmaRules(full))
            return {false,
                    fmt::format("On the {}, (1 + e)(1 − e) − 1 should be −e² fused and 0 unfused, but is "
                                "{:.3g} and {:.3g} in double, and {:.3g} and {:.3g} in single. Was "
                                "pagefit built with a fast-math option?",
                                processor, full.fused, full.unfused, single.fused, single.unfused)};
    return {true,
            fmt::format("On {}, (1 + e)(1 − e) − 1 is {:.2g} fused and 0 unfused, as IEEE 754 requires, and "
                        "likewise in single precision. Fusing changes the last bit, but the same way in "
                        "every run.",
                        processorsOf(probes), probes[0].full.fused)};
}

Judgement judgeSubnormals(const std::vector<ProcessorProbes>& probes)
{
    for (const auto& [processor, single, full] : probes)
        if (!keepsSubnormals(single) || !keepsSubnormals(full))
            return {false, fmt::format("The {} flushes subnormal numbers to zero in {} precision. Look for a "
                                       "fast-math option in the build, or in a library that was loaded.",
                                       processor, keepsSubnormals(full) ? "single" : "double")};
    return {true,
            fmt::format("Subnormal operands and results keep their values on {}, in both precisions. Only "
                        "numbers below 2e-308 (1e-38 in single) are subnormal, so a difference of 1e-14 "
                        "has another cause.",
                        processorsOf(probes))};
}

std::vector<ScaledValues> measureScaling()
{
    std::vector<ScaledValues> results;
    measureScalingIn(1e-36F, results);
    measureScalingIn(1e-280, results);
    return results;
}

Judgement judgeScaling(const std::vector<ScaledValues>& results)
{
    std::vector<std::string> routines;
    for (const ScaledValues& result : results) {
        if (const double error = worstScalingError(result); !(error <= 1))
            return {false,
                    fmt::format("Scaling tiny {} values with {} is off by {:.2g} times what one rounding "
                                "allows.",
                                result.singlePrecision ? "float" : "double", result.routine, error)};
        if (result.singlePrecision)
            routines.push_back(result.routine);
    }
    return {true,
            fmt::format("Floats from 1e-36 and doubles from 1e-280 are scaled to within one rounding by {}. "
                        "Compare such values relatively, and mind that axpy computes αx + y, so y must "
                        "start at zero.",
                        listed(routines))};
}

std::vector<ProcessorSums> measureSums()
{
    const std::vector<double> terms = cancellingTerms();
    std::vector<ProcessorSums> results{{"CPU", sumOnCpu(terms)}};
    if constexpr (PAGEFIT_WITH_CUDA)
        if (gpuStatus().usable)
            results.push_back({"GPU", sumOnGpu(terms)});
    return results;
}

Judgement judgeSums(const std::vector<ProcessorSums>& results)
{
    constexpr double roundoff = 0x1p-53;
    double magnitude = 0;
    for (const double term : cancellingTerms())
        magnitude += std::abs(term);
    const double chain = sumTerms * roundoff;
    const OrderedSums bounds{chain * magnitude, sumLevels * roundoff * magnitude,
                             roundoff * exactCancellingSum + chain * chain * magnitude};

    constexpr std::array orders{std::pair{"sequential", &OrderedSums::sequential},
                                std::pair{"tree", &OrderedSums::tree},
                                std::pair{"compensated", &OrderedSums::compensated}};
    for (const auto& [processor, sums] : results)
        for (const auto& [order, member] : orders)
            if (!(std::abs(sums.*member - exactCancellingSum) <= bounds.*member))
                return {false,
                        fmt::format("On the {}, a {} sum that is exactly {:.3g} gives {:.3g}, though "
                                    "rounding can move it by only {:.1g}.",
                                    processor, order, exactCancellingSum, sums.*member, bounds.*member)};
    const OrderedSums& shown = results.back().sums;
    return {true,
            fmt::format("A cancelling sum of exactly {:.3g} gives {:.3g} in sequence, {:.3g} as a tree and "
                        "{:.3g} compensated, each within its bound on {}. The order of the terms alone "
                        "makes such differences.",
                        exactCancellingSum, shown.sequential, shown.tree, shown.compensated,
                        processorsOf(results))};
}

} // namespace pagefit
