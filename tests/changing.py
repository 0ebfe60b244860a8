"""A right PCA, changed by each word of the file `changes` in the working folder."""

from pathlib import Path

import numpy as np

CHANGES = Path("changes").read_text().split()


class PCA:
    def __init__(self, n_components=None, whiten=False):
        self.n_components, self.whiten = n_components, whiten

    def fit(self, X):
        if self.whiten and "no-whitening" in CHANGES:
            raise ValueError("whitening is gone")
        X = np.asarray(X, float)
        self._centre = np.asfortranarray(X).mean(axis=0)
        if "no-mean" not in CHANGES:
            slack = 20 * np.finfo(float).eps * max(X.shape) ** 0.5 * ("inexact" in CHANGES)
            self.mean_ = self._centre + slack * X.std(axis=0).max()
        Y = X - self._centre
        _, s, V = np.linalg.svd(Y, full_matrices=False)
        if "covariance" in CHANGES:
            s = np.linalg.eigvalsh(Y.T @ Y)[::-1][: len(s)].clip(0) ** 0.5
        s, V = s[: self.n_components], V[: self.n_components]
        guide = V @ Y.T if "signs" in CHANGES else V
        self.components_ = V * np.where(guide.max(axis=1) < -guide.min(axis=1), -1, 1)[:, None]
        self.explained_variance_ = s**2 / (len(X) - 1)
        return self

    def transform(self, X):
        scale = np.sqrt(self.explained_variance_) + 1e-12 * ("epsilon" in CHANGES)
        scale = np.maximum(scale, 1e-3 * ("floor" in CHANGES)) if self.whiten else 1
        return (np.asarray(X, float) - self._centre) @ self.components_.T / scale
