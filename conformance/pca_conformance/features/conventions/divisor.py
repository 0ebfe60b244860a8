"""What sums of squares are divided by."""

import math
from collections.abc import Iterator

from pca_conformance.core.declarations import (
    Advice,
    Answer,
    Context,
    Convention,
    Conventions,
    declare,
)
from pca_conformance.core.difference import Pair, Step, explains
from pca_conformance.core.outputs import scaled_as
from pca_conformance.core.truth import Truth

DIVISORS = {"n-1": "(n - 1)", "n": "n", "1": "1"}
_SCALED = (
    "variance.values",
    "variance.divisor",
    "variance.singular",
    "whiten.",
    "model.",
    "scores.",
)


def variance_factor(conventions: Conventions, truth: Truth) -> float:
    """(n - 1) / divisor: what a reported variance is of the canonical one."""
    return (truth.n - 1) / truth.analysed.divisor(conventions.divisor)


def factor_code(old: str, new: str) -> str:
    """The factor that takes a variance from one divisor to another."""
    if old == new:
        return ""
    return f" * {DIVISORS[old]}" * (old != "1") + f" / {DIVISORS[new]}" * (new != "1")


def _undo(answer: Answer, value: str, context: Context) -> None:
    if (factor := variance_factor(context.conventions, context.truth)) == 1:
        return
    for name in answer.keys() & scaled_as("variance"):
        answer[name] = answer[name] / factor
    for name in answer.keys() & scaled_as("precision"):
        answer[name] = answer[name] * factor
    for name in answer.keys() & scaled_as("score") if context.problem.whiten else ():
        answer[name] = answer[name] * math.sqrt(factor)


declare(
    Convention(
        "divisor",
        ("n-1", "n", "1"),
        "For variances, whitening and the model alike.",
        _undo,
        step=50,
        shown_by=("kernel", "linear"),  # No divisor is the usual one for a kernel.
        always_undone=True,  # Weights give n - 1 another meaning.
        inferred_with=((),),
        advice={
            "n": Advice(
                "divisor-n",
                'sums of squares are divided by n. Divide by n - 1, or declare `divisor = "n"`.',
                _SCALED,
            ),
            "1": Advice(
                "divisor-1",
                "sums of squares are not divided at all. Divide by n - 1, or declare "
                '`divisor = "1"`.',
                _SCALED,
            ),
        },
    )
)


@explains("divisor", step=60)
def _explain(pair: Pair) -> Iterator[Step]:
    """Sums of squares are divided by n - 1, n or 1."""
    if "variances" in pair.shared:
        divisors = pair.values("divisor")
        yield pair.step(
            "the divisor is", divisors, [f"variances = variances{factor_code(*divisors)}"]
        )
