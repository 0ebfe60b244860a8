"""The usual causes, each with the evidence that it takes to name it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pca_conformance.checks import CHECKS
from pca_conformance.core.facts import Facts
from pca_conformance.core.problem import Problem
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis import evidence
from pca_conformance.features import CONVENTIONS


@dataclass(frozen=True)
class Cause:
    id: str
    advice: str
    symptoms: frozenset[str]
    """The checks that it can make fail."""
    fits: evidence.Evidence
    """Whether a trial, with the first of those checks that it failed, has the cause's signature."""
    workaround: Callable[[Problem], Problem] | None = None
    """A change to the problem after which the failure must be gone."""
    confirmed: Callable[[list[Facts]], bool] = bool
    """What the failures that it fits must show as a whole."""


def _checks(*prefixes: str) -> frozenset[str]:
    return frozenset(id for id in CHECKS if id.startswith(prefixes))


_SPECTRUM = _checks(
    *("variance.values", "variance.ratio", "variance.singular", "components.residual"),
    *("components.subspace", "scores.covariance", "scores.values", "whiten.identity"),
    *("inverse.optimal", "inverse.exact", "choice.fraction", "choice.mle", "model.noise"),
    "data.",
)
_VALUES = frozenset(id for id, check in CHECKS.items() if check.numerical and not check.follow_up)
_OF_CONVENTIONS = [
    Cause(
        advice.cause,
        advice.text,
        _checks(*advice.checks),
        evidence.convention(*advice.also_passes, **{name: value}),
    )
    for name, convention in CONVENTIONS.items()
    for value, advice in convention.advice.items()
]

CAUSES = [
    Cause(
        "quadratic-memory",
        "memory grows with the square of the rows. Pass full_matrices=False to svd ('econ' in "
        "MATLAB), and form no n x n matrix of tall data.",
        frozenset({"run.completes"}),
        evidence.out_of_memory,
    ),
    Cause(
        "transposed",
        "the components are transposed. Transpose them, or declare `vectors`.",
        _VALUES | {"output.shapes"},
        evidence.swapped,
    ),
    Cause(
        "ascending",
        "the order is reversed, as eigh and eig return it. Sort by descending variance before "
        "cutting to k, or declare `order`.",
        _VALUES,
        evidence.reversed_order,
    ),
    *_OF_CONVENTIONS,
    Cause(
        "ratio-of-kept",
        "the ratios are shares of the kept variance. Divide by the total before cutting to k.",
        _checks("variance.ratio"),
        evidence.share_of_kept,
    ),
    Cause(
        "standardised",
        "the columns are scaled to unit variance. If that is meant, declare `standardize`.",
        _VALUES,
        evidence.standardised,
    ),
    Cause(
        "no-centring",
        "the data is not centred. Subtract the column means before the decomposition.",
        _VALUES,
        lambda trial, check: (
            check in _SPECTRUM | {"mean.values"} and evidence.uncentred_fit(trial, check)
        ),
    ),
    Cause(
        "whitening-by-variance",
        "whitening divides by the variance. Divide by its square root.",
        _checks("whiten.", "scores.", "inverse."),
        evidence.whitened_by_variance,
    ),
    Cause(
        "whitened-model",
        "whitening scales the components inside get_covariance and get_precision, so the "
        "variances enter twice. The model must not depend on `whiten`.",
        _checks("model.covariance", "model.precision", "model.likelihood"),
        evidence.model_whitened,
    ),
    Cause(
        "float32-inside",
        "float64 data passes through float32. Keep the input's precision, or declare "
        '`precision = "float32"`.',
        _VALUES,
        evidence.single_precision,
    ),
    Cause(
        "covariance-before-centring",
        "the covariance is formed before centring, so a large mean cancels its digits. "
        "Subtract the mean first.",
        _SPECTRUM
        | _checks("variance.", "whiten.", "scores.held_out", "inverse.", "paths.fit_transform"),
        evidence.cancellation,
        evidence.centred,
        # Cancellation sets in gradually, long before it has taken every digit.
        lambda failures: any(float(each["offset"]) < 1e7 for each in failures),
    ),
    Cause(
        "absolute-epsilon",
        "an absolute epsilon or tolerance is compared with, or added to, a quantity in the "
        "data's units. Make it relative to the largest variance.",
        _VALUES,
        evidence.is_float,
        evidence.rescaled,
    ),
    Cause(
        "unconverged",
        "a randomised or iterative solver stops before it has converged. Iterate until the "
        "residual is at rounding level, or declare `accuracy`.",
        _SPECTRUM | _checks("variance.", "components.", "paths.fit_transform", "inverse."),
        evidence.unconverged,
        confirmed=lambda failures: len(failures) > 1,
    ),
]


def fitting_causes(trial: Trial, symptoms: list[str]) -> frozenset[str]:
    found = set()
    with np.errstate(all="ignore"):
        for cause in CAUSES:
            first = next((id for id in symptoms if id in cause.symptoms), None)
            if first and cause.fits(trial, first):
                found.add(cause.id)
    return frozenset(found)
