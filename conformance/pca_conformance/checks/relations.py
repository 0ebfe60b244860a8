"""Relations between two runs on related data. The second must also pass every other check."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pca_conformance.core.check import FollowUp, paired
from pca_conformance.core.measure import HOLDS, Measure, violated
from pca_conformance.core.problem import Array, Problem
from pca_conformance.core.relations import PLAIN, agreement
from pca_conformance.core.trial import Trial

_ANY_CHOICE = ("all", "count", "fraction", "mle")
# In ranges of the data.
_SHIFTS = {"near": 3, "negative": -100, "far": 1e5}
_POWERS_OF_TWO = {f"times 2^{power}": 2.0**power for power in (-60, 10, -30, 60, -10, 30)}
_OTHER_OPTIONS = ("whiten", "count", "fraction")


def _moved(problem: Problem, move: Callable[[Array], Array]) -> Problem:
    X, held_out = (np.ascontiguousarray(move(rows)) for rows in (problem.X, problem.held_out))
    return replace(problem, X=X, held_out=held_out)


def _shifted(problem: Problem) -> Problem:
    step = np.ptp(problem.X, axis=0).max() * _SHIFTS[problem.scenario]
    return _moved(problem, lambda rows: rows + step)


def _rescaled(problem: Problem) -> Problem:
    return _moved(problem, lambda rows: rows * _POWERS_OF_TWO[problem.scenario])


def _rotated(problem: Problem) -> Problem:
    draws = np.random.default_rng(problem.seed).standard_normal((problem.X.shape[1],) * 2)
    return _moved(problem, lambda rows: rows @ np.linalg.qr(draws)[0])


@paired(
    "relation.shift",
    FollowUp(_shifted, _ANY_CHOICE, PLAIN, scenarios=tuple(_SHIFTS)),
    causes="Centring is absent or late.",
)
def shift(first: Trial, second: Trial) -> Measure | None:
    """Adding a constant to the data changes only the mean.

    The variances of X + c and X agree to the sum of their dl.
    """
    return agreement(first, second)


@paired(
    "relation.scale",
    FollowUp(_rescaled, ("mle", "fraction", "all"), PLAIN, scenarios=tuple(_POWERS_OF_TWO)),
    causes="An absolute epsilon or tolerance.",
)
def scale(first: Trial, second: Trial) -> Measure | None:
    """Changing the unit by c scales the variances by c^2, and changes no choice of k.

    c is a power of two, so the scaled data is exact.
    """
    return agreement(first, second, rescaled=True)


@paired(
    "relation.rotation",
    FollowUp(_rotated, _ANY_CHOICE, PLAIN),
    causes="Columns are scaled, dropped or treated one by one.",
)
def rotation(first: Trial, second: Trial) -> Measure | None:
    """Rotating the data rotates the components and keeps the variances.

    The variances of X Q and X agree to the sum of their dl.
    """
    return agreement(first, second)


@paired(
    "relation.row_order",
    FollowUp(lambda p: replace(p, X=p.X[np.argsort(p.X[:, 0], kind="stable")])),
    causes="Some rows weigh more than others, or are left out.",
)
def row_order(first: Trial, second: Trial) -> Measure | None:
    """The order of the rows does not matter.

    The second run has the rows sorted by the first column.
    """
    return agreement(first, second)


@paired(
    "relation.column_order",
    FollowUp(lambda p: _moved(p, lambda rows: rows[:, ::-1])),
    causes="A column is treated specially because of its place.",
)
def column_order(first: Trial, second: Trial) -> Measure | None:
    """Reordering the columns reorders the entries of each component.

    The second run has the columns reversed.
    """
    return agreement(first, second)


@paired(
    "relation.duplicated_rows",
    FollowUp(lambda p: replace(p, X=np.vstack([p.X, p.X])), ("count", "all")),
    causes="Equal rows are merged, or the divisor is wrong.",
)
def duplicated_rows(first: Trial, second: Trial) -> Measure | None:
    """Giving each row twice keeps the components.

    The variances change by 2 (n - 1) / (2 n - 1).
    """
    return agreement(first, second, rescaled=True)


@paired(
    "relation.nested",
    FollowUp(
        lambda p: p.changed(n_components=1 + p.draw(min(len(p.X) - 1, p.X.shape[1]))), ("all",)
    ),
    causes="Another solver, or another scaling, takes over when k is small.",
    feature="count",
)
def nested(first: Trial, second: Trial) -> Measure | None:
    """Keeping k components gives the first k of all.

    The first k variances agree to the sum of their dl.
    """
    return agreement(first, second)


@paired("relation.repeat", FollowUp(lambda p: p), causes="State kept in the class or the module.")
def repeat(first: Trial, second: Trial) -> Measure | None:
    """Fitting the same data again gives the same PCA.

    Both runs keep as many components, and the variances agree to the sum of their dl.
    """
    if first.k != second.k and not first.conventions.accuracy:
        return violated(f"one run kept {first.k} components and the next {second.k}")
    return agreement(first, second)


def _with_another_option(problem: Problem) -> Problem:
    if problem.scenario == "whiten":
        return problem.changed(whiten=not problem.whiten)
    return problem.changed(n_components=1 if problem.scenario == "count" else 0.9)


@paired(
    "relation.dtype",
    FollowUp(
        _with_another_option,
        ("all",),
        (*PLAIN, ("dtypes", ("float32",)), ("shapes", ("tall", "very_tall"))),
        weight=2,
        scenarios=_OTHER_OPTIONS,
    ),
    causes="One code path multiplies by a NumPy float64 scalar, or casts.",
    feature="float32",
)
def dtype(first: Trial, second: Trial) -> Measure | None:
    """An option does not change the dtype of an output.

    The two runs have the same float32 data, and differ in whitening or in how k is given.
    """
    one, other = first.observation.outputs, second.observation.outputs
    if (first.problem.whiten, first.problem.choice) == (
        second.problem.whiten,
        second.problem.choice,
    ):
        return None
    for name in one:
        if name in other and one[name].ndim and one[name].dtype != other[name].dtype:
            options = f"n_components={second.problem.n_components}, whiten={second.problem.whiten}"
            return violated(f"{name} is {one[name].dtype}, but {other[name].dtype} with {options}")
    return HOLDS
