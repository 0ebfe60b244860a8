"""Matrices on and just past the sizes at which libraries change solver or start a new chunk."""

from collections.abc import Iterator
from dataclasses import replace

from pca_cases.recipes import Recipe
from pca_conformance.checks.batches import IN_HALVES
from pca_conformance.plan.drafts import Draft
from pca_conformance.settings import Profile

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
_LARGE = [
    Draft(Recipe(20, 4, offset=1.0), 2, parts=("held", "model", "score"), unseen=1031),
    Draft(Recipe(9, 14, offset=1.0), 3, True, ("held", "row"), unseen=4099),
    Draft(Recipe(120, 12, spectrum="slow"), "mle", parts=()),
    Draft(Recipe(300, 52, spectrum="spiked"), "mle", parts=()),
    Draft(Recipe(150, 130, spectrum="slow", offset=1.0), 0.99, True, ("held", "model", "score")),
    Draft(Recipe(530, 513, "gaussian", offset=1.0), 5, parts=("scores",)),
    Draft(Recipe(12, 1025, spectrum="slow", offset=1e3), 5, parts=("scores",)),
    Draft(Recipe(5003, 4, "integers", dtype="uint8"), parts=("held",)),
    Draft(Recipe(8192, 3, "drifting", offset=1.0, layout="F"), 2, True),
    Draft(Recipe(10000, 3, "late_start", offset=1e6), parts=("held",)),
    Draft(Recipe(20011, 3, "drifting", offset=1e3), 2, True, ("scores", "fit_transform")),
    Draft(Recipe(20001, 4, offset=10.0, dtype="float32"), 3, parts=("scores",)),
    Draft(Recipe(70001, 5, offset=0.1, dtype="float32"), None, True, ("scores", "held")),
    Draft(Recipe(52501, 20, "gaussian", offset=1.0), parts=()),
    Draft(
        Recipe(100003, 2, "drifting", offset=1e4),
        parts=("held",),
        pair="paths.partial_fit",
        seed=IN_HALVES,
    ),
]
_HUGE = [
    Draft(Recipe(n, p, "rotated", "slow", offset=1e3), min(p, 5), parts=("scores",))
    for n, p in [(100003, 12), (1048577, 3), (1100, 1050), (12000, 1001), (40, 2050), (2600, 2100)]
] + [
    # A running sum in float32 has no right digit of the spread left here.
    Draft(Recipe(n, 3, offset=offset, dtype="float32"), parts=("held",))
    for n, offset in [(300_001, 1e3), (2_000_003, 1e2)]
]


def drafts(profile: Profile) -> Iterator[Draft]:
    for seed, (n, p) in enumerate(_SHAPES[profile]):
        recipe = Recipe(n, p, "drifting", offset=1.0, seed=seed)
        yield Draft(replace(recipe, family="gaussian"), 2, whiten=bool(seed % 2))
        if profile != "quick":
            yield Draft(recipe, None, not seed % 2, ("scores", "fit_transform"))
            hard = replace(recipe, offset=1e6) if seed % 3 else replace(recipe, dtype="float32")
            yield Draft(hard, min(n - 1, p, 12) - 1, parts=("scores",))
    yield from {"quick": [], "standard": _LARGE, "thorough": _LARGE + _HUGE}[profile]
