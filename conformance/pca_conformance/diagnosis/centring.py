"""The signatures of a PCA of another matrix: the data centred wrongly, or scaled unasked."""

from collections.abc import Callable

import numpy as np

from pca_conformance.core.canonical import changed
from pca_conformance.core.measure import column_norms
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.evidence import SMALL_CELLS, Evidence
from pca_conformance.diagnosis.mistakes import NEAR, directions, eigenvalues_of

_OTHER_ANALYSES = ({"centre": "no"}, {"standardize": "n"}, {"standardize": "n-1"})


def _decomposes(*matrices: Callable[[Array], Array]) -> Evidence:
    """The answer lies 30 times nearer to the SVD of one of these matrices than to the truth."""

    def fits(trial: Trial, check: str) -> bool:
        truth = trial.truth
        if truth.X.size > SMALL_CELLS or truth.p < 2:
            return False
        V, got = directions(trial), trial.answer.get("variances")

        def distance(components: Array, squares: Array) -> float:
            """Of the first component from any direction; or else of the scaled variances."""
            if V is not None:
                # With every direction wrong, neither their order nor their layout is known.
                rows = np.vstack([V, V.T]) if len(V) == truth.p else V
                cosine = np.nanmax(np.abs(rows @ components[0]) / column_norms(rows.T), initial=0)
                return float(np.sqrt(abs(1 - cosine**2)))
            if got is None or not 2 < len(got) <= len(squares):
                return np.inf
            return float(np.abs(got / got[0] - squares[: len(got)] / squares[0]).max())

        if not (off_the_truth := distance(truth.components, truth.variances)) > 10 * NEAR:
            return False
        solved = (np.linalg.svd(each(truth.X), full_matrices=False) for each in matrices)
        return any(distance(Vt, s**2) < min(off_the_truth / 30, 20 * NEAR) for _, s, Vt in solved)

    return fits


def _less_row_means(X: Array) -> Array:
    rows: Array = X - X.mean(axis=1, keepdims=True)
    return rows


uncentred = _decomposes(lambda X: X)
by_grand_mean = _decomposes(lambda X: X - X.mean())
# np.cov and cov then centre the variables as well.
across_samples = _decomposes(_less_row_means, lambda X: _less_row_means(X - X.mean(axis=0)))


def under_any_analysis(signature: Evidence) -> Evidence:
    """A mistake in the eigenvectors keeps standardising, or a missing centring, from being seen."""

    def fits(trial: Trial, check: str) -> bool:
        if signature(trial, check):
            return True
        V, truth = directions(trial), trial.truth
        is_easy = truth.X.size <= SMALL_CELLS and trial.rank == truth.p > 2
        if V is None or not is_easy or eigenvalues_of(V, trial) is not None:
            return False
        others = (trial.under(changed(trial.conventions, **each)) for each in _OTHER_ANALYSES)
        return any(signature(other, check) for other in others)

    return fits


def even_uncentred(signature: Evidence) -> Evidence:
    """A fault at ties or null variances lies at those of the matrix that was decomposed."""

    def fits(trial: Trial, check: str) -> bool:
        if signature(trial, check):
            return True
        V = directions(trial) if trial.truth.X.size <= SMALL_CELLS else None
        if V is None or eigenvalues_of(V[:1], trial) is not None:
            return False
        return signature(trial.under(changed(trial.conventions, centre="no")), check)

    return fits
