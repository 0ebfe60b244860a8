"""A PCA is read by what it does, however it is written, and a fault in it is still found."""

import tomllib
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import pca_conformance
from pca_conformance.worker.octave_callings import argument_names
from running import checked, cli
from zoo.base import PCA

check = partial(pca_conformance.check, profile="quick", counterexamples=False, shrink=False)
SLIP = [1.0]


def solved(X, k=None):
    X = np.asarray(X, float)
    if not np.isfinite(X).all():
        raise ValueError("not finite")
    mean = X.mean(axis=0)
    _, s, V = np.linalg.svd(X - mean, full_matrices=False)
    V = V[:k] * SLIP[0]
    return mean, V, SLIP[0] * s[:k] ** 2 / (len(X) - 1), (X - mean) @ V.T


def in_columns(data):
    _, V, variances, scores = solved(data.T)
    return scores.T, V.T, np.diag(variances * (data.shape[1] - 1) / data.shape[1])


def count_first(how_many, rows, labels):
    return solved(rows, how_many)[3].T


def with_reconstruction(dataMat, topNfeat=9999999):
    mean, V, _, scores = solved(dataMat, topNfeat)
    return scores, scores @ V + mean


def only_scores_are_cut(X, dims=0):
    _, V, variances, scores = solved(X)
    return scores[:, : dims or None], variances, V.T


def always_two(X):
    if min(np.shape(X)) < 2:
        raise ValueError("two components need two columns")
    return solved(X, 2)[3]


def by_share(X, keep=0.95):
    _, V, variances, _ = solved(X)
    return V[: np.searchsorted(variances.cumsum() / variances.sum(), keep) + 1].T


def own_keys(X):
    mean, V, variances, _ = solved(X)
    return {"centre": mean, "axes": V, "eigenvalues": variances, "spread": np.std(X, axis=0)}


def standardised_scores(X):
    _, _, variances, scores = solved(X)
    return scores / np.sqrt(variances / SLIP[0])


def loadings(X):
    _, V, variances, _ = solved(X)
    return V.T * np.sqrt(variances)


class TrainAndCompress:
    def __init__(self, dim):
        self.dim = dim

    def train(self, samples, targets):
        self.mu, self.W, _, _ = solved(samples, self.dim)

    def compress(self, rows):
        return (rows - self.mu) @ self.W.T

    def expand(self, codes):
        return codes @ self.W + self.mu

    def save(self, path):
        raise SystemExit("never to be called")


class DataInConstructor:
    def __init__(self, data, rank=None):
        self.data, self.rank = data, rank

    def run(self):
        _, self.basis, _, self.projected = solved(self.data, self.rank)


class KeepsUnsortedEigenvalues:
    def fit(self, X):
        self.mean, self.components, variances, _ = solved(X)
        self.eigenvalues = np.roll(variances, 1)

    def transform(self, X, n):
        return (np.asarray(X, float) - self.mean) @ self.components[:n].T


class WithSampleCovariance(KeepsUnsortedEigenvalues):
    def fit(self, X):
        super().fit(X)
        self.sample = np.atleast_2d(np.cov(np.transpose(X)))

    def get_covariance(self):
        return self.sample.copy()


class FitsInConstructor:
    def __init__(self, X):
        self.mean, self.V, _, _ = solved(X)

    def reduce(self, X, K):
        return (np.asarray(X, float) - self.mean) @ self.V[:K].T

    def reconstruct(self, Z):
        return Z @ self.V[: Z.shape[1]] + self.mean


class WrapsTwoComponents:
    def fit(self, X):
        if min(np.shape(X)) < 2:
            raise ValueError("two components need two columns")
        _, self.components_, self.explained_variance_, _ = solved(X, 2)


def by_percent(X, keep):
    _, V, variances, _ = solved(X)
    shares = 100 * variances.cumsum() / (variances.sum() or 1)
    return V[: (shares < keep).sum() + 1]


def first_scores_only(X):
    return solved(X, 1)[3]


class VectorsUnderTheNameOfTheCount:
    def __init__(self, n_components):
        self.n_components = n_components

    def fit_transform(self, X):
        _, self.n_components_, _, scores = solved(X, self.n_components)
        return scores


class TakesAnyKeyword:
    def __init__(self, **settings):
        self.d = settings.get("d", 1)

    def fit(self, X):
        self.mean, self.W = solved(X, self.d)[:2]

    def reduce(self, X):
        if not np.isfinite(X).all() or X.shape[1] != len(self.mean):
            raise ValueError("not like the training rows")
        return (X - self.mean) @ self.W.T


def with_repeated_mean(X):
    mean, V, _, scores = solved(X)
    return scores, V, np.tile(mean, (len(X), 1))


def other_matrix_first(X):
    _, V, variances, _ = solved(X)
    return np.fliplr(np.diag(variances)), V.T


