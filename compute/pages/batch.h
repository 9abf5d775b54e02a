#pragma once

#include "compute/pages/labels.h"
#include "compute/pages/pages.h"

namespace pagefit {

class Estimator;

/// The pages to fit, what they mean, and how they become an answer.
struct Batch : Pages, Labels {
    /// The injected signal Z of a closed loop, m x `references` a page.
    Buffer<Complex> z;
    std::size_t references = 0;

    /// How these pages become an answer (fit/estimator.h). Without it, each is fitted by least squares.
    std::function<std::unique_ptr<Estimator>(const Batch&)> makeEstimator;

    double errorWidening = 1; ///< factor on standard errors where overlapping segments share noise
};

/// With pages numbered from 1, no axis, and channels named A1, A2, B1 and so on.
[[nodiscard]] Batch labelled(Pages pages);

/// `a` and `b` are empty.
[[nodiscard]] inline Batch describeBatch(Shape shape, bool toeplitz = false)
{
    return labelled({shape, toeplitz});
}

/// `a` and `b` are sized but unset.
[[nodiscard]] inline Batch makeBatch(Shape shape, bool toeplitz = false)
{
    return labelled(makePages(shape, toeplitz));
}

} // namespace pagefit
