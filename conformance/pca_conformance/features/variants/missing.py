"""Missing values: each way to handle NaN is the plain PCA of another matrix."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pca_conformance.core.check import FollowUp, paired
from pca_conformance.core.declarations import (
    OUTPUTS,
    Advice,
    Answer,
    Context,
    Convention,
    Conventions,
    Variant,
    declare,
)
from pca_conformance.core.determined import TOLERANCE
from pca_conformance.core.difference import Pair, Step, explains
from pca_conformance.core.problem import Array, Problem
from pca_conformance.core.trial import Trial
from pca_conformance.core.truth import Analysed
from pca_reference import definition, variants

EXACT_WAYS = {
    "drop": "rows with a gap are left out",
    "mean": "a gap is filled with its column's mean",
    "pairwise": "each covariance takes the rows that have both columns, about their own means",
    "pairwise-column-means": "each covariance takes the rows that have both columns, about the "
    "means of the whole columns",
}
_ITERATIONS = {"nipals": ("rank-one",), "low-rank": ("rank-one", "low-rank")}
# For each, whether row i of n lacks column j of p. Counterexamples hold the names.
_GAPS: dict[str, Any] = {
    "scattered": lambda i, j, n, p: (i % 3 == 1) & (j == i // 3 % p),
    "one cell": lambda i, j, n, p: (i == n // 2) & (j == p // 2),
    "one column": lambda i, j, n, p: (i % 4 == 0) & (j == p - 1),
    "two in a row": lambda i, j, n, p: (i % 5 == 0) & ((j - i // 5) % p < min(2, p - 1)),
    "first and last row": lambda i, j, n, p: (i == 0) & (j == 0) | (i == n - 1) & (j == p - 1),
    "every row": lambda i, j, n, p: (i + j * (1 + i // 4 % 2 * 2)) % 4 == 0,
}
_LEAST_ROWS, _LEAST_COLUMNS = 3, 6


def _setting(problem: Problem, conventions: Conventions) -> tuple[str, str, bool] | None:
    way = conventions.missing
    if way in ("refuse", "impute") or not np.isnan(problem.X).any():
        return None
    return way, conventions.divisor, conventions.standardize != "no"


def _handled(data: Analysed, setting: tuple[str, str, bool], problem: Problem) -> Analysed:
    way, divisor, is_standardised = setting
    if way == "drop":
        complete = data.X[~np.isnan(data.X).any(axis=1)]
        is_enough = len(complete) >= _LEAST_ROWS
        return replace(
            data, X=complete if is_enough else np.nan_to_num(data.X), left_open=not is_enough
        )
    # A scale may be taken before or after the gaps are filled.
    filled = replace(data, X=variants.mean_imputed(data.X), left_open=is_standardised)
    if way == "mean":
        return filled
    if way in _ITERATIONS:
        if problem.complete is None:
            return replace(filled, left_open=True)
        return replace(filled, X=problem.complete, tolerance=TOLERANCE)
    C = variants.pairwise_covariance(data.X, int(divisor == "n-1"), way == "pairwise")
    return _with_covariance(filled, C * filled.divisor(divisor) / (len(data.X) - 1), divisor)


def _with_covariance(data: Analysed, C: Array, divisor: str) -> Analysed:
    """Rows with the same mean whose covariance is C. There are none if C is indefinite."""
    values, vectors = np.linalg.eigh(C) if np.isfinite(C).all() else (np.zeros(1), C)
    (n, p), (mean, Y) = data.X.shape, definition.centre(data.X)
    if values[0] <= 0 or n <= p or divisor == "1":
        return replace(data, left_open=True)
    basis = np.linalg.qr(np.c_[np.ones(n), Y])[0][:, 1:]
    return replace(data, X=mean + (basis * np.sqrt(values * (n - 1))) @ vectors.T)


def _undo(answer: Answer, context: Context) -> None:
    """A dropped row may be absent or hold anything. A pairwise covariance defines no row."""
    way, is_complete = context.conventions.missing, ~np.isnan(context.problem.X).any(axis=1)
    for name in [name for name in answer if OUTPUTS[name].axes[:1] == ("n",)]:
        if way.startswith("pairwise"):
            del answer[name]
        elif way == "drop" and answer[name].shape[:1] == is_complete.shape:
            answer[name] = answer[name][is_complete]


declare(Variant("missing", _setting, _handled, step=10, undo=_undo))
declare(
    Convention(
        "missing",
        ("refuse", *EXACT_WAYS, *_ITERATIONS, "impute"),
        "What becomes of NaN in the training data: see [variants](variants.md#missing-values).",
        enables=dict.fromkeys(EXACT_WAYS, ("missing",)) | _ITERATIONS,
        advice={
            way: Advice(
                f"missing-{way}",
                f'{words}. If that is meant, declare `missing = "{way}"`.',
                ("mean.", "variance.", "components."),
                also_passes=("variance.values", "mean.values"),
            )
            for way, words in EXACT_WAYS.items()
        },
    )
)


def _gaps(scenario: str, n: int, p: int) -> Array:
    gaps: Array = _GAPS[scenario](*np.ogrid[:n, :p], n, p)
    return gaps


def _with_gaps(problem: Problem) -> Problem:
    """Only unseen rows are projected, since `transform` need not take a gap."""
    X = problem.X.copy(order="K")
    X[_gaps(problem.scenario, *X.shape)] = np.nan
    return problem.changed(X=X, calls=("held",))


def _of_low_rank(rank: int, problem: Problem) -> Problem:
    """Rows m + y and m - y. At rank 1 both lack the same cells, which leaves the means as they are.

    Each column has a large share in the components, so that any few of a row determine it.
    """
    mean, Y = definition.centre(problem.X)
    n, p = len(Y), max(Y.shape[1], _LEAST_COLUMNS)
    angles = np.outer(np.arange(rank), np.arange(p)) * 2.4 + 0.6
    directions = np.linalg.qr(np.cos(angles).T + (np.arange(p) % 3)[:, None] / 4)[0].T
    scores = np.linalg.svd(Y, full_matrices=False)[0][:, :rank] * [1.0, 0.6][:rank]
    half = scores @ directions * (np.linalg.norm(Y) / math.sqrt(rank))
    complete = np.resize(mean, p) + np.vstack([half, -half])
    gaps = _gaps(problem.scenario, n, p)
    X = np.where(np.vstack([gaps, gaps & (rank == 1)]), np.nan, complete)
    return problem.changed(
        X=X, held_out=complete[:3] / 2, complete=complete, n_components=rank, calls=("held",)
    )


_ORDINARY = (
    ("families", ("rotated", "integers", "gaussian", "drifting")),
    ("spectra", ("slow", "separated")),
    ("offsets", (1.0, 0.0, 10.0, 1e3)),
    ("scales", (1.0, 1.0, 1e-6, 1e6)),
)


def _of_iterations(rank: int) -> FollowUp:
    ingredients = (*_ORDINARY, ("shapes", ("very_tall",)), ("dtypes", ("float64",)))
    scenarios = tuple(reversed(_GAPS))
    derive = partial(_of_low_rank, rank)
    return FollowUp(derive, ("all",), ingredients, weight=2, scenarios=scenarios, optional=True)


@paired(
    "missing.handling",
    FollowUp(
        _with_gaps,
        ("all", "few"),
        (
            *_ORDINARY,
            ("shapes", ("very_tall", "very_tall", "tall", "wide")),
            ("dtypes", ("float64", "float64", "float32")),
        ),
        weight=8,
        scenarios=tuple(_GAPS)[:-1],  # The last leaves no complete row.
        optional=True,
    ),
    causes="Dropped rows stay in the mean or in the divisor, or a gap counts as zero.",
    feature="missing",
)
def _as_declared(first: Trial, second: Trial) -> None:
    """Data with gaps gets the PCA that the convention `missing` defines.

    That of the complete rows, of the mean-filled data, or of the pairwise covariance. The run must
    pass every other check. An indefinite pairwise covariance is left open.
    """


@paired(
    "missing.rank_one",
    _of_iterations(1),
    causes="A regression counts a gap as zero, or the iteration stops too early.",
    feature="rank-one",
)
def _recovers_rank_one(first: Trial, second: Trial) -> None:
    """An iteration recovers data of rank 1 whose gaps leave the column means as they are.

    That much NIPALS determines. The run must pass every other check, with 1% of s1 added to the
    threshold of dx.
    """


@paired(
    "missing.low_rank",
    _of_iterations(2),
    causes="The mean is not estimated again with the gaps, or the iteration stops too early.",
    feature="low-rank",
)
def _recovers_low_rank(first: Trial, second: Trial) -> None:
    """ALS or EM with two components recovers data of rank 2 that has gaps.

    The run must pass every other check, with 1% of s1 added to the threshold of dx.
    """


@explains("missing", step=4)
def _explain(pair: Pair) -> Iterator[Step]:
    """Rows with gaps are dropped, filled in, or used pair by pair."""
    if any("missing" in each.truth.variants for each in (pair.first, pair.second)):
        # The others were given the complete rows.
        mine, theirs = (
            each.conventions.missing if "missing" in each.truth.variants else "drop"
            for each in (pair.first, pair.second)
        )
        step = pair.two_analyses("the handling of gaps is", (f"'{mine}'", f"'{theirs}'"))
        meaning = f". Under '{theirs}', {EXACT_WAYS[theirs]}" if theirs in EXACT_WAYS else ""
        yield step._replace(sentence=step.sentence + meaning)
