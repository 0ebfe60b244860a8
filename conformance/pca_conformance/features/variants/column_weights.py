"""Weights of columns: the plain PCA of X sqrt(c)."""

import numpy as np

from pca_conformance.core.declarations import (
    Advice,
    Answer,
    Context,
    Convention,
    Conventions,
    Option,
    Variant,
    declare,
)
from pca_conformance.core.problem import Array, Problem
from pca_conformance.core.truth import Analysed

# Each is repeated along the columns. Counterexamples hold the names, so a pattern never changes.
_PATTERNS: dict[str, tuple[float, ...]] = {
    "uneven": (2.5, 0.37, 1.2, 4.75, 0.6),
    "whole numbers": (3, 1, 2, 5),
    "all equal": (0.25,),
}
_MEANINGS = {
    "metric-orthonormal": "multiply the variances, and the components are orthonormal",
    "metric": "multiply the variances, and the components are in the data's units",
    "factors": "multiply the data, and the components are orthonormal",
}


def _weights_of(problem: Problem) -> Array:
    return np.resize(_PATTERNS[problem.options["feature_weight"]], problem.X.shape[1])


def _setting(problem: Problem, conventions: Conventions) -> tuple[str, float] | None:
    """The pattern, and the power of a weight by which its column is multiplied."""
    pattern = problem.options.get("feature_weight")
    return (pattern, 1.0 if conventions.column_weights == "factors" else 0.5) if pattern else None


def _weighted(data: Analysed, setting: tuple[str, float], problem: Problem) -> Analysed:
    return data.scaled(_weights_of(problem) ** setting[1])


def _undo(answer: Answer, value: str, context: Context) -> None:
    """In the data's units a component is v / sqrt(c)."""
    V, problem = answer.get("components"), context.problem
    is_weighted = value == "metric" and problem.options.get("feature_weight")
    if is_weighted and V is not None and V.shape[1:] == problem.X.shape[1:]:
        answer["components"] = V * np.sqrt(_weights_of(problem))


# A sign rule may go by the components in either units.
declare(Variant("column-weighted", _setting, _weighted, frozenset({"signs.rule"}), step=50))
declare(
    Option(
        "feature_weight",
        "a positive weight for each column",
        str | None,
        None,
        {"feature_weight": "uneven"},
        aliases=("feature_weights", "column_weight", "column_weights", "variable_weights", "col_w"),
        values=tuple(_PATTERNS),
        expand=lambda value, problem: {"feature_weight": _weights_of(problem).tolist()},
        fields={"feature_weight": list[float] | None},
        of_fit=True,
    )
)
declare(
    Convention(
        "column_weights",
        tuple(_MEANINGS),
        "What the weights of columns do. They " + "; or they ".join(_MEANINGS.values()) + ".",
        _undo,
        step=44,
        shown_by=("feature_weight", "uneven"),
        advice={
            kind: Advice(
                f"{kind}-column-weights",
                f"the weights of the columns {meaning}. If that is meant, declare "
                f'`column_weights = "{kind}"`.',
                ("variance.", "components.", "scores.", "whiten.", "inverse.", "model."),
                also_passes=("components.residual", "variance.values"),
            )
            for kind, meaning in _MEANINGS.items()
        },
    )
)
