"""What a comparison shows of one result."""

import math
from typing import Any

import numpy as np

from pca_conformance.comparing.result import Result
from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.comparison import Fault, Side
from pca_conformance.core.measure import aligned
from pca_conformance.core.problem import Array
from pca_conformance.core.text import printable
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.examples import side_by_side

PLOTTED_ROWS = 300
PLOTTED_VARIANCES = 50
_LEADING = 6


def side_of(result: Result) -> Side:
    trial, notes = result.trial, list(result.notes)
    leading = {name: each[(slice(_LEADING),) * each.ndim] for name, each in result.given.items()}
    with np.errstate(all="ignore"):
        variances, source = _variances(trial)
        scores = _aligned_scores(trial)
    step = 1 if trial.conventions.order == "descending" else -1
    own_variances = result.given["variances"][::step] if "variances" in result.given else variances
    if source not in ("", "variances"):
        notes.append(f"Its variances are worked out from its {source.replace('_', ' ')}.")
    return Side(
        name=result.name,
        versions=result.versions,
        conventions=trial.conventions,
        whitened=trial.problem.whiten,
        notes=notes,
        variances=_listed(own_variances[:_LEADING]),
        components=_listed(leading.get("components", np.empty(0))),
        scores=_listed(leading.get("scores", np.empty(0))),
        canonical_variances=_listed(variances[:PLOTTED_VARIANCES]),
        total_variance=trial.truth.total,
        aligned_scores=_listed(scores),
        fault=fault_of(result),
        unjudged=result.unjudged,
    )


def fault_of(result: Result) -> Fault | None:
    """Right digits are -log10(error / size); attainable ones, -log10(threshold bound / size)."""
    if not result.failed:
        return None
    (check, found), *others = result.failed.items()
    sentence, digits, attainable = printable(found.subject), None, None
    if found.got is not None:
        got, expected = side_by_side(found.got, found.expected)
        sentence = f"{sentence}: got {got}, expected {expected}"
        if 0 < found.size < math.inf and found.bound:
            digits, attainable = (
                round(max(0.0, -math.log10(ratio * found.bound / found.size)), 1)
                for ratio in (found.ratio, THRESHOLD)
            )
    return Fault(check, [id for id, _ in others], sentence, digits, attainable, result.advice)


def _listed(values: Array) -> Any:
    """JSON has no NaN."""
    return np.where(np.isfinite(values), values, np.array(None)).tolist()


def _variances(trial: Trial) -> tuple[Array, str]:
    """With divisor n - 1, and the output that they come from."""
    if "variances" in trial.answer:
        offered = "variances" in trial.observation.outputs
        return trial["variances"], "variances" if offered else "deviations"
    if "singular_values" in trial.answer:
        return trial["singular_values"] ** 2 / (trial.truth.n - 1), "singular_values"
    if "ratios" in trial.answer:
        return trial["ratios"] * trial.truth.total, "ratios"
    if "scores" in trial.answer and not trial.problem.whiten:
        return trial["scores"].var(axis=0, ddof=1), "scores"
    return np.empty(0), ""


def _aligned_scores(trial: Trial) -> Array:
    truth = trial.truth
    centred = truth.X[:PLOTTED_ROWS] - truth.mean
    if offered := [name for name in ("scores", "held_scores") if name in trial.answer]:
        scores = trial.unwhitened(offered[0])[:PLOTTED_ROWS, :2]
    elif "components" in trial.answer:
        scores = centred @ trial["components"][:2].T
    else:
        return np.empty(0)
    return aligned(scores, centred[: len(scores)] @ truth.components[: scores.shape[1]].T)
