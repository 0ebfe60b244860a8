"""Relations between two runs on related data. The second must also pass every other check."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from pca_conformance.checks.measure import HOLDS, Measure, entries, violated
from pca_conformance.checks.registry import Twin, paired
from pca_conformance.problem import Array, Problem
from pca_conformance.trial import Trial

PLAIN: tuple[tuple[str, tuple[Any, ...]], ...] = (
    ("dtypes", ("float64",)),
    ("offsets", (1.0, 0.0)),
    ("scales", (1.0,)),
)
_ANY_CHOICE = ("all", "count", "fraction", "mle")


def agreement(first: Trial, second: Trial, factor: float = 1.0) -> Measure | None:
    """max |variances of the second - factor x variances of the first| <= the sum of their dl."""
    shared = min(first.k, second.k)
    if "variances" not in first.answer or "variances" not in second.answer:
        return HOLDS if shared else None
    bound = second.bounds.variance + factor * first.bounds.variance
    got, expected = second["variances"][:shared], factor * first["variances"][:shared]
    return entries("variances of the second run", got, expected, bound, second.truth.largest)


def _moved(problem: Problem, move: Callable[[Array], Array]) -> Problem:
    X, held_out = (np.ascontiguousarray(move(rows)) for rows in (problem.X, problem.held_out))
    return replace(problem, X=X, held_out=held_out)


def _shifted(problem: Problem) -> Problem:
    step = np.ptp(problem.X, axis=0).max() * (3, -100, 1e5)[problem.seed % 3]
    return _moved(problem, lambda rows: rows + step)


def _factor(problem: Problem) -> float:
    return 2.0 ** (-60, 10, -30, 60, -10, 30)[problem.seed % 6]


def _rotated(problem: Problem) -> Problem:
    draws = np.random.default_rng(problem.seed).standard_normal((problem.X.shape[1],) * 2)
    return _moved(problem, lambda rows: rows @ np.linalg.qr(draws)[0])


def _unstandardised(first: Trial) -> bool:
    return first.truth.units is None


@paired("relation.shift", Twin(_shifted, _ANY_CHOICE, PLAIN), causes="Centring is absent or late.")
def shift(first: Trial, second: Trial) -> Measure | None:
    """Adding a constant to the data changes only the mean.

    The variances of X + c and X agree to the sum of their dl.
    """
    return agreement(first, second)


@paired(
    "relation.scale",
    Twin(lambda p: _moved(p, lambda rows: rows * _factor(p)), ("mle", "fraction", "all"), PLAIN),
    causes="An absolute epsilon or tolerance.",
)
def scale(first: Trial, second: Trial) -> Measure | None:
    """Changing the unit by c scales the variances by c^2, and changes no choice of k.

    c is a power of two, so the scaled data is exact.
    """
    factor = _factor(first.problem) ** 2 if _unstandardised(first) else 1.0
    return agreement(first, second, factor)


@paired(
    "relation.rotation",
    Twin(_rotated, _ANY_CHOICE, PLAIN),
    causes="Columns are scaled, dropped or treated one by one.",
)
def rotation(first: Trial, second: Trial) -> Measure | None:
    """Rotating the data rotates the components and keeps the variances.

    The variances of X Q and X agree to the sum of their dl.
    """
    return agreement(first, second) if _unstandardised(first) else None


@paired(
    "relation.row_order",
    Twin(lambda p: replace(p, X=p.X[np.argsort(p.X[:, 0], kind="stable")])),
    causes="Some rows weigh more than others, or are left out.",
)
def row_order(first: Trial, second: Trial) -> Measure | None:
    """The order of the rows does not matter.

    The second run has the rows sorted by the first column.
    """
    return agreement(first, second)


@paired(
    "relation.column_order",
    Twin(lambda p: _moved(p, lambda rows: rows[:, ::-1])),
    causes="A column is treated specially because of its place.",
)
def column_order(first: Trial, second: Trial) -> Measure | None:
    """Reordering the columns reorders the entries of each component.

    The second run has the columns reversed.
    """
    return agreement(first, second)


@paired(
    "relation.duplicated_rows",
    Twin(lambda p: replace(p, X=np.vstack([p.X, p.X])), ("count", "all")),
    causes="Equal rows are merged, or the divisor is wrong.",
)
def duplicated_rows(first: Trial, second: Trial) -> Measure | None:
    """Giving each row twice keeps the components.

    The variances change by 2 (n - 1) / (2 n - 1).
    """
    n = first.truth.n
    same = first.conventions.standardize == "n-1"
    return agreement(first, second, 1.0 if same else 2 * (n - 1) / (2 * n - 1))


@paired(
    "relation.nested",
    Twin(lambda p: replace(p, n_components=1 + p.seed % min(len(p.X) - 1, p.X.shape[1])), ("all",)),
    causes="Another solver, or another scaling, takes over when k is small.",
    feature="count",
)
def nested(first: Trial, second: Trial) -> Measure | None:
    """Keeping k components gives the first k of all.

    The first k variances agree to the sum of their dl.
    """
    return agreement(first, second)


@paired(
    "relation.whiten",
    Twin(lambda p: replace(p, whiten=not p.whiten)),
    causes="The data is scaled before the decomposition, or the scale is put in the components.",
    feature="whiten",
)
def whiten(first: Trial, second: Trial) -> Measure | None:
    """Whitening changes neither the components nor the variances.

    The variances agree to the sum of their dl, and both runs have the true components.
    """
    return agreement(first, second)


@paired(
    "relation.divisor",
    Twin(lambda p: replace(p, ddof=0)),
    causes="ddof reaches the variances but not the whitening or the noise, or the reverse.",
    feature="ddof",
)
def divisor(first: Trial, second: Trial) -> Measure | None:
    """Variances under ddof=1 are n / (n - 1) times those under ddof=0.

    The second run is judged with divisor n.
    """
    return agreement(first, second) if _unstandardised(first) else None


@paired("relation.repeat", Twin(lambda p: p), causes="State kept in the class or the module.")
def repeat(first: Trial, second: Trial) -> Measure | None:
    """Fitting the same data again gives the same PCA.

    Both runs keep as many components, and the variances agree to the sum of their dl.
    """
    if first.k != second.k and not first.conventions.accuracy:
        return violated(f"one run kept {first.k} components and the next {second.k}")
    return agreement(first, second)


def _with_another_option(problem: Problem) -> Problem:
    options: list[dict[str, Any]] = [
        {"whiten": not problem.whiten},
        {"n_components": 1},
        {"n_components": 0.9},
    ]
    return replace(problem, **options[problem.seed % 3])


@paired(
    "relation.dtype",
    Twin(
        _with_another_option,
        ("all",),
        (*PLAIN, ("dtypes", ("float32",)), ("shapes", ("tall", "very_tall"))),
        weight=2,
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
