"""The signatures of an output that holds a near relative of what it should."""

from collections.abc import Callable, Iterable

import numpy as np

from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.evidence import Evidence

_SAME, _DISTINCT = 1e-6, 0.01


def _holds_one_of(output: str, relatives: Callable[[Trial], Iterable[Array]]) -> Evidence:
    def fits(trial: Trial, check: str) -> bool:
        if output not in trial.answer or not trial.nonnull:
            return False
        size = trial.truth.p if output == "mean" else trial.nonnull
        got = trial[output][:size]
        if output != "mean" and not np.ptp(got) > _DISTINCT * np.abs(got).max():
            return False  # One value alone can equal a relative of itself by chance.
        return any(np.allclose(got, each[:size], rtol=_SAME, atol=0) for each in relatives(trial))

    return fits


def _divisors(trial: Trial) -> tuple[int, ...]:
    return trial.truth.n - 1, trial.truth.n, 1


def _squares(trial: Trial) -> Array:
    return trial.truth.variances * (trial.truth.n - 1)


def _wrong_means(trial: Trial) -> list[Array]:
    mean, n = trial.truth.mean, trial.truth.n
    overall = [np.full(len(mean), mean.mean())] if len(mean) > 1 else []
    return [mean * n, mean / n, mean * n / (n - 1), *overall] if n < 1 / _SAME**0.5 else []


# The variances have been brought to divisor n - 1 from whichever was inferred.
roots_for_variances = _holds_one_of(
    "variances",
    lambda trial: (
        np.sqrt(_squares(trial) / inner) * outer / (trial.truth.n - 1)
        for inner in _divisors(trial)
        for outer in _divisors(trial)
    ),
)
squares_for_variances = _holds_one_of(
    "variances",
    lambda trial: (
        (_squares(trial) / inner) ** 2 * outer / (trial.truth.n - 1)
        for inner in _divisors(trial)
        for outer in _divisors(trial)
    ),
)
ratios_for_variances = _holds_one_of(
    "variances",
    lambda trial: (trial.truth.variances / trial.truth.total * each for each in (1, 100)),
)
divided_by_columns = _holds_one_of(
    "variances",
    lambda trial: (
        _squares(trial) / each
        for each in (trial.truth.p, trial.truth.p - 1)
        if each not in _divisors(trial)
    ),
)
variances_for_singular_values = _holds_one_of(
    "singular_values", lambda trial: (_squares(trial) / each for each in _divisors(trial))
)
ratios_of_roots = _holds_one_of(
    "ratios",
    lambda trial: (
        np.sqrt(each) / np.sqrt(each).sum() for each in (trial.truth.variances, trial.variances)
    ),
)
wrong_mean = _holds_one_of("mean", _wrong_means)
