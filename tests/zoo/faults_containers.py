"""Faults in reading one form of sparse matrix, DataFrame or array."""

import numpy as np

from zoo.base import PCA


class RepeatedCoordinatesOverwrite(PCA):
    """Of two COO entries in one place, the later replaces the earlier."""

    def _dense(self, X):
        if getattr(X, "format", "") != "coo":
            return super()._dense(X)
        dense = np.zeros(X.shape)
        dense[X.row, X.col] = X.data
        return dense


class SquareCscTransposed(PCA):
    """A square CSC matrix is taken for CSR."""

    def _dense(self, X):
        is_ambiguous = getattr(X, "format", "") == "csc" and X.shape[0] == X.shape[1]
        return super()._dense(X.T if is_ambiguous else X)


class FrameTakesFirstDtype(PCA):
    """All columns of a DataFrame are cast to the dtype of the first."""

    def _dense(self, X):
        return X.to_numpy(X.dtypes.iloc[0]) if hasattr(X, "columns") else super()._dense(X)


class ColumnMajorViewScrambled(PCA):
    """A view with gaps is copied in memory order and then read by rows."""

    def _floating(self, X):
        has_gaps = not X.flags.forc and min(X.strides) > 0
        return super()._floating(X.ravel("K").reshape(X.shape) if has_gaps else X)


class WideUnsignedWraps(PCA):
    """The first row is subtracted from uint32 and uint64 data before it is converted."""

    def _floating(self, X):
        if X.dtype.kind == "u" and X.itemsize >= 4:
            return (X - X[0]).astype(float) + X[0]
        return super()._floating(X)
