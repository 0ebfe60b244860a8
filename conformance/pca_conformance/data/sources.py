"""The forms in which a user can hand over a matrix."""

import os
from typing import Any

import numpy as np

from pca_conformance.core.errors import CannotRun
from pca_conformance.data import Dataset, read_matrix
from pca_conformance.data.dataset import working_type


def as_dataset(source: Any) -> Dataset:
    """From a file name, an array, a dataset, or a function that reads one."""
    if callable(source):
        source = source()
    if isinstance(source, str | os.PathLike):
        source = read_matrix(os.fspath(source))
    if not isinstance(source, Dataset):
        X = np.asarray(source)
        if X.ndim != 2 or len(X) < 2 or not X.size or X.dtype.kind not in "biuf":
            raise CannotRun(
                f"Data must be a real matrix with two or more rows, not {X.dtype} {X.shape}."
            )
        X = X.astype(working_type(X.dtype), copy=False)
        if not np.isfinite(X).all():
            raise CannotRun("Data must not hold NaN or infinity.")
        source = Dataset(X, "array", (), "array: {:,} rows x {:,} columns".format(*X.shape))
    dataset: Dataset = source
    if not (dataset.X[0] != dataset.X[-1]).any() and not (dataset.X[0] != dataset.X).any():
        raise CannotRun(f"{dataset.name}: all rows are equal, so there is no variance to analyse.")
    return dataset
