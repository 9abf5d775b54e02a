#pragma once

#include "app/c/call.h"
#include "compute/solve/card_pages.h"
#include "io/run/run.h"

namespace pagefit {

/// The form in which a caller gets its results.
struct Delivery {
    Sizes grid;              ///< the axes that count the pages
    bool real = false;       ///< whether X is
    std::optional<int> card; ///< none for host memory
    void* stream = nullptr;  ///< of the call, on that card
};

/// A and B, broadcast against each other.
struct GivenPages {
    /// Throws InputError where they do not belong together.
    GivenPages(const View& a, const View& b, void* stream);

    PageView pages;
    Delivery delivery;
};

/// What a caller's arrays and options have become, as an import makes it of files.
struct Problem {
    Analysis analysis;
    std::shared_ptr<const Input> input;
    Delivery delivery;
};

/// The batch borrows the pages, unless an option changes them.
[[nodiscard]] Problem problemOfPages(const GivenPages& given, const Call& call);

[[nodiscard]] Problem problemOfRecording(const View& inputs, const View& outputs, const Call& call);

/// The frequency of each of so many pages. Throws InputError unless all are finite.
[[nodiscard]] std::vector<double> axisValues(const View& axis, const Sizes& grid, void* stream);

} // namespace pagefit
