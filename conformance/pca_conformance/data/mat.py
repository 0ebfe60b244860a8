"""MATLAB's .mat files, versions 4 to 7."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pca_conformance.core.errors import CannotRun
from pca_conformance.data.arrays import Variable

MAX_BYTES = 1_000_000_000
_NUMERIC_CLASS = re.compile(r"double|single|u?int\d+|logical|sparse")
_OPAQUE = "a MATLAB table or other object"
_SAVE_AGAIN = "Save it with save('-v7', 'data.mat', 'X')."


def refuse_octave_formats(start: bytes) -> None:
    if re.search(rb"^Octave-1-|^# name: .*\s+# type: ", start, re.MULTILINE):
        raise CannotRun(f"it is in Octave's own format. {_SAVE_AGAIN}")


def variables(path: Path) -> dict[str, Variable]:
    """A struct's field goes by its own name, or by `struct.field` where that name is shared."""
    _require_readable(path)
    found = dict(_listed(path))
    short = {name: name.rpartition(".")[2] for name in found}
    uses = Counter(short.values())
    return {short[name] if uses[short[name]] == 1 else name: found[name] for name in found}


def _listed(path: Path) -> Iterator[tuple[str, Variable]]:
    from scipy.io import whosmat  # type: ignore[import-untyped, unused-ignore]

    try:
        headers = whosmat(path, appendmat=False)
    except TypeError:  # whosmat fails on a file with a table, string or datetime; loadmat does not.
        headers = [(name, (1, 1), "struct") for name in _loadmat(path)]
    for name, shape, kind in headers:
        if name.startswith("__"):
            continue
        if kind == "struct" and shape == (1, 1):
            yield from _fields(name, _load_unlisted(path, name))
        else:
            numeric = bool(_NUMERIC_CLASS.fullmatch(kind))
            yield name, Variable(shape, kind, numeric, partial(_load_array, path, name, kind))


def _require_readable(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(1024)
    refuse_octave_formats(start)
    if start.startswith((b"MATLAB 7.3", b"\x89HDF")):
        raise CannotRun(f"it is a v7.3 (HDF5) file, which is not read. {_SAVE_AGAIN}")
    if b"\0" not in start:
        raise CannotRun("it is text, not a MAT-file. If save -ascii wrote it, rename it to .txt.")
    # The size of a struct's fields is not known before they are loaded.
    if path.stat().st_size > MAX_BYTES:
        raise CannotRun(f"it is over the limit of {MAX_BYTES:,} bytes. Save the matrix alone.")


def _loadmat(path: Path, **options: object) -> Any:
    from scipy.io import loadmat

    # SciPy warns of its own matters: duplicate names for objects, or its default sparse type.
    with warnings.catch_warnings(action="ignore"):
        warnings.simplefilter("error", np.exceptions.ComplexWarning)
        return loadmat(path, appendmat=False, **options)


def _load_array(path: Path, name: str, kind: str) -> Any:
    """MATLAB stores whole doubles as small integers, so the class has to be restored."""
    X = _dense(_loadmat(path, variable_names=[name])[name])
    dtype = {"logical": "bool", "sparse": "double"}.get(kind, kind)
    return X if np.iscomplexobj(X) else X.astype(dtype, copy=False)


def _load_unlisted(path: Path, name: str) -> Any:
    """mat_dtype restores classes that whosmat does not show, but copies, and only real parts."""
    try:
        return _dense(_loadmat(path, variable_names=[name], mat_dtype=True)[name])
    except np.exceptions.ComplexWarning:
        return _dense(_loadmat(path, variable_names=[name])[name])


def _dense(value: Any) -> Any:
    return value.toarray() if hasattr(value, "toarray") else value


def _fields(name: str, value: Any) -> Iterator[tuple[str, Variable]]:
    from scipy.io.matlab import MatlabOpaque  # type: ignore[import-untyped, unused-ignore]

    if isinstance(value, MatlabOpaque):
        if name == "None" and "s0" in value.dtype.names:  # Where SciPy before 1.18 keeps the name.
            name = value["s0"].item().decode()
        yield name, Variable((), _OPAQUE, False, value.copy)
    elif value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _fields(f"{name}.{field}", value[field].item())
    else:
        numeric = value.dtype.kind in "biufc"
        kind = "char" if value.dtype.kind == "U" else "cell or struct"
        yield name, Variable(value.shape, kind, numeric, partial(_dense, value))
