"""The public functions."""

import ctypes
import functools
import itertools
import json
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import _cuda, _host
from ._keywords import option_words, require_whole_mask
from ._library import Call, Handle, Lines, checked, library, run_interruptibly
from ._operand import Operand
from ._results import Fit, Model, Response, Series, array_of, fill, warn_of_measurement, warn_of_pages

# The multiply-adds of a plain fit that ends before anybody would press Ctrl-C.
_BRIEF_ON_HOST = 5e6
_BRIEF_ON_CARD = 1e10


def _borrow(given: Any, name: str, first: Any, column: bool = False) -> Operand:
    """`first` is the first array of the call, which decides its stream."""
    on_card = type(given) is not np.ndarray and _cuda.is_on_card(given)
    return _cuda.borrow(given, name, first, column) if on_card else _host.borrow(given, name, column)


def _is_vector(given: Any) -> bool:
    return len(given.shape if hasattr(given, "shape") else np.shape(given)) == 1


@functools.lru_cache(maxsize=64)
def _is_brief(a: tuple[int, ...], b: tuple[int, ...], card: int | None) -> bool:
    if len(a) < 2 or len(b) < 2:
        return True
    pages = math.prod(max(pair) for pair in itertools.zip_longest(a[-3::-1], b[-3::-1], fillvalue=1))
    return pages * a[-2] * a[-1] * (a[-1] + b[-1]) < (_BRIEF_ON_HOST if card is None else _BRIEF_ON_CARD)


def _call(first: Any, options: dict[str, Any]) -> Call:
    words = option_words(options)
    array = (ctypes.c_char_p * (len(words) + 1))(*words)
    return Call(ctypes.sizeof(Call), array, stream=_cuda.stream_of(first), keywords=1)


def _run(
    function: Callable[..., int], first: Any, operands: tuple[Operand, Operand], options: dict[str, Any], *more: None
) -> Handle:
    arrays = {
        name: _borrow(options[name], name, first)
        for name in ("weights", "axis", "reference")
        if options.get(name) is not None and not isinstance(options[name], str)
    }
    call = _call(first, {name: value for name, value in options.items() if name not in arrays})

    def work(handle: Handle) -> int:
        # In here, the operands live as long as the call, even if its caller has been interrupted twice.
        for name, array in arrays.items():
            setattr(call, name, array.packed)
        return function(operands[0].packed, operands[1].packed, call, handle, *more)

    return run_interruptibly(work, call)


def lstsq(A: Any, B: Any, **options: Any) -> Any:
    """The X that minimises the norm of ``A @ X - B`` on every page, checked.

    Args:
        A: (..., m, n), of any numeric type, strides and byte order; or a CUDA array that has DLPack.
        B: (..., m, k), or one vector (m,). The leading axes broadcast against those of A.
        **options: as for :func:`fit`.

    Returns:
        (..., n, k), or (..., n) for a vector. It is float64 if A and B are real, and otherwise complex128.
        CUDA arrays give one of the same library on the same card. A wide or rank-deficient page gets the
        solution of least norm.

    Raises:
        ValueError, TypeError: for bad arguments.

    Warns:
        RankDeficientWarning, NonFiniteWarning, FailedCheckWarning: for such pages. Whether the data fit is
        for :func:`fit` to say.
    """
    a, b = _borrow(A, "A", A), _borrow(B, "B", A, True)
    if options or not _is_brief(a.shape, b.shape, a.card):
        require_whole_mask(options, b.shape[-2] if b.shape else 0)
        handle = _run(library.pagefit_lstsq, A, (a, b), options)
    else:
        handle = Handle()
        call = None if a.card is None else Call(ctypes.sizeof(Call), stream=_cuda.stream_of(A))
        checked(library.pagefit_lstsq(a.packed, b.packed, call, handle))
    warn_of_pages(handle)
    return array_of(handle, b"X", A, b.shape[-1] == 1 and _is_vector(B))


def fit(A: Any, B: Any, **options: Any) -> Fit:
    """Fits pages as :func:`lstsq` does, and adds the errors, the summary and the findings of ``pagefit-cli solve``.

    Args:
        A: (..., m, n).
        B: (..., m, k) or (m,).
        **options: those of ``pagefit-cli solve``, with underscores. Rows and pages count from 0. Among them:
            ``outliers="mark"`` or ``"reject"``; ``exclude_rows``, as indices or a mask; ``weights``, as (m,),
            (..., m) or ``"auto"``; ``axis``, the frequency of each page; ``band=(low, high)``; ``gain_a`` and
            ``gain_b``; ``solver``; ``threads``.

    Warns:
        MeasurementWarning: for each finding on the data that is more than a note; and as :func:`lstsq`.
    """
    a, b = _borrow(A, "A", A), _borrow(B, "B", A, True)
    if options or not _is_brief(a.shape, b.shape, a.card):
        handle = _run(library.pagefit_fit, A, (a, b), options, None)
    else:
        handle = Handle()
        checked(library.pagefit_fit(a.packed, b.packed, _call(A, {}), handle, None))
    result = Fit()
    fill(result, handle, A, ("X", "stderr", "radius", "relres") if _is_vector(B) else ())
    require_whole_mask(options, result.summary["rows"])
    warn_of_pages(handle)
    warn_of_measurement(result.summary)
    return result


