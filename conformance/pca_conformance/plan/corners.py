"""The corners where real faults sit, reached by construction."""

import random
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from pca_cases.families import FAMILIES
from pca_cases.recipes import DTYPES, LAYOUTS, OFFSETS, SCALES, Pick, Recipe, pick_recipe
from pca_cases.spectra import SPECTRA
from pca_conformance.checks import CHECKS
from pca_conformance.core.check import Check, FollowUp
from pca_conformance.core.problem import ALL_CALLS
from pca_conformance.plan import sizes
from pca_conformance.plan.specs import ProblemSpec, with_options
from pca_conformance.targets.settings import Profile


class Use(NamedTuple):
    """A way to use a PCA. One of the shapes and one of the ways to give k are drawn."""

    shapes: list[str]
    choices: list[str]
    calls: tuple[str, ...]
    whiten: bool = False


class Shape(NamedTuple):
    n: int
    p: int
    k: int | None = None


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
_USES = {
    "all components of very tall data": Use(
        ["very_tall"], ["all"], calls=("scores", "held", "model", "fit_transform")
    ),
    "some components, whitened": Use(["tall"], ["count"], ALL_CALLS, whiten=True),
    "wide data": Use(["wide"], ["all", "count"], calls=("scores", "held", "fit_transform")),
    "a share of the variance": Use(["tall"], ["fraction", "narrow_fraction"], calls=()),
    "one or two components, or 'mle', whitened": Use(
        ["very_tall", "wide"], ["few", "few", "mle"], calls=("scores",), whiten=True
    ),
}
_QUICK_USES = {
    "all components of very tall data": Use(["very_tall"], ["all"], ("scores", "held", "model")),
    "some components, whitened": Use(
        ["tall", "wide"], ["count"] * 4 + ["fraction", "narrow_fraction", "mle"], ALL_CALLS, True
    ),
}
# Code has closed forms or other shortcuts for these.
_SHORTCUTS = {
    "two columns": Shape(n=11, p=2),
    "square": Shape(n=6, p=6),
    "three columns": Shape(n=7, p=3),
    "one component": Shape(n=12, p=5, k=1),
}
_CUT_SHAPES = {"tall": Shape(n=12, p=8), "very tall": Shape(n=83, p=8), "wide": Shape(n=9, p=20)}
_CUTS = {"early": 1, "in the middle": 4, "just short of the end": 7}
# Solvers are chosen by the aspect, so a fault may need both an extreme one and a hard matrix.
_ELONGATED = {
    "over a thousand rows": Shape(n=1030, p=12),
    "a hundred rows a column": Shape(n=310, p=3),
    "ten columns a row": Shape(n=7, p=90),
}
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
# How far a fraction falls short of 1. Rounded ratios may add up to less than the thorough one.
_NEARLY_EVERYTHING = {
    "standard": {"float32": 1e-5, "float64": 1e-11},
    "thorough": {"float32": 1e-9, "float64": 1e-16},
}
_MIXED = {"quick": 0, "standard": 60, "thorough": 150}
_RELATION_CALLS = {
    "paths": ALL_CALLS,
    "state": ("held", "model", "score"),
    "relation.dtype": ALL_CALLS,
}
_RELATION_TURNS = {"quick": 1, "standard": 6, "thorough": 100}


def specs(profile: Profile, seed: int) -> Iterator[ProblemSpec]:
    """Small problems come first, so that a target that hangs on large ones is still judged."""
    yield from _one_at_a_time(profile, seed)
    for turn in range(_MIXED[profile]):
        pick = picker_for("mixed", turn)
        yield with_options(pick, pick_recipe(pick))
    if profile != "quick":
        yield from _cuts()
        yield from _shortcuts()
        yield from _delicate_choices(profile)
        yield from _elongated()
    yield from relations(profile, lambda check, follow_up: not follow_up.optional)
    yield from sizes.specs(profile)


def picker_for(*name: object) -> Pick:
    """A generator for each problem, so that a new one leaves the others as they are."""
    return random.Random(str(name)).choice


def _seed(*name: object) -> int:
    return zlib.crc32(str(name).encode()) % 100


def ordinary(pick: Pick, **ingredients: Any) -> Recipe:
    return pick_recipe(pick, **(_ORDINARY | ingredients))


