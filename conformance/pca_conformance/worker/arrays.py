"""Arrays as JSON, bit for bit and with their memory layout."""

import binascii
import contextlib
import mmap
import os
import tempfile
import weakref
from typing import Any, Dict, Optional, Sequence

import numpy as np

_FILE_BYTES = 1 << 15
_MAPPED_BYTES = 1 << 24
_CODES = "f2 f4 f8 c8 c16 i1 i2 i4 i8 u1 u2 u4 u8 b1"
DTYPES = {dtype.name: dtype for dtype in (np.dtype("<" + code) for code in _CODES.split())}
_NAMES = {dtype: name for name, dtype in DTYPES.items()}


class _Mapping(mmap.mmap):
    """A private view of a file, of which only the pages that are written to get copied."""

    descriptor: int

    @classmethod
    def array(cls, descriptor: int, shape: Sequence[int], dtype: Any) -> Any:
        memory = cls(descriptor, 0, access=mmap.ACCESS_COPY)
        memory.descriptor = os.dup(descriptor)
        weakref.finalize(memory, os.close, memory.descriptor)
        return np.ndarray(shape, dtype, memory)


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
    """A copy with the same layout. An array from `decode` must not have been written to."""
    if isinstance(array.base, _Mapping):
        return _Mapping.array(array.base.descriptor, array.shape, array.dtype)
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
        values = _read(encoded["file"], encoded["shape"], dtype)
    else:
        memory = bytearray(binascii.a2b_base64(encoded["data"]))
        values = np.frombuffer(memory, dtype).reshape(encoded["shape"])
    if encoded.get("strides"):
        return arranged(values, encoded["strides"], not encoded.get("readonly"))
    return values


def _read(path: str, shape: Sequence[int], dtype: Any) -> Any:
    with open(path, "rb") as file:
        size = os.path.getsize(path)
        if size > _MAPPED_BYTES and size == np.prod(shape, dtype=np.int64) * dtype.itemsize:
            values = _Mapping.array(file.fileno(), shape, dtype)
        else:
            values = np.fromfile(file, dtype).reshape(shape)
    # Windows will not remove a mapped file; it then goes with its folder.
    with contextlib.suppress(PermissionError):
        os.remove(path)
    return values


def plain(value: Any) -> Any:
    """A NumPy copy of whatever array type a target returned, in a dtype that can be sent."""
    if hasattr(value, "toarray"):
        value = value.toarray()
    array = np.asarray(value)
    if array.dtype in _NAMES:
        return array.copy()
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)
