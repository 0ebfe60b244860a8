"""Principal component analysis in NumPy alone: its `definition`, and a fast estimator."""

from pca_reference.estimator import NotFittedError
from pca_reference.pca import PCA

__all__ = ["PCA", "NotFittedError"]
