#pragma once

#include "compute/pages/shape.h"

#include <fftw3.h>
#include <fmt/core.h>

#include <memory>
#include <mutex>
#include <stdexcept>

namespace pagefit {

template <class T>
using FftArray = std::unique_ptr<T[], decltype(&fftw_free)>;

/// Aligned as FFTW's plans expect.
template <class T>
FftArray<T> makeFftArray(std::size_t count)
{
    FftArray<T> array(static_cast<T*>(fftw_malloc(count * sizeof(T))), &fftw_free);
    if (!array)
        throw std::bad_alloc();
    return array;
}

/// Of FFTW's calls, only running a plan is safe on several threads. A fork waits for it, since the child
/// would inherit it locked, and the planner half way.
extern std::mutex fftPlanner;

/// One plan for all threads. It is estimated and not measured, so that every run takes the same one.
class RealFft {
public:
    enum Direction { Forward, Backward };

    explicit RealFft(std::size_t length, Direction direction = Forward)
    {
        const auto samples = makeFftArray<double>(length);
        const auto lines = makeFftArray<fftw_complex>(length / 2 + 1);
        const fftw_iodim64 dimension{static_cast<std::ptrdiff_t>(length), 1, 1};
        const std::scoped_lock lock(fftPlanner);
        constexpr unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
        m_plan = direction == Forward
                     ? fftw_plan_guru64_dft_r2c(1, &dimension, 0, nullptr, samples.get(), lines.get(), flags)
                     : fftw_plan_guru64_dft_c2r(1, &dimension, 0, nullptr, lines.get(), samples.get(), flags);
        if (m_plan == nullptr)
            throw std::runtime_error(fmt::format("FFTW could not plan a transform of {} samples.", length));
    }
    RealFft(const RealFft&) = delete;
    RealFft& operator=(const RealFft&) = delete;
    ~RealFft()
    {
        const std::scoped_lock lock(fftPlanner);
        fftw_destroy_plan(m_plan);
    }

    /// Backwards, and not divided by the length.
    void run(Complex* lines, double* samples) const
    {
        fftw_execute_dft_c2r(m_plan, reinterpret_cast<fftw_complex*>(lines), samples);
    }

    void run(double* samples, Complex* lines) const
    {
        fftw_execute_dft_r2c(m_plan, samples, reinterpret_cast<fftw_complex*>(lines));
    }

private:
    fftw_plan m_plan;
};

} // namespace pagefit
