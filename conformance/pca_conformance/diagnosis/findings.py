"""Turn a run's failures into findings, each with a small saved example."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.conditions import holds
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.problem import Problem
from pca_conformance.core.report import Finding, finite
from pca_conformance.core.text import command_line, printable, shown_path
from pca_conformance.diagnosis.causes import Cause, fitting_causes
from pca_conformance.diagnosis.examples import example_of
from pca_conformance.diagnosis.experiments import failing, works_around
from pca_conformance.diagnosis.grouping import Group, Grouping
from pca_conformance.diagnosis.tally import Failure, Tally
from pca_conformance.plan import counterexamples
from pca_conformance.plan.counterexamples import Counterexample
from pca_conformance.run.runner import Runner
from pca_conformance.targets import trust
from pca_conformance.targets.resolving import Target

# A shrunk example stays this far past the threshold, so that it fails on other machines too.
_EVIDENT = 1e4 * THRESHOLD


class Diagnosis:
    def __init__(
        self,
        runner: Runner,
        target: Target,
        folder: Path | None,
        saved: dict[Problem, tuple[Path, Counterexample]],
    ) -> None:
        self.runner, self.target, self.folder = runner, target, folder
        self.saved = {problem.origin: entry for problem, entry in saved.items()}

    def findings(self, tally: Tally, shrink_seconds: float) -> list[Finding]:
        self.runner.avoided = None
        grouping = Grouping(tally, partial(works_around, self.runner))
        groups = grouping.groups()
        return [self._finding(each, grouping, shrink_seconds / len(groups)) for each in groups]

    def _finding(self, group: Group, grouping: Grouping, seconds: float) -> Finding:
        check, *same_cause = group.checks
        leading = [each for each in group.failures[check] if check in each.ratios]
        cause, members = group.cause, group.members
        finding = Finding(
            check,
            same_cause,
            cause.id if cause else None,
            group.advice,
            grouping.condition(members, check),
            len(members),
            finite(max(each.ratios[check] for each in leading)),
            None,
        )
        start = min(leading, key=lambda each: self._preference(each, check, cause))
        problem, finding.example = start.problem, start.fatal
        if not start.fatal:
            if (
                seconds
                and not problem.own
                and not self._own_file(problem)
                and not self.runner.fatal
            ):
                problem = self._shrunk(start, check, cause, seconds)
            if judged := failing(self.runner, problem, check):
                finding.example = example_of(judged, check)
                # Shrinking can show that the fault reaches further than the plan did.
                shrunk = replace(start, facts=judged.facts)
                if not holds(finding.condition, shrunk.facts):
                    finding.condition = grouping.condition([*members, shrunk], check)
            else:
                finding.advice += " It did not fail again when run alone: state outlives a fit."
        self._save(finding, problem)
        return finding

    def _preference(self, failure: Failure, check: str, cause: Cause | None) -> tuple[int, ...]:
        return (
            failure.problem.own,
            not self._own_file(failure.problem),
            bool(cause and cause.id not in failure.causes),
            failure.ratios[check] < _EVIDENT,
            failure.problem.recipe is None,
            failure.problem.X.size,
        )

    def _own_file(self, problem: Problem) -> Path | None:
        path, saved = self.saved.get(problem.origin, (None, None))
        given = self.target.given
        same = saved and (saved.target, saved.params) == (self.target.name, given.get("params", {}))
        return path if same else None

    def _shrunk(self, start: Failure, check: str, cause: Cause | None, seconds: float) -> Problem:
        from pca_conformance.diagnosis.shrinking import shrink

        least = min(start.ratios[check] / 10, _EVIDENT)
        signature = cause if cause and cause.id in start.causes else None

        def fails(problem: Problem) -> bool:
            judged = None if self.runner.fatal else failing(self.runner, problem, check)
            if not judged or judged.measures[check].ratio < least:
                return False
            return not signature or signature.id in fitting_causes(judged.trial, judged.symptoms)

        return shrink(start.problem, fails, seconds)

    def _save(self, finding: Finding, problem: Problem) -> None:
        if self.folder is None or problem.own or problem.X.size > counterexamples.MOST_CELLS:
            return
        path = self._own_file(problem)
        try:
            path = path or counterexamples.save(self.folder, finding.check, problem, self.target)
        except CannotRun as error:
            finding.advice += f" (The example was not saved. {printable(error)})"
            return
        trust.remember(self.target.name, self.target.given)
        finding.counterexample = shown_path(path)
        finding.replay = command_line(["pca-conformance", "replay", finding.counterexample])
