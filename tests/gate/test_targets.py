"""The forms that a Python target may take, and what it may declare."""

import random
import sys
from collections import namedtuple
from functools import partial

import numpy as np
import pytest

import pca_conformance
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import Config
from pca_conformance.targets.resolving import resolve
from pca_reference import PCA
from running import FUNCTION
from zoo import FAULTY, SOUND

check = partial(pca_conformance.check, profile="quick", counterexamples=False, shrink=False)


def decomposed(X, k=None):
    X = np.asarray(X, float)
    U, s, V = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return (U * s)[:, :k], s[:k] ** 2 / (len(X) - 1), V[:k]


def as_dict(X, n_components=None):
    return dict(
        zip(["scores", "variances", "components"], decomposed(X, n_components), strict=True)
    )


def as_named_tuple(X):
    return namedtuple("Result", "scores eigenvalues axes")(*decomposed(X))


def needs_k(X, k):
    return decomposed(X, int(k))


@pytest.mark.parametrize(
    ("target", "outputs"),
    [
        (decomposed, {"scores", "variances", "components"}),
        (as_dict, {"scores", "variances", "components"}),
        (as_named_tuple, {"scores", "variances", "components"}),
        (needs_k, {"scores", "variances", "components"}),
        (lambda X: decomposed(X)[0], {"scores"}),
        (lambda X: decomposed(X)[1], {"variances"}),
    ],
)
def test_function_is_judged_on_what_it_offers(target, outputs):
    report = check(target)
    assert report.verdict == "conforming", report
    assert set(report.outputs) == outputs
    assert report["inverse.exact"].status == "skipped"


@pytest.mark.parametrize("position", range(3))
def test_lone_output_is_really_judged(position):
    assert not check(lambda X: decomposed(X)[position] * (1 + 1e-9))


@pytest.mark.parametrize(
    "target",
    [
        PCA(solver="eig"),
        partial(PCA, solver="eig"),
        lambda n_components=None, whiten=False: PCA(n_components, whiten=whiten),
        lambda X, n_components=None, whiten=False: PCA(n_components, whiten=whiten).fit(X),
    ],
)
def test_instance_or_factory(target):
    report = check(target)
    assert report.verdict == "conforming", report
    assert report["whiten.identity"].status == report["inverse.exact"].status == "passed"


def test_other_names_are_mapped():
    class Other:
        def __init__(self, rank=None):
            self.rank = rank

        def train(self, X):
            self.centre, (_, self.spread, self.axes) = X.mean(0), decomposed(X, self.rank)

        def project(self, X):
            return (X - self.centre) @ self.axes.T

    names = {"n_components": "rank", "fit": "train", "transform": "project", "mean": "centre"}
    report = check(Other, names=names | {"components": "axes", "variances": "spread"})
    assert report.verdict == "conforming", report
    assert report["scores.held_out"].status == report["relation.nested"].status == "passed"


@pytest.mark.parametrize(
    ("name", "conventions"),
    [
        ("DivisorN", {"divisor": "n"}),
        ("NoDivisor", {"divisor": "1"}),
        ("ComponentsAsColumns", {"vectors": "columns"}),
        ("PercentRatio", {"ratios": "percent"}),
        ("CumulativeRatio", {"ratios": "cumulative"}),
        ("Float32Input", {"precision": "float32"}),
    ],
)
def test_declared_convention_is_undone_and_then_required(name, conventions):
    limits = [
        {"when": "scale > 1e7", "reason": "range"},
        {"when": "scale < 1e-7", "reason": "range"},
    ]
    assert check(FAULTY[name], conventions=conventions, limits=limits)
    if "precision" not in conventions:
        assert not check(PCA, conventions=conventions)


def test_accuracy_loosens_optimality_only():
    rough = {"accuracy": 0.1}
    assert not check(FAULTY["StopsWhenVariancesSettle"])
    assert check(FAULTY["StopsWhenVariancesSettle"], conventions=rough)
    for name in (
        "ComponentsRoundedToNinePlaces",
        "ScoresOffByBillionth",
        "RatioMixesDivisors",
        "DivisorN",
    ):
        assert not check(FAULTY[name], conventions=rough), name


