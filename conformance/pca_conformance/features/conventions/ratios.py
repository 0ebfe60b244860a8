"""The form in which shares of the variance are given."""

from collections.abc import Iterator

import numpy as np

from pca_conformance.core.declarations import Advice, Answer, Context, Convention, declare
from pca_conformance.core.difference import Pair, Step, explains

_TO_FRACTIONS = {"fraction": "{}", "percent": "{} / 100", "cumulative": "np.diff({}, prepend=0)"}
_FROM_FRACTIONS = {"fraction": "{}", "percent": "100 * {}", "cumulative": "np.cumsum({})"}


def _undo(answer: Answer, value: str, context: Context) -> None:
    if "ratios" in answer:
        given = answer["ratios"]
        answer["ratios"] = given / 100 if value == "percent" else np.diff(given, prepend=0)


declare(
    Convention(
        "ratios",
        ("fraction", "percent", "cumulative"),
        "The form of the ratios.",
        _undo,
        step=25,
        inferred_with=((),),
        matlab="percent",
        advice={
            "percent": Advice(
                "percent",
                'the ratios are percentages. Divide by 100, or declare `ratios = "percent"`.',
                ("variance.ratio", "choice.fraction"),
            ),
            "fraction": Advice(
                "fraction",
                'the ratios are fractions, not percentages. Declare `ratios = "fraction"`.',
                ("variance.ratio",),
            ),
            "cumulative": Advice(
                "cumulative",
                'the ratios are cumulative. Take differences, or declare `ratios = "cumulative"`.',
                ("variance.ratio",),
            ),
        },
    )
)


@explains("ratios", step=30)
def _explain(pair: Pair) -> Iterator[Step]:
    """They are fractions, percentages or cumulative."""
    if "ratios" in pair.shared:
        mine, theirs = pair.values("ratios")
        code = _FROM_FRACTIONS[theirs].format(_TO_FRACTIONS[mine].format("ratios"))
        yield pair.step("the form of ratios is", (mine, theirs), [f"ratios = {code}"])
