"""One target's answer, judged."""

from dataclasses import dataclass, field
from functools import cached_property, partial

from pca_conformance.core.canonical import changed, flat
from pca_conformance.core.declarations import Conventions
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.facts import facts_of
from pca_conformance.core.measure import Measure
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.causes import CAUSES
from pca_conformance.diagnosis.experiments import works_around
from pca_conformance.diagnosis.grouping import Grouping
from pca_conformance.diagnosis.tally import Tally
from pca_conformance.run.inference import best_reading, unexplained
from pca_conformance.run.judge import Judgement
from pca_conformance.run.own_data import coverage
from pca_conformance.run.runner import Runner

TRANSPOSED = "transposed"
"""The scenario of a problem whose matrix is the transpose of the user's."""
_NO_CENTRING = next(cause for cause in CAUSES if cause.id == "no-centring")
# Nearer to zero, centring changes too little to tell.
_LEAST_OFFSET = 1e-3


@dataclass
class Result:
    name: str
    trial: Trial
    measures: dict[str, Measure]
    versions: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)
    advice: str = ""

    def __post_init__(self) -> None:
        """A result of which most was not judged must not pass."""
        if self.failed:
            return
        if refusal := self.trial.observation.error:
            raise CannotRun(
                f"{self.name} refuses to divide by a null variance, as it may: {refusal}. Keep "
                "fewer components, or leave out constant columns."
            )
        covered = coverage(self.trial)
        if not covered.enough:
            raise CannotRun(f"{self.name} cannot be judged: {covered.sentence()}.")
        if covered.unjudged:
            self.unjudged.append(covered.sentence())

    @cached_property
    def failed(self) -> dict[str, Measure]:
        return {id: found for id, found in self.measures.items() if found.failed}

    @cached_property
    def given(self) -> dict[str, Array]:
        """Components, variances, ratios and scores, in the target's own conventions."""
        trial, raw = self.trial, self.trial.observation.outputs
        given = {name: raw[name].real for name in raw.keys() & trial.answer.keys()}
        if "variances" in trial.answer and "variances" not in given:
            given["variances"] = raw["deviations"].real ** 2
        if "components" in trial.answer and "components" not in given:
            given["components"] = raw["loadings"].real
        if (trial.conventions.samples == "columns") != (
            trial.conventions.score_layout == "transposed"
        ):
            given |= {name: given[name].T for name in given.keys() & {"scores", "held_scores"}}
        if "held_scores" in given:
            given.setdefault("scores", given["held_scores"])
        return {
            name: given[name] if name in ("components", "scores") else flat(given[name])
            for name in ("components", "variances", "ratios", "scores")
            if name in given
        }

    def diagnose(self, runner: Runner | None, declared: Conventions) -> None:
        """As the gate does, from this one run. Without a runner no workaround can be tried."""
        if not self.failed:
            return
        problem, tally = self.trial.problem, Tally()
        facts = facts_of(problem, self.trial.truth)
        tally.add(Judgement(0, problem, self.trial, facts, self.measures, list(self.failed)))
        groups = Grouping(tally, partial(works_around, runner)).groups()
        self.advice = next(each for each in groups if next(iter(self.failed)) in each.checks).advice
        # It stays a fault, but is compared as the uncentred PCA that it is.
        if self.trial.truth.distance > _LEAST_OFFSET * self.trial.truth.spread:
            uncentred = best_reading(self.trial.under(changed(declared, centre="no")))
            if not unexplained(uncentred):
                self.trial = uncentred
                self.advice = f"Likely cause: {_NO_CENTRING.advice}"
                vars(self).pop("given", None)
