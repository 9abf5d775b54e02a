"""Arrays in host memory."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Array, Handle, checked, library
from ._operand import DTYPES, Operand

_KINDS = {dtype: kind for kind, dtype in enumerate(DTYPES[:4], 1)}
# Where NumPy's C macros find an array's address. Asking `array.ctypes` takes as long as fitting a small page.
_ADDRESS_AT = object.__basicsize__


def _address_of(array: NDArray[Any]) -> int:
    return ctypes.c_size_t.from_address(id(array) + _ADDRESS_AT).value


def _converted(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.dtype.kind not in "biufc":
        raise TypeError(f"{name} must hold numbers, not {array.dtype}.")
    native = array.dtype.newbyteorder("=")
    wanted = native if native in _KINDS else DTYPES[array.dtype.kind == "c"]
    # What is merely repeated is converted once.
    distinct: Any = (*(slice(None) if stride else slice(1) for stride in array.strides), ...)
    return np.broadcast_to(array[distinct].astype(wanted), array.shape)


def _as_numpy(given: Any, name: str) -> NDArray[Any]:
    if isinstance(given, np.ma.MaskedArray) and given.mask.any():
        raise TypeError(f"{name} has masked values. Leave their rows out with exclude_rows, or with weights of 0.")
    # PyTorch puts off a conjugation or a change of sign, which NumPy cannot express.
    if hasattr(given, "resolve_conj"):
        given = given.resolve_conj().resolve_neg()
    if hasattr(given, "__dlpack__") and not hasattr(given, "__array__"):
        return np.from_dlpack(given)
    return np.asarray(given)


def borrow(given: Any, name: str, column: bool = False) -> Operand:
    """Copies only what has a type that the library does not read. `column` makes one of a vector."""
    array = given if type(given) is np.ndarray else _as_numpy(given, name)
    kind = _KINDS.get(array.dtype)
    if kind is None:
        array = _converted(array, name)
        kind = _KINDS[array.dtype]
    if column and array.ndim == 1:
        array = array[:, None]
    return Operand(array, _address_of(array), kind, array.shape, array.strides, None)


def _room_for(array: Array) -> NDArray[Any]:
    return np.empty(array.shape[: array.axes], DTYPES[array.type - 1])


def copy_of(handle: Handle, name: bytes, array: Array) -> NDArray[Any]:
    copy = _room_for(array)
    checked(library.pagefit_copy(handle, name, _address_of(copy)))
    return copy


def copies_of(handle: Handle, arrays: list[Array]) -> list[NDArray[Any]]:
    """Of all arrays of a result, in the order of its names."""
    # The C library keeps twice its largest freed block. Without one as large as all copies together, it would hand
    # them back to the system, and each call would take longer to map them than to fill them.
    np.empty(sum(array.shape[0] * array.strides[0] for array in arrays if array.axes), np.uint8)
    copies = [_room_for(array) for array in arrays]
    checked(library.pagefit_copy_all(handle, (ctypes.c_void_p * len(copies))(*map(_address_of, copies))))
    return copies
