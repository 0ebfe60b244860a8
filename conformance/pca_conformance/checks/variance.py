"""The mean and the spectrum. l_i are the true variances, with divisor n - 1."""

import numpy as np

from pca_conformance.core.canonical import flat
from pca_conformance.core.check import check
from pca_conformance.core.measure import HOLDS, Measure, entries, violated, worst_of
from pca_conformance.core.outputs import spectral
from pca_conformance.core.trial import Trial
from pca_conformance.features.conventions.divisor import variance_factor


@check(
    "mean.values",
    "mean",
    causes="No centring, a mean taken in an integer type or in float32, or rows left out.",
)
def mean(trial: Trial) -> Measure:
    """The mean is the mean of the training rows.

    max |mean - sum(x) / n| <= dx
    """
    return entries("mean", trial["mean"], trial.truth.mean, trial.bounds.dx, trial.truth.spread)


@check(
    "variance.values",
    "variances",
    causes="Another divisor, no centring, lost precision, or a solver that has not converged.",
)
def values(trial: Trial) -> Measure:
    """The variances are the k largest eigenvalues of the covariance matrix.

    max |variance_i - l_i| <= dl; standard deviations, if offered, are their roots.
    """
    bound, size = trial.bounds.variance, trial.truth.largest
    found = entries("variances", trial["variances"], trial.variances, bound, size)
    raw = trial.observation.outputs
    if found.failed or "deviations" not in raw or "variances" not in raw:
        return found
    squares, variances = flat(raw["deviations"].real) ** 2, flat(raw["variances"].real)
    shared, factor = (
        min(len(squares), len(variances)),
        variance_factor(trial.conventions, trial.truth),
    )
    both = entries(
        "deviations squared", squares[:shared], variances[:shared], factor * bound, factor * size
    )
    return max(found, both, key=lambda each: each.ratio)


@check(
    "variance.order",
    "variances",
    causes="eigh returns ascending values, and eig or deflation returns them in no order.",
)
def order(trial: Trial) -> Measure | None:
    """The variances descend.

    max (variance_{i+1} - variance_i) <= 2 dl
    """
    got = trial["variances"]
    if trial.k < 2:
        return None
    rises = np.maximum(got[1:] - got[:-1], 0)
    expected = np.sort(got)[::-1]
    return worst_of("variances", got, expected, rises, 2 * trial.bounds.dl, trial.truth.largest)


@check(
    "variance.nonnegative",
    causes="Rounding leaves a null eigenvalue just below zero. Clip eigenvalues at zero.",
)
def nonnegative(trial: Trial) -> Measure | None:
    """No variance, ratio or singular value is negative.

    There is no tolerance: the square root of a negative variance is NaN.
    """
    offered = [name for name in spectral() if name in trial.answer]
    for name in offered:
        # Cumulative ratios are judged as given; their differences are the gate's own.
        cumulative = name == "ratios" and trial.conventions.ratios == "cumulative"
        if (least := min((trial[name].cumsum() if cumulative else trial[name]).tolist())) < 0:
            return violated(f"{name} holds {least:.3g}")
    return HOLDS if offered else None


@check(
    "variance.ratio",
    "ratios",
    causes="Dividing by the kept variance, not the total; percent; singular values not squared.",
)
def ratio(trial: Trial) -> Measure:
    """Each ratio is a variance over the total variance of the data.

    max |ratio_i - l_i / sum(l)| <= 2 dl / l_1
    """
    expected = trial.claimed_variances / trial.truth.total
    bound = 2 * trial.claimed_bound / trial.truth.largest
    return entries("ratios", trial["ratios"], expected, bound, 1.0)


@check(
    "variance.singular",
    "singular_values",
    causes="The singular values of scaled or uncentred data, or of the covariance matrix.",
)
def singular(trial: Trial) -> Measure:
    """The singular values are those of the centred data.

    max |singular_i^2 / (n - 1) - l_i| <= dl
    """
    got, degrees = trial["singular_values"], trial.truth.n - 1
    errors = np.abs(got**2 / degrees - trial.claimed_variances)
    expected = np.sqrt(trial.claimed_variances * degrees)
    bound, size = trial.claimed_bound, trial.truth.largest
    return worst_of("singular_values", got, expected, errors, bound, size)


@check(
    "variance.divisor",
    "variances",
    causes="Dividing by n makes every variance (n - 1) / n of what divisor n - 1 gives. If that "
    "is meant, declare `divisor`.",
)
def divisor(trial: Trial) -> Measure | None:
    """A sum of squares over its variance is the declared divisor.

    |squares_1 / variance_1 - (n - 1)| <= 2 (n - 1) dl / l_1, where squares_1 is the first singular
    value squared, or else the sum of the first scores squared.
    """
    if "singular_values" in trial.answer:
        squares, slack = trial["singular_values"][0] ** 2, trial.bounds.dl
    elif "scores" in trial.answer and not trial.problem.whiten:
        first = trial.truth.weighted(trial["scores"][:, :1])
        squares, slack = (first**2).sum(), trial.bounds.variance
    else:
        return None
    expected = (trial.truth.n - 1) / variance_factor(trial.conventions, trial.truth)
    got = squares / trial["variances"][0] / (trial.truth.n - 1) * expected
    return entries("divisor", got, expected, 2 * expected * slack / trial.truth.largest, expected)
