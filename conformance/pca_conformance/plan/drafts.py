"""A draft is a recipe with options: a problem that has not been built yet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pca_cases.recipes import Pick, Recipe
from pca_conformance.problem import PARTS, Array, Choice, Problem, unseen_rows

CHOICES = ("all", "count", "all", "count", "count", "few", "fraction", "narrow_fraction", "mle")
# A p x p model is judged only while that is cheap.
_MODEL_COLUMNS = 130
# Libraries take about p^3 steps of plain Python for the evidence.
_MLE_COLUMNS = 16


@dataclass(frozen=True)
class Draft:
    recipe: Recipe
    n_components: Choice = None
    whiten: bool = False
    parts: tuple[str, ...] = PARTS
    pair: str | None = None
    seed: int | None = None
    """For the held-out rows and the twin; by default it follows from the recipe."""
    margin: float = 0.0
    """If not 0, the fraction moves to this distance from the nearest cumulative ratio."""
    literal: Array | None = None
    """Entries to use in place of the recipe's."""
    unseen: int = 3
    """The number of held-out rows."""

    def build(self) -> Problem:
        recipe = self.recipe
        X = recipe.build() if self.literal is None else self.literal
        seed = recipe.seed + 101 * recipe.n + 13 * recipe.p if self.seed is None else self.seed
        return Problem(
            X,
            unseen_rows(X, seed, self.unseen),
            self._narrowed(X) if self.margin else self.n_components,
            self.whiten,
            parts=affordable(self.parts, recipe.p),
            seed=seed,
            origin="generated",
            recipe=recipe if self.literal is None else None,
            pair=self.pair,
        )

    def _narrowed(self, X: Array) -> Choice:
        squares = np.linalg.svd(X - X.mean(axis=0, dtype=float), compute_uv=False) ** 2
        cumulative = squares.cumsum() / (squares.sum() or 1)
        nearest = cumulative[np.abs(cumulative - self.n_components).argmin()]
        fraction = float(min(nearest, 1) + self.margin)
        nearly_all = 1 - (1e-5 if X.dtype == np.float32 else 1e-12)
        return fraction if 0 < fraction < nearly_all else self.n_components


def affordable(parts: tuple[str, ...], p: int) -> tuple[str, ...]:
    return tuple(part for part in parts if part != "model" or p <= _MODEL_COLUMNS)


def with_options(pick: Pick, recipe: Recipe, choices: Sequence[str] = CHOICES) -> Draft:
    choice, most = pick(choices), min(recipe.n - 1, recipe.p)
    whiten = pick((False, False, True))
    parts = pick((("scores",), ("held", "model"), ("scores", "fit_transform"), ("held", "row")))
    n_components: Choice = None
    margin = 0.0
    if choice == "count":
        n_components = 1 + pick(range(min(most, 99)))
    elif choice == "few":
        recipe = replace(recipe, n=max(recipe.n, 5), p=max(recipe.p, 3))
        n_components = pick((2, 1))
    elif choice == "mle":
        # Minka's evidence needs more rows than columns and no tied or null variance.
        p = min(max(recipe.p, 3), _MLE_COLUMNS)
        recipe = replace(recipe, n=max(recipe.n, 3 * p), p=p, family="rotated", spectrum="spiked")
        n_components = "mle"
    elif choice != "all":
        n_components = pick((0.9, 0.5, 0.8, 0.95, 0.99, 0.3, 0.99999))
        margin = pick((1e-4, -1e-4, 1e-9, -1e-9)) if choice == "narrow_fraction" else 0.0
    return Draft(recipe, n_components, whiten, parts, margin=margin)
