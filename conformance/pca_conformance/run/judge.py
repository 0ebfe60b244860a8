"""Apply the checks to one run, and to a run with its follow-up."""

from dataclasses import dataclass, field

import numpy as np

from pca_conformance.checks import CHECKS, Check
from pca_conformance.core.conditions import holds
from pca_conformance.core.facts import Facts
from pca_conformance.core.measure import Measure, worse
from pca_conformance.core.problem import Problem
from pca_conformance.core.trial import Trial
from pca_conformance.targets.deviations import Deviation

SINGLE_CHECKS = [check for check in CHECKS.values() if not check.follow_up]


@dataclass
class Judgement:
    """Of one run."""

    index: int
    source: Problem
    """The problem to run again to get this judgement: for a follow-up, the first run's."""
    trial: Trial
    facts: Facts
    measures: dict[str, Measure]
    """By check id; a check that does not apply is absent."""
    symptoms: list[str] = field(default_factory=list)
    """The checks that newly failed. Those that a follow-up failed come before its relation."""
    inner: dict[str, Measure] = field(default_factory=dict)
    """Of a follow-up, the single checks that it failed."""
    known: dict[Deviation, float] = field(default_factory=dict)
    """The deviations that showed, each with its ratio."""
    absent: list[Deviation] = field(default_factory=list)
    """Those whose condition held and whose check passed."""


def measure_all(trial: Trial, checks: list[Check] = SINGLE_CHECKS) -> dict[str, Measure]:
    with np.errstate(all="ignore"):
        return {check.id: found for check in checks if (found := check.measured(trial))}


class Judge:
    def __init__(self, checks: list[Check], known: list[Deviation]) -> None:
        self.checks, self.known = checks, known
        self.conditions = {each.when for each in known}

    def single(self, index: int, trial: Trial, facts: Facts) -> Judgement:
        judged = Judgement(index, trial.asked, trial, facts, measure_all(trial, self.checks))
        # On the user's data, having no answer at all is never excused.
        unanswered = trial.problem.own and trial.observation.error
        deviations = [] if unanswered else self._deviations(facts)
        judged.symptoms = _unexcused(judged, judged.measures, deviations)
        return judged

    def follow_up(self, first: Judgement, second: Trial, facts: Facts) -> Judgement:
        """The second run must pass what the first passed, and the two must keep their relation.

        A failure of either kind is reported under the relation's id.
        """
        relation = CHECKS[first.source.relation or ""]
        judged = Judgement(first.index, first.source, second, facts, {})
        if not _can_be_compared(relation, first.trial, second):
            return judged
        deviations = list(dict.fromkeys([*self._deviations(facts), *first.known]))
        in_doubt = {*first.symptoms, *(each.check for each in deviations)}
        alone = self._alone(relation, second, first.symptoms)
        failed = _unexcused(judged, alone, deviations)
        if failed:
            found: Measure | None = alone[failed[0]]
        else:
            errors = [alone[id] for id in alone if CHECKS[id].numerical and id not in in_doubt]
            found = worse(_between(relation, first.trial, second, in_doubt), *errors)
        if found:
            judged.measures[relation.id] = found
        if _unexcused(judged, judged.measures, deviations):
            judged.symptoms = [*failed, relation.id]
            judged.inner = {id: alone[id] for id in failed}
        return judged

    def _alone(self, relation: Check, second: Trial, failed: list[str]) -> dict[str, Measure]:
        """The single checks of a follow-up that has a PCA, less those that the first failed."""
        assert relation.follow_up
        checks = [
            each for each in self.checks if each.id not in (*failed, *relation.follow_up.exempt)
        ]
        return measure_all(second, checks) if relation.follow_up.valid else {}

    def _deviations(self, facts: Facts) -> list[Deviation]:
        met = {when for when in self.conditions if holds(when, facts)}
        return [each for each in self.known if each.when in met]


def _can_be_compared(relation: Check, first: Trial, second: Trial) -> bool:
    assert relation.follow_up
    seen = second.observation
    raised = (seen.error or seen.errors) and not seen.fatal
    refused = raised and relation.follow_up.refusable(second.problem)
    return not refused and not first.observation.error and first.resolved


def _between(relation: Check, first: Trial, second: Trial, in_doubt: set[str]) -> Measure | None:
    """The relation itself. It says nothing where the variances may be wrong already."""
    assert relation.follow_up
    if relation.follow_up.valid and (not second.resolved or "variance.values" in in_doubt):
        return None
    if relation.id in first.truth.broken:
        return None
    with np.errstate(all="ignore"):
        return relation.measure(first, second)


def _unexcused(
    judged: Judgement, measures: dict[str, Measure], deviations: list[Deviation]
) -> list[str]:
    """The checks that failed beyond the deviations. Notes in `judged` which of those showed."""
    for each in deviations:
        if (found := measures.get(each.check)) and found.decided:
            if not found.failed:
                judged.absent.append(each)
            elif each.excuses(found, judged.trial):
                judged.known[each] = found.ratio
    excused = {each.check for each in judged.known}
    return [id for id, found in measures.items() if found.failed and id not in excused]
