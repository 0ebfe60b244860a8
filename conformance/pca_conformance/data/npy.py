"""NumPy's .npy and .npz files. Arrays of objects are pickles, so they are never loaded."""

import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import read_array_header_1_0, read_array_header_2_0, read_magic
from numpy.typing import NDArray

from pca_conformance.data.arrays import Variable

_KINDS = {"O": "pickled objects", "V": "records", "U": "text", "S": "text"}


def variables(path: Path) -> dict[str, Variable]:
    # Mapped, since reading a large file would cost a good part of its fit.
    return {"": _variable(path, lambda: np.asarray(np.load(path, mmap_mode="c")))}


def archive_variables(path: Path) -> dict[str, Variable]:
    with zipfile.ZipFile(path) as archive:
        files = {n[:-4]: zipfile.Path(archive, n) for n in archive.namelist() if n.endswith(".npy")}
        if {"format", "shape", "data"} <= set(files):
            raise ValueError("it holds the parts of a SciPy sparse matrix; save X.toarray()")
        return {name: _variable(files[name], partial(_load, path, name)) for name in files}


def _load(path: Path, name: str) -> NDArray[Any]:
    with np.load(path, allow_pickle=False) as archive:
        return np.asarray(archive[name])


def _variable(path: Path | zipfile.Path, load: Callable[[], NDArray[Any]]) -> Variable:
    with path.open("rb") as file:
        read_header = read_array_header_1_0 if read_magic(file) == (1, 0) else read_array_header_2_0
        shape, _, dtype = read_header(file)
    return Variable(shape, _KINDS.get(dtype.kind, dtype.name), dtype.kind in "biufc", load)
