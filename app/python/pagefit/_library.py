"""libpagefit, as pagefit.h declares it."""

import ctypes
import sys
import threading
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ._system import LIBRARY, has_avx2


class Array(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("data", c_void_p),
        ("type", c_int32),
        ("axes", c_int32),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("on_gpu", c_int32),
        ("card", c_int32),
    )


class Call(ctypes.Structure):
    """Arrays are given as the bytes of an Array."""

    _fields_ = (
        ("size", c_size_t),
        ("options", POINTER(c_char_p)),
        ("weights", c_char_p),
        ("axis", c_char_p),
        ("reference", c_char_p),
        ("stream", c_void_p),
        ("cancel", POINTER(c_int)),
        ("first_index", c_size_t),
        ("keywords", c_size_t),
    )


class Lines(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("result", c_void_p),
        ("x", c_char_p),
        ("axis", c_char_p),
        ("standard_error", c_char_p),
        ("usable", c_char_p),
        ("settings", c_char_p),
        ("radius", c_char_p),
        ("status", c_char_p),
        ("sensitivity", c_char_p),
        ("sensitivity_error", c_char_p),
        ("sensitivity_radius", c_char_p),
    )


def _load() -> ctypes.CDLL:
    if sys.implementation.name != "cpython":
        raise ImportError("pagefit needs CPython.")
    # Without these instructions, loading would end the process.
    if not has_avx2():
        raise ImportError("pagefit needs a processor with AVX2 and FMA, which a virtual machine may have to pass on.")

    loaded = ctypes.CDLL(str(Path(__file__).with_name("lib") / LIBRARY))
    two_arrays: list[Any] = [c_char_p, c_char_p, POINTER(Call), POINTER(c_void_p)]
    loaded.pagefit_lstsq.argtypes = two_arrays
    loaded.pagefit_fit.argtypes = loaded.pagefit_response.argtypes = [*two_arrays, c_void_p]
    loaded.pagefit_model.argtypes = [POINTER(Lines), POINTER(Call), POINTER(c_void_p)]
    loaded.pagefit_series.argtypes = [c_void_p, c_void_p, c_size_t, POINTER(Call), POINTER(c_void_p)]
    loaded.pagefit_get.argtypes = loaded.pagefit_text.argtypes = [c_void_p, c_char_p]
    loaded.pagefit_dlpack.argtypes = [c_void_p, c_void_p]
    loaded.pagefit_get.restype = loaded.pagefit_dlpack.restype = c_void_p
    loaded.pagefit_text.restype = loaded.pagefit_message.restype = loaded.pagefit_version.restype = c_char_p
    loaded.pagefit_value_kinds.restype = c_char_p
    loaded.pagefit_copy.argtypes = [c_void_p, c_char_p, c_size_t]
    loaded.pagefit_copy_all.argtypes = [c_void_p, c_void_p]
    loaded.pagefit_free.argtypes = [c_void_p]
    loaded.pagefit_free.restype = None
    return loaded


library = _load()

_FAILED_CHECK = 3
_ERRORS: dict[int, type[Exception]] = {2: ValueError, 4: TypeError, 6: MemoryError}


class Handle(c_void_p):
    """Owns a pagefit_result."""

    def __del__(self, free: Callable[["Handle"], None] = library.pagefit_free) -> None:
        free(self)

    def array(self, name: bytes) -> Array:
        return Array.from_address(library.pagefit_get(self, name))

    def text(self, name: bytes) -> str:
        text: bytes | None = library.pagefit_text(self, name)
        return text.decode(errors="replace") if text else ""


def checked(status: int) -> None:
    """Raises what the status of this thread's last call stands for, unless there is a result."""
    if status and status != _FAILED_CHECK:
        raise _ERRORS.get(status, RuntimeError)(library.pagefit_message().decode(errors="replace"))


def run_interruptibly(work: Callable[[Handle], int], call: Call) -> Handle:
    """Python handles a signal only on its main thread, and not inside C, so that thread must merely wait."""
    handle = Handle()
    if threading.current_thread() is not threading.main_thread():
        checked(work(handle))
        return handle

    cancel = c_int(0)
    call.cancel = ctypes.pointer(cancel)
    failures: list[Exception] = []
    done = threading.Event()

    def run() -> None:
        try:
            checked(work(handle))
        except Exception as failure:  # noqa: BLE001 - the caller's thread raises it
            failures.append(failure)
        finally:
            done.set()

    worker = threading.Thread(target=run, name="pagefit")
    try:
        worker.start()
        # On Windows, Ctrl-C does not end a wait.
        while not done.wait(0.1):
            pass
    except BaseException:
        cancel.value = 1
        if worker.ident is not None:
            done.wait()
        raise
    worker.join()
    if failures:
        raise failures.pop()
    return handle
