"""The user's own matrices, as problems."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pca_conformance.errors import CannotRun
from pca_conformance.plan.stored import matrix_problem
from pca_conformance.problem import PARTS, Problem

if TYPE_CHECKING:
    from pca_conformance.data import Dataset

LARGE_CELLS = 2_000_000


def as_dataset(source: Any) -> "Dataset":
    """From a file name, an array, a dataset, or a function that reads one."""
    from pca_conformance.data import Dataset, read_matrix

    if callable(source):
        source = source()
    if isinstance(source, str | os.PathLike):
        source = read_matrix(os.fspath(source))
    if not isinstance(source, Dataset):
        X = np.asarray(source)
        if X.ndim != 2 or len(X) < 2 or not X.size or X.dtype.kind not in "fiu":
            raise CannotRun(
                f"Data must be a real matrix with two or more rows, not {X.dtype} {X.shape}."
            )
        if not np.isfinite(X).all():
            raise CannotRun("Data must not hold NaN or infinity.")
        X = X if X.dtype.kind != "f" or X.dtype == np.float32 else X.astype(np.float64, copy=False)
        source = Dataset(X, "array", (), "array: {:,} rows x {:,} columns".format(*X.shape))
    dataset: Dataset = source
    if not (dataset.X[0] != dataset.X[-1]).any() and not (dataset.X[0] != dataset.X).any():
        raise CannotRun(f"{dataset.name}: all rows are equal, so there is no variance to analyse.")
    return dataset


def own_problems(sources: Sequence[Any]) -> tuple[list[Problem], list[str]]:
    """Each matrix whole and cut to a few whitened components; and what was read."""
    if isinstance(sources, str | os.PathLike | np.ndarray):
        sources = [sources]
    datasets = [as_dataset(source) for source in sources]
    problems = []
    for dataset in datasets:
        n, p = dataset.X.shape
        # All n x p scores, several times over, would cost more than the fit.
        parts = ("held",) if dataset.X.size > LARGE_CELLS else PARTS
        problems += [
            matrix_problem(dataset.X, dataset.name, parts=parts),
            matrix_problem(dataset.X, dataset.name, min(2, n - 1, p), True),
        ]
    return problems, [dataset.summary for dataset in datasets]
