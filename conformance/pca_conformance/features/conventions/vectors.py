"""Whether the components are rows or columns."""

from collections.abc import Iterator

from pca_conformance.core.declarations import Answer, Context, Convention, declare
from pca_conformance.core.difference import Pair, Step, explains


def _undo(answer: Answer, value: str, context: Context) -> None:
    if "components" in answer:
        answer["components"] = answer["components"].T


declare(
    Convention(
        "vectors",
        ("rows", "columns"),
        "How the components lie.",
        _undo,
        step=10,
        inferred_with=(("order", "variances"),),
        matlab="columns",
    )
)


@explains("orientation", step=20)
def _explain(pair: Pair) -> Iterator[Step]:
    """Components are rows or columns."""
    if "components" in pair.shared:
        yield pair.step("components are", pair.values("vectors"), ["components = components.T"])
