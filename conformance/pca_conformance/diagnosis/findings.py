"""Turn a run's failures into findings, each with a small saved example."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pca_conformance.checks import CHECKS
from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.conditions import ALWAYS, ORDINARY, holds
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.facts import Facts
from pca_conformance.core.problem import Problem
from pca_conformance.core.report import Finding, finite
from pca_conformance.core.text import command_line, printable, shown_path
from pca_conformance.diagnosis.cause import Cause
from pca_conformance.diagnosis.causes import OF_CONVENTIONS, fitting_causes
from pca_conformance.diagnosis.examples import AFTER_OTHER_CALLS, example_of, with_call
from pca_conformance.diagnosis.experiments import failing, works_around
from pca_conformance.diagnosis.grouping import Group, Grouping, are_of_conventions
from pca_conformance.diagnosis.inherited import Inherited, inherited_fault
from pca_conformance.diagnosis.refutation import tested
from pca_conformance.diagnosis.tally import Failure, Tally, kind_of_error
from pca_conformance.plan import counterexamples
from pca_conformance.plan.counterexamples import Counterexample
from pca_conformance.run.judge import Judgement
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
        self.keeps_state = False
        self.inherited: set[str] = set()
        """The advice on each fault of a library that was met."""
        self.saved = {problem.origin: entry for problem, entry in saved.items()}

    def findings(self, tally: Tally, shrink_seconds: float) -> list[Finding]:
        self.runner.avoided = None
        grouping = Grouping(tally, partial(works_around, self.runner))
        groups = grouping.groups()
        findings = [self._finding(each, grouping, shrink_seconds / len(groups)) for each in groups]
        # A library's one fault may show in checks that do not follow from each other.
        for advice in self.inherited:
            first, *others = (each for each in findings if each.advice.startswith(advice))
            first.same_cause += sorted(
                {id for each in others for id in (each.check, *each.same_cause)}
                - {first.check, *first.same_cause}
            )
            findings = [each for each in findings if each not in others]
        return sorted(findings, key=lambda each: not each.ordinary)

    def _finding(self, group: Group, grouping: Grouping, seconds: float) -> Finding:
        check, *same_cause = group.checks
        leading = [each for each in group.failures[check] if check in each.ratios]
        cause, members = group.cause, group.members
        worst = finite(max(each.ratios[check] for each in leading))
        finding = Finding(
            check,
            same_cause,
            cause.id if cause else None,
            group.advice,
            "",
            len(members),
            worst,
            None,
        )
        # Its later symptoms may also be those of another fault on the same problems.
        finding.ordinary = any(each.is_ordinary(check) for each in leading)
        # Other conventions hold everywhere, though they are reported only where all else is right.
        is_everywhere = are_of_conventions(check, leading)
        finding.ordinary |= is_everywhere
        is_convention = check == "signs.rule" or (cause in OF_CONVENTIONS and finding.ordinary)
        finding.regression = is_convention and bool(self.runner.settings.baseline)
        start = min(leading, key=lambda each: self._preference(each, check, cause))
        alike = partial(
            self._failing_alike, start, check, cause if cause and cause.id in start.causes else None
        )
        problem, judged, further = start.problem, None, []
        if not start.fatal:
            if seconds and not (problem.own or self._own_file(problem) or self.runner.fatal):
                least = min(start.ratios[check] / 10, _EVIDENT)
                within = ORDINARY if start.is_ordinary(check) else ALWAYS
                problem = _shrunk(problem, partial(alike, least), within, seconds)
            judged = failing(self.runner, problem, check)
            further = [judged.facts] if judged else []
            if not judged:
                finding.advice += " It did not fail again when run alone: state outlives a fit."
            elif inherited := self._inherited(check, leading, judged):
                finding.cause, finding.advice = finding.cause or inherited.id, inherited.advice
                self.inherited.add(inherited.advice)
                finding.ordinary &= not inherited.is_documented
        self._save(finding, problem)
        finding.example = start.fatal
        if judged:
            example = example_of(judged, check)
            # Other routes use the model on the way, which matters once it is known to keep state.
            if not self.keeps_state or judged.trial.asked.route == "fit":
                example = with_call(example, judged, check, self.runner, finding.counterexample)
            self.keeps_state |= example.options.endswith(AFTER_OTHER_CALLS)
            finding.example = example

        def confined(others: list[Facts]) -> str:
            return grouping.condition(members, check, further + others)

        def facts_if_failing(problem: Problem) -> Facts | None:
            found = alike(THRESHOLD, problem)
            return found.facts if found else None

        # After a hang or a crash, each further try could cost as much.
        problems = [] if self.runner.fatal else [each.problem for each in leading]
        # After a run that was cut short, too few kinds of problem have run to say.
        if grouping.tally.cut_short or is_everywhere:
            finding.condition = ALWAYS
        else:
            finding.condition = tested(confined, problems, facts_if_failing, self.runner)
        return finding

    def _inherited(
        self, check: str, failures: list[Failure], example: Judgement
    ) -> Inherited | None:
        if self.runner.settings.deviations:
            return None  # What is recorded has been excused already, so this is something else.
        packages = self.runner.capabilities.versions
        return inherited_fault(packages, check, [each.facts for each in failures], example)

    def _failing_alike(
        self, start: Failure, check: str, cause: Cause | None, least: float, problem: Problem
    ) -> Judgement | None:
        """With the same exception or none, the same signature, and at least that ratio."""
        judged = None if self.runner.fatal else failing(self.runner, problem, check)
        if (
            not judged
            or judged.measures[check].ratio < least
            or kind_of_error(judged) != start.error
        ):
            return None
        if CHECKS[check].follow_up and judged.symptoms[0] != start.symptoms[0]:
            return None
        return (
            judged
            if not cause or cause.id in fitting_causes(judged.trial, judged.symptoms)
            else None
        )

    def _preference(self, failure: Failure, check: str, cause: Cause | None) -> tuple[int, ...]:
        return (
            failure.problem.own,
            not self._own_file(failure.problem),
            bool(cause and cause.id not in failure.causes),
            not failure.is_ordinary(check),
            failure.ratios[check] < _EVIDENT,
            failure.problem.recipe is None,
            failure.problem.X.size,
        )

    def _own_file(self, problem: Problem) -> Path | None:
        path, saved = self.saved.get(problem.origin, (None, None))
        given = self.target.given
        same = saved and (saved.target, saved.params) == (self.target.name, given.get("params", {}))
        return path if same else None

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


def _shrunk(
    problem: Problem, failure: Callable[[Problem], Judgement | None], within: str, seconds: float
) -> Problem:
    """A fault on ordinary data keeps an ordinary example, or it would pass for one at the edges."""
    from pca_conformance.diagnosis.shrinking import shrink  # Only now is Hypothesis needed.

    def fails(variant: Problem) -> bool:
        judged = failure(variant)
        return bool(judged and holds(within, judged.facts))

    return shrink(problem, fails, seconds)
