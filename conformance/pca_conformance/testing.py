"""Assertions for your own tests, with the gate's bounds in place of a tolerance."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pca_conformance.adapters.local import LocalAdapter
from pca_conformance.checks import CHECKS
from pca_conformance.checks.components import orthonormality, subspace_distance
from pca_conformance.checks.whitening import whiteness
from pca_conformance.core.bounds import MRRR_LOSS, THRESHOLD, Bounds
from pca_conformance.core.canonical import changed, truth_of
from pca_conformance.core.measure import Measure
from pca_conformance.core.problem import Array, Observation, Problem
from pca_conformance.core.trial import EPS32, EPS64, Trial
from pca_conformance.core.truth import Truth
from pca_conformance.diagnosis.examples import side_by_side
from pca_conformance.features import Conventions
from pca_conformance.plan import counterexamples
from pca_conformance.plan.stored import matrix_problem
from pca_conformance.run.judge import measure_all
from pca_conformance.targets.config import Config
from pca_conformance.targets.resolving import resolve
from pca_conformance.targets.settings import validated

__all__ = [
    "assert_fitted",
    "assert_orthonormal",
    "assert_same_components",
    "assert_scores",
    "assert_variances",
    "assert_white",
    "saved_matrices",
]


def assert_orthonormal(components: ArrayLike, X: ArrayLike | None = None) -> None:
    """The rows have unit length and are orthogonal. With `X`, the bound allows for its size."""
    __tracebackhide__ = True
    V = _matrix(components, "components")
    bound = _eps(components) * (V.shape[1] + MRRR_LOSS) if X is None else _bounds(X, components).dv
    _require(orthonormality(V, bound), "the components are not orthonormal")


def assert_same_components(actual: ArrayLike, expected: ArrayLike, X: ArrayLike) -> None:
    """Both are leading components of X, as rows: equal up to sign, or up to a basis in a tie."""
    __tracebackhide__ = True
    V, W = _matrix(actual, "actual"), _matrix(expected, "expected")
    bounds = _bounds(X, actual, expected)
    if V.shape != W.shape or V.shape[1] != bounds.truth.p or len(V) > bounds.truth.p:
        raise AssertionError(f"shapes {V.shape} and {W.shape} are not both (k, {bounds.truth.p})")
    for name, rows in (("actual", V), ("expected", W)):
        _require(orthonormality(rows, bounds.dv), f"the {name} components are not orthonormal")
        if bounds.resolved:
            distance = subspace_distance(rows, bounds.truth.components, bounds)
            _require(distance, f"the {name} components are not those of X")


def assert_white(scores: ArrayLike, X: ArrayLike, ddof: int = 1) -> None:
    """The whitened scores of X have the identity as covariance, null components aside."""
    __tracebackhide__ = True
    Z, bounds = _matrix(scores, "scores"), _bounds(X, scores)
    truth = bounds.truth
    if len(Z) != truth.n or Z.shape[1] > truth.p:
        raise AssertionError(f"scores have shape {Z.shape}, expected ({truth.n}, k)")
    variances = truth.variances[: Z.shape[1]]
    variances = variances[variances > bounds.resolution]
    Z = Z[:, : len(variances)] * np.sqrt((truth.n - 1) / (truth.n - ddof))
    _require(whiteness(Z, variances, bounds.dc), "the scores are not white")


def assert_variances(variances: ArrayLike, X: ArrayLike, ddof: int = 1) -> None:
    """They are the leading eigenvalues of the covariance of X, with divisor n - ddof."""
    __tracebackhide__ = True
    if ddof not in (0, 1):
        raise ValueError("ddof is 0 or 1")
    seen = Observation({"variances": np.asarray(variances)})
    _require_right(_problem(X), seen, {"divisor": "n-1" if ddof else "n"})


def assert_scores(
    scores: ArrayLike, X: ArrayLike, whiten: bool = False, **conventions: Any
) -> None:
    """They are the centred rows of X on its leading components, with any signs."""
    __tracebackhide__ = True
    _require_right(_problem(X, whiten), Observation({"scores": np.asarray(scores)}), conventions)


def assert_fitted(model: Any, X: ArrayLike, whiten: bool | None = None, **conventions: Any) -> None:
    """Every attribute and method of a model that was fitted to X is right.

    `whiten` is by default the model's attribute. The keywords are its conventions.
    """
    __tracebackhide__ = True
    problem = _problem(X, bool(getattr(model, "whiten", False)) if whiten is None else whiten)
    adapter = LocalAdapter(resolve(lambda X: model, Config()))
    try:
        ((_, seen),) = adapter.run([problem])
    finally:
        adapter.close()
    _require_right(problem, seen, conventions)


def saved_matrices(path: str | os.PathLike[str]) -> tuple[Array, Array]:
    """The training rows and the unseen rows on which a counterexample failed."""
    problem = counterexamples.load(Path(path))[1]
    follow_up = CHECKS[problem.relation].follow_up if problem.relation else None
    problem = follow_up.derive(problem) if follow_up else problem
    return problem.X, problem.held_out


def _problem(X: ArrayLike, whiten: bool = False) -> Problem:
    _matrix(X, "X")
    return matrix_problem(np.asarray(X), "X", whiten=whiten)


def _require_right(problem: Problem, seen: Observation, declared: dict[str, Any]) -> None:
    """By every check of one run, but for the number of components, which is the caller's."""
    __tracebackhide__ = True
    conventions = validated(declared, Conventions, "conventions")
    single = any(value.dtype == np.float32 for value in seen.outputs.values())
    conventions = changed(conventions, precision="float32") if single else conventions
    trial = Trial(problem, seen, truth_of(problem, conventions), conventions)
    if not trial.k or trial.k > trial.truth.p:
        raise AssertionError(f"expected 1 to {trial.truth.p} components, and found {trial.k}")
    for id, found in measure_all(trial).items():
        if id != "choice.count":
            _require(found, f"{id} fails ({CHECKS[id].statement.rstrip('.')})")


def _matrix(values: ArrayLike, name: str) -> Array:
    matrix = np.asarray(values, dtype=np.float64)
    if matrix.ndim != 2 or not matrix.size:
        raise AssertionError(f"{name} must be a non-empty matrix, not of shape {matrix.shape}")
    return matrix


def _eps(*arrays: ArrayLike) -> float:
    return EPS32 if any(np.asarray(each).dtype == np.float32 for each in arrays) else EPS64


def _bounds(X: ArrayLike, *results: ArrayLike) -> Bounds:
    return Bounds(Truth.of(_matrix(X, "X")), _eps(X, *results))


def _require(found: Measure, claim: str) -> None:
    __tracebackhide__ = True
    if found.failed and found.got is None:
        raise AssertionError(f"{claim}: {found.subject}")
    if found.failed:
        got, expected = side_by_side(found.got, found.expected)
        raise AssertionError(
            f"{claim}: the error is {found.ratio:.3g} x its bound, and {THRESHOLD:g} is allowed\n"
            f"{found.subject}\n  got      {got}\n  expected {expected}"
        )
