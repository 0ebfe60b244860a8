"""NumPy's .npy and .npz files. Arrays of objects are pickles, so they are never loaded."""

import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from pca_conformance.data.arrays import Variable


def variables(path: Path) -> dict[str, Variable]:
    # Mapped, since reading a large file would cost a good part of its fit.
    return {
        "": _variable(lambda: path.open("rb"), lambda: np.asarray(np.load(path, mmap_mode="c")))
    }


def archive_variables(path: Path) -> dict[str, Variable]:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if name.endswith(".npy")]
    if {"format.npy", "shape.npy", "data.npy"} <= set(members):
        raise ValueError("it holds the parts of a SciPy sparse matrix; save X.toarray()")
    return {
        name[:-4]: _variable(partial(_open_member, path, name), partial(_load_member, path, name))
        for name in members
    }


def _open_member(path: Path, name: str) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        return archive.open(name)  # The file stays open for as long as the member does.


def _load_member(path: Path, name: str) -> NDArray[Any]:
    with _open_member(path, name) as file:
        return npy_format.read_array(file, allow_pickle=False)


def _variable(opened: Callable[[], IO[bytes]], load: Callable[[], NDArray[Any]]) -> Variable:
    with opened() as file:
        if npy_format.read_magic(file) == (1, 0):
            shape, _, dtype = npy_format.read_array_header_1_0(file)
        else:
            shape, _, dtype = npy_format.read_array_header_2_0(file)

    kinds = {"O": "pickled objects", "V": "records", "U": "text", "S": "text"}
    return Variable(shape, kinds.get(dtype.kind, dtype.name), dtype.kind in "biufc", load)
