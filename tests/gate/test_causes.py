"""Mistakes at the edges and in pairs, each of which must get its own cause and no other."""

import sys
from functools import partial

import numpy as np
import pytest
from scipy.sparse.linalg import svds
from sklearn import decomposition

import pca_conformance
from zoo.base import PCA

check = partial(pca_conformance.check, profile="quick", counterexamples=False, shrink=False)


def solved(X, k=None, centre=True):
    X = np.asarray(X, float)
    if not np.isfinite(X).all():
        raise ValueError("not finite")
    Y = X - centre * X.mean(axis=0)
    _, s, V = np.linalg.svd(Y, full_matrices=False)
    return Y, s[:k] ** 2 / (len(X) - 1), V[:k]


def scores(X, k=None):
    Y, _, V = solved(X, k)
    return Y @ V.T


def ascending_on_rows(X):
    Y = solved(X)[0]
    values, vectors = np.linalg.eigh(Y.T @ Y / (len(Y) - 1))
    return vectors, Y @ vectors.T, values.clip(0)


def scaled_and_on_rows(X):
    Y = solved(X)[0]
    return Y / (Y.std() or 1) @ np.linalg.eigh(Y.T @ Y)[1][:, ::-1].T


def squared_with_divisor_p(X, k):
    Y, variances, V = solved(X, k)
    return V, (variances * (len(Y) - 1) / Y.shape[1]) ** 2


def counts_by_the_longer_side(X, k):
    return scores(X, k) + np.zeros((max(np.shape(X)), 1))


def refuses_all_components(X, k):
    if k >= np.shape(X)[1]:
        sys.exit("nothing to reduce")
    return scores(X, k)


def takes_only_doubles(X, k):
    if getattr(X, "dtype", None) == np.float32:
        memoryview(np.zeros(1)).cast("d", [2])
    return scores(X, k)


def needs_a_large_variance(X, k):
    return scores(X, k) * [1][int(solved(X)[1][0] < 1e-3)]


def index_for_a_count(X):
    variances = solved(X)[1]
    return scores(X)[:, : np.argmax(variances.cumsum() >= 0.95 * variances.sum())]


def uncentred_gram(X):
    Y, _, V = solved(X, centre=False)
    if len(Y) <= Y.shape[1]:
        V = np.linalg.eigh(Y @ Y.T)[1][:, ::-1].T @ Y
    return V / np.linalg.norm(V, axis=1, keepdims=True)


def whitens_the_components(X, k, whiten=False):
    Y, variances, V = solved(X, k)
    V = V / np.sqrt(variances)[:, None] if whiten else V
    return Y @ V.T, V


def overwrites_its_count(X, num_dim=None):
    variances = solved(X)[1]
    num_dim = np.argmax(variances.cumsum() >= 0.7 * variances.sum()) + 1
    return scores(X, num_dim)


class SumsTheVariances:
    def __init__(self, n_components):
        self.n_components = n_components

    def fit(self, X):
        _, variances, self.components_ = solved(X, self.n_components)
        self.explained_variance_ = variances.sum()


def by_arpack(X, k):
    Y = solved(X)[0]
    if k >= min(Y.shape):
        svds(Y, k)
    return scores(X, k)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("target", "ordinary", "at_the_edges"),
    [
        (ascending_on_rows, ["projects-transposed"], []),
        (scaled_and_on_rows, ["rows-for-columns"], []),
        (squared_with_divisor_p, ["squares-for-variances"], []),
        (counts_by_the_longer_side, [], ["tall-only"]),
        (refuses_all_components, [], ["refused"]),
        (takes_only_doubles, [], ["doubles-only"]),
        (needs_a_large_variance, [], ["absolute-epsilon"]),
        (overwrites_its_count, ["count-ignored"], []),
        (SumsTheVariances, ["one-total"], []),
        (by_arpack, [], ["partial-solver"]),
        (index_for_a_count, ["none-kept"], []),
        (whitens_the_components, ["whitened-components"], []),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_just_its_cause_is_named(target, ordinary, at_the_edges):
    report = check(target)
    found = [(each.cause, each.ordinary) for each in report.findings]
    assert found == [(each, each in ordinary) for each in ordinary + at_the_edges], str(report)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_missing_centring_hides_no_noise_of_the_gram_matrix():
    report = check(
        uncentred_gram, profile="standard", limits=[{"when": "size > 60", "reason": "t"}]
    )
    assert [each.cause for each in report.findings][:2] == ["no-centring", "null-component"]


class Columns:
    """Under scikit-learn's name, and with a second fault."""

    centres = True

    def __init__(self, n_components):
        self.n_components = n_components

    def fit(self, X):
        _, variances, V = solved(X, self.n_components, self.centres)
        self.components_ = V.T
        self.explained_variance_ = variances - 1e-17 * variances[0]


class UncentredColumns(Columns):
    centres = False


def test_a_broken_promise_is_one_finding_and_hides_no_other():
    found = [(each.cause, each.condition) for each in check(Columns).findings]
    assert (found[0], [cause for cause, _ in found[1:]]) == (
        ("transposed", "always"),
        ["unclipped"],
    )
    report = check(UncentredColumns)
    assert 'vectors = "columns"' in report.reading
    assert "no-centring" in [each.cause for each in report.findings]
    assert all(each.cause for each in report.findings), str(report)


def wraps_the_library(X, k):
    model = decomposition.PCA(k, random_state=0)
    return model.fit_transform(X), model.explained_variance_ratio_


def cancels_by_itself(X, k):
    X = np.asarray(X, float)
    mean = solved(X)[0][0] * 0 + X.mean(axis=0)
    values = np.linalg.eigvalsh((X.T @ X - len(X) * np.outer(mean, mean)) / (len(X) - 1))
    return values[::-1][:k].clip(0)


def test_a_fault_of_a_library_is_named_only_where_it_is_the_librarys():
    findings = check(wraps_the_library, profile="standard", without=["mle"]).findings
    # How the digits that cancel are grouped depends on the rounding, so there may be more.
    inherited = [each for each in findings if "known fault of sklearn" in each.advice]
    assert [each.advice.count("randomised") for each in inherited].count(1) == 1
    assert any("covariance_eigh" in each.advice for each in inherited)
    assert all("svd_solver" in each.advice and not each.ordinary for each in inherited)
    own = check(cancels_by_itself).findings
    assert own[0].cause == "covariance-before-centring"
    assert not any("sklearn" in each.advice for each in own)


def test_a_typo_in_the_code_for_wide_data_is_no_assumption_of_tall_data():
    def slips(X, k):
        return scores(X, k) if len(X) > np.shape(X)[1] else scores(X, count=k)

    assert [each.cause for each in check(slips).findings] == [None]


def test_undoing_the_whitening_too_late_is_one_finding_with_its_error():
    class Late(PCA):
        def inverse_transform(self, scores):
            rows = np.asarray(scores) @ self.components_
            return self.mean_ + (rows * np.sqrt(self.explained_variance_) if self.whiten else rows)

    assert [each.cause for each in check(Late).findings] == ["unwhitened-too-late"]


def test_transposed_components_are_blamed_for_nothing_else():
    class Transposed(Columns):
        def fit(self, X):
            self.mean_ = np.mean(X, axis=0, dtype=float)
            self.components_ = solved(X, self.n_components)[2].T

        def transform(self, X):
            return (X - self.mean_) @ self.components_

    assert [each.cause for each in check(Transposed, profile="standard").findings] == ["transposed"]
