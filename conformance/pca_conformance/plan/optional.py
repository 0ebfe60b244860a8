"""The problems of features that few targets have. They run only where one is offered."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from pca_conformance.core.problem import ALL_CALLS
from pca_conformance.features import OPTIONS
from pca_conformance.plan.corners import ordinary, picker_for, relations
from pca_conformance.plan.specs import ProblemSpec, with_options
from pca_conformance.targets.settings import Profile

# Each differs from an ordinary tall matrix in one way.
_QUICK: list[dict[str, Any]] = [
    *({"shapes": [shape]} for shape in ("very_tall", "tall", "wide", "very_tall")),
    {"dtypes": ["int32"]},
    {"offsets": [1e6]},
]
_STANDARD: list[dict[str, Any]] = [
    *_QUICK,
    *({"shapes": [shape]} for shape in ("wide", "square", "one_column", "two_columns", "two_rows")),
    *({"offsets": [offset]} for offset in (0.0, 1e2, 1e8)),
    *({"scales": [scale]} for scale in (1e-12, 1e12)),
    *({"dtypes": [dtype]} for dtype in ("float32", "uint8")),
    *({"layouts": [layout]} for layout in ("F", "readonly")),
    *({"spectra": [spectrum]} for spectrum in ("tied", "deficient", "graded")),
    *({"families": [name]} for name in ("integers", "repeated_rows", "constant_column")),
]
_CHANGES = {"quick": _QUICK, "standard": _STANDARD, "thorough": _STANDARD * 20}
_CHOICES = (("all",), ("count", "few"), ("count", "fraction"))
_LONG_ROWS = (300, 1030)
# These fit the same rows again, so that an option with a value for each row still suits them.
_RELATIONS = {
    "paths.pickle": "",
    "paths.dataframe": "one dtype",
    "state.refit": "same array",
    "state.isolated": "float64 rows",
    "state.edits": "overwritten",
}


def specs(profile: Profile, features: Container[str]) -> Iterator[ProblemSpec]:
    offered = [
        (name, value)
        for name, option in OPTIONS.items()
        for value in option.values
        if option.feature(value) in features
    ]
    for (name, value), (turn, change) in product(offered, enumerate(_CHANGES[profile])):
        yield _spec(name, value, turn, change)
    for name, value in offered if profile != "quick" else ():
        spec = _spec(name, value, 1, {})
        if value == OPTIONS[name].values[0]:
            yield from (replace(spec, recipe=replace(spec.recipe, n=n)) for n in _LONG_ROWS)
            yield from (replace(spec, relation=id, scenario=_RELATIONS[id]) for id in _RELATIONS)
    yield from relations(
        profile, lambda check, follow_up: follow_up.optional and check.feature in features
    )


def _spec(name: str, value: Any, turn: int, change: dict[str, Any]) -> ProblemSpec:
    pick = picker_for(name, value, turn)
    recipe = ordinary(pick, **{"shapes": ["tall", "very_tall"]} | change)
    spec = with_options(pick, recipe, _CHOICES[turn] if turn < len(_CHOICES) else pick(_CHOICES))
    return replace(spec, calls=ALL_CALLS, options={name: value})
