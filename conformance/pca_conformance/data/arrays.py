"""Choose a matrix among the named arrays of a NumPy or MATLAB file."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.errors import CannotRun, suggestion
from pca_conformance.data.columns import Columns, listing
from pca_conformance.data.dataset import Request, Table, require_size, working_type


@dataclass(frozen=True)
class Variable:
    """What a file says of a variable before it is loaded."""

    shape: tuple[int, ...]
    kind: str
    numeric: bool
    load: Callable[[], NDArray[Any]]


def load_all(variables: dict[str, Variable]) -> dict[str, NDArray[Any]]:
    numeric = {name: variable for name, variable in variables.items() if variable.numeric}
    require_size(sum(math.prod(variable.shape) for variable in numeric.values()))
    return {name: variable.load() for name, variable in numeric.items()}


def read(variables: dict[str, Variable], request: Request) -> Table:
    name = request.part or _only_matrix(variables, request.path.name)
    if name not in variables:
        raise CannotRun(f"it has no variable {name!r}. {suggestion(name, variables)}")
    X = _load_matrix(variables[name])
    columns = Columns([""] * X.shape[1], {}, request.columns)
    if request.columns is not None:
        X = X[:, columns.used]
    table = Table(X.astype(working_type(X.dtype), copy=False), columns, part=name)
    table.leave_out("variable", [repr(other) for other in variables if other != name])
    return table


def _only_matrix(variables: dict[str, Variable], file_name: str) -> str:
    """The one numeric variable, not counting scalars and vectors beside a matrix."""
    numeric = [name for name, variable in variables.items() if variable.numeric]
    matrices = [name for name in numeric if sum(n > 1 for n in variables[name].shape) > 1]
    candidates = matrices or numeric
    if not candidates:
        kinds = listing(sorted({variable.kind for variable in variables.values()})) or "nothing"
        raise CannotRun(f"it holds {kinds}, not numbers. Save a plain numeric matrix.")
    if len(candidates) > 1:
        shapes = listing(f"{name!r} {variables[name].shape}" for name in candidates)
        raise CannotRun(
            f"it has several numeric variables: {shapes}. "
            f"Choose one, as in {file_name}:{candidates[0]}."
        )
    return candidates[0]


def _load_matrix(variable: Variable) -> NDArray[Any]:
    if not variable.numeric:
        raise CannotRun(f"that variable is {variable.kind}. Save a plain numeric matrix.")
    if len(variable.shape) > 2:
        raise CannotRun(f"the array has shape {variable.shape}. Reshape it to one sample a row.")
    require_size(math.prod(variable.shape))
    X = variable.load()
    if np.iscomplexobj(X):
        raise CannotRun("the array is complex. Only real data is supported.")
    return X if X.ndim == 2 else X.reshape(-1, 1)
