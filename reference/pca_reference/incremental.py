"""Incremental PCA: after any split into batches, the result is that of one fit on all the rows.

Nothing is truncated between batches. The state is the SVD path's triangle, of at most
(p + 1)^2 numbers however many rows have passed.
"""

import numpy as np

from pca_reference.arrays import Array, Data
from pca_reference.centring import rough_mean
from pca_reference.svd import Triangle


def absorb(seen: Triangle | None, batch: Data) -> Triangle:
    """Add a batch, then move the origin to the new mean, so that drifting data loses no digits."""
    triangle = (seen or Triangle.empty(rough_mean(batch))).extended(batch)
    mean, R = triangle.mean(), triangle.R
    R[0, 1:] -= R[0, 0] * (mean - triangle.origin)
    return Triangle(mean, R)


def resume(n_samples: int, mean: Array, root: Array) -> Triangle:
    """The state after rows of which only the count, the mean and a root of S are known."""
    # Null components that were not kept still count as rows.
    R = np.pad(root, ((1, min(n_samples, len(mean)) - len(root)), (1, 0)))
    R[0, 0] = np.sqrt(n_samples)
    return Triangle(mean, R)
