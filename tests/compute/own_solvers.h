#pragma once

#include "compute/examples/random_pages.h"
#include "compute/fit/fitter.h"
#include "compute/solve/card_pages.h"
#include "compute/verify/solvers.h"

#include <QTest>

#include <algorithm>
#include <cstring>

/// For tests of pagefit's own solvers, `cpu` and `gpu`.
namespace pagefit {

inline Fit fitWith(const std::string& solver, const Batch& batch, const FitOptions& options = {})
{
    return Fitter(std::make_shared<const Batch>(batch), solver, Workload::OneFit, {.solvers = solverTable()})
        .fit(options);
}

/// One page, from the columns of A and of B one after another.
inline Batch onePage(std::size_t rows, const std::vector<Complex>& a, const std::vector<Complex>& b)
{
    Batch batch = makeBatch({rows, a.size() / rows, b.size() / rows, 1});
    std::ranges::copy(a, batch.a.begin());
    std::ranges::copy(b, batch.b.begin());
    return batch;
}

inline Complex& inputAt(Batch& batch, std::size_t page, std::size_t row, std::size_t column)
{
    return batch.a[page * batch.aPerPage() + column * batch.shape.rows + row];
}

inline Complex& outputAt(Batch& batch, std::size_t page, std::size_t row, std::size_t output)
{
    return batch.b[page * batch.bPerPage() + output * batch.shape.rows + row];
}

/// Random pages with a share of spikes, real pages, near-dependent and dead columns, dominant rows and
/// NaN.
inline Batch awkwardPages(Shape shape)
{
    Batch batch = randomPages(shape).batch;
    for (std::size_t page = 0; page < shape.pages; ++page) {
        const std::size_t row = page % shape.rows;
        if (page % 3 == 0)
            outputAt(batch, page, row, 0) += 10;
        if (page % 5 == 1)
            inputAt(batch, page, row, 0) *= 1000;
        for (std::size_t i = 0; i < shape.rows && page % 7 == 2; ++i)
            inputAt(batch, page, i, 0) =
                inputAt(batch, page, i, 0) * 1e-3 + inputAt(batch, page, i, shape.columns - 1);
        // Hard pages of each grade, and a dead input.
        for (std::size_t i = 0; i < shape.rows && page % 7 == 5; ++i)
            inputAt(batch, page, i, 0) = inputAt(batch, page, i, 0) * (page % 2 == 0 ? 1e-9 : 1e-5) +
                                         inputAt(batch, page, i, shape.columns - 1);
        for (std::size_t i = 0; i < shape.rows && page % 17 == 8; ++i)
            inputAt(batch, page, i, page % shape.columns) = 0;
        for (std::size_t i = 0; i < batch.aPerPage() && page % 11 == 4; ++i)
            batch.a[page * batch.aPerPage() + i].imag(0);
        for (std::size_t i = 0; i < batch.bPerPage() && page % 11 == 4; ++i)
            batch.b[page * batch.bPerPage() + i].imag(0);
        if (page % 13 == 6)
            inputAt(batch, page, row, 0) = NAN;
    }
    return batch;
}

inline bool warns(const Fit& fit, std::string_view code)
{
    return fit.summary.finding(findingKindNamed(code).value()) != nullptr;
}

template <class Array>
bool sameBytes(const Array& left, const Array& right)
{
    return std::ranges::equal(std::as_bytes(std::span(left)), std::as_bytes(std::span(right)));
}

/// The names of the results whose bits differ.
inline QString differingResults(const Fit& left, const Fit& right)
{
    QString names;
    const auto compare = [&](const char* name, auto member) {
        if (!sameBytes(left.*member, right.*member))
            names += QString(name) + ' ';
    };
    compare("x", &Fit::x);
    compare("standardError", &Fit::standardError);
    compare("relres", &Fit::relres);
    compare("cond", &Fit::cond);
    compare("backwardError", &Fit::backwardError);
    compare("errorBound", &Fit::errorBound);
    compare("rank", &Fit::rank);
    compare("status", &Fit::status);
    compare("columnNorm", &Fit::columnNorm);
    compare("dominantRow", &Fit::dominantRow);
    compare("score", &Fit::score);
    compare("outlier", &Fit::outlier);
    return names;
}

inline QString differingResults(const PlainFit& plain, const Fit& full)
{
    const auto holds = [&](const void* found, const auto& expected) {
        std::vector<std::byte> bytes(expected.size() * sizeof expected[0]);
        if (plain.card)
            copyFromCard(found, bytes);
        else
            std::memcpy(bytes.data(), found, bytes.size());
        return std::ranges::equal(bytes, std::as_bytes(std::span(expected)));
    };
    std::vector<double> realParts(full.x.size());
    std::ranges::transform(full.x, realParts.begin(), [](Complex value) { return value.real(); });
    const auto numbers = [](const PageCounts& counts) {
        return std::array{counts.ok, counts.rankDeficient, counts.nonFinite, counts.failed, counts.careful};
    };
    const bool sameX =
        plain.arrays.xParts == 1 ? holds(plain.arrays.x, realParts) : holds(plain.arrays.x, full.x);
    return QString(sameX ? "" : "x ") + (holds(plain.arrays.status, full.status) ? "" : "status ") +
           (numbers(plain.counts) == numbers(full.summary.counts) ? "" : "counts ");
}

/// Runs every test of a suite on both processors. Call it from initTestCase_data().
inline void addProcessorRows()
{
    QTest::addColumn<QString>("processor");
    QTest::newRow("cpu") << "cpu";
    QTest::newRow("gpu") << "gpu";
}

inline std::string processorOfRow()
{
    QFETCH_GLOBAL(QString, processor);
    return processor.toStdString();
}

} // namespace pagefit

#define PAGEFIT_NEED_GPU()                                                                                   \
    do {                                                                                                     \
        if (!gpuStatus().usable)                                                                             \
            QSKIP(gpuStatus().reason.c_str());                                                               \
    } while (false)
