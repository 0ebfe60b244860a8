"""Assertions for your own tests, with the gate's bounds in place of a tolerance."""

import numpy as np
from numpy.typing import ArrayLike

from pca_conformance.checks.components import orthonormality, subspace_distance
from pca_conformance.checks.whitening import whiteness
from pca_conformance.core.bounds import MRRR_LOSS, THRESHOLD, Bounds
from pca_conformance.core.measure import Measure
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import EPS32, EPS64
from pca_conformance.core.truth import Truth
from pca_conformance.diagnosis.examples import side_by_side

__all__ = ["assert_orthonormal", "assert_same_components", "assert_white"]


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
    if found.failed:
        got, expected = side_by_side(found.got, found.expected)
        raise AssertionError(
            f"{claim}: the error is {found.ratio:.3g} x its bound, and {THRESHOLD:g} is allowed\n"
            f"{found.subject}\n  got      {got}\n  expected {expected}"
        )
