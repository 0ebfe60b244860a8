"""One target's answer, judged."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pca_conformance.checks import CHECKS
from pca_conformance.checks.measure import Measure
from pca_conformance.diagnosis.causes import CAUSES, fitting_causes
from pca_conformance.errors import CannotRun
from pca_conformance.own_results import coverage
from pca_conformance.problem import Array
from pca_conformance.runner import Runner
from pca_conformance.trial import Trial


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
        if "held_scores" in given:
            given.setdefault("scores", given["held_scores"])
        return {
            name: given[name] if name in ("components", "scores") else np.ravel(given[name])
            for name in ("components", "variances", "ratios", "scores")
            if name in given
        }

    def diagnose(self, runner: Runner | None) -> None:
        """One matrix is little evidence, so a cause that has an experiment must pass it."""
        if not self.failed:
            return
        first = next(iter(self.failed))
        marks = fitting_causes(self.trial, list(self.failed))
        self.advice = f"Usual causes: {CHECKS[first].usual_causes}"
        for cause in sorted(CAUSES, key=lambda each: not each.cure):
            if cause.id not in marks or first not in cause.symptoms:
                continue
            if cause.cure:
                verdicts = runner.judge(cause.cure(self.trial.problem)) if runner else []
                found = verdicts[0].measures.get(first) if verdicts else None
                if not found or found.failed:
                    continue
            self.advice = f"Likely cause: {cause.advice}"
            return
