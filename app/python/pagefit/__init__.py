"""Checked least-squares fits of many small pages, and frequency responses, on the CPU or a CUDA card.

    X = pagefit.lstsq(A, B)                      # (..., m, n) and (..., m, k)
    fit = pagefit.fit(A, B, outliers="reject")   # fit.X, fit.stderr, fit.suspect_rows, ...
    response = pagefit.response(u, y, rate=1000)
    model = pagefit.model(response)              # model.frequency, model.damping, model.ss_A, ...
    series = pagefit.series([march, april])      # series.frequency, series.changed, ...

Calls release the GIL, and Ctrl-C stops them.
"""

from ._calls import fit, lstsq, model, response, series
from ._cuda import CardArray
from ._library import library as _c_library
from ._results import (
    FailedCheckWarning,
    Fit,
    MeasurementWarning,
    Model,
    NonFiniteWarning,
    PagefitWarning,
    RankDeficientWarning,
    Response,
    Series,
)

__version__: str = _c_library.pagefit_version().decode()

__all__ = [
    "CardArray",
    "FailedCheckWarning",
    "Fit",
    "MeasurementWarning",
    "Model",
    "NonFiniteWarning",
    "PagefitWarning",
    "RankDeficientWarning",
    "Response",
    "Series",
    "fit",
    "lstsq",
    "model",
    "response",
    "series",
]
