"""Whether the largest variance comes first or last."""

from collections.abc import Iterator

import numpy as np

from pca_conformance.core.declarations import Answer, Context, Convention, declare
from pca_conformance.core.difference import Pair, Step, explains
from pca_conformance.core.outputs import component_axes


def _undo(answer: Answer, value: str, context: Context) -> None:
    for name, axis in component_axes().items():
        if name in answer:
            answer[name] = np.flip(np.atleast_1d(answer[name]), axis)


declare(
    Convention(
        "order",
        ("descending", "ascending"),
        "The order of the variances.",
        _undo,
        step=30,
        inferred_with=(("scores",),),
    )
)


@explains("order", step=40)
def _explain(pair: Pair) -> Iterator[Step]:
    """Variances descend or ascend."""
    yield pair.step("variances are", pair.values("order"), pair.sliced("::-1", pair.shared))
