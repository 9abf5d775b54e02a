"""Arrays on a CUDA card, which come and go by DLPack."""

import ctypes
import functools
import math
import sys
from ctypes import POINTER, c_char_p, c_int, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p, py_object
from typing import Any

from ._library import Array, Handle, library
from ._operand import Operand

_CUDA = 2
_MANAGED = 13
_COMPLEX = 5
# DLPack's name for CUDA's legacy default stream.
_DEFAULT_STREAM = 1
# From DLPack's code and bits to pagefit_type.
_KINDS = {(2, 64): 1, (_COMPLEX, 128): 2, (2, 32): 3, (_COMPLEX, 64): 4}
_UNCLAIMED = b"dltensor"


class _Tensor(ctypes.Structure):
    """A DLManagedTensor."""

    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
        ("context", c_void_p),
        ("deleter", ctypes.CFUNCTYPE(None, c_void_p)),
    )


def _python_api(name: str, *types: Any) -> Any:
    return ctypes.PYFUNCTYPE(*types)((name, ctypes.pythonapi))


# A capsule that is being destroyed must not be referred to again, so these take its address.
_content_of = _python_api("PyCapsule_GetPointer", c_void_p, c_void_p, c_char_p)
_is_named = _python_api("PyCapsule_IsValid", c_int, c_void_p, c_char_p)
_new_capsule = _python_api("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)


def _delete_if_unclaimed(capsule: int) -> None:
    if _is_named(capsule, _UNCLAIMED):
        address = _content_of(capsule, _UNCLAIMED)
        _Tensor.from_address(address).deleter(address)


_destructor = ctypes.PYFUNCTYPE(None, c_void_p)(_delete_if_unclaimed)


def _torch_of(given: Any) -> Any:
    """PyTorch, if this is its tensor. Its methods for DLPack take longer than a fit, and its functions do not."""
    torch = sys.modules.get("torch")
    return torch if torch is not None and isinstance(given, torch.Tensor) else None


def is_on_card(given: Any) -> bool:
    if _torch_of(given):
        return bool(given.is_cuda)
    return hasattr(given, "__dlpack_device__") and given.__dlpack_device__()[0] in (_CUDA, _MANAGED)


def stream_of(given: Any) -> int:
    """The CUstream for a call whose first array is this. PyTorch lends its own, and others get the default one."""
    torch = _torch_of(given)
    if not torch or not given.is_cuda:
        return 0
    # What PyTorch's own compiler asks, in a tenth of the time of torch.cuda.current_stream().
    return int(torch._C._cuda_getCurrentRawStream(given.get_device()))


@functools.cache
def _kinds_of(torch: Any) -> dict[Any, int]:
    return {torch.float64: 1, torch.complex128: 2, torch.float32: 3, torch.complex64: 4}


def _borrow_plain_tensor(given: Any, first: Any) -> Operand | None:
    """Matrices of PyTorch that are on the call's stream already need no capsule, which costs a tenth of a fit."""
    torch = sys.modules.get("torch")
    if torch is None or not (type(given) is type(first) is torch.Tensor) or given.layout != torch.strided:
        return None
    kind, card, shape = _kinds_of(torch).get(given.dtype), given.get_device(), tuple(given.shape)
    if not kind or card != first.get_device() or len(shape) < 2:
        return None
    if given.requires_grad or given.is_conj() or given.is_neg():
        return None
    size = given.element_size()
    return Operand(given, given.data_ptr(), kind, shape, tuple([step * size for step in given.stride()]), card)


def _capsule_of(given: Any, first: Any) -> Any:
    """The array's library makes the stream of the call wait for the work that is under way on its own."""
    torch = _torch_of(given)
    if torch:
        if given.requires_grad:
            raise BufferError("pagefit has no gradients. Use tensor.detach().")
        # DLPack cannot say that a conjugation or a change of sign is pending.
        if given.is_conj() or given.is_neg():
            given = given.resolve_conj().resolve_neg()
        if _torch_of(first) and first.get_device() == given.get_device():
            return torch.utils.dlpack.to_dlpack(given)
    return given.__dlpack__(stream=stream_of(first) or _DEFAULT_STREAM)


def borrow(given: Any, name: str, first: Any, column: bool = False) -> Operand:
    """As _host.borrow. The capsule stays unclaimed, and gives the memory back when it is dropped."""
    if plain := _borrow_plain_tensor(given, first):
        return plain
    try:
        capsule = _capsule_of(given, first)
    except BufferError as refusal:
        raise TypeError(f"{name}: {refusal}") from refusal
    tensor = _Tensor.from_address(_content_of(id(capsule), _UNCLAIMED))
    kind = _KINDS.get((tensor.code, tensor.bits))
    if kind is None and tensor.code != _COMPLEX and hasattr(given, "double"):
        return borrow(given.double(), name, first, column)
    if kind is None and tensor.code != _COMPLEX and hasattr(given, "astype"):
        return borrow(given.astype(float), name, first, column)
    if kind is None:
        raise TypeError(f"{name} must hold real or complex numbers of single or double precision.")

    shape = tuple(tensor.shape[: tensor.ndim])
    axes = range(len(shape))
    steps = tensor.strides[: len(shape)] if tensor.strides else [math.prod(shape[axis + 1 :]) for axis in axes]
    strides = tuple(step * tensor.bits // 8 for step in steps)
    if column and len(shape) == 1:
        shape, strides = (*shape, 1), (*strides, 0)
    return Operand(capsule, (tensor.data or 0) + tensor.byte_offset, kind, shape, strides, tensor.device_id)


def _exported(handle: Handle, view: bytes | int) -> Any:
    """The capsule for a pagefit_array within a result."""
    tensor = library.pagefit_dlpack(handle, view)
    if not tensor:
        raise MemoryError
    return _new_capsule(tensor, _UNCLAIMED, _destructor)


class CardArray:
    """A result for a library that pagefit does not know. Pass it to that library's from_dlpack()."""

    def __init__(self, view: Operand, handle: Handle) -> None:
        self._view = view
        self._handle = handle
        self.shape = view.shape

    def __dlpack_device__(self) -> tuple[int, int | None]:
        return _CUDA, self._view.card

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: Any = None
    ) -> Any:
        # The numbers are final, so no stream has anything to wait for.
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("A result of pagefit is shared where it lies, and not copied.")
        return _exported(self._handle, self._view.packed)


def share(handle: Handle, array: Array, like: Any, drop_last_axis: bool) -> Any:
    """The array, in the library that `like` is from."""
    if torch := _torch_of(like):
        tensor = torch.from_dlpack(_exported(handle, ctypes.addressof(array)))
        return tensor.squeeze(-1) if drop_last_axis else tensor
    axes = array.axes - drop_last_axis
    shape, strides = array.shape[:axes], array.strides[:axes]
    if hasattr(like, "__array_namespace__"):
        home = like.__array_namespace__()
    else:
        modules = (sys.modules.get(base.__module__.partition(".")[0]) for base in type(like).__mro__)
        home = next((module for module in modules if hasattr(module, "from_dlpack")), None)
    # JAX takes only C's order, and the pages are column-major.
    swapped = home is not None and axes >= 2 and strides[-1] > strides[-2]
    if swapped:
        for sizes in (shape, strides):
            sizes[-2:] = sizes[-1], sizes[-2]
    shared = CardArray(Operand(handle, array.data or 0, array.type, tuple(shape), tuple(strides), array.card), handle)
    if home is None:
        return shared
    return home.from_dlpack(shared).swapaxes(-1, -2) if swapped else home.from_dlpack(shared)
