"""Apply the checks to a trial, and to a trial with its twin."""

from dataclasses import dataclass, field

import numpy as np

from pca_conformance.checks import CHECKS, Check
from pca_conformance.checks.measure import Measure, worse
from pca_conformance.conditions import holds
from pca_conformance.facts import Facts
from pca_conformance.problem import Problem
from pca_conformance.settings import Deviation
from pca_conformance.trial import Trial

SINGLE_CHECKS = [check for check in CHECKS.values() if not check.twin]


@dataclass
class Verdict:
    index: int
    source: Problem
    """The problem to run again to get this verdict: for a twin, the original."""
    trial: Trial
    facts: Facts
    measures: dict[str, Measure]
    """By check id; a check that does not apply is absent."""
    symptoms: list[str] = field(default_factory=list)
    """The checks that newly failed. For a twin, those that it failed come before its pair's."""
    known: dict[Deviation, float] = field(default_factory=dict)
    """The deviations that showed, each with its ratio."""
    absent: list[Deviation] = field(default_factory=list)
    """Those whose condition held and whose check passed."""


def measure(check: Check, trial: Trial) -> Measure | None:
    if not check.needs <= trial.answer.keys() or (check.numerical and not trial.resolved):
        return None
    if check.own_data and not trial.problem.own:
        return None
    return check.measure(trial)


def measure_all(trial: Trial, checks: list[Check] = SINGLE_CHECKS) -> dict[str, Measure]:
    with np.errstate(all="ignore"):
        return {check.id: found for check in checks if (found := measure(check, trial))}


class Judge:
    def __init__(self, checks: list[Check], known: list[Deviation]) -> None:
        self.checks, self.known = checks, known
        self.conditions = {each.when for each in known}

    def single(self, index: int, trial: Trial, facts: Facts) -> Verdict:
        verdict = Verdict(index, trial.problem, trial, facts, measure_all(trial, self.checks))
        # On the user's data, having no answer at all is never excused.
        unanswered = trial.problem.own and trial.observation.error
        deviations = [] if unanswered else self._deviations(facts)
        verdict.symptoms = _unexcused(verdict, verdict.measures, deviations)
        return verdict

    def twin(self, first: Verdict, second: Trial, facts: Facts) -> Verdict:
        """A twin answers for what its original did not fail, and inherits its deviations."""
        check = CHECKS[first.source.pair or ""]
        assert check.twin
        verdict = Verdict(first.index, first.source, second, facts, {})
        seen = second.observation
        refused = (
            (seen.error or seen.errors) and not seen.fatal and check.twin.refusable(second.problem)
        )
        if refused or first.trial.observation.error or not first.trial.resolved:
            return verdict
        deviations = list(dict.fromkeys([*self._deviations(facts), *first.known]))
        checks = [each for each in self.checks if each.id not in first.symptoms]
        inner = measure_all(second, checks) if check.twin.valid else {}
        failed = _unexcused(verdict, inner, deviations)
        in_doubt = {*first.symptoms, *(each.check for each in deviations)}
        direct = None
        if not check.twin.valid or (second.resolved and "variance.values" not in in_doubt):
            with np.errstate(all="ignore"):
                direct = check.measure(first.trial, second)
        numerical = [inner[id] for id in inner if CHECKS[id].numerical and id not in in_doubt]
        if found := inner[failed[0]] if failed else worse(direct, *numerical):
            verdict.measures[check.id] = found
        if _unexcused(verdict, verdict.measures, deviations):
            verdict.symptoms = [*failed, check.id]
        return verdict

    def _deviations(self, facts: Facts) -> list[Deviation]:
        met = {when for when in self.conditions if holds(when, facts)}
        return [each for each in self.known if each.when in met]


def _unexcused(
    verdict: Verdict, measures: dict[str, Measure], deviations: list[Deviation]
) -> list[str]:
    """The checks that failed beyond the deviations. Notes in the verdict which of those showed."""
    for each in deviations:
        if (found := measures.get(each.check)) and found.decided:
            if not found.failed:
                verdict.absent.append(each)
            elif found.ratio <= each.ratio:
                verdict.known[each] = found.ratio
    excused = {each.check for each in verdict.known}
    return [id for id, found in measures.items() if found.failed and id not in excused]
