"""OpenCV's PCA functions as one class."""

from typing import Any

import cv2

VERSIONS = {"opencv": cv2.__version__}


class PCA:
    def __init__(self, n_components: Any = None) -> None:
        self.n_components = n_components

    def fit(self, X: Any) -> None:
        keyword = "retainedVariance" if isinstance(self.n_components, float) else "maxComponents"
        choice = {} if self.n_components is None else {keyword: self.n_components}
        self.mean, self.eigenvectors, self.eigenvalues = cv2.PCACompute2(X, None, **choice)

    def transform(self, X: Any) -> Any:
        return cv2.PCAProject(X, self.mean, self.eigenvectors)

    def inverse_transform(self, scores: Any) -> Any:
        return cv2.PCABackProject(scores, self.mean, self.eigenvectors)
