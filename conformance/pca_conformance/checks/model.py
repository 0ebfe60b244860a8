"""Probabilistic PCA (Tipping and Bishop): M = V' max(L - noise, 0) V + noise I.

M is built from the implementation's own components, variances and noise, so that a fault in those
is reported once, where it arises.
"""

import math
from functools import lru_cache

import numpy as np

from pca_conformance.core.check import check
from pca_conformance.core.measure import Measure, entries, worse
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial
from pca_conformance.features.conventions.divisor import variance_factor


def _noise_counts(trial: Trial) -> set[int]:
    return {max(dimensions - trial.k, 1) for dimensions in (trial.truth.most, trial.truth.p)}


def _discarded(trial: Trial) -> float:
    kept_too_little = trial.variances.sum() - trial.claimed_variances.sum()
    return trial.truth.discarded(trial.k) + float(kept_too_little)


@lru_cache(maxsize=1)
def _model(trial: Trial) -> Array | None:
    if trial.conventions.covariance == "sample":
        return trial.truth.times_covariance(np.eye(trial.truth.p))
    if "noise_variance" in trial.answer:
        noise = float(trial["noise_variance"])
    elif trial.truth.most == trial.truth.p:
        noise = _discarded(trial) / max(_noise_counts(trial))
    else:
        return None
    if (V := trial.directions) is None:
        return None
    signal = np.maximum(trial.own_variances - noise, 0)
    model: Array = (V.T * signal) @ V + noise * np.eye(trial.truth.p)
    return model


@lru_cache(maxsize=1)
def _eigensystem(trial: Trial) -> tuple[Array, Array] | None:
    """Of M, unless it is singular."""
    model = None if trial.singular else _model(trial)
    if model is None or not np.isfinite(model).all():
        return None
    values, vectors = np.linalg.eigh(model)
    return (values, vectors) if values[0] > trial.bounds.resolution / 2 else None


@check(
    "model.noise",
    "noise_variance",
    causes="The sum or the largest of the discarded variances, or a slice that is off by one.",
)
def noise(trial: Trial) -> Measure:
    """The noise variance is the mean of the discarded variances.

    |noise - sum(l_i, i > k) / (r - k)| <= dl r / (r - k). On wide data both r = p (Bishop) and
    r = n (scikit-learn) are right.
    """
    got, discarded, size = trial["noise_variance"], _discarded(trial), trial.truth.largest
    each = trial.bounds.variance
    candidates = [
        entries("noise_variance", got, discarded / count, each * (1 + trial.k / count), size)
        for count in sorted(_noise_counts(trial))
    ]
    return min(candidates, key=lambda measure: measure.ratio)


@check(
    "model.covariance",
    "covariance",
    causes="The noise is not taken off the variances or not added to the diagonal, or whitening "
    "is applied to the model.",
)
def covariance(trial: Trial) -> Measure | None:
    """The model's covariance follows from its components, variances and noise, whitened or not.

    max |covariance - M| <= 2 dl, where M = V' max(L - noise, 0) V + noise I, or the data's
    covariance under covariance = "sample"
    """
    if (model := _model(trial)) is None:
        return None
    bound, size = 2 * trial.slack * trial.claimed_bound, trial.truth.largest
    return entries("covariance", trial["covariance"], model, bound, size)


@check(
    "model.precision",
    "precision",
    causes="A slip in the matrix inversion lemma, a ridge, or any fault of the covariance.",
)
def precision(trial: Trial) -> Measure | None:
    """The precision is the inverse of the model's covariance, unless that is singular.

    max |precision - inv(M)| <= 2 (dl / m + dv) / m, with m the least eigenvalue of M
    """
    if (system := _eigensystem(trial)) is None:
        return None
    values, vectors = system
    bound = 2 * (trial.slack * trial.claimed_bound / values[0] + trial.bounds.dv) / values[0]
    expected = (vectors / values) @ vectors.T
    return entries("precision", trial["precision"], expected, bound, 1 / values[0])


@check(
    "model.likelihood",
    "log_likelihoods",
    causes="A missing constant or factor 1/2, k for p, det overflowing where slogdet would not, "
    "or a sum where score takes the mean.",
)
def likelihood(trial: Trial) -> Measure | None:
    """score_samples is each row's Gaussian log density under the model, and score their mean.

    The density is -(q + log det M + p log 2 pi) / 2 with q = d' inv(M) d and d = h - mean. The
    bound is (|d|^2 / m + p) (dl / m + dv) + |d| dh / m + eps g (sum |log m_i| + 2 p), with the
    eigenvalues m_i of M, the least of them m, and |d| taken over all unseen rows.
    """
    if (system := _eigensystem(trial)) is None:
        return None
    (values, vectors), p = system, trial.truth.p
    # A density cannot be converted to another divisor, so the model is converted back.
    factor = variance_factor(trial.conventions, trial.truth)
    values = values * factor
    distances = (((trial.held_out - trial.own_mean) @ vectors) ** 2 / values).sum(axis=1)
    logs = np.log(values)
    expected = -(distances + logs.sum() + p * math.log(2 * math.pi)) / 2
    reach, least = trial.held_size, float(values[0])
    relative = factor * trial.slack * trial.claimed_bound / least + trial.bounds.dv
    bound = (reach**2 / least + p) * relative + reach * trial.held_bound / least
    bound += trial.bounds.rounding * (float(np.abs(logs).sum()) + 2 * p)
    size = float(distances.max()) + p
    each = entries("score_samples", trial["log_likelihoods"], expected, bound, size)
    if "mean_log_likelihood" not in trial.answer:
        return each
    return worse(each, entries("score", trial["mean_log_likelihood"], expected.mean(), bound, size))