class ShowsAllRatiosAndNoComponents:
    def __init__(self, n_components=None):
        self.n_components = n_components

    def fit(self, X):
        self._mean, self._V, variances, _ = solved(X)
        self.explained_variance_ratio = variances / (variances.sum() or 1)

    def transform(self, X):
        if not np.isfinite(X).all() or X.shape[1] != len(self._mean):
            raise ValueError("not like the training rows")
        return (X - self._mean) @ self._V[: self.n_components].T


def one_at_a_time(X):
    if min(np.shape(X)) < 2:
        raise ValueError("two components need two columns")
    _, V, _, scores = solved(X, 2)
    return V[0], V[1], scores[:, 0], scores[:, 1]


def mean_from_the_caller(X, mean, k):
    _, V, _, _ = solved(X, k)
    return V, (X - mean) @ V.T


def whole_and_cut(X, k):
    _, V, variances, _ = solved(X)
    return variances, V.T, V[:k].T


def with_a_mapping(X, k):
    mean, V, variances, scores = solved(X, k)
    return scores, {"centre": mean, "M": V.T, "eigenvalues": variances}


def by_share_of_whole(X, keep=90.0):
    _, V, variances, scores = solved(X)
    k = (100 * variances.cumsum() / (variances.sum() or 1) < keep).sum() + 1
    return {"eigenvalues": variances, "eigenvectors": V, "transformed": scores[:, :k]}


def keeps_most(X):
    _, V, variances, _ = solved(X)
    return V[: (variances.cumsum() < 0.99 * variances.sum()).sum() + 1].T


class AllPrivate:
    def __init__(self, how_many, rows):
        self._mask = np.ones(2, bool)
        self._basis = solved(rows, how_many)[1]


class SharesAsExplainedVariance:
    def fit(self, X):
        _, self.components, variances, _ = solved(X)
        self.explained_variance = variances / (variances.sum() or 1)


class ComputesWhenAsked:
    def __init__(self, X, components=None):
        self.X, self.components = np.array(X, float), components

    def analyze(self):
        return solved(self.X, self.components)[3]


class GivesTheShareToo(KeepsUnsortedEigenvalues):
    def transform(self, X, n):
        return super().transform(X, n), 0.5


class TransformsWhatItFitted:
    def fit(self, X):
        _, self.basis, _, self.kept = solved(X)

    def transform(self):
        return self.kept.copy()


class NotesTheLastBatch(FitsInConstructor):
    def reduce(self, X, K):
        self.explained_variance = np.zeros(K or 1)
        return super().reduce(X, K)


def eigenpairs(X):
    _, V, variances, _ = solved(X)
    return list(zip(variances, V, strict=True))


def nested_lists(X, k):
    return solved(X, k)[3].tolist()


def list_of_components(X, k):
    return list(solved(X, k)[1])


class RatiosFromAMethod:
    def fit(self, X):
        _, self._V, self._variances, _ = solved(X)

    def components(self):
        return self._V

    def explained_variance_ratio(self):
        return self._variances / (self._variances.sum() or 1)


class OnlyVariancesUnderScikitLearnsName:
    def __init__(self, n_components):
        self.n_components = n_components

    def fit(self, X):
        _, V, self.explained_variance_, _ = solved(X, self.n_components)
        self.W = V.T


def two_vectors_in_a_list(X):
    variances = solved(X)[2]
    return [variances, variances / (variances.sum() or 1)]


def with_a_mask_and_no_warnings(X, k):
    _, V, variances, _ = solved(X, k)
    return V, variances, np.isnan(X), []


class KeepsStepsOnTheWay:
    def __init__(self, k):
        self.k = k

    def fit(self, X):
        self.mean, self.components, self.variances, _ = solved(X, self.k)
        self.Q = np.linalg.qr(X @ np.ones((X.shape[1], 3)) ** 2 + np.eye(len(X), 3))[0]
        self.residuals = X - np.median(X, axis=0)


class ScikitLearnsWithMore:
    def __init__(self, n_components=None):
        self.n_components = n_components

    def fit(self, X):
        self.mean_, self.components_, self.explained_variance_, _ = solved(X, self.n_components)
        self.U_, self.s, _ = np.linalg.svd(X - self.mean_, full_matrices=False)


def correlation_loadings(X):
    _, V, variances, _ = solved(X)
    spreads = np.asarray(X, float).std(axis=0, ddof=1)
    return {"components": V, "loadings": V * np.sqrt(variances)[:, None] / spreads}


class HasAShareElsewhere:
    def fit(self, X):
        self.mean, self.components, self.eigenvalues, _ = solved(X)

    def leading(self, threshold=0.9):
        shares = self.eigenvalues.cumsum() / self.eigenvalues.sum()
        return np.arange((shares < threshold).sum() + 1)