def test_standardising_must_be_declared_and_done():
    assert check(PCA, params={"standardize": True}).findings[0].cause == "standardised"
    assert not check(PCA, conventions={"standardize": "n-1"})


def test_limit_keeps_problems_away_and_is_listed():
    report = check(FAULTY["CrashesOnOneColumn"], limits=[{"when": "p == 1", "reason": "by design"}])
    assert report.verdict == "conforming"
    assert report.limits[0].problems > 0


def test_run_that_decides_nothing_never_passes():
    with pytest.raises(pca_conformance.CannotRun, match="Nothing"):
        check(PCA, limits=[{"when": "n > 0", "reason": "all"}])
    with pytest.raises(pca_conformance.CannotRun, match="cannot be read"):
        check(lambda X: {"mean": X.mean(axis=0)})


def test_expected_output_or_feature_that_disappears_fails():
    assert check(SOUND["Minimal"])
    for expected in ("singular_values", "reconstruction", "whiten"):
        assert check(SOUND["Minimal"], expects=[expected])["output.present"].status == "failed"


def test_callers_random_state_is_kept():
    np.random.seed(5)
    random.seed(5)
    check(PCA)
    assert np.random.random() == np.random.RandomState(5).random()
    assert random.random() == random.Random(5).random()


def test_name_that_matches_nothing_fails():
    assert check(PCA, names={"components": "axes"})["output.present"].status == "failed"


def test_vector_that_is_no_output_is_not_passed_over():
    report = check(lambda X: (*decomposed(X), np.zeros(np.shape(X)[1])))
    assert "Not judged: returned value 4" in report.reading
    assert check(lambda X: (*decomposed(X), {"solver": "svd"}))
    assert not check(lambda X: as_dict(X) | {"deviations": decomposed(X)[1]})


def test_slip_is_no_refusal():
    class Slips(PCA):
        def fit(self, X):
            return {}["scale"] if self.whiten else super().fit(X)

    assert check(Slips)["run.completes"].status == "failed"


def test_methods_are_judged_without_components():
    assert check(PCA, without=["components"])
    for name, id in [("CentresByBatchMean", "scores.held_out"), ("ShortPi", "model.likelihood")]:
        assert check(FAULTY[name], without=["components"])[id].status == "failed"


def test_file_inside_a_package_and_another_interpreter(tmp_path):
    (package := tmp_path / "mine").mkdir()
    (package / "__init__.py").write_text("from .core import right")
    (package / "core.py").write_text("from .maths import right")
    (package / "maths.py").write_text(FUNCTION)
    assert check(f"{package / 'core.py'}:right@{sys.executable}")


def test_container_may_be_refused_by_some_methods_only():
    class NoConversion:
        """With a DataFrame, mean_ is a Series, which cannot be added to an array of rows."""

        def fit(self, X):
            self.mean_ = X.mean(axis=0)
            self.components_ = decomposed(X)[2]

        def transform(self, X):
            return (X - self.mean_) @ self.components_.T

        def inverse_transform(self, scores):
            return scores @ self.components_ + self.mean_

    report = check(NoConversion, expects=["dataframe"])
    assert report["paths.dataframe"].status == "passed", report


def test_data_without_a_truth_cannot_run():
    huge = 1e150 * np.random.default_rng(0).normal(size=(20, 3))
    with pytest.raises(pca_conformance.CannotRun, match="array: X is too large"):
        pca_conformance.check(PCA, data=huge, counterexamples=False)
    with pytest.raises(pca_conformance.CannotRun, match="array: X is too large"):
        pca_conformance.compare(PCA, PCA, data=huge)


def test_error_in_the_gates_own_work_is_not_blamed_on_the_target():
    def work():
        raise ValueError("in the plan")
        yield

    with Runner(resolve("reference", Config()), None) as runner:
        runner.adapter.greeting()
        with pytest.raises(ValueError, match="in the plan"):
            runner.while_loading(work())


def test_without_integers_no_batch_holds_any():
    options = {"profile": "quick", "counterexamples": False, "without": ["integers"]}
    assert pca_conformance.check(FAULTY["BatchesTakeFirstDtype"], **options).ok
