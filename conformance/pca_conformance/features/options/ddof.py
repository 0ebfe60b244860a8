"""Variances are divided by n - ddof."""

from typing import Any

from pca_conformance.core.check import FollowUp, paired
from pca_conformance.core.declarations import Conventions, Option, declare
from pca_conformance.core.measure import Measure
from pca_conformance.core.relations import agreement
from pca_conformance.core.trial import Trial


def _divides_by_n(value: int, conventions: Conventions) -> dict[str, Any]:
    return {"divisor": "n", "standardize": "no" if conventions.standardize == "no" else "n"}


declare(
    Option(
        "ddof",
        "`0` for divisor n",
        int | None,
        None,
        {"ddof": 0},
        changes=_divides_by_n,
        suits=lambda conventions: conventions.divisor == "n-1",
    )
)


@paired(
    "relation.divisor",
    FollowUp(lambda problem: problem.changed(ddof=0)),
    causes="ddof reaches the variances but not the whitening or the noise, or the reverse.",
    feature="ddof",
)
def _changes_only_the_divisor(first: Trial, second: Trial) -> Measure | None:
    """Variances under ddof=1 are n / (n - 1) times those under ddof=0.

    The second run is judged with divisor n.
    """
    return agreement(first, second)
