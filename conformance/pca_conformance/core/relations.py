"""What the checks of a run against a follow-up run share."""

from typing import Any

from pca_conformance.core.measure import HOLDS, Measure, entries
from pca_conformance.core.trial import Trial

PLAIN: tuple[tuple[str, tuple[Any, ...]], ...] = (
    ("dtypes", ("float64",)),
    ("offsets", (1.0, 0.0)),
    ("scales", (1.0,)),
)
"""Limits on a first run's recipe, so that the follow-up is the only difficulty."""


def agreement(first: Trial, second: Trial, rescaled: bool = False) -> Measure | None:
    """max |variances of the second - c x variances of the first| <= the sum of their dl.

    c is 1; or, if `rescaled`, the factor by which the true variances change.
    """
    shared = min(first.k, second.k)
    if "variances" not in first.answer or "variances" not in second.answer:
        return HOLDS if shared else None
    factor = second.truth.total / first.truth.total if rescaled else 1.0
    bound = second.bounds.variance + factor * first.bounds.variance
    got, expected = second["variances"][:shared], factor * first["variances"][:shared]
    return entries("variances of the second run", got, expected, bound, second.truth.largest)
