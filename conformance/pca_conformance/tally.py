"""Add up verdicts, in memory that does not grow with their number."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from pca_conformance.bounds import THRESHOLD
from pca_conformance.diagnosis.causes import fitting_causes
from pca_conformance.diagnosis.examples import example_of
from pca_conformance.facts import Facts
from pca_conformance.grades import Grade, grade_of
from pca_conformance.judge import Verdict
from pca_conformance.own_results import own_result
from pca_conformance.problem import Problem
from pca_conformance.report import DataResult, Example, Point
from pca_conformance.settings import Deviation

SAMPLE = 2000
"""Diagnosis sees this many problems, and this many failures of each check."""
_PLOTTED = ("variance.values", "variance.ratio", "components.residual", "scores.covariance")


@dataclass(frozen=True, eq=False)
class Failure:
    index: int
    problem: Problem
    facts: Facts
    symptoms: tuple[str, ...]
    ratios: dict[str, float]
    """Of the checks that are reported as failed."""
    causes: frozenset[str]
    error: str
    """The start of the error that was raised, if any, without its numbers."""
    fatal: Example | None
    """What happened in a hang or crash, which is too costly to run again."""


@dataclass
class Tally:
    problems: int = 0
    decided: Counter[str] = field(default_factory=Counter)
    undecided: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    known: Counter[str] = field(default_factory=Counter)
    worst_failing: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    worst_passing: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    hits: Counter[Deviation] = field(default_factory=Counter)
    worst_known: dict[Deviation, float] = field(default_factory=lambda: defaultdict(float))
    exercised: Counter[Deviation] = field(default_factory=Counter)
    limited: Counter[str] = field(default_factory=Counter)
    abandoned: int = 0
    failures: list[Failure] = field(default_factory=list)
    passes: list[tuple[Facts, frozenset[str]]] = field(default_factory=list)
    """Problems, each with the checks that it passed."""
    points: list[Point] = field(default_factory=list)
    grades: Counter[Grade] = field(default_factory=Counter)
    substantial: int = 0
    """Problems of at least three components."""
    own: dict[int, DataResult] = field(default_factory=dict)
    """The runs on the user's own data, by their place in the plan."""

    def add(self, verdict: Verdict) -> None:
        self.problems += 1
        passed = []
        for id, found in verdict.measures.items():
            if (ratio := found.ratio) > THRESHOLD:
                self.worst_failing[id] = max(self.worst_failing[id], ratio)
                self.decided[id] += 1
                self.failed[id] += id in verdict.symptoms
            elif found.telling:
                passed.append(id)
                if ratio >= self.worst_passing[id]:
                    self.worst_passing[id] = ratio
            else:
                self.undecided[id] += 1
        self.decided.update(passed)
        self.substantial += min(verdict.trial.truth.n - 1, verdict.trial.truth.p) >= 3
        if verdict.source.own:
            self.own[verdict.index] = own_result(verdict)
        elif not (verdict.symptoms or verdict.known) and (grade := grade_of(verdict.trial)):
            self.grades[grade] += 1
        for each, ratio in verdict.known.items():
            self.hits[each] += 1
            self.worst_known[each] = max(self.worst_known[each], ratio)
        self.exercised.update(verdict.absent)
        self.known.update({each.check for each in verdict.known})
        if len(self.passes) < SAMPLE:
            self.passes.append((verdict.facts, frozenset(passed)))
            self._plot(verdict)
        if any(0 < self.failed[id] <= SAMPLE for id in verdict.symptoms if id in verdict.measures):
            self.failures.append(_failure(verdict))

    def merge(self, other: "Tally") -> None:
        self.problems += other.problems
        self.abandoned += other.abandoned
        self.substantial += other.substantial
        self.own |= other.own
        self.grades.update(other.grades)
        for name in ("decided", "undecided", "failed", "known", "hits", "exercised", "limited"):
            getattr(self, name).update(getattr(other, name))
        for name in ("worst_failing", "worst_passing", "worst_known"):
            mine = getattr(self, name)
            mine.update({key: max(mine[key], ratio) for key, ratio in getattr(other, name).items()})
        self.failures = sorted(self.failures + other.failures, key=lambda failure: failure.index)
        self.passes += other.passes
        self.points = (self.points + other.points)[:SAMPLE]

    def _plot(self, verdict: Verdict) -> None:
        id = next((id for id in _PLOTTED if id in verdict.measures), None)
        if id and verdict.measures[id].decided:
            facts = verdict.facts
            values = (facts["offset"], facts["scale"], facts["condition"])
            self.points.append(Point.of(id, *map(float, values), verdict.measures[id].ratio))


def _failure(verdict: Verdict) -> Failure:
    ratios = {id: verdict.measures[id].ratio for id in verdict.symptoms if id in verdict.measures}
    causes = fitting_causes(verdict.trial, verdict.symptoms)
    fatal = example_of(verdict, next(iter(ratios))) if verdict.trial.observation.fatal else None
    first = verdict.measures[next(iter(ratios))]
    error = re.sub(r"\d", "", first.subject)[:40] if "run.completes" in verdict.symptoms else ""
    symptoms = tuple(verdict.symptoms)
    source, facts = verdict.source, verdict.facts
    return Failure(verdict.index, source, facts, symptoms, ratios, causes, error, fatal)
