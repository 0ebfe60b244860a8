"""Arrays as JSON, bit for bit and with their memory layout."""

import binascii
import os
import tempfile
from typing import Any, Dict, Optional, Sequence

import numpy as np

_FILE_BYTES = 1 << 15
_CODES = "f2 f4 f8 c8 c16 i1 i2 i4 i8 u1 u2 u4 u8 b1"
DTYPES = {dtype.name: dtype for dtype in (np.dtype("<" + code) for code in _CODES.split())}
_NAMES = {dtype: name for name, dtype in DTYPES.items()}


def element_strides(array: Any) -> Sequence[int]:
    return [stride // array.itemsize for stride in array.strides]


def arranged(values: Any, strides: Sequence[int], writeable: bool) -> Any:
    """A fresh copy of `values` with the given strides, counted in elements."""
    reaches = [(length - 1) * stride for length, stride in zip(values.shape, strides)]
    memory = np.zeros(sum(map(abs, reaches)) + 1, values.dtype)
    start = -sum(reach for reach in reaches if reach < 0)
    size = values.itemsize
    array = np.ndarray(
        values.shape, values.dtype, memory, start * size, [s * size for s in strides]
    )
    array[...] = values
    array.flags.writeable = writeable
    return array


def clone(array: Any) -> Any:
    """A copy with the same layout."""
    if array.flags.carray:
        return array.copy()
    return arranged(array, element_strides(array), array.flags.writeable)


def encode(array: Any, folder: Optional[str] = None, layout: bool = False) -> Dict[str, Any]:
    """Little-endian, row-major bytes in base64, or in a file if large and `folder` is given."""
    values = array if array.dtype in _NAMES else array.astype(array.dtype.newbyteorder("<"))
    encoded: Dict[str, Any] = {"dtype": _NAMES[values.dtype], "shape": array.shape}
    if folder and values.nbytes > _FILE_BYTES:
        handle, encoded["file"] = tempfile.mkstemp(dir=folder)
        with os.fdopen(handle, "wb") as file:
            np.ascontiguousarray(values).tofile(file)
    else:
        encoded["data"] = binascii.b2a_base64(values.tobytes(), newline=False).decode()
    if layout and not array.flags.carray:
        encoded.update(strides=element_strides(array), readonly=not array.flags.writeable)
    return encoded


def decode(encoded: Dict[str, Any]) -> Any:
    """The inverse of `encode`. A file is used up by reading it."""
    dtype = DTYPES[encoded["dtype"]]
    if encoded.get("file"):
        values = np.fromfile(encoded["file"], dtype)
        os.remove(encoded["file"])
    else:
        values = np.frombuffer(bytearray(binascii.a2b_base64(encoded["data"])), dtype)
    values = values.reshape(encoded["shape"])
    if encoded.get("strides"):
        return arranged(values, encoded["strides"], not encoded.get("readonly"))
    return values


def plain(value: Any) -> Any:
    """A NumPy copy of whatever array type a target returned, in a dtype that can be sent."""
    if hasattr(value, "toarray"):
        value = value.toarray()
    array = np.asarray(value)
    if array.dtype in _NAMES:
        return array.copy()
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)
