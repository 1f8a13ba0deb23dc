"""The library's tensors, as NumPy's arrays and as Python's values."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

from ._errors import ModelError
from ._library import c, decode, encode

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The types that both have, by ONNX's name.
NUMPY_NAMES = {"float": "float32", "double": "float64"} | {
    name: name
    for name in "bool float16 complex64 complex128 int8 int16 int32 int64".split()
    + "uint8 uint16 uint32 uint64".split()
}
ONNX_NAMES = {numpy_name: onnx_name for onnx_name, numpy_name in NUMPY_NAMES.items()}


def _dtype_name(tensor: int) -> str:
    return decode(c.pare_dtype_name(c.pare_tensor_dtype(tensor)))


def _read(tensor: int, target: object) -> None:
    if not c.pare_tensor_read(tensor, 0, c.pare_tensor_count(tensor), target):
        raise ModelError("a tensor cannot be read")


def _string(tensor: int, index: int) -> str:
    length = ctypes.c_size_t()
    start = c.pare_tensor_string(tensor, index, ctypes.byref(length))
    return decode(ctypes.string_at(start, length.value))


def to_values(tensor: int) -> Any:
    """The number or the string, or the list of them, that an attribute holds."""
    count = c.pare_tensor_count(tensor)
    values: list[Any]
    if _dtype_name(tensor) == "string":
        values = [_string(tensor, index) for index in range(count)]
    else:
        element: Any = ctypes.c_float if _dtype_name(tensor) == "float" else ctypes.c_int64
        numbers = (element * count)()
        _read(tensor, numbers)
        values = list(numbers)
    return values if c.pare_tensor_rank(tensor) > 0 else values[0]


def to_array(tensor: int) -> NDArray[Any]:
    import numpy

    name = _dtype_name(tensor)
    if name not in NUMPY_NAMES:
        raise TypeError(f"NumPy has no type for {name}; rule it out in the pattern, as in w:float")
    dims = c.pare_tensor_dims(tensor)[: c.pare_tensor_rank(tensor)]
    array = numpy.empty(dims, NUMPY_NAMES[name])
    _read(tensor, array.ctypes.data)
    return array


def from_array(match: int, name: str, value: object) -> int | None:
    """A copy that belongs to the model. None has failed the run."""
    import numpy

    if not isinstance(value, numpy.ndarray | numpy.generic):
        raise TypeError(
            f"{name} must be a NumPy array, which has a type, not {type(value).__name__}"
        )
    if value.dtype.name not in ONNX_NAMES:
        raise TypeError(f"{name} holds {value.dtype}, which a new constant cannot")

    array = numpy.asarray(value, value.dtype.name, order="C")
    dtype = c.pare_dtype_named(encode(ONNX_NAMES[array.dtype.name]))
    dims = (ctypes.c_int64 * array.ndim)(*array.shape)
    data = ctypes.c_void_p()
    tensor: int | None = c.pare_tensor_new(match, dtype, array.ndim, dims, ctypes.byref(data))
    if tensor:
        ctypes.memmove(data, array.ctypes.data, array.nbytes)
    return tensor
