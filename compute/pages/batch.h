#pragma once

#include "compute/base/buffer.h"
#include "compute/pages/finding.h"
#include "compute/pages/shape.h"

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace pagefit {

/// A measured quantity. Both strings are the user's text, in UTF-8, and may be empty.
struct Channel {
    std::string name;
    std::string unit;

    bool operator==(const Channel&) const = default;
};

/// "µm/A", "(m/s²)/N", or nothing where both are the same or one is unknown.
[[nodiscard]] std::string responseUnit(const Channel& input, const Channel& output);

/// A matrix for each page, wherever they lie. The steps count complex numbers, and may be 0 or negative.
struct Matrices {
    const Complex* first = nullptr;
    std::ptrdiff_t pageStep = 0;
    std::ptrdiff_t columnStep = 0;
    std::ptrdiff_t rowStep = 1;

    [[nodiscard]] const Complex& operator()(std::size_t page, std::size_t row, std::size_t column) const
    {
        return first[static_cast<std::ptrdiff_t>(page) * pageStep +
                     static_cast<std::ptrdiff_t>(row) * rowStep +
                     static_cast<std::ptrdiff_t>(column) * columnStep];
    }
};

class Estimator;
struct CardPages;
struct Provenance;

/// The pages to fit, and what they mean. Read those of an unknown batch through page_block.h.
struct Batch {
    Shape shape;
    Buffer<Complex> a;
    Buffer<Complex> b;

    /// Where set, these stand for `a` and `b`. They are the caller's memory, which must outlive the batch.
    Matrices borrowedA;
    Matrices borrowedB;
    std::shared_ptr<const CardPages> onCard; ///< where the pages lie on a GPU, from which `readPages` fetches

    bool oneA = false;             ///< `a` is one matrix for all pages, in memory even with `readPages`
    std::vector<double> weights;   ///< on the squared residuals: none, m, or m a page. 0 leaves a row out
    std::vector<std::size_t> grid; ///< the axes that count the pages, where there are several
    double storedRoundoff = 0;     ///< of A in its file, where that is coarser than a double

    /// Each page of `a` is m x 1: the first column of a Hermitian Toeplitz matrix. shape.columns is m.
    bool toeplitz = false;

    /// The injected signal Z of a closed loop, m x `references` a page.
    Buffer<Complex> z;
    std::size_t references = 0;

    /// How these pages become an answer (fit/estimator.h). Without it, each is fitted by least squares.
    std::function<std::unique_ptr<Estimator>(const Batch&)> makeEstimator;

    /// For a batch larger than memory, `a` and `b` stay empty, and this fills `pagesPerRead` pages at a time.
    std::function<void(PageRange, std::span<Complex> a, std::span<Complex> b)> readPages;
    std::size_t pagesPerRead = 0;

    std::vector<std::size_t> pageNumbers; ///< as the user counts them in the input, from 1
    std::vector<double> axis;             ///< the frequency of each page or, without `hasAxis`, its number
    bool hasAxis = false;
    Channel axisChannel;
    std::vector<Channel> inputs;  ///< one for each column of A
    std::vector<Channel> outputs; ///< one for each column of B

    std::vector<Stretch> rowOrigins; ///< empty unless the rows were cut from a recording
    double errorWidening = 1;        ///< factor on standard errors where overlapping segments share noise
    std::shared_ptr<const Provenance> provenance; ///< null unless a method made the pages from a recording
    std::vector<Finding> findings;                ///< what is known before any fit, such as a clipped channel

    [[nodiscard]] std::size_t aPerPage() const { return shape.rows * (toeplitz ? 1 : shape.columns); }
    [[nodiscard]] std::size_t bPerPage() const { return shape.rows * shape.outputs; }

    /// A(row, column) of a page in memory, Toeplitz or not.
    [[nodiscard]] Complex input(std::size_t page, std::size_t row, std::size_t column) const;
    [[nodiscard]] Complex measured(std::size_t page, std::size_t row, std::size_t output) const;
};

/// A batch with pages numbered from 1, no axis, and channels named A1, A2, B1 and so on.
/// `a` and `b` are empty.
[[nodiscard]] Batch describeBatch(Shape shape, bool toeplitz = false);

/// The same, with `a` and `b` sized but unset.
[[nodiscard]] Batch makeBatch(Shape shape, bool toeplitz = false);

/// "60×2×2×60001"
[[nodiscard]] std::string shapeText(Shape shape);

} // namespace pagefit
