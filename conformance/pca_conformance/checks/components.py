"""The directions. Signs, and the basis of a tied or null space, are left open."""

import numpy as np

from pca_conformance.core.bounds import Bounds
from pca_conformance.core.check import check
from pca_conformance.core.measure import Measure, aligned, column_norms, entries, worst_of
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial


@check(
    "components.orthonormal",
    "components",
    causes="Loadings scaled by the deviations; eig on tied values; X'u / s for a tiny s, which "
    "needs a QR step; deflation without reorthogonalising.",
)
def orthonormal(trial: Trial) -> Measure:
    """The components have unit length and are mutually orthogonal.

    max |V V' - I| <= dv
    """
    return orthonormality(trial["components"], trial.bounds.dv)


def orthonormality(V: Array, bound: float) -> Measure:
    return entries("components @ components.T", V @ V.T, np.eye(len(V)), bound, 1.0)


@check(
    "components.residual",
    "components",
    causes="Components in another order than the variances, transposed, taken from other data "
    "than was given, or not converged.",
)
def residual(trial: Trial) -> Measure:
    """Component i is an eigenvector of the covariance matrix C for its i-th largest eigenvalue.

    max |C v_i - l_i v_i| <= dl, with C applied through the data itself
    """
    truth, V = trial.truth, trial["components"]
    errors = column_norms(truth.times_covariance(V).T - V.T * trial.variances)
    return _worst_component(V, truth.components, errors, trial.bounds.residual, truth.largest)


@check(
    "components.subspace",
    "components",
    causes="The same as for components.residual.",
)
def subspace(trial: Trial) -> Measure:
    """Each component equals the true one up to sign, or lies in the span of those tied with it.

    |part of v_i outside its cluster| <= dl / gap_i + dv (Davis and Kahan). The cluster holds the
    eigenvalues too near to l_i for this to say anything; gap_i is the distance to the rest.
    """
    return subspace_distance(trial["components"], trial.truth.components, trial.bounds)


def subspace_distance(V: Array, eigenvectors: Array, bounds: Bounds) -> Measure:
    variances = bounds.truth.variances
    coordinates = V @ eigenvectors.T
    given = len(eigenvectors)
    # One more column stands for all that the given eigenvectors leave out.
    distances = np.abs(variances[: len(V), None] - variances[: given + 1])
    apart = distances > bounds.tie
    outside = column_norms((coordinates * apart[:, :given]).T)
    if given < len(variances):
        beyond = column_norms((V - coordinates @ eigenvectors).T)
        outside = np.hypot(outside, beyond * apart[:, given])
    gaps = distances.min(axis=1, where=apart, initial=np.inf)
    size = 1.0 if np.count_nonzero(apart) or len(variances) == 1 else 0.0
    return _worst_component(V, eigenvectors, outside, bounds.residual / gaps + bounds.dv, size)


def _worst_component(
    V: Array, eigenvectors: Array, errors: Array, bound: float | Array, size: float
) -> Measure:
    """A failure shows the true components with the signs that are nearest."""
    found = worst_of("components", V, eigenvectors, errors, bound, size)
    if not found.failed:
        return found
    shared = min(len(V), len(eigenvectors))
    return found._replace(expected=aligned(eigenvectors[:shared].T, V[:shared].T).T)
