#pragma once

#include "compute/pages/shape.h"

#include <fftw3.h>

#include <memory>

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
    enum Direction { Forward, Backward };

    explicit RealFft(std::size_t length, Direction direction = Forward);

    /// Backwards, and not divided by the length.
    void run(Complex* lines, double* samples) const
    {
        fftw_execute_dft_c2r(m_plan.get(), reinterpret_cast<fftw_complex*>(lines), samples);
    }

    void run(double* samples, Complex* lines) const
    {
        fftw_execute_dft_r2c(m_plan.get(), samples, reinterpret_cast<fftw_complex*>(lines));
    }

private:
    std::shared_ptr<fftw_plan_s> m_plan;
};

} // namespace pagefit
