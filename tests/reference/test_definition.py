"""The definition is held to certified values, and the fast paths to the definition."""

import numpy as np
import pytest

from pca_cases.recipes import Recipe
from pca_cases.stored import stored_cases
from pca_reference import PCA, definition

EPS = np.finfo(float).eps
# One for each branch of the fast paths.
SHAPES = [(6, 3), (5, 9), (40, 30), (900, 20), (70_000, 3), (9000, 40), (20, 900), (90, 150)]


def assert_within_roundings(variances, true, solver, roundings):
    """An SVD resolves deviations, and an eigendecomposition variances, to those of the largest."""
    got, expected = (np.sqrt(each) if solver == "svd" else each for each in (variances, true))
    assert np.abs(got - expected).max() <= roundings * EPS * expected[0]


@pytest.mark.parametrize("case", stored_cases(), ids=lambda case: case.id)
@pytest.mark.parametrize("solver", ["svd", "eig"])
def test_definition_gives_the_certified_variances(case, solver):
    found = getattr(definition, f"by_{solver}")(case.X)
    assert_within_roundings(found.variances, np.array(case.variances, float), solver, 50)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("spectrum", ["separated", "graded", "deficient"])
@pytest.mark.parametrize("offset", [0.0, 1e8])
@pytest.mark.parametrize("solver", ["svd", "eig"])
def test_fast_path_agrees_with_the_definition(shape, spectrum, offset, solver):
    X = Recipe(*shape, spectrum=spectrum, offset=offset).build()
    true, fast = definition.by_svd(X), PCA(solver=solver).fit(X)
    roundings = 10 * max(shape) ** 0.5 + 50
    assert_within_roundings(fast.explained_variance_, true.variances, solver, roundings)
    assert np.abs(fast.mean_ - true.mean).max() <= roundings * EPS * (1 + offset)
    V, Y = fast.components_, definition.centre(X)[1]
    residuals = V @ Y.T @ Y / (len(X) - 1) - true.variances[:, None] * V
    assert np.abs(residuals).max() <= roundings * EPS * true.variances[0]
