"""Matrices on and just past the sizes at which libraries change solver or start a new chunk."""

from collections.abc import Iterator
from dataclasses import replace

from pca_cases.recipes import Recipe
from pca_conformance.plan.specs import ProblemSpec
from pca_conformance.targets.settings import Profile

_ROWS = (64, 100, 101, 129, 257, 500, 501, 1000, 1001, 1024, 1025, 2049, 5001)
_SHAPES = {
    "quick": [(257, 3), (1025, 3), (501, 40), (9, 130)],
    "standard": [
        *((n, 3 + n % 3) for n in _ROWS),
        *((9, p) for p in (33, 65, 129, 257, 501)),
        *((40, 33), (70, 70), (60, 75), (501, 60), (700, 52), (40, 513)),
    ],
}
_SHAPES["thorough"] = [*_SHAPES["standard"], (20001, 30), (600, 100), (530, 520), (300, 1100)]
# Too costly to run in several ways, so each combines what it can.
_LARGE = {
    "a thousand unseen rows": ProblemSpec(
        Recipe(20, 4, offset=1.0), 2, calls=("held", "model", "score"), unseen=1031
    ),
    "four thousand unseen rows, whitened": ProblemSpec(
        Recipe(9, 14, offset=1.0), 3, whiten=True, calls=("held", "row"), unseen=4099
    ),
    "'mle' without a clear signal": ProblemSpec(Recipe(120, 12, spectrum="slow"), "mle", calls=()),
    "'mle' of many columns": ProblemSpec(Recipe(300, 52, spectrum="spiked"), "mle", calls=()),
    "a model whose determinant leaves the range": ProblemSpec(
        Recipe(150, 130, spectrum="slow", offset=1.0),
        0.99,
        whiten=True,
        calls=("held", "model", "score"),
    ),
    "large both ways": ProblemSpec(Recipe(530, 513, "gaussian", offset=1.0), 5, calls=("scores",)),
    "a thousand columns": ProblemSpec(
        Recipe(12, 1025, spectrum="slow", offset=1e3), 5, calls=("scores",)
    ),
    "bytes whose sums overflow": ProblemSpec(
        Recipe(5003, 4, "integers", dtype="uint8"), calls=("held",)
    ),
    "whole chunks in column-major order": ProblemSpec(
        Recipe(8192, 3, "drifting", offset=1.0, layout="F"), 2, whiten=True
    ),
    "a column that varies late": ProblemSpec(
        Recipe(10000, 3, "late_start", offset=1e6), calls=("held",)
    ),
    "a drifting mean": ProblemSpec(
        Recipe(20011, 3, "drifting", offset=1e3), 2, whiten=True, calls=("scores", "fit_transform")
    ),
    "long float32": ProblemSpec(
        Recipe(20001, 4, offset=10.0, dtype="float32"), 3, calls=("scores",)
    ),
    "longer float32, whitened": ProblemSpec(
        Recipe(70001, 5, offset=0.1, dtype="float32"), whiten=True, calls=("scores", "held")
    ),
    "a million entries": ProblemSpec(Recipe(52501, 20, "gaussian", offset=1.0), calls=()),
    "two long batches": ProblemSpec(
        Recipe(100003, 2, "drifting", offset=1e4),
        calls=("held",),
        relation="paths.partial_fit",
        scenario="halves",
        seed=6,
    ),
}
_HUGE = [
    ProblemSpec(Recipe(n, p, "rotated", "slow", offset=1e3), min(p, 5), calls=("scores",))
    for n, p in [(100003, 12), (1048577, 3), (1100, 1050), (12000, 1001), (40, 2050), (2600, 2100)]
]
# A running sum in float32 has no right digit of the spread left here.
_LONG_SUMS = [
    ProblemSpec(Recipe(300_001, 3, offset=1e3, dtype="float32"), calls=("held",)),
    ProblemSpec(Recipe(2_000_003, 3, offset=1e2, dtype="float32"), calls=("held",)),
]


def specs(profile: Profile) -> Iterator[ProblemSpec]:
    for turn, (n, p) in enumerate(_SHAPES[profile]):
        recipe = Recipe(n, p, "drifting", offset=1.0, seed=turn)
        yield ProblemSpec(replace(recipe, family="gaussian"), 2, whiten=bool(turn % 2))
        if profile != "quick":
            yield ProblemSpec(recipe, None, not turn % 2, ("scores", "fit_transform"))
            hard = replace(recipe, offset=1e6) if turn % 3 else replace(recipe, dtype="float32")
            yield ProblemSpec(hard, min(n - 1, p, 12) - 1, calls=("scores",))
    if profile != "quick":
        yield from _LARGE.values()
    if profile == "thorough":
        yield from _HUGE + _LONG_SUMS
