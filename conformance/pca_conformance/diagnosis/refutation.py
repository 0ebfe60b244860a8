"""Test "fails only when" before it is said, on fresh problems just outside the condition."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pca_cases.families import FAMILIES
from pca_cases.recipes import DTYPES, LAYOUTS, OFFSETS, SCALES, Recipe
from pca_cases.spectra import SPECTRA
from pca_conformance.core.canonical import truth_of
from pca_conformance.core.conditions import ALWAYS, holds, parse
from pca_conformance.core.facts import Facts, facts_of
from pca_conformance.core.problem import Choice, Problem
from pca_conformance.features import OPTIONS
from pca_conformance.plan.specs import ProblemSpec
from pca_conformance.run.runner import Runner

_RUNS_A_CLAUSE = 40
_DRAWS = 150
_ROUNDS = 3
_SMALL_CELLS, _MOST_CELLS = 200, 20_000
_SIDES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 33, 50, 65, 100, 130, 250, 500, 1000, 2000, 5000)
# What to vary to leave a clause on each fact; any other is left by changing the matrix's make.
_VARIED = {
    **dict.fromkeys(["n", "p", "size", "aspect"], ("n", "p")),
    **dict.fromkeys(["k", "choice", "truncated"], ("count",)),
    **dict.fromkeys(["scale", "smallest"], ("scale", "spectrum")),
    **dict.fromkeys(["dtype", "integer"], ("dtype",)),
    **{name: (name,) for name in ("offset", "layout", "whiten")},
}
_OF_THE_CALL = {"route", "missing", *OPTIONS} - {"whiten"}
_MAKE = ("family", "spectrum", "count", "n")

FailsAlike = Callable[[Problem], Facts | None]
"""Runs a problem, and gives its facts if it fails in the same way."""


def tested(
    confined: Callable[[list[Facts]], str],
    failures: Sequence[Problem],
    fails_alike: FailsAlike,
    runner: Runner,
) -> str:
    """`confined` gives the condition that the known failures, and some further ones, all meet."""
    further: list[Facts] = []
    for turn in range(_ROUNDS):
        condition = confined(further)
        refuted = dict(_refutations(condition, failures, fails_alike, runner, random.Random(turn)))
        if not any(refuted.values()):
            break
        further += filter(None, refuted.values())
    return (
        " and ".join(each for each in map(str, parse(condition)) if each not in refuted) or ALWAYS
    )


def _refutations(
    condition: str,
    failures: Sequence[Problem],
    fails_alike: FailsAlike,
    runner: Runner,
    rng: random.Random,
) -> Iterator[tuple[str, Facts | None]]:
    """Each clause that falls, with a failure outside it; or None if it could not be tried."""
    by_size = sorted((each for each in failures if not each.own), key=lambda each: each.X.size)
    small = by_size[:30] + [each for each in by_size[30:] if each.X.size <= _SMALL_CELLS]
    for clause in parse(condition):
        # Leaving these means another route or option, which every first run has done already.
        if not small or clause.fact in _OF_THE_CALL:
            continue
        runs = 0
        for _ in range(_DRAWS):
            problem = _varied(rng.choice(small), _VARIED.get(clause.fact, _MAKE), rng)
            # A clause may only stand in for another condition, such as wide data for a low rank.
            if problem and rng.random() < 1 / 2:
                problem = _varied(problem, ("family", "spectrum", "spectrum"), rng)
            if not problem:
                continue
            problem = runner.capabilities.fitted(problem)
            if holds(
                str(clause), facts_of(problem, truth_of(problem, runner.settings.conventions))
            ):
                continue
            if (facts := fails_alike(problem)) and not holds(str(clause), facts):
                yield str(clause), facts
                break
            if (runs := runs + 1) == _RUNS_A_CLAUSE or runner.fatal:
                break
        else:
            if not runs:
                yield str(clause), None


def _varied(problem: Problem, ingredients: tuple[str, ...], rng: random.Random) -> Problem | None:
    """A failing problem with fresh entries and one ingredient changed; None if that makes none."""
    recipe = replace(problem.recipe or Recipe(*problem.X.shape), seed=rng.randrange(100, 10_000))
    asked: Choice = problem.n_components
    whiten, ingredient = problem.whiten, rng.choice(ingredients)
    kind = recipe.dtype if recipe.dtype in SCALES else "float64"

    def sides(present: int, least_reach: int) -> list[int]:
        return [side for side in _SIDES if side <= max(2 * present, least_reach)]

    values: dict[str, Sequence[Any]] = {
        "n": sides(recipe.n, 300)[1:], "p": sides(recipe.p, 40),
        "family": list(FAMILIES), "spectrum": list(SPECTRA), "offset": OFFSETS[kind],
        "scale": SCALES[kind], "dtype": DTYPES, "layout": list(LAYOUTS),
    }  # fmt: skip
    if ingredient in values:
        recipe = replace(recipe, **{ingredient: rng.choice(values[ingredient])})
    elif ingredient == "whiten":
        whiten = not whiten
    else:
        asked = rng.choice([None, 0.9, rng.randint(1, max(min(recipe.n - 1, recipe.p), 1))])
    in_range = (
        recipe.dtype in SCALES
        and recipe.scale in SCALES[recipe.dtype]
        and recipe.offset <= max(OFFSETS[recipe.dtype])
    )
    if not in_range:
        recipe = replace(recipe, scale=1.0, offset=0.0)
    if isinstance(asked, int):
        asked = min(asked, recipe.n - 1, recipe.p)
    too_small = problem.relation and min(recipe.n - recipe.p, recipe.p) < 3
    if (
        recipe.n * recipe.p > _MOST_CELLS
        or too_small
        or ((asked == "mle" and not recipe.n > recipe.p > 1) or (asked == "mle" and recipe.p > 16))
    ):
        return None
    varied = ProblemSpec.like(problem, recipe, asked, whiten).build()
    if problem.held_out.dtype == problem.X.dtype:
        return varied
    # No fact tells of the unseen rows' type, so it must stay for the failure to recur.
    with np.errstate(all="ignore"):
        return varied.changed(held_out=varied.held_out.astype(problem.held_out.dtype))
