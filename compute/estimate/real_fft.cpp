#include "compute/estimate/real_fft.h"

#include "compute/base/platform.h"

namespace pagefit {

std::mutex fftPlanner;

namespace {

[[maybe_unused]] const bool forksWaitForPlanner = [] {
    aroundForks([] { fftPlanner.lock(); }, [] { fftPlanner.unlock(); });
    return true;
}();

} // namespace
} // namespace pagefit
