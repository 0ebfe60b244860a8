"""Wrong formulas that a known deviation can predict. An answer that fits none is a new fault."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.check import Check
from pca_conformance.core.trial import Trial

# The library's own route to an inverse may lose this many roundings times the condition number.
_INVERSE_ROUNDINGS = 1e4


def covariance_before_centring(check: Check, trial: Trial) -> bool:
    """C = X'X / (n - 1) - m m' n / (n - 1), which is off by eps g |m|^2.

    Where that reaches the largest variance, no digit is left and any answer fits.
    """
    error = trial.bounds.rounding * trial.truth.distance**2
    if THRESHOLD * error >= trial.truth.largest / 4:
        return True
    found = check.measured(trial.widened(error))
    return not (found and found.failed)


def whitened_model(check: Check, trial: Trial) -> bool:
    """The model is M = V' L max(L - noise, 0) V + noise I: the variances enter twice."""
    if not {"components", "variances"} <= trial.answer.keys():
        return False
    V, variances, p = trial["components"], trial["variances"], trial.truth.p
    noise = float(trial.answer.get("noise_variance", 0.0))
    signal = variances * np.maximum(variances - noise, 0)
    model = (V.T * signal) @ V + noise * np.eye(p)
    tolerance = _INVERSE_ROUNDINGS * trial.bounds.eps
    if check.id == "model.covariance":
        return _near(trial["covariance"], model, tolerance)
    values, vectors = np.linalg.eigh(model)
    tolerance *= values[-1] / values[0] if values[0] > 0 else math.inf
    if tolerance >= 1:
        return True  # That model is singular to working precision.
    if check.id == "model.precision":
        return _near(trial["precision"], (vectors / values) @ vectors.T, tolerance)
    distances = (((trial.held_out - trial.own_mean) @ vectors) ** 2 / values).sum(axis=1)
    logs = np.log(2 * math.pi * values)
    expected = -(distances + logs.sum()) / 2
    got = np.append(
        trial["log_likelihoods"], trial.answer.get("mean_log_likelihood", expected.mean())
    )
    allowed = (tolerance + THRESHOLD * trial.held_bound / trial.held_size) * (
        distances.max() + np.abs(logs).sum()
    )
    return bool(np.abs(got - np.append(expected, expected.mean())).max() <= allowed)


def mean_lost_in_round_trip(check: Check, trial: Trial) -> bool:
    """The round trip is H V'V, which lacks what of the mean lies outside the span of V."""
    if "components" not in trial.answer:
        return False
    V = trial["components"]
    lost = trial.own_mean - trial.own_mean @ V.T @ V
    seen = trial.observation
    mended = {name: seen.outputs[name] + lost for name in seen.outputs if "reconstruction" in name}
    given = replace(seen, outputs=seen.outputs | mended)
    found = check.measured(Trial(trial.problem, given, trial.truth, trial.conventions))
    return not (found and found.failed)


def _near(got: np.ndarray, expected: np.ndarray, share: float) -> bool:
    return bool(np.abs(got - expected).max() <= share * np.abs(expected).max())


PREDICTIONS: dict[str, Callable[[Check, Trial], bool]] = {
    "covariance-before-centring": covariance_before_centring,
    "mean-lost-in-round-trip": mean_lost_in_round_trip,
    "whitened-model": whitened_model,
}
