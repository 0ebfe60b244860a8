"""The corners where real faults sit, covered by construction."""

import random
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from pca_cases.families import FAMILIES
from pca_cases.recipes import DTYPES, LAYOUTS, OFFSETS, SCALES, Pick, Recipe, pick_recipe
from pca_cases.spectra import SPECTRA
from pca_conformance.checks import CHECKS
from pca_conformance.plan import sizes
from pca_conformance.plan.drafts import Draft, with_options
from pca_conformance.problem import PARTS
from pca_conformance.settings import Profile

_ORDINARY: dict[str, Any] = {
    "families": ["rotated"],
    "spectra": ["separated"],
    "offsets": [1.0],
    "scales": [1.0],
    "dtypes": ["float64"],
    "layouts": ["C"],
}
_WITH_ZEROS = ("mirrored", "integers", "binary", "timestamps")
# Each differs from an ordinary matrix in one way, so that a failure points at its cause.
_ONE_AT_A_TIME: list[dict[str, Any]] = [
    *({"shapes": [shape]} for shape in ("square", "one_column", "two_columns", "two_rows")),
    *({"families": [family]} for family in FAMILIES),
    *({"families": [family], "offsets": [0.0]} for family in _WITH_ZEROS),
    *({"spectra": [spectrum]} for spectrum in (*list(SPECTRA)[1:], "graded", "nearly_tied")),
    *({"dtypes": [dtype]} for dtype in DTYPES[1:]),
    *({"layouts": [layout]} for layout in list(LAYOUTS)[1:]),
    *({"offsets": [x], "dtypes": [kind]} for kind in OFFSETS for x in OFFSETS[kind] if x != 1),
    *({"scales": [scale], "dtypes": [kind]} for kind in SCALES for scale in SCALES[kind][1:]),
]
# Shapes, ways of giving k, whitening, outputs.
_SETTINGS = [
    (["very_tall"], ["all"], False, ("scores", "held", "model", "fit_transform")),
    (["tall"], ["count"], True, PARTS),
    (["wide"], ["all", "count"], False, ("scores", "held", "fit_transform")),
    (["tall"], ["fraction", "narrow_fraction"], False, ()),
    (["very_tall", "wide"], ["few", "few", "mle"], True, ("scores",)),
]
_QUICK_SETTINGS = [
    (["very_tall"], ["all"], False, ("scores", "held", "model")),
    (["tall", "wide"], ["count"] * 4 + ["fraction", "narrow_fraction", "mle"], True, PARTS),
]
_SPECIAL = ((11, 2, None), (6, 6, None), (7, 3, None), (12, 5, 1))
# Solvers are chosen by the aspect, so a fault may need both an extreme one and a hard matrix.
_ELONGATED = ((1030, 12), (310, 3), (7, 90))
_HARD: list[dict[str, Any]] = [
    *({"family": family} for family in FAMILIES),
    *({"spectrum": spectrum} for spectrum in ("graded", "steep", "tied", "deficient")),
    *({"dtype": dtype} for dtype in ("float32", "int32", "uint8")),
    {"dtype": "float32", "offset": 1e3},
    {"offset": 1e3},
    {"offset": 1e7},
    {"scale": 1e-12},
    {"layout": "F"},
]
_MIXED = {"quick": 0, "standard": 60, "thorough": 150}
_TWIN_PARTS = {"paths": PARTS, "state": ("held", "model", "score"), "relation.dtype": PARTS}
_TWINS = {"quick": 1, "standard": 6, "thorough": 100}


def drafts(profile: Profile, seed: int) -> Iterator[Draft]:
    """Small problems come first, so that a target that hangs on large ones is still judged."""
    yield from _one_at_a_time(profile, seed)
    for turn in range(_MIXED[profile]):
        pick = _picker("mixed", turn)
        yield with_options(pick, pick_recipe(pick))
    if profile != "quick":
        yield from _cuts()
        yield from _special_cases(profile)
        yield from _elongated()
    yield from _pairs(profile)
    yield from sizes.drafts(profile)


def _picker(*name: object) -> Pick:
    """A generator for each problem, so that a new one leaves the others as they are."""
    return random.Random(str(name)).choice


