"""A finding names the right mistake, says nothing false, and can be pasted."""

import ast
import re
from functools import partial

import numpy as np
import pytest

import pca_conformance
from pca_conformance.core.confinement import confine
from running import cli
from zoo import FAULTY, UNVALIDATED
from zoo.base import PCA

check = partial(pca_conformance.check, profile="quick", counterexamples=False, shrink=False)


def eig(C):
    """Real where it can be, whichever type this NumPy returns."""
    values, vectors = np.linalg.eig(C)
    return (values, vectors) if values.imag.any() else (values.real, vectors.real)


def by_hand(X, mistake):
    X = np.asarray(X) if mistake.startswith("integer") else np.asarray(X, float)
    if mistake == "integers-in-place":
        X = X.copy()
        X -= X.mean(axis=0, dtype=float)
    Y = X - X.mean(axis=0, dtype=float)
    if mistake == "in-place" and X.flags.writeable:
        X -= X.mean(axis=0)
    C = np.cov(Y.T) if mistake == "one-column" else Y.T @ Y / (len(Y) - 1)
    values, vectors = (eig if mistake in ("unsorted", "general-eig") else np.linalg.eigh)(C)
    order = np.arange(len(C)) if mistake == "unsorted" else np.argsort(-values.real)
    values, vectors = values.real[order], vectors[:, order]
    vectors = vectors.real if mistake == "unsorted" else vectors
    if mistake == "null-component" and len(Y) < len(C):
        vectors = Y.T @ np.linalg.eigh(Y @ Y.T)[1][:, ::-1]
        values, vectors = values[: len(Y)], vectors / np.linalg.norm(vectors, axis=0)
    if mistake == "rows-for-columns":
        return Y @ vectors.T
    if mistake == "integer-scores":
        return (Y @ vectors).astype(X.dtype if X.dtype.kind != "f" else float)
    return values if mistake == "unclipped" else values.clip(0), vectors


@pytest.mark.parametrize(
    "mistake",
    [
        *("unsorted", "general-eig", "rows-for-columns", "null-component", "unclipped"),
        *("one-column", "integers-in-place", "integer-scores", "in-place"),
    ],
)
def test_mistake_is_named(mistake):
    report = check(lambda X: by_hand(X, mistake))
    assert report.findings[0].cause == mistake, str(report)
    assert report.findings[0].ordinary == (mistake in ("unsorted", "rows-for-columns", "in-place"))
    assert len(report.findings) <= 1 + (mistake == "unsorted"), str(report)


@pytest.mark.parametrize("mistake", ["general-eig", "unsorted", "rows-for-columns"])
def test_a_complex_type_is_one_finding_and_hides_no_other(mistake):
    def always_complex(X):
        results = by_hand(X, mistake)
        return results + 0j if mistake == "rows-for-columns" else [each + 0j for each in results]

    causes = [each.cause for each in check(always_complex).findings]
    assert causes == ["complex-type", *[mistake] * (mistake != "general-eig")]


def test_a_precision_that_breaks_at_a_tie_is_named():
    class Lemma(PCA):
        def get_precision(self):
            if (
                abs(self.explained_variance_[-1] - self.noise_variance_)
                < 1e-9 * self.noise_variance_
            ):
                raise ValueError("array must not contain infs or NaNs")
            return super().get_precision()

    assert [each.cause for each in check(Lemma).findings] == ["precision-at-tie"]


def test_memory_in_the_square_of_the_rows_is_named():
    def full(X):
        np.empty((len(X), len(X) * 10)).shape  # noqa: B018
        return by_hand(X, "")

    (finding,) = check(
        full, profile="standard", limits=[{"when": "p > 20", "reason": "time"}]
    ).findings
    assert (finding.cause, finding.ordinary) == ("quadratic-memory", False)


class ThreeFaults(PCA):
    def _dense(self, X):
        return 2 * X.toarray() if hasattr(X, "toarray") else np.asarray(X)

    def _ratios(self, variances):
        return 0.9 * super()._ratios(variances)

    def _whitening_scale(self):
        return np.maximum(super()._whitening_scale(), 1e-3)


