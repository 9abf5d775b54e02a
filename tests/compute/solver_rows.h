#pragma once

#include "compute/verify/accuracy/comparison.h"
#include "compute/verify/accuracy/distance.h"

#include <QTest>

/// For tests that run one body on several solvers.
namespace pagefit {

inline void addSolverRows(const std::function<bool(const SolverEntry&)>& wanted)
{
    QTest::addColumn<QString>("solver");
    for (const SolverEntry& entry : solverTable())
        if (const std::string name(entry.name); wanted(entry))
            QTest::newRow(name.c_str()) << QString::fromStdString(name);
}

inline bool isLevinson(const SolverEntry& entry)
{
    return entry.structure == Structure::Toeplitz;
}

/// The error to expect on well-conditioned pages.
inline double easyTolerance(const SolverEntry& entry)
{
    return entry.precision == Precision::Single ? 1e-4 : 1e-11;
}

/// The largest distance of a page's X from the right one; NaN if any is.
inline double worstDistance(const Fit& fit, std::span<const Complex> right)
{
    const std::size_t perPage = fit.shape.columns * fit.shape.outputs;
    double worst = 0;
    for (std::size_t page = 0; page < fit.shape.pages; ++page) {
        const double distance = relativeDistance(answerOf(fit, page), right.subspan(page * perPage, perPage));
        worst = std::isnan(distance) ? distance : std::max(worst, distance);
    }
    return worst;
}

} // namespace pagefit

/// Declares `entry` for the row's solver, and skips the row where it cannot run.
#define PAGEFIT_FETCH_SOLVER()                                                                               \
    QFETCH(QString, solver);                                                                                 \
    const SolverEntry& entry = findSolver(solver.toStdString());                                             \
    if (const std::string reason = entry.unavailable(); !reason.empty())                                     \
    QSKIP(reason.c_str())

#define PAGEFIT_VERIFY_BELOW(value, limit)                                                                   \
    do {                                                                                                     \
        const double measuredValue = (value);                                                                \
        QVERIFY2(measuredValue <= (limit), qPrintable(QString::number(measuredValue)));                      \
    } while (false)
