"""faiss.PCAMatrix, which must be told the number of columns before it sees the data."""

from typing import Any

import faiss

VERSIONS = {"faiss": faiss.__version__}


class PCA:
    def __init__(self, n_components: int, whiten: bool = False) -> None:
        self.n_components, self.whiten = n_components, whiten

    def fit(self, X: Any) -> None:
        p = X.shape[1]
        self.matrix = faiss.PCAMatrix(p, self.n_components, -0.5 if self.whiten else 0)
        self.matrix.train(X)
        self.mean = faiss.vector_to_array(self.matrix.mean)
        self.eigenvalues = faiss.vector_to_array(self.matrix.eigenvalues)
        vectors = faiss.vector_to_array(self.matrix.PCAMat).reshape(-1, p)
        self.eigenvectors = vectors[: self.n_components]

    def transform(self, X: Any) -> Any:
        return self.matrix.apply(X)

    def inverse_transform(self, scores: Any) -> Any:
        return self.matrix.reverse_transform(scores)
