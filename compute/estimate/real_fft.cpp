#include "compute/estimate/real_fft.h"

#include "compute/base/platform.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <stdexcept>

namespace pagefit {
namespace {

/// Of FFTW's calls, only running a plan is safe on several threads. A fork waits for it, since the child
/// would inherit it locked, and the planner half way.
std::mutex fftPlanner;

[[maybe_unused]] const bool forksWaitForPlanner = [] {
    aroundForks([] { fftPlanner.lock(); }, [] { fftPlanner.unlock(); });
    return true;
}();

struct KeptPlan {
    std::size_t length = 0;
    RealFft::Direction direction = RealFft::Forward;
    std::shared_ptr<fftw_plan_s> plan;
};

/// A plan's sines take several times as long as its transform, so the latest plans are kept. Their tables
/// take 8 bytes a sample at most, and so 16 MB in all.
constexpr std::size_t keptPlanCount = 8;
constexpr std::size_t longestKeptPlan = std::size_t{1} << 18U;

std::shared_ptr<fftw_plan_s> makePlan(std::size_t length, RealFft::Direction direction)
{
    const auto samples = makeFftArray<double>(length);
    const auto lines = makeFftArray<fftw_complex>(length / 2 + 1);
    const fftw_iodim64 dimension{static_cast<std::ptrdiff_t>(length), 1, 1};
    constexpr unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
    std::unique_lock lock(fftPlanner);
    fftw_plan plan =
        direction == RealFft::Forward
            ? fftw_plan_guru64_dft_r2c(1, &dimension, 0, nullptr, samples.get(), lines.get(), flags)
            : fftw_plan_guru64_dft_c2r(1, &dimension, 0, nullptr, lines.get(), samples.get(), flags);
    lock.unlock();
    if (plan == nullptr)
        throw std::runtime_error(fmt::format("FFTW could not plan a transform of {} samples.", length));
    return {plan, [](fftw_plan done) {
                const std::scoped_lock destroying(fftPlanner);
                fftw_destroy_plan(done);
            }};
}

} // namespace

RealFft::RealFft(std::size_t length, Direction direction)
{
    // The latest comes first. They are never destroyed, since a thread may still plan while the process
    // exits.
    static auto& kept = *new std::array<KeptPlan, keptPlanCount>;
    {
        const std::scoped_lock lock(fftPlanner);
        auto* const found = std::find_if(kept.data(), kept.data() + kept.size(), [&](const KeptPlan& one) {
            return one.length == length && one.direction == direction;
        });
        if (found != kept.data() + kept.size() && found->plan) {
            m_plan = found->plan;
            std::rotate(kept.data(), found, found + 1);
            return;
        }
    }
    m_plan = makePlan(length, direction);
    if (length > longestKeptPlan)
        return;
    // The oldest must go after the lock, which its end takes too.
    KeptPlan exchanged{length, direction, m_plan};
    const std::scoped_lock lock(fftPlanner);
    std::swap(exchanged, kept.back());
    std::rotate(kept.begin(), kept.end() - 1, kept.end());
}

} // namespace pagefit
