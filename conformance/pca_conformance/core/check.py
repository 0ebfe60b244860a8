"""Checks register here. A check's docstring is its statement, then its formula and bound."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from pca_cases.recipes import Recipe
from pca_conformance.core.measure import Measure
from pca_conformance.core.problem import Choice, Problem
from pca_conformance.core.trial import Trial

Single = TypeVar("Single", bound=Callable[[Trial], Measure | None])
Paired = TypeVar("Paired", bound=Callable[[Trial, Trial], Measure | None])


class Example(NamedTuple):
    """A first run that a relation always gets."""

    recipe: Recipe
    scenario: str
    n_components: Choice = None
    seed: int = 0


@dataclass(frozen=True)
class FollowUp:
    """A second run that a check compares with the first, as in metamorphic testing."""

    derive: Callable[[Problem], Problem]
    choices: tuple[str, ...] = ("all", "few", "fraction")
    """The ways of giving k that suit the first run."""
    ingredients: tuple[tuple[str, tuple[Any, ...]], ...] = ()
    """Limits on the first run's recipe."""
    valid: bool = True
    """Whether the second run has a PCA, and so must pass the other checks too."""
    refusable: Callable[[Problem], bool] = lambda _: False
    """Whether an error is an acceptable answer to a second run."""
    weight: int = 1
    """How many shares of problems it gets."""
    scenarios: tuple[str, ...] = ("",)
    """The forms that it takes in turn. A name is stored in counterexamples, so it never changes."""
    examples: tuple[Example, ...] = ()
    optional: bool = False
    """Whether its problems are left out, and not run as plain ones, where its feature is absent."""
    options: tuple[tuple[str, Any], ...] = ()
    """Further options of the first run."""
    exempt: tuple[str, ...] = ()
    """The checks that the second run need not pass."""

    @property
    def scenario_names(self) -> set[str]:
        return {*self.scenarios, *(each.scenario for each in self.examples)}


@dataclass(frozen=True)
class Check:
    id: str
    measure: Callable[..., Measure | None]
    outputs: tuple[str, ...]
    """Those that it needs, the one that it judges first."""
    feature: str | None
    usual_causes: str
    numerical: bool
    follow_up: FollowUp | None = None
    own_data: bool = False
    """Whether it is made only on the user's own data, where no known deviation excuses it."""

    @cached_property
    def needs(self) -> frozenset[str]:
        return frozenset(self.outputs)

    @property
    def judges_the_answer(self) -> bool:
        """Its values or shapes, and so all that conventions can change."""
        return self.numerical or self.id == "output.shapes"

    def measured(self, trial: Trial) -> Measure | None:
        """Of a check of one run; None where it does not apply."""
        if not self.needs <= trial.answer.keys() or (self.numerical and not trial.resolved):
            return None
        if (self.own_data and not trial.problem.own) or self.id in trial.truth.broken:
            return None
        return self.measure(trial)

    @property
    def statement(self) -> str:
        return (self.measure.__doc__ or "").split("\n")[0]

    @property
    def formula(self) -> str:
        return inspect.cleandoc(self.measure.__doc__ or "").partition("\n\n")[2]


REGISTERED: list[Check] = []


def check(
    id: str,
    *needs: str,
    causes: str,
    feature: str | None = None,
    numerical: bool = True,
    own_data: bool = False,
) -> Callable[[Single], Single]:
    """Register a check of one run. It returns None where it does not apply."""

    def register(measure: Single) -> Single:
        check = Check(id, measure, needs, feature, causes, numerical, None, own_data)
        REGISTERED.append(check)
        return measure

    return register


def paired(
    id: str, follow_up: FollowUp, *needs: str, causes: str, feature: str | None = None
) -> Callable[[Paired], Paired]:
    """Register a check of a run against its follow-up."""

    def register(measure: Paired) -> Paired:
        valid = follow_up.valid
        REGISTERED.append(Check(id, measure, needs, feature, causes, valid, follow_up))
        return measure

    return register
