"""An output that holds a near relative of what it should."""

from collections.abc import Callable, Iterable

import numpy as np

from pca_conformance.core.outputs import spectral
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.cause import VALUES, Cause, check_ids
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


def _has_one_factor(got: Array, like: Array) -> bool:
    factors = got / like
    is_telling = len(like) > 1 and np.ptp(like) > _DISTINCT * like.max()
    return bool(is_telling and np.ptp(factors) < _SAME * factors[0])


def _variances_go_with(power: float) -> Evidence:
    """got_i = c l_i^power for any one c, since the divisor may be wrong as well."""
    return lambda trial, check: (
        "variances" in trial.answer
        and _has_one_factor(
            trial["variances"][: trial.nonnull], trial.variances[: trial.nonnull] ** power
        )
    )


def off_by_one_factor(trial: Trial, check: str) -> bool:
    """Of the variances; or else of the scores, which are the right ones but for that."""
    true = trial.variances[: trial.nonnull]
    if check.startswith("variance.") and "variances" in trial.answer:
        got = trial["variances"][: trial.nonnull]
    elif check.startswith("scores.") and "scores" in trial.answer and not trial.problem.whiten:
        got = trial["scores"][:, : trial.nonnull].var(axis=0, ddof=1)
    else:
        return False
    return _has_one_factor(got, true) and abs(got[0] / true[0] - 1) > _DISTINCT


roots_for_variances, squares_for_variances = _variances_go_with(0.5), _variances_go_with(2)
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


OF_MISLABELLING = [
    Cause(
        "roots-for-variances",
        "singular values or deviations are reported as the variances. Square the singular values "
        "of the centred data, and divide by n - 1.",
        check_ids("variance.", "whiten.", "model."),
        roots_for_variances,
    ),
    Cause(
        "squares-for-variances",
        "the eigenvalues are squared. Those of the covariance matrix are the variances already.",
        check_ids("variance.", "whiten.", "model."),
        squares_for_variances,
    ),
    Cause(
        "ratios-for-variances",
        "shares of the total are reported as the variances. Report the eigenvalues themselves.",
        check_ids("variance.", "whiten.", "model."),
        ratios_for_variances,
    ),
    Cause(
        "divisor-p",
        "sums of squares are divided by the number of variables. Divide by the number of "
        "samples, less one.",
        check_ids("variance.", "whiten.", "model."),
        divided_by_columns,
    ),
    Cause(
        "variances-for-singular-values",
        "the eigenvalues are reported as singular values. Take sqrt((n - 1) x variance).",
        check_ids("variance.singular", "variance.divisor"),
        variances_for_singular_values,
    ),
    Cause(
        "one-total",
        "one number stands for the variances or the ratios, such as their sum. Give one for each "
        "component.",
        check_ids("output.shapes"),
        lambda trial, check: any(
            name in spectral() and got == (1,) for name, (got, _) in trial.misshapen.items()
        ),
        contained=True,
    ),
    Cause(
        "ratio-of-roots",
        "the ratios are shares of the singular values. Take shares of their squares.",
        check_ids("variance.ratio"),
        ratios_of_roots,
    ),
    Cause(
        "wrong-mean",
        "the mean is a sum with the wrong divisor, or is taken over the whole matrix. Use "
        "X.mean(axis=0).",
        VALUES,
        lambda trial, check: check == "mean.values" and wrong_mean(trial, check),
    ),
]
