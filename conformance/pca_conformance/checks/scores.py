"""Projection. Scores are judged against the implementation's own components, signs and all."""

import math

import numpy as np

from pca_conformance.core.check import check
from pca_conformance.core.measure import Measure, aligned, columns, entries, same, worse
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial


def _size(trial: Trial) -> float:
    return trial.truth.spread * math.sqrt(trial.truth.n)


def _bound(trial: Trial) -> Array:
    """Without its own variances, undoing the whitening of an approximation is as rough as that."""
    loose = trial.claimed_bound / trial.bounds.dl if trial.problem.whiten else 1.0
    return trial.bounds.scores[: trial.judged] * loose


def projection(trial: Trial) -> Measure:
    V = trial["components"][: trial.judged]
    expected = trial.truth.centred @ V.T
    expected += V @ (trial.truth.mean - trial.own_mean)
    subject = "scores x deviations" if trial.problem.whiten else "scores"
    return columns(subject, trial.unwhitened("scores"), expected, _bound(trial), _size(trial))


def held_out_bound(trial: Trial) -> float | Array:
    """dh = dx + eps g |H - mean|; whitening adds |H - mean| dl / l_i for its divisor."""
    if not trial.problem.whiten:
        return trial.held_bound
    relative = trial.claimed_bound / trial.variances[: trial.nonnull]
    return trial.held_bound + trial.held_size * relative


def same_held_scores(trial: Trial, output: str, subject: str) -> Measure:
    got = trial.unwhitened(output)
    expected = trial.unwhitened("held_scores")[: len(got)]
    return same(subject, got, expected, 2 * held_out_bound(trial), trial.held_size)


@check(
    "scores.projection",
    "scores",
    "components",
    causes="Projecting without centring, or signs flipped in the components but not the scores.",
)
def unwhitened_projection(trial: Trial) -> Measure | None:
    """The scores are the centred data times the components.

    |column i of scores - (X - mean) v_i| <= dz_i
    """
    return None if trial.problem.whiten else projection(trial)


@check(
    "scores.covariance",
    "scores",
    causes="Scores that are scaled, uncentred, or taken along the wrong directions.",
)
def covariance(trial: Trial) -> Measure | None:
    """The scores are uncorrelated and have the true variances.

    max |T'T / (n - 1) - diag(l)| <= dc, with the scores T. Under a kernel, where a column is
    K u_i / s_i, entry ij has dc s_i / s_j for the larger s_i.
    """
    if trial.problem.whiten:
        return None
    T = trial.truth.weighted(trial.unwhitened("scores"))
    got = T.T @ T / (trial.truth.n - 1)
    bound: float | Array = trial.bounds.covariance
    if trial.truth.analysed.product_size:
        ratios = np.sqrt(trial.variances[: trial.judged, None] / trial.variances[: trial.judged])
        bound = bound * np.maximum(ratios, ratios.T)
    size = trial.truth.largest
    return entries(
        "covariance of scores", got, np.diag(trial.variances[: trial.judged]), bound, size
    )


def true_scores(trial: Trial, output: str) -> Measure | None:
    truth, bounds = trial.truth, trial.bounds
    k = min(trial.judged, truth.most)
    padded = np.concatenate([[np.inf], truth.variances, [-np.inf]])
    steps = padded[:-1] - padded[1:]
    gaps = np.minimum(steps[:k], steps[1 : k + 1])
    (apart,) = (gaps > bounds.tie).nonzero()
    if not apart.size:
        return None
    # A slice copies nothing, which matters on large data.
    chosen = slice(apart.size) if apart[-1] < apart.size else apart
    got = trial.unwhitened(output)[:, chosen]
    expected = aligned(truth.scores[:, chosen], got)
    bound = _bound(trial)[apart] + _size(trial) * (bounds.residual / gaps[apart] + bounds.dv)
    return columns(output, got, expected, bound, _size(trial))


@check(
    "scores.values",
    "scores",
    causes="Rows in another order, or any fault of the components.",
)
def values(trial: Trial) -> Measure | None:
    """Each column of scores whose variance stands apart is the true one, up to sign.

    |t_i -+ (X - mean) u_i| <= dz_i + s_1 sqrt(n) (dl / gap_i + dv), with the true component u_i
    """
    return true_scores(trial, "scores")


@check(
    "scores.held_out",
    "held_scores",
    causes="transform centres or scales by the rows that it is given, not by the training rows.",
)
def held_out(trial: Trial) -> Measure | None:
    """Unseen rows H are centred by the training mean.

    max |transform(H) - (H - mean) V'| <= dh = dx + eps g |H - mean|. Whitened scores are scaled
    back first, which adds |H - mean| dl / l_i.
    """
    if (V := trial.directions) is None or not trial.answer.keys() & {"components", "scores"}:
        return None
    expected = (trial.held_out - trial.own_mean) @ V[: trial.judged].T
    turn = (trial.slack - 1) * trial.bounds.dc / trial.truth.largest
    got, bound = trial.unwhitened("held_scores"), held_out_bound(trial) + turn * trial.held_size
    if "components" not in trial.answer:
        # The training scores of a null component are rounding, and do not tell its sign.
        null = slice(trial.nonnull, None)
        expected[:, null] = aligned(expected[:, null], got[:, null])
    return entries("scores of unseen rows", got, expected, bound, trial.held_size)


@check(
    "paths.one_row",
    "row_scores",
    "held_scores",
    causes="A special case for one row, or statistics taken over the batch.",
)
def one_row(trial: Trial) -> Measure | None:
    """A row gets the same scores and the same round trip alone as in a batch.

    max |transform(H[:1]) - transform(H)[:1]| <= 2 dh, and likewise after inverse_transform
    """
    scores = same_held_scores(trial, "row_scores", "scores of one row")
    if (
        trial.judged < trial.k
        or {"row_reconstruction", "held_reconstruction"} - trial.answer.keys()
    ):
        return scores
    got, expected = trial["row_reconstruction"], trial["held_reconstruction"][:1]
    bound, size = 2 * trial.held_bound, trial.held_size
    return worse(scores, same("round trip of one row", got, expected, bound, size))


@check(
    "paths.fit_transform",
    "fit_scores",
    "later_scores",
    causes="fit_transform returns U S, but with other signs or whitening than transform, or from "
    "an approximate SVD in which U S is not X V.",
)
def fit_transform(trial: Trial) -> Measure | None:
    """fit_transform(X) equals fit(X) followed by transform(X).

    |column i of fit_transform(X) - transform(X)| <= 2 dz_i on the same model; and where the scores
    of a plain fit pass scores.values, so do these.
    """
    got, expected = trial.unwhitened("fit_scores"), trial.unwhitened("later_scores")
    consistent = columns("fit_transform", got, expected, 2 * _bound(trial), _size(trial))
    if "scores" not in trial.answer or np.array_equal(trial["later_scores"], trial["scores"]):
        return consistent
    plain = true_scores(trial, "scores")
    return worse(
        consistent, true_scores(trial, "fit_scores") if plain and not plain.failed else None
    )
