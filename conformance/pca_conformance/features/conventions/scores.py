"""Whether rows are centred before they are projected."""

from collections.abc import Iterator

import numpy as np

from pca_conformance.core.declarations import Advice, Answer, Context, Convention, declare
from pca_conformance.core.difference import CENTRED, Pair, Step, explains
from pca_conformance.core.outputs import scaled_as


def _undo(answer: Answer, value: str, context: Context) -> None:
    """X V' - mean V'. Without components, the mean of the training scores is mean V'."""
    truth = context.truth
    if "components" in answer and answer["components"].shape[1:] == truth.mean.shape:
        shift = answer["components"] @ truth.mean
        if context.problem.whiten and len(shift) <= truth.p:
            own = answer.get("variances", truth.variances[: len(shift)])
            shift = shift / np.sqrt(own) if own.shape == shift.shape else shift
    elif "scores" in answer and answer["scores"].ndim == 2 and answer["scores"].size:
        shift = np.average(
            answer["scores"],
            0,
            truth.analysed.weights if len(answer["scores"]) == truth.n else None,
        )
    else:
        return
    for name in answer.keys() & scaled_as("score"):
        if answer[name].shape[1:] == shift.shape:
            answer[name] = answer[name] - shift


declare(
    Convention(
        "scores",
        ("centred", "uncentred"),
        "Whether the mean is taken off before projecting.",
        _undo,
        step=70,
        proven_by=("scores.projection", "whiten.scale"),
        advice={
            "uncentred": Advice(
                "uncentred-scores",
                "rows are projected with the mean left in. Subtract it, or declare "
                '`scores = "uncentred"`.',
                ("scores.", "whiten.", "inverse.", "paths.fit_transform", "variance.divisor"),
                also_passes=("scores.held_out",),
            )
        },
    )
)


@explains("centring", step=100)
def _explain(pair: Pair) -> Iterator[Step]:
    """Scores are `(X - mean) V'` or `X V'`."""
    if "scores" not in pair.shared:
        return
    second = pair.second
    if second.conventions.scores == "centred":
        code = CENTRED.format("scores")
    elif "components" not in pair.shared or second.problem.whiten or second.truth.variants:
        code = "scores + other_scores.mean(axis=0)"
    else:
        code = "scores + X.mean(axis=0) @ components" + ".T" * (
            second.conventions.vectors == "rows"
        )
    yield pair.step("scores are", pair.values("scores"), [f"scores = {code}"])