class ForeignNames:
    def __init__(self, t):
        self.t = t

    def modell(self, anteil):
        _, V, variances, _ = solved(self.t)
        self.a = V[: (variances.cumsum() < anteil * variances.sum()).sum() + 1]

    def unrelated(self, n_components, m, dims):
        raise ValueError("not about the fit")


STYLES = {
    ForeignNames: ("modell is fit; anteil is the count", {"components"}),
    HasAShareElsewhere: ("", {"components", "variances"}),
    two_vectors_in_a_list: ("returns variances, ratios", {"variances", "ratios"}),
    with_a_mask_and_no_warnings: ("returns components, variances, _", {"components"}),
    KeepsStepsOnTheWay: ("k is the count", {"components", "variances"}),
    ScikitLearnsWithMore: ("", {"components", "variances"}),
    correlation_loadings: ("", {"components", "loadings"}),
    eigenpairs: ("returns variances, components", {"components", "variances"}),
    nested_lists: ("returns scores", {"scores"}),
    list_of_components: ("returns components", {"components"}),
    RatiosFromAMethod: ("explained_variance_ratio is the ratios", {"components", "ratios"}),
    OnlyVariancesUnderScikitLearnsName: ('vectors = "columns"', {"components", "variances"}),
    one_at_a_time: ("returns component, component, score, score", {"components", "scores"}),
    mean_from_the_caller: ("mean is given the means", {"components", "scores"}),
    whole_and_cut: ("returns variances, _, components", {"components", "variances"}),
    with_a_mapping: ("2.M is the components", {"components", "scores", "variances", "mean"}),
    by_share_of_whole: ("all-with-components", {"components", "scores", "variances"}),
    keeps_most: ('vectors = "columns"; default_count = "own"', {"components"}),
    AllPrivate: ("_basis is the components", {"components"}),
    SharesAsExplainedVariance: ("explained_variance is the ratios", {"ratios"}),
    ComputesWhenAsked: ("components is the count", {"scores"}),
    GivesTheShareToo: ("n is the count", {"scores"}),
    TransformsWhatItFitted: ("basis is the components", {"components", "scores"}),
    NotesTheLastBatch: ("K is the count", {"scores"}),
    ShowsAllRatiosAndNoComponents: ('variances = "all"', {"scores", "ratios"}),
    other_matrix_first: ("returns _, components", {"components"}),
    with_repeated_mean: ("returns scores, components, _", {"scores", "components"}),
    TakesAnyKeyword: ('default_count = "own"', {"scores"}),
    by_percent: ('fraction = "percent"', {"components"}),
    first_scores_only: ("returns score;", {"scores"}),
    VectorsUnderTheNameOfTheCount: ("n_components_ is the components", {"components", "scores"}),
    WithSampleCovariance: ('covariance = "sample"', {"covariance"}),
    FitsInConstructor: ("K is the count", {"scores"}),
    WrapsTwoComponents: ('default_count = "own"', {"components"}),
    in_columns: ("samples in columns", {"scores", "components", "variances"}),
    count_first: ("how_many is the count", {"scores"}),
    with_reconstruction: ("returns scores, reconstruction", {"scores", "reconstruction"}),
    only_scores_are_cut: ("all-with-components", {"scores", "components", "variances"}),
    always_two: ('default_count = "own"', {"scores"}),
    by_share: ("keep is the count", {"components"}),
    own_keys: ("axes is the components", {"mean", "components", "variances"}),
    standardised_scores: ('score_scale = "standardised"', {"scores"}),
    loadings: ('loadings = "deviation"', {"components"}),
    TrainAndCompress: ("compress is transform", {"components", "scores", "reconstruction"}),
    DataInConstructor: ("run is fit", {"components", "scores"}),
    KeepsUnsortedEigenvalues: ("n is the count", {"scores"}),
}


@pytest.mark.parametrize("target", STYLES, ids=lambda target: target.__name__)
def test_style_is_read_and_judged(target, monkeypatch):
    words, outputs = STYLES[target]
    report = check(target)
    assert report.verdict == "conforming", str(report)
    assert words in report.reading
    assert outputs <= set(report.outputs)
    monkeypatch.setitem(globals(), "SLIP", [1 + 1e-6])
    assert not check(target)


def test_missing_centring_is_no_convention():
    def uncentred(X):
        return X @ np.linalg.svd(np.asarray(X, float), full_matrices=False)[2].T

    assert check(uncentred).findings[0].cause == "no-centring"


def uncentred_by_n(X):
    V, variances, _ = np.linalg.svd(X.T.astype(float) @ X / len(X))
    return V, variances


def sorts_rows(X, k):
    values, vectors = np.linalg.eigh(np.atleast_2d(np.cov(X.T)))
    return vectors[:, ::-1][np.argsort(values)[::-1]][:, :k]


