"""The scale of scores that a target gives unasked."""

import math

from pca_conformance.core.declarations import Answer, Context, Convention, declare
from pca_conformance.core.outputs import scaled_as
from pca_conformance.features.conventions.divisor import variance_factor


def _undo(answer: Answer, value: str, context: Context) -> None:
    """Both are whitened scores; a column of unit norm is whitened with divisor 1."""
    if value == "unit-norm":
        n = context.truth.n
        factor = math.sqrt((n - 1) / variance_factor(context.conventions, context.truth))
        answer.update({name: answer[name] * factor for name in answer.keys() & scaled_as("score")})


declare(
    Convention(
        "score_scale",
        ("natural", "standardised", "unit-norm"),
        "Scores in the data's units; or always with unit variance, or with a sum of squares of 1.",
        _undo,
        step=55,
        inferred_with=(("divisor",), ("order", "scores")),
        proven_by=("whiten.identity",),
        options={"standardised": {"whiten": True}, "unit-norm": {"whiten": True}},
    )
)
