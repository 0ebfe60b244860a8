"""Let Hypothesis shrink a failing problem."""

import contextlib
import random
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import HypothesisException

from pca_cases.recipes import OFFSETS, SCALES, Pick, Recipe
from pca_cases.strategies import picker
from pca_conformance.core.problem import Problem
from pca_conformance.plan.drawn import REPEATABLE
from pca_conformance.plan.specs import ProblemSpec

T = TypeVar("T")
_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 20, 30, 40, 51, 65, 101, 129, 257, 501, 513, 1001, 1025)
_MOST_RUNS = 150


class _OutOfBudget(BaseException):
    """Not an Exception, which Hypothesis would take for a failure to shrink."""


def shrink(problem: Problem, fails: Callable[[Problem], bool], seconds: float) -> Problem:
    """The smallest failing variant that is found in time; at worst, the problem itself."""
    deadline, best = time.monotonic() + seconds, problem
    tried: dict[object, bool] = {}

    @st.composite
    def variants(draw: st.DrawFn) -> Problem:
        return _variant(picker(draw), problem)

    def still_fails(variant: Problem) -> bool:
        nonlocal best
        shapes = (variant.X.shape, variant.held_out.shape)
        key = (variant.recipe, shapes, variant.n_components, variant.whiten)
        if key not in tried:
            if len(tried) >= _MOST_RUNS or time.monotonic() > deadline:
                raise _OutOfBudget
            tried[key] = fails(variant)
        if tried[key] and _bulk(variant) <= _bulk(best):
            best = variant
        return tried[key]

    settings = hypothesis.settings(REPEATABLE, max_examples=_MOST_RUNS)
    with contextlib.suppress(_OutOfBudget, HypothesisException):
        hypothesis.find(variants(), still_fails, settings=settings, random=random.Random(0))
    return best


def _bulk(problem: Problem) -> float:
    """Digits are easier to read than a smaller matrix of fractions."""
    return problem.X.size * (1 if problem.recipe and problem.recipe.family == "integers" else 6)


def _variant(pick: Pick, problem: Problem) -> Problem:
    def simpler(values: Sequence[T], original: T) -> T:
        # The original value is likely, so that a failing variant is soon found, and last, so
        # that shrinking moves away from it.
        return pick([*values, *[original] * min(2 * len(values) + 1, 60)])

    n, p = problem.X.shape
    recipe = problem.recipe or Recipe(n, p)
    family = simpler(["integers"], recipe.family)
    p = simpler([size for size in _SIZES if size < p], p)
    n = simpler([size for size in _SIZES if 1 < size < n], n)
    asked = problem.n_components
    if isinstance(asked, int):
        asked = min(simpler([1, 2], asked), asked, n - 1, p)
    asked = None if asked == "mle" and not n > p > 1 else simpler([None], asked)
    whiten = simpler([False], problem.whiten)
    if not problem.recipe and family != "integers":
        X, held_out = problem.X[:n, :p].copy(), problem.held_out[:, :p].copy()
        return problem.changed(
            X=X, held_out=held_out, n_components=asked, whiten=whiten, certified_variances=None
        )
    dtype = simpler(["float64"], recipe.dtype)
    is_float = dtype in SCALES
    recipe = Recipe(
        n,
        p,
        family,
        simpler(["separated"], recipe.spectrum),
        simpler([0.0, OFFSETS[dtype][-1]], recipe.offset) if is_float else 0.0,
        simpler([1.0], recipe.scale) if is_float else 1.0,
        dtype,
        simpler(["C"], recipe.layout),
        simpler([0], recipe.seed),
    )
    unseen = simpler([3], len(problem.held_out))
    return ProblemSpec.like(problem, recipe, asked, whiten, unseen).build()