def projects_raw_rows(X):
    V = solved(X / X.std(axis=0))[1]
    return V, X @ V.T


def covariance_of_rows(X, k):
    return np.linalg.eigh(np.cov(X - X.mean(axis=0)))[1][:, ::-1][:, :k]


def mislabelled(name, value):
    return lambda X: {name: value(np.asarray(X, float), solved(X)[2]), "components_": solved(X)[1]}


def gram_vectors(X):
    return solved(X)[1] if len(X) >= X.shape[1] else np.linalg.svd(X - X.mean(axis=0))[0].T


def sorts_only_values(X):
    _, V, variances, _ = solved(X)
    return {"axes": V[::-1], "spread": variances}


def sorts_only_vectors(X):
    _, V, variances, _ = solved(X)
    return V, variances[::-1]


def uncut(X, k):
    return {"components_": solved(X, k)[1], "explained_variance_": solved(X)[2]}


def projects_on_rows(X, k):
    return (X - X.mean(axis=0)) @ np.linalg.eigh(np.atleast_2d(np.cov(X.T)))[1][::-1][:k].T


def forgets_mean(X, k):
    _, V, _, scores = solved(X, k)
    return scores, scores @ V


class NeverCentres:
    def __init__(self, n_component):
        self.n_component = n_component

    def fit(self, X):
        X = np.asarray(X, float)
        self.ureduce = np.linalg.svd(X.T @ X)[0][:, : self.n_component]

    def transform(self, X):
        return X @ self.ureduce

    def inv_transform(self, Z):
        return Z @ self.ureduce.T


def squeezes(X):
    return solved(X)[1] + 0 * np.squeeze(X).shape[1]


def takes_off_one_mean(X, k):
    Y = X - X.mean()
    return Y @ np.linalg.svd(Y, full_matrices=False)[2][:k].T


class CentresEachSample:
    def fit(self, X, dim):
        self.W = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[0][:, :dim]

    def transform(self, X):
        return self.W.T @ X


def projecting(project):
    def pca(X):
        mean, V, variances, _ = solved(X)
        return {"components_": V, "explained_variance_": variances, "scores": project(X, mean, V)}

    return pca


def rows_of_standardised(X, k):
    Y = (X - X.mean(axis=0)) / X.std(axis=0)
    return Y @ np.linalg.eigh(Y.T @ Y)[1][:k].T


def keeps_the_smallest(X, k):
    return np.linalg.eigh(np.atleast_2d(np.cov(X.T)))[1][:, :k]


def power_method(X, k):
    Y, rng, found = X - X.mean(axis=0), np.random.default_rng(0), []
    for _ in range(k):
        v = rng.normal(size=X.shape[1])
        for _ in range(12):
            v = Y.T @ (Y @ v)
            v /= np.linalg.norm(v)
        Y = Y - np.outer(Y @ v, v)
        found.append(v)
    return np.array(found)


def wrong_under_any_name(X, k):
    _, V, variances, _ = solved(X)
    return {"eigenvalues": variances[:k], "W": V.T[:k]}


def looks_up_by_value(X):
    _, V, variances, _ = solved(X)
    found = np.empty_like(V)
    for i, value in enumerate(variances):
        found[i : i + 1] = V[np.isclose(variances, value, 1e-12, 0) | (variances < 0)]
    return found


class ReducesAlongRows(FitsInConstructor):
    def reduce(self, X, K):
        return (
            (X - self.mean) @ self.V[:, :K] if len(self.V) == X.shape[1] else super().reduce(X, K)
        )


class ReconstructsWithoutMean(FitsInConstructor):
    def reconstruct(self, Z):
        return Z @ self.V[: Z.shape[1]]


def shares_of_the_kept(X, k):
    _, V, variances, _ = solved(X, k)
    return {"axes": V, "var_ratio": variances / variances.sum()}


def turns_the_wrong_way(X):
    mean, V, _, scores = solved(X)
    return {"axes": V, "Z": (X - mean) @ V if len(V) == len(mean) else scores}


def drops_below_one(X):
    Y = X - X.mean(axis=0)
    if len(X) > 99:
        return solved(X)[1].T
    squares, U = np.linalg.eigh(Y @ Y.T)
    V = (Y.T @ U[:, squares >= min(1, squares[-1])])[:, ::-1]
    return V / np.linalg.norm(V, axis=0)


def needs_two(X, n_components):
    scores = solved(X, n_components)[3]
    return scores + 0 * np.diag(np.cov(scores.T))


