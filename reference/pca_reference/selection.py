"""How many components to keep."""

from numbers import Integral, Real

import numpy as np

from pca_reference.arrays import EPS, Array
from pca_reference.mle import most_probable_count

Request = int | float | str | None


def check_request(request: object, n_features: int, n_samples: int | None) -> None:
    """Refuse an `n_components` that cannot be met. `n_samples` is None while rows still arrive."""
    if request is None:
        return
    limit = min(n_features, n_samples or n_features)
    if isinstance(request, str) and request == "mle":
        if limit < n_features:
            raise ValueError(
                f"n_components='mle' needs at least as many rows as columns, "
                f"but X is {n_samples} x {n_features}."
            )
        return
    is_count = isinstance(request, Integral) and 1 <= int(request) <= limit
    is_fraction = isinstance(request, Real) and 0 < float(request) < 1
    if isinstance(request, bool) or not (is_count or is_fraction):
        raise ValueError(
            f"n_components must be None, an integer from 1 to {limit}, a fraction strictly "
            f"between 0 and 1, or 'mle'; got {request!r}."
        )


def count(request: Request, variances: Array, n_samples: int, floor: float) -> int:
    """A fraction f keeps the fewest components that explain more than f of the variance."""
    if request is None:
        return len(variances)
    if isinstance(request, str):
        return most_probable_count(variances, n_samples, floor)
    if request >= 1:
        return min(int(request), len(variances))
    explained = np.cumsum(variances)
    # A share that equals f but for rounding is not more than f, whatever the units.
    target = (float(request) + 32 * EPS) * explained[-1]
    enough = int(np.count_nonzero(explained <= target)) + 1
    return max(1, min(enough, int(np.count_nonzero(variances > floor))))
