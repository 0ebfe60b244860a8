"""The definitions of the variants, against other routes to the same numbers."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

from pca_reference import definition, variants

RNG = np.random.default_rng(0)
X = RNG.standard_normal((20, 4)) @ RNG.standard_normal((4, 4)) + 3
UNSEEN = RNG.standard_normal((3, 4))
GAPPY = np.where(RNG.random(X.shape) < 0.15, np.nan, X)


def test_a_weight_counts_as_so_many_rows():
    counts = np.resize([2, 0, 1, 3], len(X))
    weighted = variants.about(*variants.weighted_centre(X, counts), counts)
    repeated = definition.by_svd(np.repeat(X, counts, axis=0))
    assert_allclose(weighted.mean, repeated.mean)
    assert_allclose(weighted.variances * (len(X) - 1), repeated.variances * (counts.sum() - 1))
    assert_allclose(np.abs(weighted.components), np.abs(repeated.components))


def test_gaps():
    frame = pd.DataFrame(GAPPY)
    assert_allclose(variants.mean_imputed(GAPPY), frame.fillna(frame.mean()))
    assert_allclose(variants.pairwise_covariance(GAPPY, 1, pair_means=True), frame.cov())
    masked = np.ma.cov(np.ma.masked_invalid(GAPPY), rowvar=False)
    assert_allclose(variants.pairwise_covariance(GAPPY, 1, pair_means=False), masked)


def test_kernels():
    assert_allclose(variants.rbf_kernel(UNSEEN, X, 0.1), rbf_kernel(UNSEEN, X, 0.1))
    K, cross = (variants.polynomial_kernel(rows, X, 0.1, 3, 2.0) for rows in (X, UNSEEN))
    assert_allclose(cross, polynomial_kernel(UNSEEN, X, 3, 0.1, 2.0))
    values, vectors = np.linalg.eigh(variants.centred_kernel(K, K))
    theirs = KernelPCA(1, kernel="precomputed").fit(K).transform(cross)
    ours = variants.centred_kernel(cross, K) @ vectors[:, -1] / np.sqrt(values[-1])
    assert_allclose(np.abs(ours), np.abs(theirs.ravel()))


def test_row_statistics():
    (mean, variances, V), Y = definition.by_svd(X), X - X.mean(axis=0)
    mahalanobis = ((X - mean) @ np.linalg.inv(np.cov(X.T)) * Y).sum(axis=1)
    assert_allclose(variants.t_squared(Y, V, variances), mahalanobis)
    assert_allclose(variants.q_residuals(Y, V[:2]), ((Y @ V[2:].T) ** 2).sum(axis=1))
