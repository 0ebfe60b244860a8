"""Send problems to a target and judge what comes back."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

import msgspec
import numpy as np

from pca_conformance.adapters import open_adapter
from pca_conformance.checks import CHECKS
from pca_conformance.conditions import ALWAYS, holds
from pca_conformance.conventions import OUTPUTS, Conventions
from pca_conformance.diagnosis.confinement import confine
from pca_conformance.facts import Facts, facts_of
from pca_conformance.judge import SINGLE_CHECKS, Judge, Verdict
from pca_conformance.probe import Offer, probe
from pca_conformance.problem import Observation, Problem
from pca_conformance.report import DataResult
from pca_conformance.targets import Target
from pca_conformance.text import printable
from pca_conformance.trial import Trial
from pca_conformance.truth import Truth

T = TypeVar("T")

# Each hang costs a timeout and each crash a restart. After `_SUSPECT` of them, problems that are
# like those are left out; at the limit the run ends.
_SUSPECT = 2
_FATAL_LIMITS = {"hung": 4, "died": 6}
_OUTPUT_OF_METHOD = {
    "transform": "held_scores",
    "inverse_transform": "held_reconstruction",
    "get_covariance": "covariance",
    "get_precision": "precision",
    "score_samples": "log_likelihoods",
}


@dataclass(frozen=True)
class Job:
    index: int
    problem: Problem
    truth: Truth
    facts: Facts
    conventions: Conventions
    is_twin: bool = False


class Runner:
    """Holds one target, started at once and probed when first needed."""

    def __init__(self, target: Target, timeout: float | None, one_thread: bool = True) -> None:
        self.target, self.settings = target, target.settings
        self.adapter = open_adapter(target, timeout or target.timeout, one_thread)
        self.limited: Counter[str] = Counter()
        """Problems not sent, by the condition of a declared limit."""
        self.excluded: dict[int, DataResult] = {}
        """Those of them that hold the user's own data, by their place in the plan."""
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

    @cached_property
    def offer(self) -> Offer:
        self.target = self.target.at_versions(self.adapter.greeting().versions)
        self.settings = self.target.settings
        return probe(self.adapter, self.settings)

    @cached_property
    def expected_outputs(self) -> frozenset[str]:
        """What is offered, expected, or given a name: a mistyped name must not go unnoticed."""
        named = {_OUTPUT_OF_METHOD.get(name, name) for name in self.settings.names}
        offered = self.offer.outputs
        return offered | {*self.settings.expects, *self.target.offers, *named}.intersection(OUTPUTS)

    def while_loading(self, work: Iterator[T]) -> list[T]:
        """As many items as can be taken while the target loads and is probed."""
        done: list[T] = []
        self.adapter.pastime = map(done.append, work)
        _ = self.offer
        self.adapter.pastime = iter(())
        return done

    def prepare(self, index: int, problem: Problem) -> tuple[int, Problem, Truth]:
        """The part of the work that can be done while the target loads."""
        return index, problem, self.settings.conventions.truth(problem)

    def verdicts(self, prepared: Iterable[tuple[int, Problem, Truth]]) -> Iterator[Verdict]:
        features = self.offer.features
        checks = [each for each in SINGLE_CHECKS if not each.feature or each.feature in features]
        judge = Judge(checks, self.settings.known)
        jobs: dict[Problem, Job] = {}

        def wanted(problem: Problem) -> bool:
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

        first: Verdict | None = None
        for problem, seen in self.adapter.run(filter(wanted, problems()), wanted):
            job = jobs.pop(problem)
            named = self.offer.named(seen, problem)
            expected = self.expected_outputs - self.offer.withheld(problem)
            trial = Trial(problem, named, job.truth, job.conventions, expected)
            if not job.is_twin:
                verdict = first = judge.single(job.index, trial, job.facts)
            elif first and first.index == job.index:
                verdict = judge.twin(first, trial, job.facts)
            else:
                continue
            self._watch(seen, verdict)
            yield verdict

    def judge(self, problem: Problem) -> list[Verdict]:
        """The verdict on one problem, then that on its twin."""
        return list(self.verdicts([self.prepare(0, problem)]))

    def _jobs(self, index: int, problem: Problem, truth: Truth) -> Iterator[Job]:
        conventions = self.settings.conventions
        problem = self.offer.fitted(problem)
        first = Job(index, problem, truth, facts_of(problem, truth), conventions)
        if self._within_limits(first):
            yield first
            second = self._twin(first) if problem.pair else None
            if second and self.offer.takes(second.problem) and self._within_limits(second):
                yield second

    def _twin(self, first: Job) -> Job:
        twin = CHECKS[first.problem.pair or ""].twin
        assert twin
        problem = replace(twin.derive(first.problem), certified_variances=None, pair=None)
        conventions, truth = first.conventions, first.truth
        if problem.ddof == 0:
            standardize = "no" if conventions.standardize == "no" else "n"
            conventions = msgspec.structs.replace(conventions, divisor="n", standardize=standardize)
        if twin.valid and (problem.X is not first.problem.X or problem.ddof == 0):
            truth = conventions.truth(problem)
        elif problem.X.shape != first.problem.X.shape:
            # It has no PCA; a mended copy gives its size and facts.
            filled = np.where(np.isfinite(problem.X), problem.X, first.problem.X[0])
            truth = conventions.truth(replace(problem, X=filled))
        return Job(first.index, problem, truth, facts_of(problem, truth), conventions, True)

    def _within_limits(self, job: Job) -> bool:
        for limit in self.settings.limits:
            if holds(limit.when, job.facts):
                self.limited[limit.when] += 1
                if job.problem.own:
                    detail = f"a limit excludes it, where {limit.when}: {printable(limit.reason)}"
                    self.excluded[job.index] = DataResult(job.problem.origin, "not judged", detail)
                return False
        return True

    def _watch(self, seen: Observation, verdict: Verdict) -> None:
        if not seen.fatal:
            self.survived.append(verdict.facts)
        elif not verdict.symptoms:
            self.known_hangs.update({each.when for each in verdict.known if seen.fatal == "hung"})
        else:
            self.fatal.append((seen.fatal, verdict.facts))
            if sum(kind == seen.fatal for kind, _ in self.fatal) >= _FATAL_LIMITS[seen.fatal]:
                self.avoided = ALWAYS
            elif len(self.fatal) >= _SUSPECT:
                like = confine([facts for _, facts in self.fatal], list(self.survived), 0.2)
                self.avoided = None if like == ALWAYS and self.survived else like