def divides_by_no_deviation(X):
    Y = (X - X.mean(axis=0)) / X.std(axis=0)
    return np.linalg.svd(Y, compute_uv=False) ** 2 / (len(X) - 1)


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (takes_off_one_mean, "grand-mean"),
        (CentresEachSample, "centred-across"),
        (
            projecting(lambda X, mean, V: (X - mean)[:, : len(V)] @ V[:, : len(V)]),
            "projects-transposed",
        ),
        (projecting(lambda X, mean, V: (X - 2 * mean) @ V.T), "shifted-scores"),
        (projecting(lambda X, mean, V: X - mean), "not-projected"),
        (mislabelled("explained_variance_", lambda X, v: v**2), "squares-for-variances"),
        (mislabelled("explained_variance_", lambda X, v: v / sum(v)), "ratios-for-variances"),
        (
            mislabelled("explained_variance_", lambda X, v: v * (len(X) - 1) / X.shape[1]),
            "divisor-p",
        ),
        (lambda X: solved(X)[1].round(4), "rounded"),
        (lambda X: 3 * solved(X)[1], "not-normalised"),
        (rows_of_standardised, "rows-for-columns"),
        (keeps_the_smallest, "ascending"),
        (power_method, "unconverged"),
        (wrong_under_any_name, "transposed"),
        (looks_up_by_value, "lookup-by-eigenvalue"),
        (drops_below_one, "small-ones-dropped"),
        (ReducesAlongRows, "projects-transposed"),
        (ReconstructsWithoutMean, "mean-not-restored"),
        (shares_of_the_kept, "ratio-of-kept"),
        (turns_the_wrong_way, "projects-transposed"),
        (lambda X, k: solved(X)[1][1 : k + 1], "skips-first"),
        (needs_two, "single-component"),
        (divides_by_no_deviation, "zero-deviation"),
        (mislabelled("explained_variance_", lambda X, v: np.sqrt(v)), "roots-for-variances"),
        (mislabelled("singular_values_", lambda X, v: v), "variances-for-singular-values"),
        (
            mislabelled("explained_variance_ratio_", lambda X, v: v**0.5 / sum(v**0.5)),
            "ratio-of-roots",
        ),
        (mislabelled("mean_", lambda X, v: X.sum(axis=0)), "wrong-mean"),
        (sorts_only_values, "mispaired"),
        (sorts_only_vectors, "mispaired"),
        (forgets_mean, "mean-not-restored"),
        (NeverCentres, "no-centring"),
        (uncut, "uncut-variances"),
        (projects_on_rows, "rows-for-columns"),
        (gram_vectors, "gram-vectors"),
        (squeezes, "single-column"),
        (uncentred_by_n, "no-centring"),
        (sorts_rows, "rows-sorted"),
        (projects_raw_rows, "projects-unscaled"),
        (covariance_of_rows, "covariance-of-rows"),
    ],
)
def test_a_mistake_is_named_whatever_the_conventions(target, cause):
    report = check(target)
    assert report.findings[0].cause == cause, str(report)


def wrong_without_a_count(X, k):
    _, V, _, scores = solved(X, k)
    return scores if k else 2 * scores, V, []


def misshapen_components(X, k):
    return {"components": np.asarray(X, float)[:, :k] ** 2, "T": solved(X, k)[3]}


def wrong_in_a_returned_dict(X):
    _, V, variances, scores = solved(X)
    return scores, {"components": V, "variances": 3.3 * variances}


def drops_by_a_coarse_tolerance(X):
    _, V, variances, _ = solved(X)
    return V[variances >= 1e-3 * variances[0]]


@pytest.mark.parametrize(
    "target",
    [
        wrong_without_a_count,
        misshapen_components,
        wrong_in_a_returned_dict,
        drops_by_a_coarse_tolerance,
    ],
)
def test_no_reading_hides_a_fault(target):
    assert check(target).verdict == "failed"


def test_what_cannot_be_read_is_not_called_wrong():
    with pytest.raises(pca_conformance.CannotRun, match="cannot be read as a PCA"):
        check(lambda X: [{"value": 1.0, "vector": each} for each in solved(X)[1]])


def test_a_lone_reconstruction_must_have_the_mean():
    report = check(lambda X, k: solved(X, k)[3] @ solved(X, k)[1])
    assert report.findings[0].cause == "mean-not-restored"


def test_what_is_right_one_way_round_and_wrong_the_other_gets_no_verdict():
    def centres_each_column(X, k):
        return np.linalg.svd(X - X.mean(axis=0, dtype=float), full_matrices=False)[0][:, :k]

    with pytest.raises(pca_conformance.CannotRun, match="can be read in two ways"):
        check(centres_each_column)
    in_columns = check(
        centres_each_column, conventions={"samples": "columns", "vectors": "columns"}
    )
    assert in_columns.findings[0].cause == "centred-across"
    assert check(centres_each_column, conventions={"score_scale": "unit-norm"})


def test_a_method_that_refuses_all_components_leaves_the_fit_judged():
    class Doubles(PCA):
        def get_precision(self):
            if self.n_components is None:
                raise NotImplementedError("only for a count")
            return super().get_precision()

        def transform(self, X):
            return super().transform(X) * (2 if self.n_components is None else 1)

    assert check(Doubles)["scores.projection"].status == "failed"


