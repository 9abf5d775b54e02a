"""An array, described as the library borrows it."""

import ctypes
import functools
import struct
from typing import Any

import numpy as np

# In the order of pagefit_type, which counts from 1.
DTYPES = tuple(np.dtype(code) for code in ("f8", "c16", "f4", "c8", "i4", "i8", "u1", "?"))

_ARRAY = struct.Struct("NPiiPPii")


@functools.lru_cache(maxsize=256)
def _in_c(sizes: tuple[int, ...]) -> tuple[Any, int]:
    array = (ctypes.c_int64 * len(sizes))(*sizes)
    return array, ctypes.addressof(array)


class Operand:
    """`packed` is a pagefit_array, and is valid as long as this object lives."""

    __slots__ = ("_kept", "card", "packed", "shape")

    def __init__(
        self, owner: object, data: int, kind: int, shape: tuple[int, ...], strides: tuple[int, ...], card: int | None
    ) -> None:
        sizes, at = _in_c(shape + strides)
        self._kept = owner, sizes
        self.shape = shape
        self.card = card
        axes = len(shape)
        self.packed = _ARRAY.pack(_ARRAY.size, data, kind, axes, at, at + 8 * axes, card is not None, card or 0)
