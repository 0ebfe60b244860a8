"""Subtracting the mean without losing digits or copying tall data.

The mean is found in two parts, origin + shift. The origin is a rough mean. Subtracting it removes
any offset, so the shift, the mean of what is left, is summed from small numbers. A constant column
centres to exact zeros.
"""

from collections.abc import Iterator

import numpy as np

from pca_reference.arrays import Array, Data

CACHED_ENTRIES = 2**15


def centred(X: Data) -> tuple[Array, Array]:
    """The mean, and X - mean as a new array."""
    origin = column_sums(X) / len(X)
    deviations = minus(X, origin)
    shift = column_sums(deviations) / len(X)
    deviations -= shift
    return origin + shift, deviations


def rough_mean(X: Data) -> Array:
    """The mean of every j-th row, j <= 32, which is within sqrt(j) deviations of the mean."""
    sample = X[:: min(32, 1 + len(X) // 64)]
    first: Array = X[0].astype(np.float64)
    total = np.zeros(len(first))
    for rows in row_blocks(sample):
        total += column_sums(minus(sample[rows], first))
    return first + total / len(sample)


def scatter_about(X: Data, origin: Array, turn: Array | None = None) -> tuple[Array, Array]:
    """The mean d of Y = (X - origin) turn', and Y'Y - n d d', a block of rows at a time.

    With the origin near the mean, d is so small that little cancels.
    """
    n, p = X.shape
    S, sums = np.zeros((p, p)), np.zeros(p)
    # Tall blocks multiply faster; together they take a quarter of the input's memory at most.
    affordable = n * X.itemsize // (32 if turn is None else 96)
    for rows in row_blocks(X, min_rows=min(4096, max(affordable, 256))):
        Y = minus(X[rows], origin)
        Y = Y if turn is None else (turn @ Y.T).T
        S += Y.T @ Y
        sums += column_sums(Y)
        del Y  # Or two blocks would be held at once.
    S -= np.outer(sums, sums / n)
    return sums / n, S


def row_blocks(X: Data, min_rows: int = 256) -> Iterator[slice]:
    """Split the rows into blocks that stay in the processor's cache, if `min_rows` allows."""
    rows = max(min_rows, CACHED_ENTRIES // X.shape[1])
    return (slice(start, start + rows) for start in range(0, len(X), rows))


def minus(block: Data, origin: Array) -> Array:
    """block - origin. NumPy is slow along short rows, so those are walked column by column."""
    difference: Array = np.subtract(block, origin, order="F" if len(origin) <= 8 else "K")
    return difference


def column_sums(block: Data) -> Array:
    sums: Array = np.ones(len(block)) @ block  # Far faster than sum(axis=0) on short rows.
    return sums
