"""What the calls return, and what they warn of."""

import json
import warnings
from typing import Any

from . import _cuda, _host
from ._library import Handle


class PagefitWarning(RuntimeWarning):
    """A reason to doubt an answer."""


class FailedCheckWarning(PagefitWarning):
    """The X of a page failed its check, and must not be trusted."""


class RankDeficientWarning(PagefitWarning):
    """A does not determine X on a page, which gets the solution of least norm."""


class NonFiniteWarning(PagefitWarning):
    """A page holds NaN or Inf, and its X is NaN."""


class MeasurementWarning(PagefitWarning):
    """The answer was computed correctly, but the data or the method are at fault. The text ends with its code."""


_DOUBTS = {"failed": FailedCheckWarning, "rank-deficient": RankDeficientWarning, "non-finite": NonFiniteWarning}


class Result:
    """Holds each array of a result file, and each key of the summary that no array has taken, as an attribute."""

    summary: dict[str, Any]
    """That of ``pagefit-cli --json``, except that rows and pages count from 0, and a remedy is a dict of keywords."""
    findings: list[dict[str, Any]]
    """Gravest first. Each has a ``code``, a ``severity``, a ``headline``, a ``message`` and a ``remedy``."""
    warnings: list[dict[str, Any]]
    """In the same form, the findings that no other attribute gives."""
    settings: dict[str, Any]
    """As a result file holds them, and so counted from 1."""
    verdict: str

    def __repr__(self) -> str:
        return f"pagefit.{type(self).__name__}\n{self.verdict}"


class Fit(Result):
    """The checked fit of pages. The arrays are of the same library, and lie on the same card, as the data."""

    X: Any
    """(..., n, k)"""
    stderr: Any
    """(..., n, k): the standard error of each entry of X; NaN where there is no freedom."""
    radius: Any
    """(..., n, k): the radius of the 95% disc around X."""
    relres: Any
    """(..., k): the norm of the residual over that of B."""
    rank: Any
    cond: Any
    """Of A with its columns scaled to norm 1."""
    backward_error: Any
    digits: Any
    """Of X, that rounding cannot have touched."""
    status: Any
    """0 good, 1 rank-deficient, 2 NaN or Inf in the input, 3 failed the check."""
    excited: Any
    page: Any
    axis: Any
    """The frequency of each page or, if none was given, its index."""
    score: Any
    """(..., m), only with ``outliers``: the residual in noise deviations."""
    outlier: Any
    """(..., m), only with ``outliers``."""
    suspect_rows: list[int]
    """With ``outliers``, the bad experiments, worst first."""
    counts: dict[str, int]
    solver: str


class Response(Fit):
    """A frequency response: ``X[line, input, output]`` at ``axis[line]`` hertz."""

    method: str
    sensitivity: Any
    """(lines, references, inputs), only with a reference."""


class Model(Result):
    """``exp(-s * delay) * (C (sI - A)⁻¹ B + D)`` is the transpose of ``X_model``. The arrays are NumPy's."""

    order: int
    """A pair of poles counts 2."""
    modes: list[dict[str, Any]]
    """By frequency, as in the summary. The arrays below hold the same."""
    frequency: Any
    frequency_stderr: Any
    damping: Any
    """A ratio, and negative if unstable."""
    damping_stderr: Any
    pole: Any
    """In rad/s, and of a pair the upper one."""
    axis: Any
    X_model: Any
    """(lines, inputs, outputs)"""
    misfit: Any
    """Like ``X_model``, in standard errors."""
    delay: float
    """In seconds."""
    ss_A: Any
    ss_B: Any
    ss_C: Any
    ss_D: Any


class Series(Result):
    """Modes and margins through many responses. The arrays are NumPy's, and follow the members in their order."""

    by: str
    members: list[dict[str, Any]]
    """The summary of each one's model, with its ``value``, its ``name`` by its place as given, and any ``error``."""
    tracks: list[dict[str, Any]]
    critical_speeds: list[dict[str, Any]]
    value: Any
    frequency: Any
    """(members, tracks), and NaN where a mode was not found. The next three are like it."""
    frequency_stderr: Any
    damping: Any
    damping_stderr: Any
    whirl: Any
    """For each track 1 if forward, -1 if backward, and else 0."""
    changed: Any
    """For each track, whether it moves by more than chance."""
    sensitivity_peak: Any
    """(members, axes), only of a loop. So are ``phase_margin``, ``gain_margin`` and ``low_gain_margin``."""


def array_of(handle: Handle, name: bytes, like: Any, drop_last_axis: bool = False) -> Any:
    array = handle.array(name)
    if array.on_gpu:
        return _cuda.share(handle, array, like, drop_last_axis)
    copy = _host.copy_of(handle, name, array)
    return copy[..., 0] if drop_last_axis else copy


def fill(result: Result, handle: Handle, like: Any, vectors: tuple[str, ...] = ()) -> None:
    """The arrays named in `vectors` lose their last axis."""
    result.summary = json.loads(handle.text(b"summary"))
    vars(result).update(result.summary)
    result.settings = json.loads(handle.text(b"settings"))
    result.verdict = handle.text(b"verdict").rstrip()
    names = handle.text(b"names").split()
    arrays = [handle.array(name.encode()) for name in names]
    if arrays[0].on_gpu:
        for name, array in zip(names, arrays, strict=True):
            setattr(result, name, _cuda.share(handle, array, like, name in vectors))
    else:
        for name, copy in zip(names, _host.copies_of(handle, arrays), strict=True):
            setattr(result, name, copy[..., 0] if name in vectors else copy)


# Both are called straight from the public functions, so that a warning points at the user's line.


def warn_of_pages(handle: Handle) -> None:
    for line in handle.text(b"doubts").splitlines():
        code, _, sentence = line.partition(": ")
        warnings.warn(sentence, _DOUBTS[code], stacklevel=3)


def warn_of_measurement(summary: dict[str, Any], lead: str = "") -> None:
    if "error" in summary:
        warnings.warn(summary["error"], MeasurementWarning, stacklevel=3)
    for finding in summary.get("warnings", ()):
        if finding["severity"] != "note":
            keywords = ", ".join(f"{name}={value!r}" for name, value in (finding["remedy"] or {}).items())
            remedy = f" Remedy: {keywords}." if keywords else ""
            text = f"{lead}{finding['headline']} {finding['message']}{remedy} [{finding['code']}]"
            warnings.warn(text, MeasurementWarning, stacklevel=3)
