"""Refusing input that has no PCA, with the reason."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pca_reference.arrays import Array, Data

# Sums of squares in this range leave room for eps^2 below and for adding them up above.
_SMALLEST_SQUARES, _LARGEST_SQUARES = 1e-270, 1e290


def as_matrix(X: ArrayLike, columns: int | None = None) -> Data:
    """X as a real matrix, not copied if it is one already."""
    if hasattr(X, "nnz"):
        raise TypeError("Sparse input is not supported, as centring fills it. Pass X.toarray().")
    if isinstance(X, np.ma.MaskedArray) and np.any(X.mask):
        raise ValueError("X has masked entries. Missing values are not supported.")
    matrix = np.asarray(X)
    if matrix.dtype.kind not in "biufO":
        raise ValueError(f"X must hold real numbers, but its dtype is {matrix.dtype}.")
    if matrix.ndim != 2 or matrix.size == 0:
        raise ValueError(
            f"X must be a non-empty 2-D array, one sample a row, but its shape is {matrix.shape}."
        )
    if columns is not None and matrix.shape[1] != columns:
        raise ValueError(f"X has {matrix.shape[1]} columns, but this PCA expects {columns}.")
    if np.can_cast(matrix.dtype, np.float64):
        return matrix
    try:
        return matrix.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"X must hold real numbers: {error}") from error


def require_finite(result: Array, X: Data) -> None:
    """NaN and infinity in X spread to any sum over it, so only a bad result prompts a search."""
    if np.count_nonzero(np.isfinite(result)) == result.size:
        return
    bad = ~np.isfinite(X)
    if not bad.any():
        raise ValueError("X is too large: the result overflows float64. Rescale it.")
    row, column = np.unravel_index(bad.argmax(), bad.shape)
    raise ValueError(f"X contains NaN or infinity: X[{row}, {column}] is {X[row, column]}.")


def require_representable(squares: Array, each_column: bool, varies: Callable[[], Data]) -> None:
    """Refuse sums of squared deviations that are near overflow or underflow.

    `varies` tells which columns are not constant, as a sum that underflows to zero cannot.
    """
    largest = squares.max()
    if largest > _LARGEST_SQUARES:
        raise ValueError("X is too large: its variance nearly overflows float64. Rescale it.")
    smallest = squares.min() if each_column else largest
    if smallest < _SMALLEST_SQUARES and varies()[squares < _SMALLEST_SQUARES].any():
        raise ValueError("X varies too little: its variance underflows float64. Rescale it.")
