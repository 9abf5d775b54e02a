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

/// One plan for all threads. It is estimated and not measured, so that every run takes the same one.
class RealFft {
public:
    explicit RealFft(std::size_t length)
    {
        const auto samples = makeFftArray<double>(length);
        const auto lines = makeFftArray<fftw_complex>(length / 2 + 1);
        const fftw_iodim64 dimension{static_cast<std::ptrdiff_t>(length), 1, 1};
        const std::scoped_lock lock(planner());
        m_plan = fftw_plan_guru64_dft_r2c(1, &dimension, 0, nullptr, samples.get(), lines.get(),
                                          FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
        if (m_plan == nullptr)
            throw std::runtime_error(fmt::format("FFTW could not plan a transform of {} samples.", length));
    }
    RealFft(const RealFft&) = delete;
    RealFft& operator=(const RealFft&) = delete;
    ~RealFft()
    {
        const std::scoped_lock lock(planner());
        fftw_destroy_plan(m_plan);
    }

    void run(double* samples, Complex* lines) const
    {
        fftw_execute_dft_r2c(m_plan, samples, reinterpret_cast<fftw_complex*>(lines));
    }

private:
    /// Of FFTW's calls, only running a plan is safe on several threads.
    static std::mutex& planner()
    {
        static std::mutex mutex;
        return mutex;
    }

    fftw_plan m_plan;
};

} // namespace pagefit
