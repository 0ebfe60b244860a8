"""Every route through the reference, against PCA in 100-digit arithmetic."""

import functools
from types import SimpleNamespace

import flint
import mpmath
import numpy as np
import pytest

from pca_reference import PCA, very_tall

EPS = np.finfo(float).eps
LIMIT = 30  # error / bound, as in LAPACK's tests. Its own SVD reaches 15 on tiny matrices.
DIGITS = 100

# One shape for each branch of the two paths: whole or in blocks, from very tall to wide.
SHAPES = [(2, 1), (2, 5), (6, 3), (7, 7), (8, 10), (400, 6), (9000, 4), (27_000, 5), (8, 4500)]


def with_spectrum(rng, n, p, deviations):
    rank = min(n - 1, p)
    U = np.linalg.qr(np.c_[np.ones(n), rng.normal(size=(n, rank))]).Q[:, 1:]
    V = np.linalg.qr(rng.normal(size=(p, rank))).Q
    return U * deviations(np.arange(rank)) @ V.T


def gaussian(rng, n, p):
    return rng.normal(size=(n, p))


FAMILIES = {
    "gaussian": gaussian,
    "graded": lambda *a: with_spectrum(*a, lambda i: 0.01**i),
    "mildly graded": lambda *a: with_spectrum(*a, lambda i: 0.15**i),
    "tied": lambda *a: with_spectrum(*a, lambda i: 0.5 ** (i // 2)),
    "deficient": lambda *a: with_spectrum(*a, lambda i: 1.0 * (i < 2)),
    "offset 1e9": lambda *a: gaussian(*a) + 1e9,
    "offset 1e14": lambda *a: gaussian(*a) + 1e14,
    "tiny": lambda *a: (gaussian(*a) + 5) * 1e-100,
    "huge": lambda *a: (gaussian(*a) + 5) * 1e100,
    "constant columns": lambda rng, n, p: np.where(np.arange(p) % 2, 0.1, gaussian(rng, n, p)),
    "outlier first": lambda rng, n, p: gaussian(rng, n, p) + 1e6 * (np.arange(n) == 0)[:, None],
    "periodic": lambda rng, n, p: gaussian(rng, n, p) + 1e6 * (np.arange(n) % 32 == 0)[:, None],
    "int8": lambda rng, n, p: rng.integers(-128, 128, (n, p), dtype=np.int8),
    "float32": lambda *a: (gaussian(*a) + 1e4).astype(np.float32),
    "column-major": lambda *a: np.asfortranarray(gaussian(*a)),
}


def to_floats(matrix):
    return np.array(matrix.tolist(), dtype=float)


@functools.cache
def exact(family, shape):
    """X and its PCA, rounded to float64 only at the end. `V` has the non-null components."""
    X = FAMILIES[family](np.random.default_rng(1), *shape)
    n, p = shape
    with flint.ctx.workdps(DIGITS), mpmath.workdps(DIGITS):
        A = flint.arb_mat(X.astype(float).tolist())
        ones = flint.arb_mat([[1]] * n)
        mean = ones.transpose() * A / n
        Y = A - ones * mean
        product = Y.transpose() * Y if n >= p else Y * Y.transpose()
        values, vectors = mpmath.eigsy(mpmath.matrix(product.mid().tolist()))
        Q = flint.arb_mat([[mpmath.nstr(x, DIGITS) for x in row] for row in vectors.T.tolist()])
        V = to_floats(Q if n >= p else Q * Y)[::-1]
        variances = np.abs(to_floats(values / (n - 1)))[::-1, 0]
        mean, Y = to_floats(mean)[0], to_floats(Y)
    V = V[variances > 1e-60 * variances[0]]
    V /= np.linalg.norm(V, axis=1, keepdims=True)
    return SimpleNamespace(X=X, mean=mean, Y=Y, variances=variances, V=V)


def fitted(route, X, **params):
    if route != "batches":
        return PCA(solver=route, **params).fit(X)
    model = PCA(**params)
    for batch in np.split(X, [i for i in (1, 2, 5, 300) if i < len(X)]):
        model.partial_fit(batch)
    return model


@pytest.mark.parametrize("route", ["svd", "eig", "batches"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("family", FAMILIES)
def test_within_bounds(family, shape, route):
    truth = exact(family, shape)
    X, (n, p) = truth.X, shape
    model = fitted(route, X)
    V, variances = model.components_, model.explained_variance_
    s1, g = np.sqrt(truth.variances[0]), np.sqrt(max(n, p))
    dx = EPS * g * (s1 + np.linalg.norm(truth.mean))
    # Tighter than s1 dx + dx^2: the offset may cost digits in the mean, but none in the spectrum.
    dl = EPS * g * s1**2
    scores = model.transform(X)
    ratios = {
        "mean": np.linalg.norm(model.mean_ - truth.mean) / dx,
        "variances": np.abs(variances - truth.variances).max() / dl,
        "orthonormality": np.abs(V @ V.T - np.eye(min(n, p))).max() / (EPS * g * np.sqrt(p)),
        "residual": np.linalg.norm(
            (V @ truth.Y.T @ truth.Y / (n - 1) - variances[:, None] * V) / dl, axis=1
        ).max(),
        "scores": np.abs(scores - truth.Y @ V.T).max() / (dx * np.sqrt(n)),
        "round trip": np.abs(model.inverse_transform(scores) - X).max() / (dx * np.sqrt(n)),
    }
    for i, vector in enumerate(truth.V):
        gap = np.abs(np.delete(truth.variances, i) - truth.variances[i]).min(initial=s1**2)
        distance = min(np.linalg.norm(V[i] - vector), np.linalg.norm(V[i] + vector))
        ratios[f"component {i}"] = distance * gap / dl
    if route != "eig":
        errors = np.sqrt(variances) - np.sqrt(truth.variances)
        ratios["deviations"] = np.abs(errors).max() / (EPS * g * s1)
    assert {name: ratio for name, ratio in ratios.items() if not ratio < LIMIT} == {}
    assert (variances >= 0).all()
    assert (np.diff(variances) <= 0).all()


@pytest.mark.parametrize("route", ["svd", "eig", "batches"])
@pytest.mark.parametrize("shape", [(6, 3), (6, 15), (9000, 4), (8, 4500)], ids=str)
@pytest.mark.parametrize("family", ["gaussian", "offset 1e9", "tiny", "huge"])
def test_truncated_and_whitened(family, shape, route):
    truth = exact(family, shape)
    model = fitted(route, truth.X, n_components=2, whiten=True)
    kept = truth.variances[:2]
    close = functools.partial(np.testing.assert_allclose, rtol=1e-13)
    close(model.explained_variance_ratio_, kept / truth.variances.sum())
    close(model.singular_values_, np.sqrt(kept * (shape[0] - 1)))
    close(model.noise_variance_, truth.variances[2:].mean())
    close(np.abs(model.components_ @ truth.V[:2].T), np.eye(2), atol=1e-11)
    close(np.cov(model.transform(truth.X).T), np.eye(2), atol=1e-13)


@pytest.mark.parametrize("k", [2, 6])
@pytest.mark.parametrize("family", ["gaussian", "mildly graded", "tiny", "huge"])
def test_gaussian_model(family, k, solver):
    truth = exact(family, (400, 6))
    model = PCA(k, solver=solver, whiten=True).fit(truth.X)
    spectrum = truth.variances.copy()
    spectrum[k:] = spectrum[k:].sum() / max(1, 6 - k)
    covariance, precision = (truth.V.T * spectrum**power @ truth.V for power in (1, -1))
    distances = (truth.Y @ truth.V.T) ** 2 @ (1 / spectrum)
    density = -(np.log(2 * np.pi * spectrum).sum() + distances) / 2
    accuracy = LIMIT * EPS * 20 * spectrum[0] / spectrum[-1]
    assert np.abs(model.get_covariance() - covariance).max() < LIMIT * EPS * 20 * spectrum[0]
    assert np.abs(model.get_precision() - precision).max() < accuracy / spectrum[-1]
    np.testing.assert_allclose(model.score_samples(truth.X), density, rtol=accuracy)
    np.testing.assert_allclose(model.score(truth.X), density.mean(), rtol=accuracy)


def test_a_million_rows_far_from_zero(solver):
    n = 10**6
    X = np.c_[np.arange(n) % 2 * 3, np.arange(n) // 2 % 2] / 1024 + 1e12
    model = PCA(solver=solver, ddof=0).fit(X)
    np.testing.assert_array_equal(model.mean_, 1e12 + np.array([1.5, 0.5]) / 1024)
    np.testing.assert_allclose(model.explained_variance_, np.array([9, 1]) / 2048**2, rtol=1e-13)


def _unsampled(X, change):
    """Change all rows but those that the SVD path samples from 27,000 x 5."""
    return np.where((np.arange(len(X)) % 225 > 0)[:, None], change(X), X)


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(
    ("change", "trusted"),
    [
        (lambda X: X, True),
        (lambda X: X + 1e7 * X[:, :1], False),
        (lambda X: X * [1e7, 1, 1, 1, 1], False),
        (lambda X: X + 1e7, False),
    ],
)
def test_sample_is_trusted_only_if_it_stands_for_all_rows(
    change, trusted, standardize, monkeypatch
):
    X = _unsampled(gaussian(np.random.default_rng(2), 27_000, 5), change) * np.logspace(0, -8, 5)
    outcomes, original = [], very_tall.mean_and_root
    monkeypatch.setattr(
        very_tall, "mean_and_root", lambda *a: outcomes.append(original(*a)) or outcomes[0]
    )
    got = PCA(standardize=standardize).fit(X).singular_values_
    assert [each is not None for each in outcomes] == [trusted]
    by_qr = PCA(standardize=standardize).partial_fit(X).singular_values_
    assert np.abs(got - by_qr).max() < LIMIT * EPS * by_qr[0]
