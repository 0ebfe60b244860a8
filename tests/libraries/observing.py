"""What the tests of several libraries share."""

import numpy as np

from pca_cases.stored import load_case
from pca_conformance.core.problem import Problem
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import load_config
from pca_conformance.targets.resolving import resolve

# Catalogue entries whose inputs only the thorough profile has.
ONLY_WHEN_THOROUGH = {"sklearn.fraction-overshoot"}


def outputs_of(target, X, whiten=False, **settings):
    """A target's outputs as it gave them, under its own conventions."""
    with Runner(resolve(target, load_config(None), **settings), None) as runner:
        offer = runner.capabilities
        ((_, seen),) = runner.adapter.run([Problem(X, X.copy(), {"whiten": whiten})])
    assert not seen.error
    return offer.named(seen, Problem(X, X)).outputs


def assert_as_printed(values, case, table, decimals, up_to_column_signs=False):
    printed = np.array(load_case(case).printed[table], float).reshape(values.shape)
    if up_to_column_signs:
        values = values * np.sign((values * printed).sum(axis=0))
    np.testing.assert_allclose(values, printed, rtol=0, atol=10.0**-decimals)


def assert_floats_survive(target):
    """The mean of two equal rows is that row, so every bit must come back."""
    rng = np.random.default_rng(0)
    row = np.r_[rng.standard_normal(60) * np.logspace(-300, 300, 60), 0.1, 1 + 2**-52, 5e-324]
    assert outputs_of(target, np.array([row, row]))["mean"].tobytes() == row.tobytes()
