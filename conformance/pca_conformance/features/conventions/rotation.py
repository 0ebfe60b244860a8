"""Components that are turned within their subspace, as by varimax."""

from collections.abc import Iterator

import numpy as np

from pca_conformance.core.declarations import Answer, Context, Convention, declare
from pca_conformance.core.difference import Pair, Step, explains
from pca_conformance.core.outputs import scaled_as
from pca_conformance.core.rounding import nearest_orthonormal


def _undo(answer: Answer, value: str, context: Context) -> None:
    """If L = R D V with a diagonal D, then R is the orthogonal factor of L V' (Procrustes)."""
    truth, L = context.truth, answer.get("components")
    if L is None or L.ndim != 2 or L.shape[1] != truth.p or not np.isfinite(L).all():
        return
    if not 1 < (k := len(L)) <= truth.most:
        return
    R = nearest_orthonormal(L @ truth.components[:k].T)
    answer["components"] = R.T @ L
    for name in answer.keys() & scaled_as("score"):
        if answer[name].shape[1:] == (k,):
            answer[name] = answer[name] @ R
    # The variances may be those from before the rotation, or those along the turned components.
    for name in answer.keys() & {"variances", "ratios"}:
        if (given := answer[name]).shape == (k,):
            before = truth.variances[:k] * (given.sum() / truth.variances[:k].sum())
            after = R**2 @ before
            if np.abs(given - after).max() < np.abs(given - before).max():
                answer[name] = given - after + before


declare(
    Convention(
        "rotation",
        ("none", "orthogonal"),
        "`orthogonal` if the kept components are turned among themselves, as by varimax. Only "
        "`compare` infers it, for a saved result.",
        _undo,
        step=43,
    )
)


@explains("rotation", step=85)
def _explain(pair: Pair) -> Iterator[Step]:
    """The components span the right subspace, but are turned within it."""
    if "orthogonal" not in (values := pair.values("rotation")):
        return
    across = ".T" * (pair.second.conventions.vectors == "rows")
    code = [
        f"{name} = ({name}{side} @ np.linalg.lstsq({name}{side}, other_{name}{side})[0]){side}"
        for name, side in (("components", across), ("scores", ""))
        if name in pair.shared
    ]
    names = " and ".join(
        name for name, each in zip(pair.names, values, strict=True) if each != "none"
    )
    sentence = (
        f"the components of {names} span the right subspace but are rotated within it, as by "
        "varimax. They are no longer the directions of largest variance"
    )
    yield Step(True, sentence, tuple(code))
