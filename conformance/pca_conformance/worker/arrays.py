"""Arrays as JSON, bit for bit and with their memory layout."""

import binascii
import contextlib
import os
import tempfile
from typing import Any, Dict, Optional, Sequence

import numpy as np

from .copies import FileView, arranged, element_strides

_FILE_BYTES = 1 << 15
_MAPPED_BYTES = 1 << 24
_CODES = "f2 f4 f8 c8 c16 i1 i2 i4 i8 u1 u2 u4 u8 b1"
DTYPES = {dtype.name: dtype for dtype in (np.dtype("<" + code) for code in _CODES.split())}
DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}


def encode(array: Any, folder: Optional[str] = None, layout: bool = False) -> Dict[str, Any]:
    """Little-endian, row-major bytes in base64, or in a file if large and `folder` is given."""
    values = array if array.dtype in DTYPE_NAMES else array.astype(array.dtype.newbyteorder("<"))
    encoded: Dict[str, Any] = {"dtype": DTYPE_NAMES[values.dtype], "shape": array.shape}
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
            values = FileView.array(file.fileno(), shape, dtype)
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
    if array.dtype in DTYPE_NAMES:
        return array.copy()
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64)
