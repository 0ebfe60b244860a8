"""Judge a printed result at its printed digits: take the nearest to the truth that they allow."""

import numpy as np

from pca_conformance.core.canonical import canonical
from pca_conformance.core.declarations import Answer, Context
from pca_conformance.core.measure import aligned
from pca_conformance.core.outputs import component_count
from pca_conformance.core.problem import Array
from pca_conformance.core.truth import Truth

PRINTABLE = frozenset(
    {"components", "loadings", "scores", "mean", "variances", "deviations", "ratios"}
    | {"singular_values", "component_count"}
)
"""The outputs that can be judged so."""
_MOST_DIGITS = 14
_LEAST_DIGITS = 2
_SAMPLE_ROWS = 200
# Undoing a convention mixes entries. Random roundings show how far, with this much to spare.
_DRAWS, _MARGIN = 24, 1.5
_TIE = 1e-9


def printed_rounding(values: Array) -> Array | None:
    """Half a unit of each entry's last digit, if all end early: after some decimals, or after
    some significant digits. R gives each column its own decimals.
    """
    if values.dtype != np.float64 or not np.isfinite(values).all():
        return None
    whole = _half_units(values, values.ravel()[:: max(values.size // 2000, 1)])
    if whole is None or values.ndim != 2 or len(values) < 3:
        return whole
    halves = [_half_units(column, column[:_SAMPLE_ROWS]) for column in values.T]
    by_column = np.array([np.zeros(len(values)) if each is None else each for each in halves]).T
    return np.clip(by_column, whole, 100 * whole)


def _half_units(values: Array, sample: Array) -> Array | None:
    texts = [np.format_float_scientific(each, trim="-") for each in np.abs(sample) if each]
    pairs = [
        (len(text.partition("e")[0].replace(".", "")), int(text.partition("e")[2]))
        for text in texts
    ]
    digits = max((count for count, _ in pairs), default=0)
    if not _LEAST_DIGITS <= digits <= _MOST_DIGITS:
        return None
    last_place = min(exponent - count + 1 for count, exponent in pairs)
    with np.errstate(divide="ignore"):
        places = np.maximum(np.floor(np.log10(np.abs(values))) - digits + 1, last_place)
    halves: Array = 10.0**places / 2
    return halves


def within_rounding(outputs: Answer, rounding: Answer, context: Context) -> Answer:
    """The canonical answer, each entry moved towards the truth by what rounding can explain."""
    answer, rng = canonical(outputs, context), np.random.default_rng(0)
    exact = _exact(answer, context)
    reach = {name: np.zeros(value.shape) for name, value in exact.items()}
    for _ in range(_DRAWS if exact else 0):
        moved = {
            name: outputs[name] + half * rng.choice((-1, 1), half.shape)
            for name, half in rounding.items()
        }
        other = canonical(outputs | moved, context)
        for name in exact:
            reach[name] = np.fmax(reach[name], _MARGIN * np.abs(other[name] - answer[name]))
    return answer | {
        name: np.clip(value, answer[name] - reach[name], answer[name] + reach[name])
        for name, value in exact.items()
    }


def _exact(answer: Answer, context: Context) -> Answer:
    """The true outputs with the answer's signs, as far as the answer has their shapes."""
    truth, k = context.truth, component_count(answer) or 0
    if not 1 <= k <= truth.p or not all(np.isfinite(each).all() for each in answer.values()):
        return {}
    variances = truth.variances[:k]
    exact = {"mean": truth.mean, "ratios": variances / truth.total}
    exact |= {"variances": variances, "loading_variances": variances}
    exact["singular_values"] = np.sqrt(variances * (truth.n - 1))
    V = truth.components[:k]
    if has_own := "components" in answer and answer["components"].shape == (k, truth.p):
        V = exact["components"] = _nearest_components(answer["components"], truth)
    held = context.problem.held_out
    for name in answer.keys() & {"scores", "held_scores"} if len(V) == k else ():
        rows = (
            truth.centred
            if name == "scores"
            else (truth.analysed.rows or np.asarray)(held) - truth.mean
        )
        scores = rows @ V.T / (np.sqrt(variances) if context.problem.whiten else 1)
        if scores.shape == answer[name].shape:
            scores = np.where(np.isfinite(scores), scores, answer[name])
            exact[name] = scores if has_own else aligned(scores, answer[name])
    return {
        name: exact[name]
        for name in exact.keys() & answer.keys()
        if exact[name].shape == answer[name].shape
    }


def _nearest_components(V: Array, truth: Truth) -> Array:
    """Each within its own tie, or for a null variance anywhere outside the span of the data."""
    rank = np.count_nonzero(truth.variances > _TIE**2 * truth.largest)
    span, variances = truth.components[:rank], truth.variances[:rank]
    tied = np.abs(variances[: len(V), None] - variances) <= _TIE * variances
    leading = nearest_orthonormal(V[:rank] @ span.T * tied) @ span
    null = V[rank:] - V[rank:] @ span.T @ span
    return np.vstack([leading, nearest_orthonormal(null)])


def nearest_orthonormal(rows: Array) -> Array:
    """U V', where U S V' is the SVD of the rows."""
    U, _, Vt = np.linalg.svd(rows, full_matrices=False)
    nearest: Array = U @ Vt
    return nearest
