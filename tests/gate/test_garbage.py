"""Whatever a target returns, reading and diagnosing it must not bring the gate down."""

import numpy as np
import pytest

from pca_conformance.core.canonical import truth_of
from pca_conformance.core.problem import Observation, Problem, unseen_rows
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.causes import CAUSES
from pca_conformance.features import CONVENTIONS, OUTPUTS, Conventions
from pca_conformance.run.assignment import assigned
from pca_conformance.run.judge import measure_all

KEYS = [
    *("1", "2", "3", "components_", "explained_variance_", "mean", "W", "eigenvalues", "scores"),
    *("transform(held_out)", "inverse_transform(transform)", "project(held_out)", "ratio()"),
]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def garbage(rng, shape):
    values = rng.standard_normal(shape)
    kinds = (values, values, 0 * values, values * np.nan, values + 1j, np.round(9 * values))
    return np.eye(*shape) if len(shape) == 2 and rng.random() < 0.2 else np.array(pick(rng, kinds))


def any_shape(rng, sides):
    return tuple(pick(rng, (0, 1, *sides)) for _ in range(pick(rng, (0, 1, 1, 2, 2, 2, 3))))


def failed_trial(rng):
    n, p = pick(rng, (2, 3, 6, 12)), pick(rng, (1, 2, 4, 7))
    X = rng.integers(0, pick(rng, (2, 50)), (n, p)).astype(pick(rng, (float, float, int, "f4")))
    k = int(rng.integers(0, p + 1))
    options = {"n_components": pick(rng, (None, k or 1, 0.9)), "whiten": rng.random() < 0.2}
    problem = Problem(X, unseen_rows(X), options)
    sides = {"n": n, "p": p, "k": k, "held": 3, "one": 1}
    outputs = {
        name: garbage(
            rng,
            any_shape(rng, (n, p, k)) if rng.random() < 0.1 else [sides[a] for a in output.axes],
        )
        for name, output in OUTPUTS.items()
        if rng.random() < 0.4
    }
    names = ("vectors", "order", "scores", "variances", "standardize", "loadings", "score_scale")
    chosen = {name: pick(rng, CONVENTIONS[name].values) for name in names if rng.random() < 0.2}
    conventions = Conventions(**chosen)
    errors = {"held_scores": "ValueError: matmul: Input operand"} if rng.random() < 0.2 else {}
    return Trial(
        problem, Observation(outputs, errors=errors), truth_of(problem, conventions), conventions
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_every_signature_answers_for_any_failure():
    rng, asked = np.random.default_rng(0), set()
    for _ in range(600):
        trial = failed_trial(rng)
        failed = [id for id, found in measure_all(trial).items() if found.failed]
        for cause in CAUSES:
            if first := next((id for id in failed if id in cause.symptoms), None):
                assert cause.fits(trial, first) in (True, False), cause.id
                asked.add(cause.id)
    assert len(asked) > 50


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_any_arrays_can_be_assigned():
    rng, read = np.random.default_rng(0), 0
    X = rng.standard_normal((14, 5)) + 1
    problem = Problem(X, unseen_rows(X, count=7), {"n_components": 3})
    for _ in range(150):
        keys = [key for key in KEYS if rng.random() < 0.25]
        shown = {key: garbage(rng, any_shape(rng, (3, 5, 5, 7, 14))) for key in keys}
        found = assigned(shown, problem, Conventions(samples=pick(rng, ("rows", "columns"))))
        assert set(found.roles.values()) <= shown.keys()
        read += found.shows_a_fit
    assert read > 20
