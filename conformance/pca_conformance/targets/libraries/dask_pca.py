"""dask-ml's PCA, which takes only Dask arrays."""

from importlib.metadata import version
from typing import Any

import dask.array
import dask_ml.decomposition

VERSIONS = {name: version(name) for name in ("dask-ml", "dask", "scikit-learn")}
dask.config.set(scheduler="synchronous")


class PCA(dask_ml.decomposition.PCA):  # type: ignore[misc]
    """Unchanged: the class lives here so that the versions above are reported."""


def chunked(X: Any) -> Any:
    """Blocks of whole rows, as the tall-and-skinny QR needs; long data gets several."""
    return dask.array.from_array(X, chunks=(max(256, X.shape[1], len(X) // 3), -1))