def test_one_finding_for_each_fault():
    findings = check(ThreeFaults, expects=["sparse"]).findings
    assert sorted(each.check for each in findings) == [
        "paths.sparse",
        "variance.ratio",
        "whiten.identity",
    ]


def test_nan_is_called_nan():
    class Breaks(PCA):
        def _decompose(self, X):
            squares, vectors = super()._decompose(X)
            return squares, vectors * (np.nan if X.shape[1] == 3 else 1)

    (finding,) = check(Breaks).findings
    assert (finding.cause, "nan" in finding.example.got) == ("not-a-number", True)


def test_clause_that_fresh_problems_refute_is_dropped(monkeypatch):
    def too_narrow(failing, passing):
        return (
            "whiten and n <= 40"
            if max(f["n"] for f in failing) < 1e9
            else confine(failing, passing)
        )

    monkeypatch.setattr("pca_conformance.diagnosis.grouping.confine", too_narrow)
    assert check(FAULTY["IgnoresWhiten"]).findings[0].condition == "whiten"


def test_shrinking_keeps_the_exception():
    def raising(X):
        if 7 <= X.shape[1] <= 12:
            raise KeyError("some")
        if len(X) <= 3:
            raise ValueError("few")
        return by_hand(X, "")

    findings = check(raising, shrink=True).findings
    assert sorted(each.example.subject[:3] for each in findings) == ["Key", "Val"]


def pasted(example, name, cls):
    """What the last line gives, or the error."""
    *statements, last = ast.parse(f"{example.code}\n{example.call}").body
    namespace = {"np": np, name: cls}
    try:
        with np.errstate(all="ignore"):
            exec(compile(ast.Module(statements, []), "example", "exec"), namespace)
            if not isinstance(last, ast.Expr):
                return exec(compile(ast.Module([last], []), "example", "exec"), namespace)
            value = eval(compile(ast.Expression(last.value), "example", "eval"), namespace)
    except Exception as error:
        return repr(error)
    return (
        (np.asarray(value).dtype.str, np.asarray(value).tolist())
        if not isinstance(value, PCA)
        else None
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", sorted(FAULTY.keys() - UNVALIDATED)[::5])
def test_pasted_example_shows_the_fault(name, tmp_path):
    """It must give something else than the same lines give with the sound base class."""
    report = check(FAULTY[name], counterexamples=tmp_path)
    examples = [
        each.example for each in report.findings if each.example and each.check != "relation.dtype"
    ]
    assert all(
        each.call or re.search("by the route|after other", each.options) for each in examples
    ), str(report)
    for example in filter(lambda each: each.call, examples):
        assert repr(pasted(example, name, FAULTY[name])) != repr(pasted(example, name, PCA)), str(
            report
        )


def test_passing_run_fits_on_a_screen_and_the_table_is_for_verbose(tmp_path):
    short, long = (cli(tmp_path, "check", "sklearn", *more).stdout for more in ([], ["--verbose"]))
    assert len(short.splitlines()) <= 25
    assert ("headroom" in short, "headroom" in long, "\x1b" in long) == (False, True, False)


def test_findings_come_first_and_the_next_step_last(tmp_path, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    files = ["--markdown", "r.md", "--html", "r.html"]
    done = cli(tmp_path, "check", "zoo.faults_variances:RatioOfKept", "--profile", "quick", *files)
    assert "\x1b[1;31m" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("Next:")
    for text in (done.stdout, *((tmp_path / name).read_text() for name in files[1::2])):
        places = [
            text.lower().index(words)
            for words in ("on ordinary data", "likely cause", "1 finding", "next")
        ]
        assert places == sorted(places)


def test_a_fault_at_the_edges_is_not_called_ordinary_beside_one_that_is():
    def textbook(X, k):
        values, vectors = eig(np.atleast_2d(np.cov(np.asarray(X, float), rowvar=False)))
        return values[:k], vectors[:, :k]

    report = pca_conformance.check(textbook, profile="quick", counterexamples=False)
    assert [each.cause for each in report.findings if each.ordinary] == ["unsorted"]
    assert report.findings[0].example.n > report.findings[0].example.p
