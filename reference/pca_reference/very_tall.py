"""A root of S from matrix products, which are twice as fast as QR on very tall data.

Forming B'B loses no digits if the columns of B are nearly orthogonal, however their lengths differ.
So the data is first turned onto the axes of a sample of its rows.
"""

import numpy as np

from pca_reference.arrays import Array, Data
from pca_reference.centring import scatter_about

# Scaled to unit columns, B'B must have no eigenvalue below this. A standard deviation then errs by
# at most 1 / sqrt(it) roundings of the largest.
_LEAST_EIGENVALUE = 0.1


def mean_and_root(X: Data, sample_mean: Array, sample_root: Array) -> tuple[Array, Array] | None:
    """F = L' V' D, where B = (X - mean) inverse(D) V and B'B = L L'.

    D holds the lengths of the sample's columns, and V its axes in those units. The result is None
    if the sample does not stand for the whole.
    """
    units = np.linalg.norm(sample_root, axis=0)
    if not (np.isfinite(units) & (units > 0)).all():
        return None
    _, s, Vt = np.linalg.svd(sample_root / units, full_matrices=False)
    if s[-1] < 1e-12 * s[0]:
        return None
    turn, back = Vt / units, Vt * units
    shift, products = scatter_about(X, sample_mean, turn)
    # Lengths before the shift was taken out, so that a large shift is refused too.
    lengths = np.sqrt(products.diagonal() + len(X) * shift**2)
    cosines = products / np.outer(lengths, lengths)
    if not np.isfinite(cosines).all() or np.linalg.eigvalsh(cosines)[0] < _LEAST_EIGENVALUE:
        return None
    return sample_mean + shift @ back, (np.linalg.cholesky(cosines).T * lengths) @ back