def response(u: Any, y: Any, rate: float, *, reference: Any = None, **options: Any) -> Response:
    """The frequency response from the inputs to the outputs of a recording.

    Args:
        u: the inputs: (samples,), (samples, channels) or (samples, channels, runs...).
        y: the outputs, likewise.
        rate: samples a second.
        reference: the test signal that was injected into a closed loop, likewise.
        **options: as for :func:`fit`, and ``method``, ``segment``, ``overlap``, ``window``, ``detrend`` and
            ``time``. The method is ``"auto"`` by default, which recognises the test signal.

    Warns:
        As :func:`fit`. The ``remedy`` of each entry of ``warnings`` is a dict of keywords for this function.
    """
    options = {**options, "rate": rate, "reference": reference}
    handle = _run(library.pagefit_response, u, (_borrow(u, "u", u), _borrow(y, "y", u)), options, None)
    result = Response()
    fill(result, handle, u)
    require_whole_mask(options, result.summary["rows"])
    warn_of_pages(handle)
    warn_of_measurement(result.summary)
    return result


def _lines(response: Any, axis: Any = None, stderr: Any = None) -> tuple[Lines, dict[str, Operand]]:
    lines = Lines(ctypes.sizeof(Lines))
    arrays = {"x": response, "axis": axis, "standard_error": stderr}
    if isinstance(response, Fit):
        if axis is not None or stderr is not None:
            raise TypeError("This response has its own axis and stderr.")
        names = {"x": "X", "standard_error": "stderr", "usable": "excited", "sensitivity_error": "sensitivity_stderr"}
        fields = (*names, "axis", "radius", "status", "sensitivity", "sensitivity_radius")
        arrays = {field: getattr(response, names.get(field, field), None) for field in fields}
        lines.settings = json.dumps(response.settings).encode()
    elif axis is None:
        raise TypeError("Values from elsewhere need an axis: the frequency of each line in hertz.")
    operands = {}
    for field, given in arrays.items():
        if given is not None:
            array = given if hasattr(given, "ndim") else np.asarray(given)
            is_matrices = field in ("x", "standard_error", "radius") and array.ndim == 1
            operands[field] = _borrow(array[:, None, None] if is_matrices else array, field, arrays["x"])
    return lines, operands


def _packed(lines: Lines, operands: dict[str, Operand]) -> Lines:
    """Call it in the work, so that the operands live as long as the call."""
    for field, operand in operands.items():
        setattr(lines, field, operand.packed)
    return lines


def model(response: Any, axis: Any = None, stderr: Any = None, **options: Any) -> Model:
    """The modes of a frequency response, with their standard errors, and a state-space model.

    Args:
        response: what :func:`response` returned, or :func:`fit` with an ``axis``. Or else complex values from
            elsewhere: (lines,) or (lines, inputs, outputs).
        axis: with such values, the frequency of each line in hertz.
        stderr: with such values, their standard errors, if those are known.
        **options: ``max_order``, ``stable``, ``delay``, ``conjugate``, ``model_band=(low, high)`` and ``poles``, as for
            ``pagefit-cli model``; also ``band``, ``ignore`` and ``threads``. For the shapes, ``input_points``,
            ``output_points``, ``input_units``, ``output_units`` and ``convert``; for a loop, ``as_`` and
            ``peak_limit``; and for a rotor, ``speed`` and ``planes``.

    Warns:
        MeasurementWarning: for the response's findings, and where the model does not fit within the noise. A
        ``remedy`` that names a method is for :func:`response`.
    """
    lines, operands = _lines(response, axis, stderr)
    call = _call(getattr(response, "X", response), options)

    def work(handle: Handle) -> int:
        return int(library.pagefit_model(_packed(lines, operands), call, handle))

    result = Model()
    fill(result, run_interruptibly(work, call), None)
    result.delay = float(result.delay)
    warn_of_measurement(result.summary)
    return result


def series(responses: Iterable[Any], values: Any = None, **options: Any) -> Series:
    """Follows the modes and the margins through many responses, as ``pagefit-cli series`` does.

    Args:
        responses: each as for :func:`model`: what :func:`response` returned, or a tuple of X, axis and perhaps stderr.
        values: a number for each, which orders them. Without those, their speeds do if they differ.
        **options: as for :func:`model`, and ``by``, the name of the values. ``by="speed"`` takes them as rpm.

    Warns:
        MeasurementWarning: for each member's findings, and for a member that fails.
    """
    members = list(responses)
    given = [_lines(*member) if isinstance(member, tuple) else _lines(member) for member in members]
    numbers = None if values is None else np.ascontiguousarray(values, float)
    if numbers is not None and numbers.shape != (len(given),):
        raise ValueError(f"There are {len(given)} responses, but the values have the shape {numbers.shape}.")
    first = members[0] if members else None
    call = _call(first[0] if isinstance(first, tuple) else getattr(first, "X", None), options)

    def work(handle: Handle) -> int:
        pointers = (ctypes.c_void_p * len(given))(*(ctypes.addressof(_packed(*member)) for member in given))
        address = None if numbers is None else numbers.ctypes.data
        return int(library.pagefit_series(pointers, address, len(given), call, handle))

    result = Series()
    fill(result, run_interruptibly(work, call), None)
    for member in result.members:
        warn_of_measurement(member, f"{member['name']}: ")
    return result
