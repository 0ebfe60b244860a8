"""What the data itself determines, whatever the algorithm."""

import math

import numpy as np

from pca_conformance.core.problem import Array
from pca_conformance.core.truth import Truth

TOLERANCE = 0.01
"""On the user's own data, a determined value that is further off than this is wrong."""

# A value is determined if ten roundings of the input move it by less than the tolerance.
_ROUNDINGS = 10
# The rounding of a column far from zero is a direction of its own, which must not rival a true one.
_LEAD_OVER_ANY_ROUNDING = 100


class Determined:
    """Rounding the input moves the deviation s_i along the component v_i by at most

    r_i = eps (sqrt(sum(l)) + |v_i| . |mean|)

    So the variance l_i moves by a share 2 r_i / s_i, and v_i turns towards v_j by
    max(r_i, r_j) / |s_i - s_j| (Wedin).
    """

    def __init__(self, truth: Truth, eps: float) -> None:
        self.deviations: Array = np.sqrt(truth.variances[: truth.most])
        along = np.abs(truth.components) @ np.abs(truth.mean)
        self.rounding: Array = eps * (math.sqrt(truth.total) + along)
        least = np.maximum(
            2 * _ROUNDINGS * self.rounding / TOLERANCE,
            _LEAD_OVER_ANY_ROUNDING * eps * np.abs(truth.mean).max(),
        )
        self.count = int(np.append(self.deviations > least, False).argmin())
        """How many leading variances are determined."""

    def apart(self, k: int) -> Array:
        """k x min(n, p): whether the data tells component i from component j."""
        gaps = np.abs(self.deviations[:k, None] - self.deviations)
        rounding = np.maximum(self.rounding[:k, None], self.rounding)
        apart: Array = gaps > _ROUNDINGS * rounding / TOLERANCE
        return apart
