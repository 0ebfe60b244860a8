"""Faults with a narrow trigger: a size, a structure in the data or a sequence of calls."""

from numbers import Integral

import numpy as np

from zoo import solvers
from zoo.base import PCA


def _count_asked(model):
    return model.n_components if isinstance(model.n_components, Integral) else 0


def _near_one(A):
    """A over a power of two near its largest entry, so that products stay in range."""
    return np.ldexp(A, -np.frexp(np.abs(A).max())[1])


class RawMomentsWhenVeryTall(PCA):
    """Past 4,096 rows, and with n >= 50p, the scatter is X'X - n m m'."""

    def _decompose(self, X):
        n, p = X.shape
        if n > 4096 and n >= 50 * p:
            return solvers.leading(X.T @ X - n * np.outer(self.mean_, self.mean_), p)
        return super()._decompose(X)


class DualNotReorthogonalised(PCA):
    """Truncated fits with p > 2n take A'u, u an eigenvector of AA', and only normalise it."""

    def _eigenpairs(self, A):
        squares, vectors = solvers.svd(A)
        (n, p), k, singular = A.shape, _count_asked(self), np.sqrt(squares)
        if p > 2 * n and 0 < k < n and singular[k - 1] > 1e-6 * singular[0]:
            B = _near_one(A)
            axes = solvers.leading(B @ B.T, k)[1] @ B
            vectors[:k] = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        return squares, vectors


class RandomizedWhenLarge(PCA):
    """With min(n, p) above both 256 and 10k, twelve randomized steps stand in for the SVD."""

    def _eigenpairs(self, A):
        squares, vectors = solvers.svd(A)
        k = _count_asked(self)
        if len(squares) > 256 and 0 < k < len(squares) / 10:
            Q = np.random.default_rng(0).standard_normal((A.shape[1], k + 10))
            for _ in range(12):
                Q = np.linalg.qr(A.T @ np.linalg.qr(A @ Q).Q).Q
            found, rotation = solvers.svd(A @ Q)
            squares[:k], vectors[:k] = found[:k], rotation[:k] @ Q.T
        return squares, vectors


class NearlyDiagonalShortcut(PCA):
    """The columns of tall data pass for the axes when no correlation exceeds 1e-7."""

    def _eigenpairs(self, A):
        if len(A) > A.shape[1]:
            B = _near_one(A)
            norms = np.linalg.norm(B, axis=0)
            if (np.abs(np.triu(B.T @ B, 1)) <= 1e-7 * np.outer(norms, norms)).all():
                order = np.argsort(-norms)
                return (A**2).sum(axis=0)[order], np.eye(len(order))[order]
        return solvers.svd(A)


class SymmetricInputIsCovariance(PCA):
    """Data that equal their transpose are read as a covariance matrix."""

    def _decompose(self, X):
        if np.array_equal(X, X.T):
            return solvers.leading((len(X) - 1) * X, len(X))
        return super()._decompose(X)


class ConstantColumnsBySample(PCA):
    """A column that is constant over the first 100 rows counts as constant throughout."""

    def _decompose(self, X):
        return self._eigenpairs((X - self.mean_) * (np.ptp(X[:100], axis=0) > 0))


class TwoByTwoClosedForm(PCA):
    """The first axis of a scatter [[a, b], [b, d]] is (b, l - a), which cancels for small b."""

    def _eigenpairs(self, A):
        squares, vectors = solvers.svd(A)
        if A.shape[1] == 2:
            B = _near_one(A)
            (a, b), (_, d) = B.T @ B
            if b != 0:
                rise = (a + d) / 2 + np.hypot((a - d) / 2, b) - a
                vectors = np.array([[b, rise], [-rise, b]]) / np.hypot(b, rise)
        return squares, vectors


class BooleanGramIsLogical(PCA):
    """X'X of tall boolean data is formed in bool, where sums stop at one."""

    def _floating(self, X):
        self._is_boolean = X.dtype == bool
        return super()._floating(X)

    def _decompose(self, X):
        n, p = X.shape
        if self._is_boolean and n > p:
            bits = X.astype(bool)
            return solvers.leading(bits.T @ bits - n * np.outer(self.mean_, self.mean_), p)
        return super()._decompose(X)


class ExactMultipleTailRepeated(PCA):
    """Every row counts twice when 2,048 divides n, as a tail X[-0:] is the whole matrix."""

    def _decompose(self, X):
        squares, vectors = super()._decompose(X)
        return (squares if len(X) % 2048 else 2 * squares), vectors


class FractionSearchCapped(PCA):
    """A fraction of the variance never gets more than 100 components."""

    def _fraction_count(self, variances, fraction):
        return min(super()._fraction_count(variances, fraction), 100)


class SingleRowInverseSkipsWhiten(PCA):
    """inverse_transform leaves a lone row whitened."""

    def _unwhiten(self, scores):
        return scores if len(scores) == 1 else super()._unwhiten(scores)


class PartialFitKeepsCallersBuffer(PCA):
    """The first batch is kept without a copy, so a caller who refills that array changes it."""

    def partial_fit(self, X, y=None):
        is_first = not hasattr(self, "_rows")
        super().partial_fit(X)
        if is_first and isinstance(X, np.ndarray):
            self._rows = X
        return self


class PickleLosesNoise(PCA):
    """A reloaded model has a noise variance of zero."""

    def __getstate__(self):
        state = vars(self).items()
        return {name: 0.0 if name == "noise_variance_" else kept for name, kept in state}


class FiniteCheckOnFirstBlock(PCA):
    """NaN and infinity are refused in the first 1,000 rows, and become zero after them."""

    def _finite(self, X):
        return np.vstack([super()._finite(X[:1000]), np.nan_to_num(X[1000:], posinf=0, neginf=0)])


class StopsAtAnyEigenvector(PCA):
    """For one component, the widest column is accepted if it is uncorrelated with the rest."""

    def _eigenpairs(self, A):
        squares, vectors = solvers.svd(A)
        if _count_asked(self) != 1:
            return squares, vectors
        shares = np.abs(vectors[:, A.var(axis=0).argmax()])
        shift = -shares.argmax() if shares.max() > 1 - 1e-14 else 0
        return np.roll(squares, shift), np.roll(vectors, shift, axis=0)
