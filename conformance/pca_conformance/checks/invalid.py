"""Input that has no PCA must not get one. Any error will do, and so will NaN in the answer."""

from collections.abc import Callable, Iterable
from itertools import cycle
from typing import Any

import numpy as np

from pca_conformance.core.canonical import truth_of
from pca_conformance.core.check import FollowUp, paired
from pca_conformance.core.measure import HOLDS, Measure, entries, violated
from pca_conformance.core.outputs import of_the_fit
from pca_conformance.core.problem import Array, Problem
from pca_conformance.core.relations import PLAIN
from pca_conformance.core.trial import Trial
from pca_conformance.features.conventions.divisor import variance_factor

_TALL = (*PLAIN, ("shapes", ("tall", "very_tall")), ("families", ("rotated", "integers")))


_ROWS = {"first row": 0, "last row": -1, "middle row": None}
_VALUES = {"nan": np.nan, "inf": np.inf, "-inf": -np.inf}
# A check of only the first block of rows shows in a long matrix.
_LONG, _LONG_ROWS = " of many", 5000


def _scenarios(values: tuple[str, ...], rows: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{value} in {row}" for value, row in zip(cycle(values), rows))


def _spoiled(rows: Array, problem: Problem) -> Array:
    """As the scenario says, such as "nan in last row"."""
    value, _, place = problem.scenario.removesuffix(_LONG).partition(" in ")
    spoiled, row = np.array(rows, dtype=np.float64), _ROWS[place]
    spoiled[len(rows) // 2 if row is None else row, problem.draw(rows.shape[1])] = _VALUES[value]
    return spoiled


def _invalid(problem: Problem, **changes: Any) -> Problem:
    return problem.changed(calls=("scores", "held"), **changes)


def _spoiled_fit(*values: str) -> FollowUp:
    def derive(problem: Problem) -> Problem:
        copies = _LONG_ROWS // len(problem.X) if problem.scenario.endswith(_LONG) else 1
        return _invalid(problem, X=_spoiled(np.tile(problem.X, (max(copies, 1), 1)), problem))

    rows = [*_ROWS, "first row", f"last row{_LONG}", f"middle row{_LONG}"]
    return FollowUp(derive, ("all", "count"), _TALL, False, scenarios=_scenarios(values, rows))


def _unanswered(second: Trial, outputs: tuple[str, ...], given: str) -> Measure:
    seen = second.observation
    if seen.fatal:
        return violated(f"{given}: {seen.error}")
    offered = [seen.outputs[name] for name in outputs if name in seen.outputs]
    if any(value.size for value in offered) and all(np.isfinite(value).all() for value in offered):
        return violated(f"{given} got a finite answer")
    return HOLDS


def _fitted(second: Trial) -> tuple[str, ...]:
    shown = second.observation.outputs.keys() & of_the_fit()
    return ("mean", *shown) if shown else ("scores", "reconstruction")


@paired(
    "invalid.nan",
    _spoiled_fit("nan"),
    causes="nan_to_num, nanmean or dropna. If missing values are handled on purpose, declare "
    "`missing`.",
)
def nan(first: Trial, second: Trial) -> Measure | None:
    """Data with a NaN gets no finite answer, unless its handling is declared.

    Under missing = "drop", the variances are those of the complete rows, to dl.
    """
    if first.conventions.missing == "refuse":
        return _unanswered(second, _fitted(second), "data with a NaN")
    if first.conventions.missing != "drop":
        return None
    if "variances" not in second.answer:
        return violated(second.observation.error) if second.observation.error else None
    X, conventions = second.problem.X, first.conventions
    rest = truth_of(second.problem.changed(X=X[~np.isnan(X).any(axis=1)]), conventions)
    factor = variance_factor(conventions, second.truth) / variance_factor(conventions, rest)
    got = second["variances"] * factor
    bound = second.bounds.variance
    return entries(
        "variances without the row", got, rest.variances[: second.k], bound, rest.largest
    )


@paired("invalid.infinity", _spoiled_fit("inf", "-inf"), causes="nan_to_num, or clipping.")
def infinity(first: Trial, second: Trial) -> Measure | None:
    """Data with an infinity gets no finite answer.

    Implementations that declare missing-value handling may count it as missing.
    """
    if first.conventions.missing != "refuse":
        return None
    return _unanswered(second, _fitted(second), "data with an infinity")


@paired(
    "invalid.nan_row",
    FollowUp(
        lambda p: _invalid(p, held_out=_spoiled(p.held_out, p)),
        ("count", "all"),
        _TALL,
        valid=False,
        scenarios=_scenarios(("nan", "inf"), [*_ROWS] * 2),
    ),
    "held_scores",
    causes="transform fills in missing values.",
)
def nan_row(first: Trial, second: Trial) -> Measure | None:
    """An unseen row with a NaN or an infinity gets no finite scores.

    This does not apply where missing-value handling is declared.
    """
    if first.conventions.missing != "refuse":
        return None
    return _unanswered(second, ("held_scores",), "a row with a NaN or an infinity")


def _other_width(problem: Problem) -> Problem:
    rows = problem.held_out
    # One column would be broadcast, by any plain NumPy code.
    narrower = problem.scenario == "narrower" and rows.shape[1] > 2
    return _invalid(problem, held_out=rows[:, 1:].copy() if narrower else np.c_[rows, rows[:, :1]])


@paired(
    "invalid.width",
    FollowUp(_other_width, ("count", "all"), _TALL, valid=False, scenarios=("wider", "narrower")),
    "held_scores",
    causes="transform cuts or pads its input to fit.",
)
def width(first: Trial, second: Trial) -> Measure | None:
    """Unseen rows with another number of columns get no scores.

    They have one column more or one fewer than the training data.
    """
    if first.problem.X.shape[1] == 1:
        return None
    return _unanswered(second, ("held_scores",), "a row of the wrong width")


_MISUSES: dict[str, Callable[[Problem], Problem]] = {
    "too many components": lambda p: _invalid(p, n_components=min(p.X.shape) + 1),
    "negative count": lambda p: _invalid(p, n_components=-1),
    "complex data": lambda p: _invalid(p, X=p.X + 1j * p.X[::-1]),
    "one column": lambda p: _invalid(p, held_out=p.held_out[:, :1].copy()),
}


@paired(
    "invalid.arguments",
    FollowUp(
        lambda p: _MISUSES[p.scenario](p),
        ("few",),
        _TALL,
        valid=False,
        weight=2,
        scenarios=tuple(_MISUSES),
    ),
    causes="Slicing, casting and broadcasting accept such arguments without a word.",
    feature="validation",
)
def arguments(first: Trial, second: Trial) -> Measure | None:
    """A count out of range, complex data, or one column to transform is refused, where declared.

    Plain NumPy code accepts these and is still a right PCA, so this check is made only under
    arguments = "checked".
    """
    problem = second.problem
    if problem.held_out.shape[1] != first.problem.X.shape[1]:
        return _unanswered(second, ("held_scores",), "one column in place of all")
    given = "complex data" if problem.X.dtype.kind == "c" else f"k = {problem.n_components}"
    return _unanswered(second, _fitted(second), given)
