"""Whitening divides each score by its standard deviation, after projection."""

import numpy as np

from pca_conformance.checks.scores import projection
from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.check import check
from pca_conformance.core.measure import Measure, entries
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial


@check(
    "whiten.identity",
    "scores",
    causes="Dividing by the variance or the singular value, another divisor, or an epsilon added "
    "to the variance.",
    feature="whiten",
)
def identity(trial: Trial) -> Measure | None:
    """Whitened scores have the identity as covariance.

    |(Z'Z / (n - 1) - I)_ij| <= dc / sqrt(l_i l_j), over the components that are not null
    """
    if not trial.problem.whiten:
        return None
    kept = int(np.count_nonzero(trial.variances > 4 * THRESHOLD * trial.bounds.variance))
    Z = trial.truth.weighted(trial["scores"][:, :kept])
    return whiteness(Z, trial.variances[:kept], trial.bounds.covariance)


def whiteness(Z: Array, variances: Array, bound: float) -> Measure:
    deviations = np.sqrt(variances)
    got = Z.T @ Z / (len(Z) - 1)
    bounds = bound / np.outer(deviations, deviations)
    return entries("covariance of whitened scores", got, np.eye(len(got)), bounds, 1.0)


@check(
    "whiten.scale",
    "scores",
    "components",
    causes="The same as for whiten.identity, or ZCA whitening, which rotates the scores back.",
    feature="whiten",
)
def scale(trial: Trial) -> Measure | None:
    """Whitened scores are the projections over the square roots of the reported variances.

    |sqrt(variance_i) z_i - (X - mean) v_i| <= dz_i
    """
    return projection(trial) if trial.problem.whiten else None
