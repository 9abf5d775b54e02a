#pragma once

#include "compute/examples/random_pages.h"
#include "compute/fit/fitter.h"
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
