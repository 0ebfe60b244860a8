"""Round trips, R = inverse_transform(transform(X)). Undefined if a null component is whitened."""

import math

import numpy as np

from pca_conformance.core.check import check
from pca_conformance.core.measure import Measure, entries, worse, worst_of
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial


def _distance(trial: Trial, expected: Array, bound: float) -> Measure:
    got = trial["reconstruction"]
    error = np.asarray(np.linalg.norm(got - expected))
    size = math.sqrt(trial.truth.n) * trial.truth.spread
    return worst_of("round trip", got, expected, error, bound, size)


def _score_bound(trial: Trial, count: int) -> float:
    return float(np.linalg.norm(trial.bounds.scores[:count]))


@check(
    "inverse.projection",
    "held_reconstruction",
    "components",
    causes="The mean is not added back, or the whitening is not undone by the same factor.",
)
def projection(trial: Trial) -> Measure | None:
    """A round trip projects rows onto the plane through the mean that the components span.

    max |R - mean - (H - mean) V'V| <= 2 dh for unseen rows H, and |R - mean - (X - mean) V'V| <=
    2 |dz| for the training rows.
    """
    if trial.judged < trial.k:
        return None
    V, mean = trial["components"], trial.own_mean
    expected = mean + (trial.held_out - mean) @ V.T @ V
    got, bound = trial["held_reconstruction"], 2 * trial.held_bound
    unseen = entries("round trip of unseen rows", got, expected, bound, trial.held_size)
    if "reconstruction" not in trial.answer:
        return unseen
    expected = mean + (trial.truth.X - mean) @ V.T @ V
    return worse(unseen, _distance(trial, expected, 2 * _score_bound(trial, trial.k)))


@check(
    "inverse.exact",
    "reconstruction",
    causes="The same as for inverse.projection, or components that are not orthonormal.",
)
def exact(trial: Trial) -> Measure | None:
    """With all components kept, a round trip gives the data back.

    |R - X| <= sqrt(n) (dx sqrt(p) + s1 dv) when k = p, and |dz| when n - 1 <= k < p
    """
    n, p = trial.truth.n, trial.truth.p
    if trial.judged < trial.k or trial.k < trial.truth.greatest_rank or trial.is_count_estimated:
        return None
    if trial.k < p and (trial.conventions.accuracy or trial.truth.analysed.weights is not None):
        return None
    square = math.sqrt(n) * (trial.bounds.dx * math.sqrt(p) + trial.truth.spread * trial.bounds.dv)
    bound = square if trial.k == p else _score_bound(trial, trial.truth.greatest_rank)
    return _distance(trial, trial.truth.X, bound)


@check(
    "inverse.optimal",
    "reconstruction",
    causes="Other components are kept than the k leading ones.",
)
def optimal(trial: Trial) -> Measure | None:
    """With fewer components, a round trip loses just the discarded variance (Eckart and Young).

    | |R - X|^2 / (n - 1) - sum(l_i, i > k) | <= min(n, p) dc. Where nothing else shows the
    directions and the cut lies in a clear gap, R is also the true round trip, to 2 |dz| + s_1
    sqrt(n k) (dl / gap + dv).
    """
    truth = trial.truth
    if trial.judged < trial.k or (trial.k >= truth.greatest_rank and not trial.is_count_estimated):
        return None
    lost = np.linalg.norm(truth.weighted(trial["reconstruction"] - truth.X)) ** 2 / (truth.n - 1)
    bound = truth.most * trial.bounds.dc + trial.k * (trial.bounds.variance - trial.bounds.dl)
    found = entries("variance lost", lost, truth.discarded(trial.k), bound, truth.total)
    is_alone = trial.answer.keys().isdisjoint({"components", "scores"})
    return worse(
        found, _true_round_trip(trial) if is_alone and not trial.is_count_estimated else None
    )


def _true_round_trip(trial: Trial) -> Measure | None:
    """The loss alone is of second order in a turn of the subspace, and so would miss small ones."""
    truth, bounds, k = trial.truth, trial.bounds, trial.k
    gap = truth.variances[k - 1] - truth.variances[k]
    if gap <= bounds.tie:
        return None
    V = truth.components[:k]
    turn = truth.spread * math.sqrt(truth.n * k) * (bounds.residual / gap + bounds.dv)
    return _distance(trial, truth.mean + truth.centred @ V.T @ V, 2 * _score_bound(trial, k) + turn)
