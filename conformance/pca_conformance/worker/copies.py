"""Copies of an array that keep its memory layout."""

import mmap
import os
import weakref
from typing import Any, Sequence

import numpy as np


class FileView(mmap.mmap):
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
    """A copy with the same layout. A FileView's array must not have been written to."""
    if isinstance(array.base, FileView) and array.flags.c_contiguous:
        return FileView.array(array.base.descriptor, array.shape, array.dtype)
    if array.flags.carray:
        return array.copy()
    return arranged(array, element_strides(array), array.flags.writeable)
