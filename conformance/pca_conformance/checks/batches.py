"""Fitting in batches. All components are kept, so that no batch loses variance."""

from dataclasses import replace

import numpy as np

from pca_cases.recipes import Recipe
from pca_conformance.checks.paths import by_route
from pca_conformance.core.check import Example, FollowUp, paired
from pca_conformance.core.measure import Measure
from pca_conformance.core.problem import Problem
from pca_conformance.core.relations import PLAIN, agreement
from pca_conformance.core.trial import Trial

_AT_RANDOM = ("at random", "at random, with a single row")
_SCENARIOS = (
    *(*_AT_RANDOM, *_AT_RANDOM, _AT_RANDOM[0], "short start", "halves", "row by row", "equal rows"),
    *(*_AT_RANDOM[::-1], *_AT_RANDOM[::-1], _AT_RANDOM[1]),
    *("short start", "halves", "row by row", "equal rows"),
)
_MOST_BATCHES = 270
_TALL = ("shapes", ("very_tall", "very_tall", "tall"))


def _in_batches(problem: Problem) -> Problem:
    """Later batches may be single or equal rows."""
    X, (n, p), way = problem.X, problem.X.shape, problem.scenario
    rng = np.random.default_rng(problem.seed)
    cuts = rng.integers(min(p + 1, n), n + 1, rng.integers(1, 6)).tolist()
    cuts.append(cuts[0] + (way == _AT_RANDOM[1]))
    if way == "short start":
        # Asked for all, scikit-learn keeps only as many components as its first batch has rows.
        problem, cuts = problem.changed(n_components=min(n - 1, p)), [2, 4, 6]
    elif way == "halves":
        cuts = [max(n // 2, p + 1)]
    elif way == "row by row":
        cuts = list(range(max(p + 1, n - _MOST_BATCHES), n))
    elif way == "equal rows":
        first, rest = np.split(X, [p + 1])
        X = np.vstack([first, rest[np.lexsort(rest.T)]])
        changes = np.flatnonzero((X[p + 1 :] != X[p:-1]).any(axis=1)) + p + 1
        cuts = changes[:6].tolist()
    splits = tuple(sorted({cut for cut in cuts if cut < n}))
    return replace(by_route("partial_fit", problem), X=X, splits=splits)


@paired(
    "paths.partial_fit",
    FollowUp(
        _in_batches,
        ("all",),
        (_TALL,),
        refusable=lambda second: second.scenario == "short start",
        scenarios=_SCENARIOS,
        weight=3,
        examples=(
            Example(Recipe(20, 5, offset=1.0), "short start", seed=5),
            Example(Recipe(280, 2, "drifting"), "row by row", seed=7),
            Example(Recipe(30, 2, "binary"), "equal rows", seed=8),
        ),
    ),
    causes="Batches weigh alike whatever their size, or the shift between their means is left out.",
    feature="partial_fit",
)
def partial_fit(first: Trial, second: Trial) -> Measure | None:
    """partial_fit over any split of the rows equals one fit.

    The rows come in a few random batches, in halves, one by one, or in runs of equal rows. A
    first batch of two rows may be refused.
    """
    return agreement(first, second)


def _whole_numbers_first(problem: Problem) -> Problem:
    X = 10 * problem.X.astype(np.float64)
    cut = min(X.shape[1] + 1, len(X) - 1)
    X[:cut] = X[:cut].round()
    return replace(by_route("integer_batch", problem), X=X, splits=(cut,))


@paired(
    "paths.integer_batch",
    FollowUp(_whole_numbers_first, ("all",), (*PLAIN, _TALL), refusable=lambda _: True),
    causes="The running sums, or the later batches, take the dtype of the first batch.",
    feature="integer_batch",
)
def integer_batch(first: Trial, second: Trial) -> None:
    """A batch of integers followed by one of floats gives the right PCA, or is refused.

    A file that is read in chunks arrives like this. The run must pass every other check.
    """


def _with_short_last_batch(problem: Problem) -> Problem:
    n, p = problem.X.shape
    last = 1 + problem.draw(max(p - 1, 1))
    return by_route("partial_fit", problem).changed(n_components=p, splits=(max(n - last, p + 1),))


@paired(
    "paths.short_batch",
    FollowUp(_with_short_last_batch, ("all",), (*PLAIN, ("shapes", ("very_tall",)))),
    causes="The count is checked against the rows of each batch, not against all rows seen.",
    feature="partial_fit",
)
def short_batch(first: Trial, second: Trial) -> Measure | None:
    """With a count given, a last batch of fewer rows than that count is taken.

    It is what is left over when a file is read in chunks. The result equals one fit.
    """
    return agreement(first, second)
