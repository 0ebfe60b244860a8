"""Whether a row of numbers holds column names: 0, 1, 2, years, wavelengths or ids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.data.cells import Cell, Notation, as_text


def stands_out(rows: list[list[Cell]]) -> bool:
    """Whether the first row may be names: a test for where a header is expected."""
    top = [as_text(cell) for cell in rows[0]]
    if len(top) > 1 and top == [str(j) for j in range(len(top))]:
        return True
    if len(set(top)) < 2 or len(rows) < 2 or "e" in "".join(top):  # No name has an exponent.
        return False
    X = _numbers(rows)
    with np.errstate(all="ignore"):
        whole, years, steps = (X % 1 == 0).all(axis=1), _years(X).all(axis=1), np.diff(X)
        evenly_spaced = np.isclose(steps, steps[:, :1]).all(axis=1)
        only_whole = whole[0] and not whole[1:].any() and (len(top) > 3 or (steps[0] > 0).all())
        odd = only_whole or _rare(evenly_spaced) or (len(X) > 3 and _far(X, 10).all())
    return bool(_rare(years) or (odd and len(set(top)) == len(top)))


def is_level(names: list[str], rows: list[list[Cell]]) -> bool:
    """Whether the first row is likely to subdivide `names`: a test for where data is expected."""
    if len(names) < 2 or len(rows) < 2:
        return False
    X = _numbers(rows)
    groups, values, pairs = len(set(names)), len(set(X[0])), len(set(zip(names, X[0], strict=True)))
    if min(groups, values) > 1 and groups * values == pairs == len(names):
        return True  # Each name with each value, as from MultiIndex.from_product.
    counts = np.array_equal(X[0], range(max(len(names), 3)))
    with np.errstate(all="ignore"):
        unlike = _rare(X % 1 == 0) | (len(X) > 2 and _far(X, 1))
    named = pairs > groups or counts or _rare(_years(X).all(axis=1))
    return bool(named and unlike.mean() > 0.5)


def _numbers(rows: list[list[Cell]]) -> NDArray[np.float64]:
    read = Notation(".", False).read
    number = {cell: read(as_text(cell).replace(",", ".")) for cell in set().union(*rows)}
    return np.array([[number[cell] for cell in row] for row in rows], float)


def _years(X: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.isin(X, range(1850, 2151))


def _rare(has: Any) -> NDArray[np.bool_]:
    """True of the first row, and of few of the others."""
    return np.asarray(has[0] & (has[1:].mean(axis=0) < 0.5))


def _far(X: NDArray[np.float64], spans: int) -> NDArray[np.bool_]:
    """In which columns the first row lies beyond the others by this many times their range."""
    low, high = X[1:].min(axis=0), X[1:].max(axis=0)
    return np.asarray(np.maximum(low - X[0], X[0] - high) > spans * (high - low))
