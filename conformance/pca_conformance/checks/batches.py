"""Fitting in batches. All components are kept, so that no batch loses variance."""

from dataclasses import replace

import numpy as np

from pca_cases.recipes import Recipe
from pca_conformance.checks.measure import Measure
from pca_conformance.checks.paths import by_route
from pca_conformance.checks.registry import Twin, paired
from pca_conformance.checks.relations import PLAIN, agreement
from pca_conformance.problem import Problem
from pca_conformance.trial import Trial

# The seed, modulo 9, chooses how the rows are cut; the other remainders cut them at random.
_SHORT_START, IN_HALVES, _ROW_BY_ROW, _EQUAL_ROWS = 5, 6, 7, 8
_MOST_BATCHES = 270
_TALL = ("shapes", ("very_tall", "very_tall", "tall"))


def _in_batches(problem: Problem) -> Problem:
    """Later batches may be single or equal rows."""
    X, (n, p), way = problem.X, problem.X.shape, problem.seed % 9
    rng = np.random.default_rng(problem.seed)
    cuts = rng.integers(min(p + 1, n), n + 1, rng.integers(1, 6)).tolist()
    cuts.append(cuts[0] + problem.seed % 2)
    if way == _SHORT_START:
        # Asked for all, scikit-learn keeps only as many components as its first batch has rows.
        problem, cuts = replace(problem, n_components=min(n - 1, p)), [2, 4, 6]
    elif way == IN_HALVES:
        cuts = [max(n // 2, p + 1)]
    elif way == _ROW_BY_ROW:
        cuts = list(range(max(p + 1, n - _MOST_BATCHES), n))
    elif way == _EQUAL_ROWS:
        first, rest = np.split(X, [p + 1])
        X = np.vstack([first, rest[np.lexsort(rest.T)]])
        changes = np.flatnonzero((X[p + 1 :] != X[p:-1]).any(axis=1)) + p + 1
        cuts = changes[:6].tolist()
    splits = tuple(sorted({cut for cut in cuts if cut < n}))
    return replace(by_route("partial_fit", problem), X=X, splits=splits)


@paired(
    "paths.partial_fit",
    Twin(
        _in_batches,
        ("all",),
        (_TALL,),
        refusable=lambda twin: twin.seed % 9 == _SHORT_START,
        weight=3,
        examples=(
            (Recipe(20, 5, offset=1.0), None, _SHORT_START),
            (Recipe(280, 2, "drifting"), None, _ROW_BY_ROW),
            (Recipe(30, 2, "binary"), None, _EQUAL_ROWS),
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
    Twin(_whole_numbers_first, ("all",), (*PLAIN, _TALL), refusable=lambda _: True),
    causes="The running sums, or the later batches, take the dtype of the first batch.",
    feature="integer_batch",
)
def integer_batch(first: Trial, second: Trial) -> None:
    """A batch of integers followed by one of floats gives the right PCA, or is refused.

    A file that is read in chunks arrives like this. The run must pass every other check.
    """


def _with_short_last_batch(problem: Problem) -> Problem:
    n, p = problem.X.shape
    last = 1 + problem.seed % max(p - 1, 1)
    return replace(by_route("partial_fit", problem), n_components=p, splits=(max(n - last, p + 1),))


@paired(
    "paths.short_batch",
    Twin(_with_short_last_batch, ("all",), (*PLAIN, ("shapes", ("very_tall",)))),
    causes="The count is checked against the rows of each batch, not against all rows seen.",
    feature="partial_fit",
)
def short_batch(first: Trial, second: Trial) -> Measure | None:
    """With a count given, a last batch of fewer rows than that count is taken.

    It is what is left over when a file is read in chunks. The result equals one fit.
    """
    return agreement(first, second)
