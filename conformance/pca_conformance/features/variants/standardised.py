"""PCA of the correlation matrix: the plain PCA of X / sd."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pca_conformance.core.declarations import Convention, Variant, declare
from pca_conformance.core.difference import Pair, Step, explains
from pca_conformance.core.truth import Analysed
from pca_conformance.features.conventions.divisor import DIVISORS

_DDOF = {"no": None, "n-1": 1, "n": 0}


def standardised(data: Analysed, ddof: int) -> Analysed:
    """Each column over its standard deviation. A constant column has none, and is left."""
    # Taking a row off first leaves a constant column exactly zero.
    Y = replace(data, X=data.X - data.X[0] * data.is_centred).centre()[1]
    squares = np.average(Y**2, axis=0, weights=data.weights) * len(Y)
    deviations = np.sqrt(squares / data.divisor("n-1" if ddof else "n"))
    scaled = data.scaled(1 / np.where(deviations > 0, deviations, 1.0))
    return replace(scaled, undefined=data.undefined or not deviations.all())


declare(
    Variant(
        "standardised",
        lambda problem, conventions: _DDOF[conventions.standardize],
        lambda data, ddof, problem: standardised(data, ddof),
        breaks=frozenset({"relation.rotation", "relation.divisor"}),
        step=40,
    )
)
declare(
    Convention(
        "standardize",
        tuple(_DDOF),
        "The divisor of the scale by which columns are divided. The mean and round trips are in "
        "the data's units; all else describes the scaled data.",
        step=90,  # Inferred last, as it costs a new truth.
        inferred_with=(
            ("divisor",),
            ("vectors", "order"),
            ("scores", "order"),
            ("loadings", "vectors"),
        ),
        witnessed_by=(
            "variance.values",
            "variance.ratio",
            "variance.singular",
            "components.residual",
            "scores.covariance",
            "whiten.scale",
            "scores.values",
            "inverse.optimal",
        ),
    )
)


@explains("standardising", step=10)
def _explain(pair: Pair) -> Iterator[Step]:
    """Columns are in their units, or scaled to unit variance."""
    mine, theirs = pair.values("standardize")
    words = (_words(mine), _words(theirs))
    if (mine == "no") != (theirs == "no"):
        plain, scaled = (
            (pair.names[0], pair.second) if mine == "no" else (pair.names[1], pair.first)
        )
        deviations = f"X.std(axis=0, ddof={_DDOF[scaled.conventions.standardize]})"
        if scaled.truth.has_constant_column:
            deviations = f"np.where(np.ptp(X, axis=0) > 0, {deviations}, 1)"
        step = pair.step("columns are", words, [f"X = X / {deviations}"])
        advice = f"These are two analyses: first fit {plain} again, on this X"
        yield step._replace(sentence=f"{step.sentence}. {advice}")
        return
    code = []
    if mine != theirs:
        factor = f"{DIVISORS[theirs]} / {DIVISORS[mine]}"
        if "variances" in pair.shared:
            code.append(f"variances = variances * {factor}")
        if "scores" in pair.shared and not pair.first.problem.whiten:
            code.append(f"scores = scores * np.sqrt({factor})")
    yield pair.step("columns are", words, code)


def _words(value: str) -> str:
    return "in their units" if value == "no" else f"standardised with divisor {value}"
