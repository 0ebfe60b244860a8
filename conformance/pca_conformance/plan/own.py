"""The user's own matrices, as problems."""

import os
from collections.abc import Sequence
from typing import Any

from pca_conformance.plan.stored import matrix_problem
from pca_conformance.problem import PARTS, Problem

LARGE_CELLS = 2_000_000


def own_problems(sources: Sequence[Any]) -> tuple[list[Problem], list[str]]:
    """Each matrix whole and cut to a few whitened components; and what was read."""
    if isinstance(sources, str | os.PathLike) or hasattr(sources, "__array__"):
        sources = [sources]
    if not sources:
        return [], []
    from pca_conformance.data.sources import as_dataset

    datasets = [as_dataset(source) for source in sources]
    problems = []
    for dataset in datasets:
        n, p = dataset.X.shape
        # All n x p scores would cost more than the fit; the second problem has n x 2.
        parts = ("held",) if dataset.X.size > LARGE_CELLS else PARTS
        problems += [
            matrix_problem(dataset.X, dataset.name, parts=parts),
            matrix_problem(dataset.X, dataset.name, min(2, n - 1, p), True),
        ]
    return problems, [dataset.summary for dataset in datasets]
