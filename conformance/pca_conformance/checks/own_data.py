"""The user's own data: whatever it determines must be right to 1%, at either grade."""

import math

import numpy as np

from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.check import check
from pca_conformance.core.determined import TOLERANCE
from pca_conformance.core.measure import (
    Measure,
    aligned,
    column_norms,
    differences,
    worse,
    worst_of,
)
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial

_BOUND = TOLERANCE / THRESHOLD
_CAUSES = (
    "Forming the covariance squares the ratio of the largest to the smallest deviation, and a "
    "sum in float32 loses digits on many rows. Use an SVD of the centred data in float64, or "
    "bring the columns to like units."
)


@check("data.variances", causes=_CAUSES, own_data=True)
def variances(trial: Trial) -> Measure | None:
    """On your data, each variance that the data determines is right to 1%.

    |variance_i - l_i| <= 0.01 l_i + a l_1, with the declared accuracy a. Ratios and squared
    singular values are held to the same share.
    """
    truth, k = trial.truth, trial.determined_count
    true = truth.variances[:k]
    allowance = _BOUND + trial.conventions.accuracy * truth.largest / true / THRESHOLD
    found = []
    for output, expected, power in (
        ("variances", true, 1),
        ("ratios", true / truth.total, 1),
        ("singular_values", np.sqrt(true * (truth.n - 1)), 2),
    ):
        if output in trial.answer:
            got, bound = trial[output][:k], allowance
            if output == "ratios" and trial.conventions.ratios == "cumulative":
                bound = allowance + trial.bounds.rounding / expected  # They are differences.
            errors = np.abs((got / expected) ** power - 1)
            found.append(worst_of(output, got, expected, errors, bound, 1.0))
    return worse(*found)


@check("data.components", "components", causes=_CAUSES, own_data=True)
def components(trial: Trial) -> Measure | None:
    """On your data, each direction that the data determines is right to 1%.

    |v_i - u| <= 0.01, where u is the nearest unit vector in the span of the true components that
    the data does not tell from the i-th.
    """
    if trial.conventions.accuracy or not (k := trial.determined_count):
        return None
    V, true = trial["components"][:k], trial.truth.components
    expected = _unit_rows(V @ true.T * ~trial.determined.apart(k)) @ true
    return worst_of("components", V, expected, column_norms((V - expected).T), _BOUND, 1.0)


@check("data.scores", "scores", causes=_CAUSES, own_data=True)
def scores(trial: Trial) -> Measure | None:
    """On your data, each score that the data determines is right to 1%, in every row.

    |z_i - t_i| <= 0.01 |t_i| for each column, in the 2-norm and in the largest entry. t_i holds
    the true scores, with the sign and, within a tie, the direction that are nearest.
    """
    if trial.conventions.accuracy or not trial.determined_count:
        return None
    offered = [name for name in ("scores", "fit_scores") if name in trial.answer]
    return worse(*(_score_error(trial, name) for name in offered))


def _score_error(trial: Trial, output: str) -> Measure:
    truth, k = trial.truth, trial.determined_count
    got, true = trial[output][:, :k], truth.scores
    together = ~trial.determined.apart(k)
    expected = aligned(true[:, :k], got)
    (tied,) = (together.sum(axis=1) > 1).nonzero()
    if tied.size:
        (span,) = together[tied].any(axis=0).nonzero()
        # A floor keeps a null component, whose scores are rounding, from drawing the direction.
        weights = np.maximum(truth.variances[span], truth.variances[tied, None] / 2)
        turn = got[:, tied].T @ true[:, span] / weights * together[np.ix_(tied, span)]
        expected[:, tied] = true[:, span] @ _unit_rows(turn).T
    deviations = trial.determined.deviations[:k]
    if trial.problem.whiten:
        expected /= deviations
    norms = (1.0 if trial.problem.whiten else deviations) * math.sqrt(truth.n - 1)
    row_weights, squares, peaks = truth.analysed.weights, np.zeros(k), np.zeros(k)
    for rows, block in differences(got, expected):
        peaks = np.maximum(peaks, _peak(block))
        squares += (block**2).sum(axis=0) if row_weights is None else row_weights[rows] @ block**2
    errors = np.maximum(np.sqrt(squares) / norms, peaks / _peak(expected))
    return worst_of(output, got, expected, errors, _BOUND, 1.0)


def _peak(columns: Array) -> Array:
    peaks: Array = np.maximum(columns.max(axis=0), -columns.min(axis=0))
    return peaks


def _unit_rows(rows: Array) -> Array:
    """A row of zeros becomes NaN, which never passes."""
    unit: Array = rows / column_norms(rows.T)[:, None]
    return unit
