"""A matrix whose PCA is known by construction, and right answers made without the gate."""

import numpy as np

from pca_conformance.core.canonical import truth_of
from pca_conformance.core.problem import Observation, Problem
from pca_conformance.core.trial import Trial
from pca_conformance.features import Conventions

EPS32, EPS64 = 2.0**-23, 2.0**-52
# Walsh functions: orthonormal, and all but the first have mean zero.
WALSH = np.array([[(-1) ** (i & j).bit_count() for j in range(16)] for i in range(16)]) / 4
# Orthogonal but not symmetric, so that a transpose shows.
AXES = np.array([[10, 1, 2, 4], [-1, 10, -4, 2], [-2, 4, 10, -1], [-4, -2, 1, 10]]) / 11
VARIANCES = np.array([16.0, 9.0, 4.0, 1.0])
MEAN = np.array([1.0, 2.0, 2.0, 4.0])
HELD = MEAN + np.array([[2.0, -1, 0, 2], [0, 3, -1, 1], [1, 0, 2, 0]])
# |HELD - MEAN| and |MEAN| are both 5.


def matrix(variances=VARIANCES, mean=MEAN):
    """16 x 4, with AXES as its components."""
    return mean + WALSH[:, 1:5] * np.sqrt(15 * np.asarray(variances)) @ AXES


def problem(k=2, **changes):
    return Problem(matrix(), HELD, {"n_components": k}).changed(**changes)


def answer(problem, k=None):
    """Every output, from an SVD and the textbook's formulas."""
    X, H = problem.X, problem.held_out
    (n, p), mean = X.shape, X.mean(axis=0)
    k = k or problem.n_components or p
    _, singular, axes = np.linalg.svd(X - mean, full_matrices=False)
    variances, V = singular**2 / (n - 1), axes[:k]
    units = np.sqrt(variances[:k]) if problem.whiten else 1
    noise = variances[k:].sum() / max(p - k, 1)
    model = V.T * (variances[:k] - noise) @ V + noise * np.eye(p)
    precision = np.linalg.inv(model)
    squares = ((H - mean) @ precision * (H - mean)).sum(axis=1)
    densities = -(squares + np.linalg.slogdet(2 * np.pi * model)[1]) / 2
    outputs = {
        "mean": mean,
        "components": V,
        "variances": variances[:k],
        "ratios": variances[:k] / variances.sum(),
        "singular_values": singular[:k],
        "noise_variance": noise,
        "covariance": model,
        "precision": precision,
        "log_likelihoods": densities,
        "mean_log_likelihood": densities.mean(),
    }
    for prefix, rows in (("", X), ("held_", H), ("row_", H[:1])):
        outputs[f"{prefix}scores"] = (rows - mean) @ V.T / units
        outputs[f"{prefix}reconstruction"] = mean + (rows - mean) @ V.T @ V
    outputs["fit_scores"] = outputs["later_scores"] = outputs["scores"]
    return {name: np.array(value) for name, value in outputs.items()}


def trial(problem, outputs=None, *, truth=None, expected=(), conventions=None, **seen):
    """Judged as float32 but computed in float64, so that no real rounding nears a bound."""
    conventions = Conventions(**{"precision": "float32"} | (conventions or {}))
    outputs = answer(problem) if outputs is None else outputs
    truth = truth or truth_of(problem, conventions)
    return Trial(problem, Observation(outputs, **seen), truth, conventions, frozenset(expected))
