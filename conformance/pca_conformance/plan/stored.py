"""Problems whose variances are known without the reference: stored cases and exact matrices."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pca_cases.exact import exact_matrix
from pca_cases.stored import stored_cases
from pca_conformance.core.problem import ALL_CALLS, Array, Choice, Problem, unseen_rows
from pca_conformance.plan.specs import affordable
from pca_conformance.targets.settings import Profile

_EXACT_SHAPES = {
    "quick": [(40, 6)],
    "standard": [(40, 6), (9, 30), (300, 12)],
    "thorough": [(40, 6), (9, 30), (300, 12), (1_000_003, 4), (200_000, 20), (60, 4100)],
}
_QUICK_CELLS = 3000


def matrix_problem(
    X: Array, origin: str, n_components: Choice = None, whiten: bool = False,
    variances: Array | None = None, calls: tuple[str, ...] = ALL_CALLS, own: bool = False,
) -> Problem:  # fmt: skip
    return Problem(
        X, unseen_rows(X), {"n_components": n_components, "whiten": whiten},
        calls=affordable(calls, X.shape[1]), origin=origin, own=own, certified_variances=variances,
    )  # fmt: skip


def builders(profile: Profile) -> list[Callable[[], Problem]]:
    distinct = {id(case.X): case for case in reversed(stored_cases())}
    found: list[Callable[[], Problem]] = []
    for case in reversed(distinct.values()):
        n, p = case.X.shape
        if profile == "quick" and n * p > _QUICK_CELLS:
            continue
        build = partial(matrix_problem, case.X.copy(), f"stored case {case.id}")
        variances = np.array(case.variances, dtype=np.float64)
        found.append(partial(build, variances=variances))
        if profile != "quick" and n * p < 10 * _QUICK_CELLS:
            found.append(partial(build, min(2, n - 1, p), True, variances, ("scores", "model")))
    return found + [partial(_exact, n, p) for n, p in _EXACT_SHAPES[profile]]


def _exact(n: int, p: int) -> Problem:
    X, variances = exact_matrix(n, p)
    return matrix_problem(X, f"exact_matrix({n}, {p})", variances=variances)