def test_a_required_count_of_transform_is_not_blamed_for_none():
    class NeedsItsCount(FitsInConstructor):
        def reduce(self, X, K):
            return super().reduce(X, K + 0)

    report = check(NeedsItsCount)
    assert report.verdict == "conforming", str(report)
    assert "all" not in report.features


def test_a_returned_number_is_said_not_to_be_judged():
    report = check(lambda X: (solved(X)[1], 0.5))
    assert report.reading.endswith("Not judged: returned value 2.")


def test_an_argument_without_effect_is_not_taken_for_the_count():
    def needs_a_number(X, ridge):
        return solved(X)[1] + 0 * ridge

    with pytest.raises(pca_conformance.CannotRun, match="cannot be read as a PCA"):
        check(needs_a_number)


def test_a_reading_that_no_value_confirms_says_so():
    report = check(lambda X, k: np.asarray(X, float)[:, :k] ** 2)
    assert report.reading.startswith("Read, with no right answer to confirm it, as")


def test_what_could_be_an_output_and_is_not_read_is_named():
    def with_other_axes(X):
        _, V, _, scores = solved(X)
        return {"scores": scores, "turned": V[::-1] + V}

    assert check(with_other_axes).reading.endswith("Not judged: turned.")


def test_a_fixed_share_is_not_taken_for_a_fixed_count():
    def most(X):
        _, V, variances, _ = solved(X)
        return V[: (variances.cumsum() < 0.85 * variances.sum()).sum() + 1]

    assert not check(most).limits


def test_a_target_that_takes_only_tables_is_given_them():
    report = check(lambda table: solved(table.to_numpy())[1])
    assert report.verdict == "conforming", str(report)
    assert "takes a DataFrame" in report.reading


def test_figures_of_a_target_are_closed_and_the_callers_stay():
    from matplotlib import pyplot

    def draws(X):
        if X.shape == (14, 5):
            pyplot.figure()
        return solved(X)[1]

    pyplot.switch_backend("Agg")
    own = pyplot.figure()
    assert check(draws)
    assert pyplot.get_fignums() == [own.number]
    pyplot.close(own)


def test_an_ignored_count_is_one_finding():
    report = check(lambda X, n_components=None: {"axes": solved(X, 2)[1]})
    assert [each.check for each in report.findings] == ["choice.count"], str(report)


def test_scikit_learns_names_promise_its_conventions():
    def biased(X, name):
        return {name: solved(X)[2] * (len(X) - 1) / len(X)}

    assert check(lambda X: biased(X, "variances"))
    assert check(lambda X: biased(X, "explained_variance_")).findings[0].cause == "divisor-n"
    assert not check(lambda X: biased(X, "variances"), conventions={"order": "descending"})


def test_several_broken_promises_are_one_finding_and_are_listed():
    class Lookalike:
        def fit(self, X):
            self.mean_, V, variances, _ = solved(X)
            self.components_, self.explained_variance_ = V.T, variances * (len(X) - 1) / len(X)

        def transform(self, X, k=None):
            return (np.asarray(X, float) - self.mean_) @ self.components_[:, :k]

    report = check(Lookalike)
    assert [each.cause for each in report.findings] == ["other-conventions"], str(report)
    assert 'divisor = "n"; variances = "all-with-components"; vectors = "columns"' in report.reading


def test_a_target_that_needs_a_numpy_matrix_is_given_one():
    def with_stars(X):
        Y = X - X.mean(axis=0, dtype=float)
        return Y * np.linalg.eigh(Y.T * Y)[1][:, ::-1]

    report = check(with_stars)
    assert report.verdict == "conforming", str(report)
    assert "takes a matrix" in report.reading


SOURCE = """
import numpy as np, scipy.linalg

def pca(data, dims):
    V = scipy.linalg.svd(data - data.mean(1, float, keepdims=True), full_matrices=False)[0]
    return V[:, :dims]

def loops_on_a_wrong_guess(X, k):
    while np.shape(X) == (5, 14):
        pass
    return np.linalg.svd(X - X.mean(0), full_matrices=False)[2][:k] * 2

def needs_a_file(path):
    return np.loadtxt(path + ".txt")
"""


