"""How far a right answer may lie from the exact one.

An answer is right when it is the exact PCA of a matrix within a few roundings of the input, or
the exact eigendecomposition of a matrix within a few roundings of its covariance.
"""

import math
from functools import cached_property

import numpy as np

from pca_conformance.core.problem import Array
from pca_conformance.core.truth import Truth

THRESHOLD = 60.0
"""A check fails when error / bound exceeds this: the one allowance for unknown constants."""


MRRR_LOSS = 200
# However many terms a sum has, it must keep three digits of the spread...
_MOST_ERROR = 1e-3
# ...unless that asks for less than the growth of a small matrix.
_LEAST_GROWTH = 16


class Bounds:
    """With eps of the working precision, true variances l_i = s_i^2 and s1 the largest s_i:

    g  = sqrt(max(n, p)) + n / 200   growth of rounding; the second term is for a running sum.
                                     Above 16, g stops where a passing error reaches 0.1% of s1
    dx = eps g (s1 + |mean|)         a row of the data, the mean
    dl = s1 dx + dx^2                a variance, by Weyl's inequality
    dv = eps (g sqrt(p) + 200)       an inner product of components; the constant is for LAPACK's
                                     MRRR, which loses eps / gap down to relative gaps of 1e-3
    dc = dl + l_1 dv                 a covariance along two components
    dz = sqrt(n) dc / s_i            column i of the scores, with s_i no less than sqrt(dl)
    dh = dx + eps g |H - mean|       a score of the unseen rows H
    """

    def __init__(
        self, truth: Truth, eps: float, accuracy: float = 0.0, further: float = 0.0
    ) -> None:
        """`further` is an error of the covariance that a known deviation adds."""
        self.truth, self.eps = truth, eps
        growth = math.sqrt(max(truth.n, truth.p)) + truth.n / 200

        def rounding_of(size: float, spread: float) -> float:
            ceiling = max(_MOST_ERROR * spread / THRESHOLD, _LEAST_GROWTH * eps * size)
            return min(growth * eps * size, ceiling)

        self.rounding = rounding_of(1.0, 1.0)
        self.dx = rounding_of(truth.row_size, truth.spread)
        self.dx += truth.analysed.tolerance * truth.spread / THRESHOLD
        # Rounding the entries of a kernel matrix moves its eigenvalues.
        formed = self.rounding * truth.analysed.product_size
        self.dl: float = truth.spread * self.dx + self.dx**2 + formed + further
        self.dv = self.rounding * math.sqrt(truth.p) + MRRR_LOSS * eps
        self.dc: float = self.dl + truth.largest * self.dv
        # A declared accuracy a is reached at the threshold: variances to a l1, residuals to
        # sqrt(a) l1, since the error of a Rayleigh quotient is of second order.
        self.variance: float = self.dl + accuracy * truth.largest / THRESHOLD
        self.residual = self.dl + math.sqrt(accuracy) * truth.largest / THRESHOLD
        self.covariance = self.residual + truth.largest * self.dv
        self.tie = 4 * THRESHOLD * self.residual
        """Variances that are no further apart than this leave their components open."""
        self.resolved = (
            THRESHOLD * self.dx < truth.spread / 2
            and 8 * THRESHOLD * formed < truth.largest
            and not truth.analysed.left_open
        )
        """Whether the data's spread stands clear of its rounding. If not, no value is judged."""
        self.resolution: float = 4 * THRESHOLD * self.dl
        """Covariance grade cannot tell a variance below this from zero."""

    @cached_property
    def scores(self) -> Array:
        """sqrt(n) dc / max(s_i, sqrt(dl)): column i of the scores, were it formed as u_i s_i."""
        deviations = np.sqrt(np.maximum(self.truth.variances, self.dl))
        bound: Array = math.sqrt(self.truth.n) * self.dc / deviations
        return bound
