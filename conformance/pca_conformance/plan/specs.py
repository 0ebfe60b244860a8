"""A problem that has not been built yet: a recipe with options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pca_cases.recipes import Pick, Recipe
from pca_conformance.core.problem import ALL_CALLS, Array, Choice, Problem, unseen_rows

CHOICES = ("all", "count", "all", "count", "count", "few", "fraction", "narrow_fraction", "mle")
# A p x p model is judged only while that is cheap.
_MODEL_COLUMNS = 130
# Libraries take about p^3 steps of plain Python for the evidence.
_MLE_COLUMNS = 16


@dataclass(frozen=True)
class ProblemSpec:
    recipe: Recipe
    n_components: Choice = None
    whiten: bool = False
    calls: tuple[str, ...] = ALL_CALLS
    relation: str | None = None
    scenario: str = ""
    seed: int | None = None
    """For the held-out rows and the follow-up; by default it follows from the recipe."""
    margin: float = 0.0
    """If not 0, the fraction moves to this distance from the nearest cumulative ratio."""
    literal: Array | None = None
    """Entries to use in place of the recipe's."""
    unseen: int = 3
    """The number of held-out rows."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Beside n_components and whiten."""

    @classmethod
    def like(
        cls, problem: Problem, recipe: Recipe, n_components: Choice, whiten: bool, unseen: int = 3
    ) -> "ProblemSpec":
        """Another matrix under a problem's calls, relation and further options."""
        names = problem.options.keys() - {"n_components", "whiten"}
        options = {name: problem.options[name] for name in names}
        return cls(
            recipe,
            n_components,
            whiten,
            problem.calls,
            problem.relation,
            problem.scenario,
            problem.seed,
            unseen=unseen,
            options=options,
        )

    def build(self) -> Problem:
        recipe = self.recipe
        X = recipe.build() if self.literal is None else self.literal
        seed = recipe.seed + 101 * recipe.n + 13 * recipe.p if self.seed is None else self.seed
        asked = self._narrowed(X) if self.margin else self.n_components
        return Problem(
            X,
            unseen_rows(X, seed, self.unseen, other_type=seed % 4 == 3),  # One in four.
            {"n_components": asked, "whiten": self.whiten, **self.options},
            scenario=self.scenario,
            calls=affordable(self.calls, recipe.p),
            seed=seed,
            origin="generated",
            recipe=recipe if self.literal is None else None,
            relation=self.relation,
        )

    def _narrowed(self, X: Array) -> Choice:
        squares = np.linalg.svd(X - X.mean(axis=0, dtype=float), compute_uv=False) ** 2
        cumulative = squares.cumsum() / (squares.sum() or 1)
        nearest = cumulative[np.abs(cumulative - self.n_components).argmin()]
        fraction = float(min(nearest, 1) + self.margin)
        nearly_all = 1 - (1e-5 if X.dtype == np.float32 else 1e-12)
        return fraction if 0 < fraction < nearly_all else self.n_components


def affordable(calls: tuple[str, ...], p: int) -> tuple[str, ...]:
    return tuple(group for group in calls if group != "model" or p <= _MODEL_COLUMNS)


def with_options(pick: Pick, recipe: Recipe, choices: Sequence[str] = CHOICES) -> ProblemSpec:
    choice, most = pick(choices), min(recipe.n - 1, recipe.p)
    whiten = pick((False, False, True))
    calls = pick((("scores",), ("held", "model"), ("scores", "fit_transform"), ("held", "row")))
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
    return ProblemSpec(recipe, n_components, whiten, calls, margin=margin)
