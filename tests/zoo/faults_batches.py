"""Faults of partial_fit that need a particular run of batches."""

import numpy as np

from zoo.base import PCA
from zoo.sound_algorithms import Streaming


class BatchesTakeFirstDtype(Streaming):
    """Every batch is cast to the dtype of the first."""

    def partial_fit(self, X, y=None):
        return super().partial_fit(X.astype(vars(self).setdefault("_dtype", X.dtype)))


class SkipsBatchOfEqualRows(Streaming):
    """Several equal rows have no spread of their own, so their batch is left out."""

    def _absorb(self, X):
        if len(X) == 1 or np.ptp(X, axis=0).any():
            super()._absorb(X)


class BatchCounterWraps(Streaming):
    """Batches are counted in a byte, and the 256th is taken for the first."""

    def _absorb(self, X):
        self._later_batches = getattr(self, "_later_batches", 0) + 1
        if self._later_batches == 255:
            self._factor = self._factor[:0]
        super()._absorb(X)


class BatchSizesOverflow(Streaming):
    """The product of the two row counts is held in 32 bits."""

    def _between_batches(self, gap, share):
        rows = round(self.n_samples_ * share / (1 - share))
        return gap * np.sqrt(self.n_samples_ * rows % 2**31 / (self.n_samples_ + rows))


class FitContinuesBatches(Streaming):
    """fit after partial_fit adds to the batches."""

    def partial_fit(self, X, y=None):
        self._in_batches = True
        return super().partial_fit(X)

    def fit(self, X, y=None):
        return super().partial_fit(X) if vars(self).pop("_in_batches", False) else super().fit(X)


class ShortBatchesWaitByReference(Streaming):
    """Until there are more rows than columns, batches wait uncopied in a list."""

    def partial_fit(self, X, y=None):
        if hasattr(self, "_factor"):
            return super().partial_fit(X)
        self._waiting = [*getattr(self, "_waiting", []), X]
        rows = np.vstack(self._waiting)
        return super().partial_fit(rows) if len(rows) > rows.shape[1] else self


class RefusesShortLastBatch(PCA):
    """The count is checked against every batch."""

    def partial_fit(self, X, y=None):
        if isinstance(self.n_components, int) and self.n_components > len(X):
            raise ValueError("more components than rows")
        return super().partial_fit(X)
