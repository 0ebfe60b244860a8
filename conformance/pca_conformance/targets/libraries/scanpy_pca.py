"""scanpy's PCA of a plain array, which returns a tuple."""

from importlib.metadata import version
from typing import Any

import scanpy

VERSIONS = {"scanpy": version("scanpy")}


def pca(X: Any, k: int, chunked: bool = False) -> Any:
    # By default the scores are cast to float32 and all else is not.
    dtype = X.dtype if X.dtype.kind == "f" else "float64"
    return scanpy.pp.pca(X, k, chunked=chunked, dtype=dtype, return_info=True)
