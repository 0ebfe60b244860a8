"""Principal component analysis: the eigenpairs of the covariance matrix S / (n - ddof)."""

from collections.abc import Callable
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from pca_reference import eig, incremental, selection, svd
from pca_reference.arrays import Array, Data, Scatter, rounding_error
from pca_reference.centring import column_sums, minus, row_blocks
from pca_reference.estimator import Estimator
from pca_reference.gaussian import Gaussian
from pca_reference.validation import as_matrix, require_finite, require_representable

_SOLVERS = {"svd": svd.summarise, "eig": eig.summarise}

# NaN and overflow are reported from the results they spoil, so warnings would only repeat that.
_quietly = np.errstate(over="ignore", under="ignore", invalid="ignore")


class PCA(Estimator):
    """PCA of n rows and p columns, with scikit-learn's method and attribute names.

    Args:
        n_components: None for min(n, p), a count, a fraction of the variance, or "mle".
        whiten: Divide each score by its standard deviation. The components do not change.
        solver: "svd" resolves smaller variances; "eig" is faster.
        ddof: Variances are divided by n - ddof.
        standardize: Divide each column by its standard deviation, `scale_`, after centring.
        copy: If False, fitting overwrites a writable float array with X - mean.
    """

    def __init__(
        self,
        n_components: selection.Request = None,
        *,
        whiten: bool = False,
        solver: Literal["svd", "eig"] = "svd",
        ddof: int = 1,
        standardize: bool = False,
        copy: bool = True,
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.solver = solver
        self.ddof = ddof
        self.standardize = standardize
        self.copy = copy

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._fit(as_matrix(X))
        self._centre_in_place(X)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Array:
        matrix = as_matrix(X)
        self._fit(matrix)
        scores = self.transform(matrix)
        self._centre_in_place(X)
        return scores

    @_quietly
    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fit all the rows seen so far, those of an earlier `fit` included."""
        batch = as_matrix(X, getattr(self, "n_features_in_", None))
        self._check_parameters(batch.shape[1], n_samples=None)
        n = getattr(self, "n_samples_", 0) + len(batch)
        seen = incremental.absorb(self._rows_seen(), batch)
        root = seen.root()
        squares = root.diagonal()
        require_finite(seen.R, batch)
        require_representable(squares, self.standardize, lambda: np.any(root.F, axis=0))
        if n > max(1, self.ddof):
            self._describe(n, seen.mean(), root, squares)
        self._seen: svd.Triangle | None = seen
        self.n_samples_, self.n_features_in_ = n, batch.shape[1]
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Z = (X - mean) / scale @ components', over each score's deviation if whitening."""
        self._require_fitted()
        weights = (self.components_ / self.scale_ if self._scaled else self.components_).T
        weights = weights / self._deviations() if self.whiten else weights
        return self._map_centred(X, lambda Y: Y @ weights)

    @_quietly
    def inverse_transform(self, X: ArrayLike) -> Array:
        """The points of the fitted subspace that have these scores, in the original units."""
        self._require_fitted()
        scores = as_matrix(X, self.n_components_)
        require_finite(column_sums(scores), scores)
        weights = self.components_ * self.scale_ if self._scaled else self.components_
        weights = weights * self._deviations()[:, None] if self.whiten else weights
        restored: Array = scores @ weights
        restored += self.mean_
        return restored

    def get_covariance(self) -> Array:
        return self._gaussian().covariance()

    def get_precision(self) -> Array:
        return self._gaussian().precision()

    def score_samples(self, X: ArrayLike) -> Array:
        """Each row's log-likelihood under probabilistic PCA."""
        density = self._gaussian().log_density
        return self._map_centred(X, lambda Y: density(Y / self.scale_ if self._scaled else Y))

    def score(self, X: ArrayLike, y: object = None) -> float:
        return float(self.score_samples(X).mean())

    @_quietly
    def _fit(self, X: Data) -> None:
        n, p = X.shape
        self._check_parameters(p, n)
        if n <= max(1, self.ddof):
            raise ValueError(f"A variance needs {max(1, self.ddof) + 1} rows, but X has {n}.")
        mean, scatter = _SOLVERS[self.solver](X)
        squares = scatter.diagonal()
        require_finite(squares, X)
        require_representable(squares, self.standardize, lambda: X.max(axis=0) > X.min(axis=0))
        self._describe(n, mean, scatter, squares)
        self._seen = None
        self.n_samples_, self.n_features_in_ = n, p

    def _describe(self, n: int, mean: Array, scatter: Scatter, squares: Array) -> None:
        """Set the fitted attributes from the mean, S and its diagonal."""
        divisor, p = n - self.ddof, len(mean)
        varies = squares > 0
        scale = np.where(varies, np.sqrt(squares / divisor), 1) if self.standardize else None
        eigenvalues, leading_vectors = scatter.spectrum(scale)
        # Centring takes one dimension from the rows, and a constant column adds none.
        eigenvalues[min(n - 1, int(np.count_nonzero(varies))) :] = 0
        variances = eigenvalues[:n] / divisor
        floor = variances[0] * scatter.resolution(rounding_error(n, p))
        k = selection.count(self.n_components, variances, n, floor)

        self.mean_ = mean
        self.scale_ = np.ones(p) if scale is None else scale
        self.n_components_ = k
        self.components_ = _signed(leading_vectors(k))
        self.explained_variance_ = variances[:k]
        self.explained_variance_ratio_ = variances[:k] / (variances.sum() or 1)
        self.singular_values_ = np.sqrt(eigenvalues[:k])
        self.noise_variance_ = float(variances[k:].sum()) / max(1, len(variances) - k)
        self._floor, self._varies, self._scaled = floor, varies, self.standardize

    def _check_parameters(self, n_features: int, n_samples: int | None) -> None:
        selection.check_request(self.n_components, n_features, n_samples)
        if self.solver not in list(_SOLVERS):
            raise ValueError(f"solver must be 'svd' or 'eig'; got {self.solver!r}.")
        if not isinstance(self.ddof, (int, np.integer)) or self.ddof < 0:
            raise ValueError(f"ddof must be a non-negative integer; got {self.ddof!r}.")
        for name in ("whiten", "standardize", "copy"):
            if not isinstance(getattr(self, name), (bool, np.bool_)):
                raise ValueError(f"{name} must be True or False; got {getattr(self, name)!r}.")

    def _rows_seen(self) -> svd.Triangle | None:
        if not hasattr(self, "_seen"):
            return None
        if self._seen is not None:
            return self._seen
        if self.noise_variance_ > 0:
            raise ValueError(
                "partial_fit cannot continue from a fit that discarded variance. "
                "Pass the first batch to partial_fit too."
            )
        root = self.singular_values_[:, None] * self.components_ * (self.scale_ * self._varies)
        return incremental.resume(self.n_samples_, self.mean_, root)

    def _deviations(self) -> Array:
        """What whitening divides by. A null component has no deviation, so takes the largest."""
        variances = self.explained_variance_
        return np.sqrt(np.where(variances > self._floor, variances, variances[0] or 1))

    def _gaussian(self) -> Gaussian:
        self._require_fitted()
        return Gaussian(
            self.components_, self.explained_variance_, self.noise_variance_, self._floor
        )

    @_quietly
    def _map_centred(self, X: ArrayLike, function: Callable[[Array], Array]) -> Array:
        """function(X - mean), a block of rows at a time."""
        matrix = as_matrix(X, self.n_features_in_)
        for rows in row_blocks(matrix, min_rows=min(1024, 256 + self.n_components_)):
            block = function(minus(matrix[rows], self.mean_))
            require_finite(block, matrix)
            if rows.start == 0:
                result = np.empty((len(matrix), *block.shape[1:]))
            result[rows] = block
        return result

    def _centre_in_place(self, X: ArrayLike) -> None:
        if self.copy or not isinstance(X, np.ndarray):
            return
        if X.dtype.kind == "f" and X.flags.writeable:
            X -= self.mean_


def _signed(vectors: Array) -> Array:
    """Flip each row so that its entry of largest magnitude is positive, as scikit-learn does."""
    largest = vectors[np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)]
    signed: Array = vectors * np.sign(largest)[:, None]
    return signed