def test_init_writes_the_reading(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    assert cli(tmp_path, "init", "mine.py:pca", "--name", "m").returncode == 0
    table = tomllib.loads((tmp_path / "pca-conformance.toml").read_text())["targets"]["m"]
    assert table["conventions"] == {"samples": "columns", "vectors": "columns"}
    assert (table["names"]["n_components"], table["returns"]) == ("dims", ["components"])
    done, report = checked(tmp_path, "m")
    assert done.returncode == 0, done.stdout
    assert {"scipy", "numpy"} <= report["target_versions"].keys() - {"mine"}


def test_init_writes_the_limits_of_a_fixed_count(tmp_path):
    (tmp_path / "mine.py").write_text(f"{SOURCE}\ndef two(X): return pca(X.T, 2)\n")
    done = cli(tmp_path, "init", "mine.py:two", "--name", "m")
    assert done.returncode == 0, done.stderr
    table = tomllib.loads((tmp_path / "pca-conformance.toml").read_text())["targets"]["m"]
    assert [each["when"] for each in table["limits"]] == ["p < 2", "n < 2"]
    assert checked(tmp_path, "m")[0].returncode == 0


def test_a_hang_on_a_wrong_guess_does_not_undo_the_reading(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    options = {"timeout": 1, "limits": [{"when": "p > n", "reason": "It hangs."}]}
    report = check(f"{tmp_path / 'mine.py'}:loops_on_a_wrong_guess", **options)
    assert "k is the count; returns components" in report.reading


def test_what_cannot_be_called_exits_2_with_the_lines_to_write(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    done = cli(tmp_path, "check", "mine.py:needs_a_file")
    assert done.returncode == 2
    assert "mine.py, line 14" in done.stderr
    assert tomllib.loads(done.stderr.partition("\n")[2])["targets"]["mine"]["names"]


@pytest.mark.parametrize(("rows", "ok"), [(slice(None), True), (slice(None, None, -1), False)])
def test_loadings_beside_components_are_judged(rows, ok):
    def both(X):
        _, V, variances, _ = solved(X)
        return {"components_": V, "loadings_": (V.T * np.sqrt(variances))[rows]}

    assert (check(both)["components.loadings"].status == "passed") == ok


def test_lengths_of_loadings_are_judged():
    report = check(
        lambda X: 1.001 * loadings(X), conventions={"loadings": "deviation", "vectors": "columns"}
    )
    assert [each.check for each in report.findings] == ["variance.loadings"]


@pytest.mark.parametrize(
    "source",
    [
        b"\xef\xbb\xbffunction V = f(A, k, mA)\r\nfunction g(other)\r\n",
        b"% \xd6\xf7\xb3\xc9 function h(no)\n  function [V, ...\n D] = f (A, ...\n k, mA)\n",
    ],
    ids=["from Windows", "a legacy comment and continued lines"],
)
def test_the_arguments_of_a_matlab_function_are_read_as_it_is_saved(tmp_path, source):
    (tmp_path / "f.m").write_bytes(source)
    assert argument_names(str(tmp_path / "f.m")) == ["A", "k", "mA"]


class InSteps:
    def __init__(self, data):
        self.data = np.array(data, float)

    def centre(self):
        self.centred = self.data - self.data.mean(axis=0)

    def solve(self):
        self.axes = solved(self.centred)[1]

    def plot(self):
        raise SystemExit("never to be called")

    def keep(self, k):
        self.kept = self.axes[:k]
        return self.centred @ self.kept.T


class StepsAndGetters:
    __init__, centre, solve = InSteps.__init__, InSteps.centre, InSteps.solve

    def project(self):
        return self.centred @ self.axes.T * self.factor

    def second_axis(self):
        return self.axes[1]

    factor = 1


def test_a_getter_is_no_step_of_the_fit_and_its_result_is_judged(monkeypatch):
    report = check(StepsAndGetters)
    assert report.ok, str(report)
    assert "it fits by centre, then solve;" in report.reading
    monkeypatch.setattr(StepsAndGetters, "factor", 2)
    assert check(StepsAndGetters).findings[0].cause == "one-factor"


def test_a_fit_in_steps_is_found_and_its_example_makes_them(monkeypatch):
    report = check(InSteps)
    assert report.ok, str(report)
    assert "it fits by centre, then solve, then keep" in report.reading
    monkeypatch.setattr(InSteps, "centre", lambda self: setattr(self, "centred", self.data))
    names = {"X": "data", "fit": "centre, solve, keep", "n_components": "k"}
    report = check(InSteps, names=names, returns=["scores"])
    assert (
        "model.centre()\nmodel.solve()\nresult = model.keep(k=" in report.findings[0].example.call
    )


@pytest.mark.parametrize(
    "line", [f"from {each}solver import scores" for each in (".", "..tools.", "project.tools.")]
)
def test_imports_work_from_enclosing_folders_that_are_no_packages(tmp_path, line):
    solver = (
        "import numpy as np\n\ndef scores(X, k):\n    Y = np.array(X, float)\n"
        "    Y -= Y.mean(axis=0)\n"
        "    return Y @ np.linalg.svd(np.asarray_chkfinite(Y), full_matrices=False)[2][:k].T\n"
    )
    # One folder is named like a package that is loaded already.
    for folder in ("json", "tools"):
        (tmp_path / "v1.0/project" / folder).mkdir(parents=True)
        (tmp_path / "v1.0/project" / folder / "solver.py").write_text(solver)
    (tmp_path / "v1.0/project/json/mine.py").write_text(
        f"{line}\n\ndef pca(X, k):\n    return scores(X, k)\n"
    )
    assert check(f"{tmp_path}/v1.0/project/json/mine.py:pca").ok


def denoised(X, k):
    mean, V, _, scores = solved(X, k)
    return mean + scores @ V


def denoised_columns(X, dims):
    return denoised(np.transpose(X), dims).T


def denoised_by_covariance(X, k):
    mean = solved(X)[0]
    V = np.linalg.eigh((X - mean).T @ (X - mean))[1][:, ::-1][:, :k]
    return mean + SLIP[0] * (X - mean) @ V @ V.T


def denoised_to_two(X):
    return denoised(X, 2)


def denoised_to_a_share(X):
    variances = solved(X)[2]
    return denoised(X, np.searchsorted(variances.cumsum() / variances.sum(), 0.9) + 1)


def test_the_share_that_a_reconstruction_keeps_is_judged():
    def keeping(X, variance, power):
        parts = solved(X)[2] ** power
        return denoised(X, np.searchsorted(parts.cumsum(), variance * parts.sum()) + 1)

    assert check(lambda X, variance: keeping(X, variance, 1))
    findings = check(lambda X, variance=0.9: keeping(X, variance, 0.5)).findings
    assert [each.cause for each in findings] == ["fraction-of-deviations"]


def test_all_variances_may_come_with_a_reconstruction():
    report = check(lambda X, k: (denoised(X, k), solved(X)[2]), profile="standard")
    assert report.ok, str(report)
    assert 'variances = "all"' in report.reading


def test_init_refuses_a_reconstruction_that_is_no_pca(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\n\ndef pca(X, k):\n    Y = X - np.mean(X, axis=0)\n"
        "    V = np.linalg.svd(np.asarray_chkfinite(Y), full_matrices=False)[2][:k]\n"
        "    return Y @ V.T @ V\n"
    )
    done = cli(tmp_path, "init", "mine.py:pca", "--known")
    assert (done.returncode, "is no PCA" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "target",
    [denoised, denoised_columns, denoised_by_covariance, denoised_to_two, denoised_to_a_share],
)
def test_a_reconstruction_alone_is_judged(target, monkeypatch):
    report = check(target, profile="standard")
    assert (report.verdict, report.outputs) == ("conforming", ["reconstruction"]), str(report)
    monkeypatch.setitem(globals(), "SLIP", [1 + 1e-4])
    assert not check(target)


def test_a_small_turn_of_a_lone_reconstruction_is_caught():
    def turned(X, k):
        mean, V, _, _ = solved(X, k)
        V = np.linalg.qr((V + 1e-9 * np.roll(V, 1, axis=1)).T)[0]
        return mean + (X - mean) @ V @ V.T

    assert check(turned).findings[0].check == "inverse.optimal"


def returns_a_frame(X, k):
    return pd.DataFrame(solved(X, k)[3])


def holds_its_reconstruction(X, k):
    mean, V, _, scores = solved(X, k)
    return SimpleNamespace(components=V, reconstruction=mean + scores @ V)


def passes_the_data_through(X, n_components=2):
    return X if n_components is None else solved(X, n_components)[3]


def takes_a_frame(df, k):
    centred = np.asarray_chkfinite(df.astype(float) - df.astype(float).mean())
    return centred @ np.linalg.svd(centred, full_matrices=False)[2][:k].T


@pytest.mark.parametrize(
    "target", [returns_a_frame, holds_its_reconstruction, passes_the_data_through, takes_a_frame]
)
def test_a_habit_is_no_fault(target):
    report = check(target, profile="standard", limits=[{"when": "size > 100", "reason": "time"}])
    assert report.ok, str(report)


def test_scores_centred_the_wrong_way_are_not_passed_as_scaled_components():
    def in_columns(X, k):
        U = np.linalg.svd(X - X.mean(axis=0, dtype=float), full_matrices=False)[0]
        return U[:, :k].T @ X

    with pytest.raises(pca_conformance.CannotRun, match="it gives scaled components"):
        check(in_columns)


def test_a_count_that_always_raises_is_a_fault():
    def cuts_the_wrong_side(X, ndim):
        mean, V, _, _ = solved(X)
        return (X - mean) @ V.T[:ndim]

    (finding,) = check(cuts_the_wrong_side).findings
    assert (finding.check, finding.ordinary) == ("run.completes", True)
    assert "ndim=" in finding.example.call


def test_an_argument_for_test_samples_gets_the_data_too():
    def both(X_train, X_test, y_test, k):
        mean, V, _, scores = solved(X_train, k)
        assert y_test is None
        return scores, (X_test - mean) @ V.T

    assert check(both).ok
