"""A right PCA that writes down each call made to it, to show which scenario a problem takes."""

import numpy as np

from zoo.base import PCA

CALLS = []


def _note(model, method, X):
    dense = np.asarray(X.toarray() if hasattr(X, "toarray") else X)
    kinds = sorted({str(each) for each in getattr(X, "dtypes", [dense.dtype.str])})
    spoiled = [[*map(int, at), str(dense[tuple(at)])] for at in np.argwhere(~np.isfinite(dense))]
    size = f"{np.abs(dense[np.isfinite(dense)].astype(complex)).sum():.3g}"
    call = [method, type(X).__name__, *kinds, *dense.shape, size, model.n_components, *spoiled]
    CALLS.append(" ".join(map(str, call)))


class Spy(PCA):
    def fit(self, X, y=None):
        _note(self, "fit", X)
        return super().fit(X)

    def partial_fit(self, X, y=None):
        _note(self, "partial_fit", X)
        return super().partial_fit(X)

    def transform(self, X):
        _note(self, "transform", X)
        return super().transform(X)
