"""Send problems to a target and judge what comes back."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from pca_conformance.adapters import open_adapter
from pca_conformance.checks import CHECKS
from pca_conformance.core.canonical import changed, implied_options, in_force, truth_of
from pca_conformance.core.conditions import ALWAYS, holds
from pca_conformance.core.confinement import confine
from pca_conformance.core.declarations import Conventions
from pca_conformance.core.facts import Facts, facts_of
from pca_conformance.core.problem import Observation, Problem
from pca_conformance.core.report import DataResult
from pca_conformance.core.text import printable
from pca_conformance.core.trial import Trial
from pca_conformance.core.truth import Truth
from pca_conformance.features import CONVENTIONS, OPTIONS, OUTPUTS
from pca_conformance.run.capabilities import Capabilities
from pca_conformance.run.cost import learned_limits
from pca_conformance.run.discovery import (
    beside_scikit_learns,
    broken_promise,
    departures,
    described,
    inferred,
    shown_by_options,
)
from pca_conformance.run.judge import SINGLE_CHECKS, Judge, Judgement
from pca_conformance.run.probe import EASY_COUNT, probe
from pca_conformance.run.search import find_reading
from pca_conformance.targets.resolving import Target
from pca_conformance.targets.settings import OUTPUT_OF_METHOD

T = TypeVar("T")
Prepared = tuple[int, Problem, Truth]
"""A problem with its place in the plan and its truth."""

# Each hang costs a timeout and each crash a restart. After `_SUSPECT` of them, problems that are
# like those are left out; at the limit the run ends.
_SUSPECT = 2
_FATAL_LIMITS = {"hung": 4, "died": 6}


@dataclass(frozen=True)
class Job:
    index: int
    problem: Problem
    truth: Truth
    facts: Facts
    conventions: Conventions
    is_follow_up: bool = False


class Runner:
    """Holds one target, started at once and probed when first needed."""

    def __init__(self, target: Target, timeout: float | None, one_thread: bool = True) -> None:
        self.target, self.settings = target, target.settings
        self.undeclared = [each for each in CONVENTIONS.values() if not target.declares(each.name)]
        self.adapter = open_adapter(target, timeout or target.timeout, one_thread)
        self._capabilities: Capabilities | None = None
        self.found: dict[str, Any] = {}
        """The keys of its table that were discovered."""
        self.unread: list[str] = []
        self.departures: dict[str, Any] = {}
        """The conventions in which it differs from those that its names promise."""
        self.is_guess = False
        """Whether no value confirms how the target was read."""
        self.limited: Counter[str] = Counter()
        """Problems not sent, by the condition of a declared limit."""
        self.excluded: dict[int, DataResult] = {}
        """Those of them that hold the user's own data, by their place in the plan."""
        self.learned: list[dict[str, str]] | None = None
        """The limits that its cost has shown. They do not hold for the user's own data."""
        self.abandoned = 0
        """Problems not sent after hangs and crashes."""
        self.fatal: list[tuple[str, Facts]] = []
        self.survived: deque[Facts] = deque(maxlen=500)
        self.avoided: str | None = None
        self.known_hangs: Counter[str] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.adapter.close()

    @property
    def capabilities(self) -> Capabilities:
        return self._capabilities or self._discover()

    def _discover(self) -> Capabilities:
        """Find out how the target is called, what it offers, and its conventions."""
        greeting = self.adapter.greeting()
        self._amend({})
        features, reading, settings = greeting.features, None, self.settings
        is_described = settings.names or settings.returns or settings.baseline or self.target.offers
        if greeting.callings and not is_described and not settings.arguments:
            reading = find_reading(self.adapter, self.target)
        if reading:
            self.found, self.unread = reading.table, reading.found.unread
            self.is_guess = not reading.found.right
            self._amend(reading.table)
        self.adapter.read_as(self.found)
        if greeting.callings and self.found:
            ((_, seen),) = self.adapter.run([EASY_COUNT.changed(probing="usage")])
            features = seen.features or features
        for option in OPTIONS.values():
            if option.table and option.probes.keys() & set(features):
                self._amend(dict(option.table))
        self._capabilities = probe(self.adapter, self.settings, features)
        if reading and not (self.target.declares_conventions or reading.promises_scikit_learn):
            self.infer_conventions()
        elif reading and not self.target.declares_conventions:
            self._hold_to_scikit_learn(reading.unpromised, "count" in features)
        else:
            self._infer(dict)
        return self._capabilities

    def _hold_to_scikit_learn(self, unpromised: set[str], takes_count: bool) -> None:
        left_open = unpromised if takes_count else unpromised | {"default_count"}
        limited = self.limited.copy()
        self._infer(lambda: beside_scikit_learns(self._trial, left_open))
        self.departures, self.limited = departures(self._trial, self.settings.conventions), limited
        self._amend({})

    def infer_conventions(self, whiten: bool = False) -> None:
        """Go on under the conventions that easy matrices show, whatever is declared."""

        offered = self.capabilities
        self._infer(lambda: inferred(self._trial, self.settings.conventions, whiten))
        offered.features -= {
            name for name in OPTIONS if not OPTIONS[name].suits(self.settings.conventions)
        }

    def _infer(self, general: Callable[[], dict[str, Any]]) -> None:
        """Add what `general` finds, then the undeclared conventions that only an option shows."""
        limited, features = self.limited.copy(), self.capabilities.features
        for find in (general, lambda: shown_by_options(self._trial, self.undeclared, features)):
            table = find()
            conventions = self.found.get("conventions", {}) | table.get("conventions", {})
            self.found = self.found | table | {"conventions": conventions}
            self._amend(table)
        self.limited = limited

    def learn_cost(self, seconds: float) -> None:
        """Leave out what would take longer. A target with a table has only the limits in it,
        so that its plan does not depend on the machine's load.
        """
        if self.learned is not None or self.target.configured or self.target.offers:
            return

        def is_answered(problem: Problem) -> bool:
            trial = self._trial(problem)
            return bool(trial and not trial.observation.error)

        limited, self.learned = self.limited.copy(), []
        self.learned, self.limited = learned_limits(is_answered, seconds), limited
        self.found = self.found | {"limits": [*self.found.get("limits", []), *self.learned]}
        self._amend({"limits": self.learned})

    def _trial(self, problem: Problem) -> Trial | None:
        return next((each.trial for each in self.judge(problem)), None)

    @property
    def reading(self) -> str:
        read = described(self.found, self.settings, self.unread, self.is_guess)
        return printable(f"{read} {broken_promise(self.departures)}".strip(), 1000)

    @cached_property
    def expected_outputs(self) -> frozenset[str]:
        """What is offered, expected, or given a name: a mistyped name must not go unnoticed."""
        named = {
            OUTPUT_OF_METHOD.get(name, name) for name, own in self.settings.names.items() if own
        }
        offered = self.capabilities.outputs
        named -= set(self.settings.without)
        return offered | {*self.settings.expects, *self.target.offers, *named}.intersection(OUTPUTS)

    def amend(self, table: dict[str, Any]) -> None:
        """Go on under further settings. The target is not probed again."""
        _ = self.capabilities
        self._amend(table)

    def _amend(self, table: dict[str, Any]) -> None:
        self.target = self.target.with_table(table).at_versions(self.adapter.greeting().versions)
        self.settings = self.target.settings
        if self._capabilities:
            variances = self.departures.get("variances", self.settings.conventions.variances)
            self._capabilities.counts_by_scores = variances == "all-with-components" or (
                variances == "all" and "components" not in self._capabilities.outputs
            )

    def while_loading(self, work: Iterator[T]) -> list[T]:
        """As many items as another thread can take while the target loads and is probed."""
        if self.target.live is not None:
            return []
        loaded = threading.Event()

        def take() -> list[T]:
            done = []
            for item in work:
                done.append(item)
                if loaded.is_set():
                    break
            return done

        with ThreadPoolExecutor(1) as pool:
            taken = pool.submit(take)
            try:
                _ = self.capabilities
            finally:
                loaded.set()
            return taken.result()

    def prepare(self, index: int, problem: Problem) -> Prepared:
        """The work that can be done while the target loads."""
        return index, problem, truth_of(problem, self.settings.conventions)

    def judgements(self, prepared: Iterable[Prepared]) -> Iterator[Judgement]:
        features = self.capabilities.features | implied_options(self.settings.conventions).keys()
        checks = [each for each in SINGLE_CHECKS if not each.feature or each.feature in features]
        judge = Judge(checks, self.settings.deviations)
        jobs: dict[Problem, Job] = {}

        first: Judgement | None = None

        def wanted(problem: Problem) -> bool:
            # Without centring, LAPACK can loop for ever on an infinity, and nothing would end it.
            is_risky = self.target.live is not None and "inf in" in problem.scenario
            if is_risky and first and first.symptoms and jobs[problem].is_follow_up:
                del jobs[problem]
                return False
            avoided = [when for when, hangs in self.known_hangs.items() if hangs >= _SUSPECT]
            if any(when and holds(when, jobs[problem].facts) for when in (self.avoided, *avoided)):
                self.abandoned += 1
                del jobs[problem]
            return problem in jobs

        def problems() -> Iterator[Problem]:
            for each in prepared:
                for job in self._jobs(*each):
                    jobs[job.problem] = job
                    yield job.problem
                if self.avoided == ALWAYS:
                    return

        for problem, seen in self.adapter.run(filter(wanted, problems()), wanted):
            job = jobs.pop(problem)
            named = self.capabilities.named(seen, problem)
            expected = self.expected_outputs - self.capabilities.withheld(problem)
            trial = Trial(problem, named, job.truth, job.conventions, expected)
            # A broken promise of conventions would hide every other fault, or garble it.
            own = (
                trial.under(changed(job.conventions, **self.departures))
                if self.departures
                else trial
            )
            if not job.is_follow_up:
                judged = first = judge.single(job.index, own, job.facts)
                if own is not trial and not any(
                    CHECKS[id].judges_the_answer for id in first.symptoms
                ):
                    trial.departures = self.departures
                    judged = judge.single(job.index, trial, job.facts)
            elif first and first.index == job.index:
                judged = judge.follow_up(first, own, job.facts)
            else:
                continue
            self._watch(seen, judged)
            yield judged

    def judge(self, problem: Problem) -> list[Judgement]:
        """The judgement on one problem, then that on its follow-up."""
        return list(self.judgements([self.prepare(0, problem)]))

    def _jobs(self, index: int, problem: Problem, truth: Truth) -> Iterator[Job]:
        first = self._job(index, self.capabilities.fitted(problem), truth)
        if self._within_limits(first):
            yield first
            second = self._follow_up(first) if first.problem.relation else None
            if second and self.capabilities.takes(second.problem) and self._within_limits(second):
                yield second

    def _job(self, index: int, problem: Problem, known: Truth | None) -> Job:
        conventions = in_force(self.settings.conventions, problem)
        truth = truth_of(problem, conventions, known)
        facts = facts_of(problem, truth, conventions.default_count)
        return Job(index, problem, truth, facts, conventions)

    def _follow_up(self, first: Job) -> Job:
        follow_up, X = CHECKS[first.problem.relation or ""].follow_up, first.problem.X
        assert follow_up
        problem = follow_up.derive(first.problem).changed(certified_variances=None, relation=None)
        if follow_up.valid:
            job = self._job(first.index, problem, first.truth if problem.X is X else None)
        elif problem.X.shape == X.shape:
            job = replace(first, facts=facts_of(problem, first.truth))
        else:
            # It has no PCA; a mended copy gives its size and facts.
            filled = np.where(np.isfinite(problem.X), problem.X, X[0])
            job = self._job(first.index, problem.changed(X=filled), None)
        return replace(job, problem=problem, is_follow_up=True)

    def _within_limits(self, job: Job) -> bool:
        waived = [each["when"] for each in self.learned or ()] if job.problem.own else []
        for limit in self.settings.limits:
            if limit.when not in waived and holds(limit.when, job.facts):
                self.limited[limit.when] += 1
                if job.problem.own:
                    detail = f"a limit excludes it, where {limit.when}: {printable(limit.reason)}"
                    self.excluded[job.index] = DataResult(job.problem.origin, "not judged", detail)
                return False
        return True

    def _watch(self, seen: Observation, judged: Judgement) -> None:
        if not seen.fatal:
            self.survived.append(judged.facts)
        elif not judged.symptoms:
            self.known_hangs.update({each.when for each in judged.known if seen.fatal == "hung"})
        else:
            self.fatal.append((seen.fatal, judged.facts))
            if sum(kind == seen.fatal for kind, _ in self.fatal) >= _FATAL_LIMITS[seen.fatal]:
                self.avoided = ALWAYS
            elif len(self.fatal) >= _SUSPECT:
                like = confine([facts for _, facts in self.fatal], list(self.survived), 0.2)
                self.avoided = None if like == ALWAYS and self.survived else like