def _seed(*name: object) -> int:
    return zlib.crc32(str(name).encode()) % 100


def _ordinary(pick: Pick, **ingredients: Any) -> Recipe:
    return pick_recipe(pick, **(_ORDINARY | ingredients))


def _one_at_a_time(profile: Profile, seed: int) -> Iterator[Draft]:
    settings = _QUICK_SETTINGS if profile == "quick" else _SETTINGS
    for (shapes, choices, whiten, parts), change in product(settings, _ONE_AT_A_TIME):
        # The quick profile has no drawn part, so there the seed varies these.
        pick = _picker(seed if profile == "quick" else 0, shapes, choices, change)
        draft = with_options(pick, _ordinary(pick, **{"shapes": shapes} | change), choices)
        yield replace(draft, whiten=whiten, parts=parts)


def _cuts() -> Iterator[Draft]:
    """Each hard spectrum on each shape, cut early, in the middle and just short of the end."""
    spectra = ("graded", "steep", "tied", "nearly_tied", "deficient", "flat")
    shapes = ((12, 8), (83, 8), (9, 20))
    for seed, (spectrum, (n, p), k) in enumerate(product(spectra, shapes, (1, 4, 7))):
        recipe = Recipe(n, p, spectrum=spectrum, offset=1.0, seed=seed)
        yield Draft(recipe, k, parts=("scores", "model", "score") if seed % 2 else ())


def _special_cases(profile: Profile) -> Iterator[Draft]:
    """Each family and layout with the shapes and the k for which code has shortcuts."""
    for family, (n, p, k) in product(FAMILIES, _SPECIAL):
        yield Draft(Recipe(n, p, family, seed=_seed(family, n)), k, parts=())
    for layout, (n, p, k) in product(list(LAYOUTS)[1:], _SPECIAL[:2]):
        yield Draft(Recipe(n, p, offset=1.0, layout=layout), k, parts=())
    for seed in range(6):
        yield Draft(Recipe(9, 2 + seed % 2, "nearly_aligned", seed=seed), parts=())
        yield Draft(Recipe(25 + 9 * seed, 5 + seed, spectrum="spiked"), "mle", parts=())
        yield Draft(
            Recipe(30 + 7 * seed, 6 + seed, spectrum="deficient", seed=seed), "mle", parts=()
        )
        # An exact tie between the last kept variance and the noise.
        yield Draft(Recipe(6 + seed, 2 + seed % 2, "mirrored", "flat"), 1, parts=("held", "model"))
        # Nearly everything; in the thorough profile, more than rounded ratios may add up to.
        for dtype, short, shorter in (("float32", 1e-5, 1e-9), ("float64", 1e-11, 1e-16)):
            fraction = 1 - (shorter if profile == "thorough" else short)
            yield Draft(Recipe(12, 3 + seed, dtype=dtype, seed=seed), fraction, parts=())


def _elongated() -> Iterator[Draft]:
    for (n, p), change in product(_ELONGATED, _HARD):
        yield Draft(replace(Recipe(n, p, offset=1.0, seed=_seed(change)), **change), parts=())


def _pairs(profile: Profile) -> Iterator[Draft]:
    """Seeds in a row and choices in turn reach every variant of a twin."""
    for check in CHECKS.values():
        if not check.twin:
            continue
        choices = check.twin.choices
        parts = _TWIN_PARTS.get(check.id) or _TWIN_PARTS.get(check.id.split(".")[0], ("held",))
        for turn in range(_TWINS[profile] * check.twin.weight):
            pick = _picker(check.id, turn)
            ingredients: dict[str, Any] = dict(check.twin.ingredients)
            if turn < 2:
                ingredients = _ORDINARY | {"shapes": ["very_tall"]} | ingredients
            draft = with_options(
                pick, pick_recipe(pick, **ingredients), [choices[turn % len(choices)]]
            )
            yield replace(draft, whiten=turn % 4 in (1, 2), parts=parts, pair=check.id, seed=turn)
        for recipe, k, seed in check.twin.examples if profile != "quick" else ():
            yield Draft(recipe, k, parts=("held",), pair=check.id, seed=seed)
