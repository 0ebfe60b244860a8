"""Faults that show only with some dtypes or memory layouts."""

import numpy as np

from zoo import solvers
from zoo.base import PCA


class _KeepsIntegers(PCA):
    def fit(self, X, y=None):
        self._input_dtype = self._dense(X).dtype
        return super().fit(X)

    def partial_fit(self, X, y=None):
        self._input_dtype = self._dense(X).dtype
        return super().partial_fit(X)

    def _had_integers(self):
        return self._input_dtype.kind in "iu"


class IntegerMean(_KeepsIntegers):
    """The mean of integer data is truncated to an integer."""

    def _mean(self, X):
        return np.trunc(super()._mean(X)) if self._had_integers() else super()._mean(X)


class SmallIntegerSumWraps(_KeepsIntegers):
    """Columns of integers are summed in their own type."""

    def _mean(self, X):
        if not self._had_integers():
            return super()._mean(X)
        return X.astype(self._input_dtype).sum(axis=0, dtype=self._input_dtype) / len(X)


class UnsignedShiftWraps(_KeepsIntegers):
    """The first row is subtracted before conversion, so unsigned differences wrap around."""

    def _decompose(self, X):
        if self._input_dtype.kind != "u":
            return super()._decompose(X)
        unsigned = X.astype(self._input_dtype)
        shifted = (unsigned - unsigned[0]).astype(float)
        return solvers.svd(shifted - shifted.mean(axis=0))


class IntegerScores(PCA):
    """Scores are cast to the dtype of integer input."""

    def transform(self, X):
        scores, dtype = super().transform(X), self._dense(X).dtype
        return scores.astype(int) if dtype.kind in "iu" else scores


class BytesReadAsSigned(PCA):
    """uint8 is read as int8."""

    def _floating(self, X):
        return super()._floating(X.view(np.int8) if X.dtype == np.uint8 else X)


class Float32ThroughHalf(PCA):
    """float32 input keeps only the 11 bits of float16."""

    def _floating(self, X):
        if X.dtype == np.float32:
            mantissa, exponent = np.frexp(X)
            X = np.ldexp(mantissa.astype(np.float16).astype(float), exponent)
        return super()._floating(X)


class DtypeDependsOnPath(PCA):
    """For float32 input, fit_transform answers in float32 and transform in float64."""

    def fit_transform(self, X, y=None):
        scores = super().fit_transform(X)
        return scores.astype(np.float32) if self._dense(X).dtype == np.float32 else scores


class FortranReadAsC(PCA):
    """A Fortran-ordered buffer is read row by row."""

    def _dense(self, X):
        if isinstance(X, np.ndarray) and X.flags.f_contiguous:
            return X.ravel(order="F").reshape(X.shape)
        return super()._dense(X)


class IgnoresNegativeStrides(PCA):
    """A reversed view is read in memory order."""

    def _dense(self, X):
        if isinstance(X, np.ndarray):
            X = X[tuple(slice(None, None, -1 if stride < 0 else 1) for stride in X.strides)]
        return super()._dense(X)


class IgnoresGaps(PCA):
    """A view with gaps is read as if its buffer were packed."""

    def _dense(self, X):
        X = super()._dense(X)
        if X.flags.forc or min(X.strides) <= 0:
            return X
        span = (np.subtract(X.shape, 1) @ X.strides) // X.itemsize + 1
        buffer = np.lib.stride_tricks.as_strided(X, (span,), (X.itemsize,))
        return np.resize(buffer, X.shape)


class CrashesOnReadOnly(PCA):
    """fit demands a writable buffer that it never writes to."""

    def fit(self, X, y=None):
        if isinstance(X, np.ndarray) and not X.flags.writeable:
            raise ValueError("buffer source array is read-only")
        return super().fit(X)


class WhiteningWidensFloat32(PCA):
    """Scores of float32 data are float32, unless they are whitened."""

    def fit(self, X, y=None):
        self._single = getattr(X, "dtype", None) == np.float32
        return super().fit(X)

    def transform(self, X):
        narrow = getattr(self, "_single", False) and not self.whiten
        return super().transform(X).astype(np.float32 if narrow else float)
