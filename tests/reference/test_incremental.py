import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pca_reference import PCA, NotFittedError


def assert_same_fit(model, X):
    expected = PCA(**model.get_params()).fit(X)
    assert (model.n_samples_, model.n_components_) == (len(X), expected.n_components_)
    for name in ("mean_", "scale_", "explained_variance_", "noise_variance_"):
        assert_allclose(getattr(model, name), getattr(expected, name), rtol=1e-10, atol=1e-13)
    assert_allclose(model.transform(X), expected.transform(X), atol=1e-10)


@pytest.mark.parametrize("batches", [1, 3, 40])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("n_components", [None, 3, 0.9, "mle"])
def test_any_split_equals_one_fit(X, n_components, standardize, batches):
    X = np.c_[X, np.full(40, 0.1)]
    model = PCA(n_components, standardize=standardize, whiten=True)
    for batch in np.array_split(X, batches):
        model = pickle.loads(pickle.dumps(model.partial_fit(batch)))
    assert_same_fit(model, X)


def test_components_arrive_with_the_rows(X):
    model = PCA(3).partial_fit(X[:1])
    with pytest.raises(NotFittedError):
        model.transform(X)
    assert [model.partial_fit(X[[i]]).n_components_ for i in (1, 2, 3)] == [2, 3, 3]


@pytest.mark.parametrize("first", [3, 25])
@pytest.mark.parametrize("standardize", [False, True])
def test_continues_a_complete_fit(X, solver, standardize, first):
    X = np.c_[np.full(40, 0.1), X]
    model = PCA(solver=solver, standardize=standardize).fit(X[:first])
    assert_same_fit(model.partial_fit(X[first:]), X)


def test_refuses_to_continue_a_truncated_fit(X):
    with pytest.raises(ValueError, match="discarded variance"):
        PCA(2).fit(X).partial_fit(X)


@pytest.mark.parametrize(
    ("batch", "message"),
    [([[np.nan] * 5], "NaN"), ([[1e200] * 5], "too large"), ([[1, 2]], "2 columns")],
)
def test_a_refused_batch_changes_nothing(X, batch, message):
    model = PCA().partial_fit(X[:10])
    with pytest.raises(ValueError, match=message):
        model.partial_fit(batch)
    assert_same_fit(model.partial_fit(X[10:]), X)


def test_refuses_underflow_across_single_rows():
    with pytest.raises(ValueError, match="underflows"):
        PCA().partial_fit([[1e-200]]).partial_fit([[2e-200]])


@pytest.mark.parametrize("columns", [40, 1000])
def test_continues_a_wide_fit_that_left_out_only_its_null_component(columns):
    X = np.random.default_rng(0).normal(size=(15, columns))
    model = PCA(9).fit(X[:10]).partial_fit(X[10:])
    assert model.noise_variance_ == pytest.approx(PCA(9).fit(X).noise_variance_, rel=1e-12)
    model = PCA(9).fit(X[:10]).set_params(n_components=14).partial_fit(X[10:])
    np.testing.assert_allclose(model.components_, PCA(14).fit(X).components_, atol=1e-11)
