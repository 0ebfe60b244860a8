"""Learn how a target's time grows with the matrix, so as not to send it what it cannot finish."""

import math
from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

from pca_cases.recipes import Recipe
from pca_conformance.core.problem import Problem
from pca_conformance.plan.specs import ProblemSpec


class _Side(NamedTuple):
    fact: str
    noun: str
    sizes: tuple[int, ...]
    """Each is twice the last."""
    recipe: Callable[[int], Recipe]
    largest: int
    """No profile goes further."""


_SIDES = (
    _Side("n", "rows", (16, 250, 500, 1000, 2000, 4000), lambda n: Recipe(n, 4), 2_100_000),
    _Side("p", "columns", (4, 32, 64, 128, 256), lambda p: Recipe(12, p), 4100),
)
# Seconds beyond those of the smallest size: too few to go by, and enough to stop at.
_NOISE, _ENOUGH = 0.05, 0.3
# Faster growth in the rows comes from an n x n matrix. So many rows then run out of memory at
# once, which is a finding, and so they are still sent.
_CUBIC, _BEYOND_MEMORY = 2.3, 100_000

Run = Callable[[Problem], bool]
"""Runs a problem, and tells whether it was sent and answered."""


def learned_limits(run: Run, seconds: float) -> list[dict[str, str]]:
    """Limits that leave out the problems which would each take longer than `seconds`."""
    return [limit for side in _SIDES if (limit := _limit(run, side, seconds))]


def _limit(run: Run, side: _Side, seconds: float) -> dict[str, str] | None:
    """With the cost c(s) = c(m) (s / m)^e from the last two sizes, e taken between 1 and 3."""
    times: list[float] = []
    for size in side.sizes:
        problem = ProblemSpec(side.recipe(size), calls=("scores",)).build()
        if (taken := _timed(run, problem)) is None:
            return None
        # A busy machine only ever adds time.
        times.append(min(taken, _timed(run, problem) or taken) if taken > _NOISE else taken)
        if len(times) > 2 and times[-1] - times[0] > _ENOUGH:
            break
    before, cost = (each - times[0] for each in times[-2:])
    if cost < _NOISE:
        return None
    exponent = min(max(math.log2(cost / before) if before > 0 else 1, 1), 3)
    reach = max(size * (seconds / cost) ** (1 / exponent), size)
    if reach > side.largest:
        return None
    when = f"{side.fact} > {int(float(f'{reach:.1g}'))}"
    if side.fact == "n" and exponent > _CUBIC:
        when += f" and n <= {_BEYOND_MEMORY}"
    reason = (
        f"Each would take over {seconds:g} s: it needs {times[-1]:.2g} s for {size:,} {side.noun}, "
        f"and that grows with the power {exponent:.1f}."
    )
    return {"when": when, "reason": reason}


def _timed(run: Run, problem: Problem) -> float | None:
    started = perf_counter()
    return perf_counter() - started if run(problem) else None
