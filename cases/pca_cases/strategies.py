"""Hypothesis strategies for PCA inputs, for use in anyone's tests."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.typing import NDArray

from pca_cases.families import FAMILIES
from pca_cases.recipes import DTYPES, LAYOUTS, SHAPES, Pick, Recipe, pick_recipe
from pca_cases.spectra import SPECTRA

T = TypeVar("T")
_KEEP_SPECTRUM = ("rotated", "axis_aligned", "nearly_aligned", "block", "lone_column", "contrast")
_NAMES: dict[str, Iterable[str]] = {
    "shapes": SHAPES,
    "families": FAMILIES,
    "spectra": SPECTRA,
    "dtypes": DTYPES,
    "layouts": LAYOUTS,
}


def picker(draw: st.DrawFn) -> Pick:
    """Let Hypothesis make a recipe's choices; it shrinks towards the first value of each."""

    def pick(values: Sequence[T], /) -> T:
        return values[draw(st.integers(0, len(values) - 1))]

    return pick


def recipes(**choices: Sequence[Any]) -> st.SearchStrategy[Recipe]:
    """Recipes, limited to the given shapes, families, spectra, offsets, scales, dtypes, layouts."""
    for ingredient, values in choices.items():
        if isinstance(values, str) or not values:
            raise ValueError(f"{ingredient} must be a non-empty list, not {values!r}")
        known = list(_NAMES.get(ingredient, values))
        if unknown := [value for value in values if value not in known]:
            raise ValueError(f"unknown {ingredient} {unknown}; choose from {known}")
    if "spectra" in choices:
        # Most other families impose a spectrum of their own.
        choices.setdefault("families", _KEEP_SPECTRUM)
        choices.setdefault("dtypes", ["float64", "float32"])

    @st.composite
    def drawn(draw: st.DrawFn) -> Recipe:
        return pick_recipe(picker(draw), **choices)

    return drawn()


def matrices(**choices: Sequence[Any]) -> st.SearchStrategy[NDArray[Any]]:
    """Matrices built from `recipes(**choices)`, with at least two different rows."""
    return recipes(**choices).map(Recipe.build).filter(_varies)


def literal_matrices(max_rows: int = 6, max_columns: int = 4) -> st.SearchStrategy[NDArray[Any]]:
    """Small whole-number matrices drawn entry by entry, which shrink to something readable."""
    shapes = st.tuples(st.integers(2, max_rows), st.integers(1, max_columns))
    return arrays(np.float64, shapes, elements=st.integers(-9, 9), fill=st.nothing()).filter(
        _varies
    )


def _varies(X: NDArray[Any]) -> bool:
    return bool((X[0] != X).any())
