"""Whether a target takes one sample a row or a column, and which way its scores lie."""

from pca_conformance.core.declarations import OUTPUTS, Answer, Context, Convention, declare
from pca_conformance.core.outputs import scaled_as


def _transpose(answer: Answer, scaling: str) -> None:
    for name in answer.keys() & scaled_as(scaling):
        if len(OUTPUTS[name].axes) == 2:
            answer[name] = answer[name].T


def _undo_samples(answer: Answer, value: str, context: Context) -> None:
    _transpose(answer, "score")
    _transpose(answer, "row")


declare(
    Convention(
        "samples",
        ("rows", "columns"),
        "How the samples lie in the data that a Python or Octave target takes, and in its scores.",
        _undo_samples,
        step=1,
    )
)
declare(
    Convention(
        "score_layout",
        ("as-samples", "transposed"),
        "`transposed` if the scores lie the other way than the samples.",
        lambda answer, value, context: _transpose(answer, "score"),
        step=2,
        inferred_with=(("vectors",),),
    )
)
