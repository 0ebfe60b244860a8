import numpy as np
import pytest

from core.exact import answer, problem, trial
from pca_conformance.core.canonical import changes_between
from pca_conformance.features import CONVENTIONS, Conventions
from pca_conformance.run.inference import best_reading
from pca_conformance.run.judge import measure_all

READINGS = [
    {"vectors": "columns"},
    {"order": "ascending"},
    {"variances": "all"},
    {"variances": "all-with-components"},
    {"ratios": "percent"},
    {"ratios": "cumulative"},
    {"divisor": "n"},
    {"divisor": "1"},
    {"scores": "uncentred"},
    {"standardize": "n-1"},
    {"standardize": "n"},
    {"precision": "float32"},
    {"standardize": "n", "divisor": "n"},
    {"vectors": "columns", "variances": "all", "ratios": "percent"},
    {"vectors": "columns", "order": "ascending", "divisor": "n", "scores": "uncentred"},
]


def written(conventions, k=2, whiten=False):
    """The answer of a right PCA that has these conventions."""
    chosen, X = Conventions(**conventions), problem().X
    mean = X.mean(axis=0)
    if chosen.standardize != "no":
        X = X / X.std(axis=0, ddof={"n-1": 1, "n": 0}[chosen.standardize])
    whole = answer(problem(4, X=X))
    V, variances, ratios = whole["components"][:k], whole["variances"], whole["ratios"]
    variances = variances * 15 / {"n-1": 15, "n": 16, "1": 1}[chosen.divisor]
    scores = (X - X.mean(axis=0) if chosen.scores == "centred" else X) @ V.T
    scores = scores / np.sqrt(variances[:k]) if whiten else scores
    ratios = {"fraction": ratios, "percent": 100 * ratios, "cumulative": ratios.cumsum()}
    V = whole["components"] if chosen.variances == "all-with-components" else V
    cut, step = k if chosen.variances == "kept" else 4, 1 if chosen.order == "descending" else -1
    outputs = {
        "mean": mean,
        "components": V[::step] if chosen.vectors == "rows" else V[::step].T,
        "variances": variances[:cut][::step],
        "ratios": ratios[chosen.ratios][:cut][::step],
        "scores": scores[:, ::step],
    }
    dtype = np.float32 if chosen.precision == "float32" else np.float64
    return {name: value.astype(dtype) for name, value in outputs.items()}


def read(outputs, asked=None):
    """The conventions that are inferred, the checks that then fail, and whether it whitens."""
    start = trial(asked or problem(), outputs, conventions={"precision": "input"})
    best = best_reading(start)
    failed = [id for id, found in measure_all(best).items() if found.failed]
    return changes_between(Conventions(), best.conventions), failed, best.problem.whiten


@pytest.mark.parametrize("conventions", [{}, *READINGS], ids=str)
@pytest.mark.parametrize("whiten", [False, True])
def test_conventions_are_recovered(conventions, whiten):
    outputs = written(conventions, whiten=whiten)
    assert read(outputs, problem(whiten=whiten)) == (conventions, [], whiten)


def test_every_value_of_these_conventions_has_a_reading():
    tried = {each for reading in READINGS for each in reading.items()}
    assert tried == {(name, value) for name, _ in tried for value in CONVENTIONS[name].values[1:]}


def test_columns_are_recognised_in_a_square_matrix():
    conventions = {"vectors": "columns"}
    assert read(written(conventions, k=4), problem(4)) == (conventions, [], False)


def test_scores_that_are_whitened_unasked_are_a_convention():
    assert read(written({}, whiten=True)) == ({"score_scale": "standardised"}, [], True)


@pytest.mark.parametrize(
    ("output", "factor", "check"),
    [
        pytest.param("variances", 0.96, "variance.values", id="nearer to divisor n"),
        pytest.param("variances", 2, "variance.values", id="doubled"),
        pytest.param("variances", 1 + 1e-7, "variance.values", id="as small as float32's rounding"),
        pytest.param("ratios", 30 / 25, "variance.ratio", id="of the kept variance"),
        pytest.param("ratios", 90, "variance.ratio", id="near percent"),
        pytest.param("scores", -1, "scores.projection", id="other signs"),
        pytest.param("components", np.nan, "components.residual", id="not a number"),
    ],
)
def test_fault_is_not_explained_away(output, factor, check):
    outputs = written({})
    outputs[output] *= factor
    conventions, failed, _ = read(outputs)
    assert conventions == {}
    assert check in failed


def test_convention_is_found_beneath_a_small_fault_which_still_fails():
    outputs = written({"divisor": "n"})
    outputs["variances"] *= 1 + 1e-7
    conventions, failed, _ = read(outputs)
    assert conventions == {"divisor": "n"}
    assert "variance.values" in failed
