"""The signatures of an iteration that stops too early."""

import numpy as np

from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.measure import column_norms
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.mistakes import directions

# A smaller turn has too many other causes.
_LEAST_TURN = 1e-8


def unconverged(trial: Trial, check: str) -> bool:
    return _has_ritz_value(trial) or _leans_to_the_next(trial)


def _leans_to_the_next(trial: Trial) -> bool:
    """The first wrong direction errs along the next eigenvector, whose part fades most slowly.

    After t steps of the power method, the part along eigenvector j is (l_j / l_i)^t.
    """
    if (V := directions(trial)) is None:
        return False
    V = V[: trial.nonnull] / column_norms(V[: trial.nonnull].T)[:, None]
    parts = (V @ trial.truth.components.T) ** 2
    own = parts.diagonal().copy()
    np.fill_diagonal(parts, 0)
    turns = parts.sum(axis=1)
    least = max(_LEAST_TURN, THRESHOLD * trial.bounds.dl / trial.truth.largest) ** 2
    i = next(iter(np.flatnonzero(turns > least)), trial.rank)
    if i + 2 >= trial.rank:
        return False  # There is no other way to err.
    variances = trial.truth.variances
    is_apart = turns[i] * (variances[i] - variances[i + 1]) ** 2 > trial.bounds.tie**2
    return bool(is_apart and own[i] > 0.9 and parts[i, i + 1] > 0.9 * turns[i])


def _has_ritz_value(trial: Trial) -> bool:
    """The first wrong variance is a Ritz value: too low, and about the variance along its vector.

    That vector is no eigenvector, and the shortfall is small unless the next variance is near. No
    Ritz value lies far below the least true variance.
    """
    if not {"components", "variances"} <= trial.answer.keys():
        return False
    truth, slack = trial.truth, THRESHOLD * trial.bounds.dl
    shortfalls = trial.variances - trial["variances"]
    i = int((np.abs(shortfalls) > slack).argmax())
    v, shortfall, variance = trial["components"][i], shortfalls[i], trial.variances[i]
    product = truth.centred.T @ (truth.centred @ v) / (truth.n - 1)
    along = v @ product
    nearness = truth.variances[i + 1 : i + 2].sum() / variance
    return bool(
        slack < shortfall <= 0.4 * nearness**4 * variance
        and trial["variances"].min() >= truth.variances[-1] / 2 - slack
        and abs(v @ v - 1) <= THRESHOLD * trial.bounds.dv
        and 0.02 * shortfall <= variance - along <= 1.5 * shortfall
        and np.linalg.norm(product - along * v) > slack
    )