def _one_at_a_time(profile: Profile, seed: int) -> Iterator[ProblemSpec]:
    uses = _QUICK_USES if profile == "quick" else _USES
    for use, change in product(uses.values(), _ONE_AT_A_TIME):
        # The quick profile has no drawn problems, so there the seed varies these.
        pick = picker_for(seed if profile == "quick" else 0, use.shapes, use.choices, change)
        spec = with_options(pick, ordinary(pick, **{"shapes": use.shapes} | change), use.choices)
        yield replace(spec, whiten=use.whiten, calls=use.calls)


def _cuts() -> Iterator[ProblemSpec]:
    spectra = ("graded", "steep", "tied", "nearly_tied", "deficient", "flat")
    for turn, (spectrum, shape, k) in enumerate(
        product(spectra, _CUT_SHAPES.values(), _CUTS.values())
    ):
        recipe = Recipe(shape.n, shape.p, spectrum=spectrum, offset=1.0, seed=turn)
        yield ProblemSpec(recipe, k, calls=("scores", "model", "score") if turn % 2 else ())


def _shortcuts() -> Iterator[ProblemSpec]:
    for family, (n, p, k) in product(FAMILIES, _SHORTCUTS.values()):
        yield ProblemSpec(Recipe(n, p, family, seed=_seed(family, n)), k, calls=())
    for layout, name in product(list(LAYOUTS)[1:], ("two columns", "square")):
        n, p, k = _SHORTCUTS[name]
        yield ProblemSpec(Recipe(n, p, offset=1.0, layout=layout), k, calls=())


def _delicate_choices(profile: Profile) -> Iterator[ProblemSpec]:
    with_one_choice = Recipe(20, 2)
    yield ProblemSpec(with_one_choice, "mle", calls=())
    for turn in range(6):
        barely_turned = Recipe(9, 2 + turn % 2, "nearly_aligned", seed=turn)
        yield ProblemSpec(barely_turned, calls=())
        signal_in_noise = Recipe(25 + 9 * turn, 5 + turn, spectrum="spiked")
        yield ProblemSpec(signal_in_noise, "mle", calls=())
        in_a_subspace = Recipe(30 + 7 * turn, 6 + turn, spectrum="deficient", seed=turn)
        yield ProblemSpec(in_a_subspace, "mle", calls=())
        tied_with_the_noise = Recipe(6 + turn, 2 + turn % 2, "mirrored", "flat")
        yield ProblemSpec(tied_with_the_noise, 1, calls=("held", "model"))
        for dtype, short in _NEARLY_EVERYTHING[profile].items():
            yield ProblemSpec(Recipe(12, 3 + turn, dtype=dtype, seed=turn), 1 - short, calls=())


def _elongated() -> Iterator[ProblemSpec]:
    for shape, change in product(_ELONGATED.values(), _HARD):
        recipe = Recipe(shape.n, shape.p, offset=1.0, seed=_seed(change))
        yield ProblemSpec(replace(recipe, **change), calls=())


def relations(profile: Profile, wanted: Callable[[Check, FollowUp], bool]) -> Iterator[ProblemSpec]:
    """Scenarios and ways of giving k are taken in turn."""
    for id, check in CHECKS.items():
        if not (follow_up := check.follow_up) or not wanted(check, follow_up):
            continue
        calls = _RELATION_CALLS.get(id) or _RELATION_CALLS.get(id.split(".")[0], ("held",))
        for turn in range(_RELATION_TURNS[profile] * follow_up.weight):
            pick = picker_for(id, turn)
            ingredients: dict[str, Any] = dict(follow_up.ingredients)
            if turn < 2:
                ingredients = _ORDINARY | {"shapes": ["very_tall"]} | ingredients
            choice = follow_up.choices[turn % len(follow_up.choices)]
            yield replace(
                with_options(pick, pick_recipe(pick, **ingredients), [choice]),
                whiten=turn % 4 in (1, 2),
                calls=calls,
                relation=id,
                scenario=follow_up.scenarios[turn % len(follow_up.scenarios)],
                seed=turn,
                options=dict(follow_up.options),
            )
        for recipe, scenario, k, seed in follow_up.examples if profile != "quick" else ():
            yield ProblemSpec(recipe, k, calls=("held",), relation=id, scenario=scenario, seed=seed)
