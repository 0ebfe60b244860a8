"""The user's own matrices, as problems."""

import os
from collections.abc import Sequence
from typing import Any

from pca_conformance.core.problem import ALL_CALLS, SCORES_ONLY, Problem
from pca_conformance.core.text import distinct
from pca_conformance.plan.stored import matrix_problem

HUGE_CELLS = 20_000_000
HUGE_CALLS = (SCORES_ONLY, "held")
"""Past that size every row's scores are still judged, but by one fit and with no way back."""


def own_problems(sources: Sequence[Any]) -> tuple[list[Problem], list[str]]:
    """Each matrix whole and cut to a few whitened components; and what was read."""
    if isinstance(sources, str | os.PathLike) or hasattr(sources, "__array__"):
        sources = [sources]
    if not sources:
        return [], []
    from pca_conformance.data.sources import as_dataset

    datasets = [as_dataset(source) for source in sources]
    problems = []
    for dataset, name in zip(datasets, distinct([each.name for each in datasets]), strict=True):
        n, p = dataset.X.shape
        calls = HUGE_CALLS if dataset.X.size > HUGE_CELLS else ALL_CALLS
        problems += [
            matrix_problem(dataset.X, name, calls=calls, own=True),
            matrix_problem(dataset.X, name, min(2, n - 1, p), True, own=True),
        ]
    return problems, [dataset.summary for dataset in datasets]
