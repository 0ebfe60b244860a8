"""Loadings: components that are scaled by their variances, as statisticians print them."""

import math
from collections.abc import Iterator

import numpy as np

from pca_conformance.core.check import check
from pca_conformance.core.declarations import Advice, Answer, Context, Convention, Output, declare
from pca_conformance.core.difference import Pair, Step, explains
from pca_conformance.core.measure import Measure, column_norms, entries, worse, worst_of
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial
from pca_conformance.features.conventions.divisor import variance_factor

_NULL = 1e-12
_WORDS = {
    "unit": "of unit length",
    "deviation": "scaled by the deviation",
    "singular-value": "scaled by the singular value",
    "inverse-deviation": "divided by the deviation",
}

# The checks that scaled components make fail, and those that tell which scale they have.
_MISLED = ("components.", "scores.", "inverse.", "whiten.", "model.")
_OF_THE_LENGTHS = ("variance.loadings", "components.orthonormal")


def _variances(lengths: Array, scale: str, context: Context) -> Array:
    """Those, with divisor n - 1, that loadings of these lengths stand for."""
    n = context.truth.n
    divisor = (
        n - 1 if scale == "singular-value" else variance_factor(context.conventions, context.truth)
    )
    variances: Array = lengths ** (-2 if scale == "inverse-deviation" else 2) / divisor
    return variances


def _undo(answer: Answer, scale: str, context: Context) -> None:
    """Each row L_i is split into a direction L_i / |L_i| and the variance that |L_i| stands for."""
    L = answer.get("components")
    if (
        "loadings" in answer
        or L is None
        or L.ndim != 2
        or not 0 < len(L) <= L.shape[1] == context.truth.p
    ):
        return
    lengths = column_norms(L.T)
    if scale == "inverse-deviation":  # Dividing by a null deviation is left open.
        variances = context.truth.variances[: len(L)]
        lengths[np.isnan(lengths) & (variances < _NULL * variances[0])] = np.inf
    answer["loading_variances"] = _variances(lengths, scale, context)
    V = L / lengths[:, None]
    # A null component has no direction left, so any that completes the others will do.
    null = (lengths == 0) | (lengths == np.inf)
    if null.any() and np.isfinite(V[~null]).all():
        V[null] = np.linalg.svd(np.where(null[:, None], 0, V))[2][len(V) - null.sum() : len(V)]
    answer["components"] = V


declare(
    Output(
        "loadings",
        ("k", "p"),
        "The components, scaled as the convention `loadings` says",
        ("loadings", "loadings_"),
        implies=("components", lambda loadings: loadings),
    )
)
declare(Output("loading_variances", ("k",), "The variances that the loadings' lengths stand for"))
declare(
    Convention(
        "loadings",
        tuple(_WORDS),
        "The length of each component: 1, its standard deviation, its singular value, or one over "
        "its standard deviation.",
        _undo,
        step=45,
        inferred_with=(("vectors", "divisor"), ("vectors", "order")),
        proven_by=("variance.loadings",),
        advice={
            "deviation": Advice(
                "scaled-loadings",
                "the components are scaled by their deviations. Divide by those, or declare "
                '`loadings = "deviation"`.',
                _MISLED,
                also_passes=_OF_THE_LENGTHS,
            ),
            "inverse-deviation": Advice(
                "whitened-components",
                "the components are divided by their deviations. Keep them at unit length and "
                'whiten the scores, or declare `loadings = "inverse-deviation"`.',
                _MISLED,
                also_passes=_OF_THE_LENGTHS,
            ),
        },
    )
)


@check(
    "variance.loadings",
    "loading_variances",
    causes="Loadings are scaled by the variance, or with another divisor.",
)
def _lengths(trial: Trial) -> Measure:
    """The length of each scaled component stands for its variance.

    max |variance that |L_i| stands for - l_i| <= dl + l_1 dv
    """
    got, bound = (
        trial["loading_variances"],
        trial.bounds.variance + trial.truth.largest * trial.bounds.dv,
    )
    return entries("variances of the loadings", got, trial.variances, bound, trial.truth.largest)


@check(
    "components.loadings",
    "components",
    causes="Loadings in another order or with other signs than the components.",
)
def _beside_components(trial: Trial) -> Measure | None:
    """Loadings that come beside the components are those components, scaled by one rule.

    |L_i - c_i v_i| <= c_1 (dv + dl / l_i), where c_i is 1, s_i with any divisor, or the singular
    value. The loadings may be rows or columns, and each may be divided by its column's deviation,
    which makes it a correlation.
    """
    given, V, k = trial.observation.outputs, trial["components"], trial.nonnull
    if (
        not {"components", "loadings"} <= given.keys()
        or trial.conventions.order != "descending"
        or not k
    ):
        return None
    n, deviations = trial.truth.n, np.sqrt(trial.variances[:k])
    scales = [np.ones(k), *(deviations * math.sqrt(factor) for factor in (1, (n - 1) / n, n - 1))]
    bounds = trial.bounds.dv + trial.bounds.variance / trial.variances[:k]
    spreads = column_norms(trial.truth.centred) / math.sqrt(n - 1)
    found = [
        worst_of(
            "loadings",
            L[:k],
            V[:k] * c[:, None],
            column_norms(L[:k].T - V[:k].T * c),
            c[0] * bounds,
            c[0],
        )
        for given_as in (given["loadings"].real, given["loadings"].real.T)
        if given_as.shape == V.shape
        for L in (given_as, np.where(spreads > trial.bounds.dx, given_as, 0) * spreads)
        for c in scales
    ]
    return worse(min(found, key=lambda each: each.ratio, default=None))


@explains("scaling", step=65)
def _explain(pair: Pair) -> Iterator[Step]:
    """Components have unit length, or are loadings that are scaled by their variances."""
    mine, theirs = pair.values("loadings")
    if "components" in pair.shared and {mine, theirs} != {"unit"}:
        axis = int(pair.second.conventions.vectors == "rows")
        lengths = f"np.linalg.norm({{}}, axis={axis}, keepdims=True)".format
        code = f"components = components / {lengths('components')} * {lengths('other_components')}"
        words = [
            f"{_WORDS[scale]} (divisor {divisor})" if "deviation" in scale else _WORDS[scale]
            for scale, divisor in zip((mine, theirs), pair.values("divisor"), strict=True)
        ]
        yield pair.step("components are", (words[0], words[1]), [code])
