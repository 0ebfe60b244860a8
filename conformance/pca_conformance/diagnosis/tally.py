"""Add up judgements, in memory that does not grow with their number."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from pca_conformance.checks import CHECKS
from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.conditions import ORDINARY, holds
from pca_conformance.core.facts import Facts
from pca_conformance.core.grades import Grade, grade_of
from pca_conformance.core.measure import Measure
from pca_conformance.core.problem import Problem
from pca_conformance.core.report import DataResult, Example, Point
from pca_conformance.diagnosis.causes import fitting_causes
from pca_conformance.diagnosis.examples import example_of
from pca_conformance.features.conventions.signs import RULES, signs_under
from pca_conformance.run.judge import Judgement
from pca_conformance.run.own_data import own_result
from pca_conformance.targets.baseline import Ratios
from pca_conformance.targets.deviations import Deviation

SAMPLE = 2000
"""Diagnosis sees this many problems, and this many failures of each check."""
# A smaller error is a loss of digits where variances nearly tie, and no wrong answer.
_LEAST_ORDINARY_ERROR = 1e-10
_FULL_COUNT = "choice == count and not truncated"
_MOST_RECORDED = 8000
_PLOTTED = ("variance.values", "variance.ratio", "components.residual", "scores.covariance")
_WRONG_VARIANCES = frozenset(
    {
        "variance.values",
        "variance.singular",
        "variance.ratio",
        "components.residual",
        "scores.covariance",
    }
)


@dataclass(frozen=True, eq=False)
class Failure:
    index: int
    problem: Problem
    facts: Facts
    symptoms: tuple[str, ...]
    ratios: dict[str, float]
    """Of the checks that are reported as failed."""
    measures: dict[str, Measure]
    """Of all symptoms, without their arrays."""
    causes: frozenset[str]
    error: str
    """The start of the error that was raised, if any, without its numbers."""
    fatal: Example | None
    """What happened in a hang or crash, which is too costly to run again."""
    of_conventions: bool
    """Whether the answer is right under the target's own conventions, which it may not have."""

    def is_ordinary(self, check: str) -> bool:
        """Whether that check finds a wrong answer to ordinary data."""
        problem, relation = self.problem, CHECKS[self.symptoms[-1]].follow_up
        is_valid = not relation or (relation.valid and problem.scenario != "booleans")
        is_plain = holds(ORDINARY, self.facts) and problem.held_out.dtype == problem.X.dtype
        # To turn down a count that reduces nothing is a limit, and no wrong answer.
        is_plain &= self.causes.isdisjoint(("refused", "partial-solver")) or not holds(
            _FULL_COUNT, self.facts
        )
        matters = self.measures[check].relative_error > _LEAST_ORDINARY_ERROR
        return problem.own or (is_valid and is_plain and matters)


@dataclass
class Tally:
    recording: bool = False
    """Whether to keep each ratio, for a baseline."""
    surveying: bool = False
    """Whether to count how the signs fall under each rule."""
    problems: int = 0
    decided: Counter[str] = field(default_factory=Counter)
    undecided: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    known: Counter[str] = field(default_factory=Counter)
    worst_failing: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    worst_passing: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    hits: Counter[Deviation] = field(default_factory=Counter)
    worst_known: dict[Deviation, float] = field(default_factory=lambda: defaultdict(float))
    ordinary_hits: Counter[Deviation] = field(default_factory=Counter)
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
    interrupted: bool = False
    """Whether the target hung or died, or the run was cut short."""
    cut_short: bool = False
    """Whether the run ended early, being slow and having failed."""
    ratios: Ratios = field(default_factory=dict)
    facts: dict[str, Facts] = field(default_factory=dict)
    sources: dict[str, Problem] = field(default_factory=dict)
    signs: Counter[tuple[str, int]] = field(default_factory=Counter)
    """By rule, the components that obey it (1) and those that do not (-1)."""

    @property
    def grade(self) -> Grade | None:
        return "covariance" if self.grades["covariance"] else "data" if self.grades else None

    def add(self, judged: Judgement) -> None:
        self.problems += 1
        passed = []
        for id, found in judged.measures.items():
            if (ratio := found.ratio) > THRESHOLD:
                self.worst_failing[id] = max(self.worst_failing[id], ratio)
                self.decided[id] += 1
                self.failed[id] += id in judged.symptoms
            elif found.telling:
                passed.append(id)
                if ratio >= self.worst_passing[id]:
                    self.worst_passing[id] = ratio
            else:
                self.undecided[id] += 1
        self.decided.update(passed)
        if self.recording and not judged.source.own and len(self.ratios) < _MOST_RECORDED:
            self._record(judged)
        if self.surveying and judged.trial.resolved and judged.trial.k:
            with np.errstate(all="ignore"):
                self.signs.update(
                    (rule, int(s)) for rule in RULES for s in signs_under(rule, judged.trial)
                )
        self.substantial += min(judged.trial.truth.n - 1, judged.trial.truth.p) >= 3
        if judged.source.own:
            self.own[judged.index] = own_result(judged)
        elif _WRONG_VARIANCES.isdisjoint(_failed(judged)) and (grade := grade_of(judged.trial)):
            self.grades[grade] += 1
        for each, ratio in judged.known.items():
            self.hits[each] += 1
            self.worst_known[each] = max(self.worst_known[each], ratio)
        if judged.known and holds(ORDINARY, judged.facts):
            self.ordinary_hits.update(
                each for each in judged.known if not each.check.startswith("invalid.")
            )
        self.exercised.update(judged.absent)
        self.known.update({each.check for each in judged.known})
        if len(self.passes) < SAMPLE:
            self.passes.append((judged.facts, frozenset(passed)))
            self._plot(judged)
        if any(0 < self.failed[id] <= SAMPLE for id in judged.symptoms if id in judged.measures):
            self.failures.append(_failure(judged))

    def merge(self, other: "Tally") -> None:
        self.problems += other.problems
        self.abandoned += other.abandoned
        self.substantial += other.substantial
        self.own |= other.own
        self.interrupted |= other.interrupted
        self.cut_short |= other.cut_short
        self.ratios |= other.ratios
        self.facts |= other.facts
        self.sources |= other.sources
        self.grades.update(other.grades)
        for name in (
            "decided",
            "undecided",
            "failed",
            "known",
            "hits",
            "ordinary_hits",
            "exercised",
            "limited",
        ):
            getattr(self, name).update(getattr(other, name))
        for name in ("worst_failing", "worst_passing", "worst_known"):
            mine = getattr(self, name)
            mine.update({key: max(mine[key], ratio) for key, ratio in getattr(other, name).items()})
        self.failures = sorted(self.failures + other.failures, key=lambda failure: failure.index)
        self.passes += other.passes
        self.points = (self.points + other.points)[:SAMPLE]

    def _record(self, judged: Judgement) -> None:
        key = judged.source.key
        ratios = {id: found.ratio for id, found in judged.measures.items() if found.decided}
        self.ratios.setdefault(key, {}).update(ratios)
        self.facts.setdefault(key, judged.facts)
        self.sources[key] = judged.source

    def _plot(self, judged: Judgement) -> None:
        id = next((id for id in _PLOTTED if id in judged.measures), None)
        if id and judged.measures[id].decided:
            facts = judged.facts
            values = (facts["offset"], facts["scale"], facts["condition"])
            self.points.append(Point.of(id, *map(float, values), judged.measures[id].ratio))


def _failure(judged: Judgement) -> Failure:
    ratios = {id: judged.measures[id].ratio for id in judged.symptoms if id in judged.measures}
    causes = fitting_causes(judged.trial, judged.symptoms)
    fatal = example_of(judged, next(iter(ratios))) if judged.trial.observation.fatal else None
    error = kind_of_error(judged)
    found = judged.inner | {id: judged.measures[id] for id in ratios}
    measures = {
        id: each if each.got is None else each._replace(got=(), expected=())
        for id, each in found.items()
    }
    symptoms = tuple(judged.symptoms)
    source, facts = judged.source, judged.facts
    described = (symptoms, ratios, measures, causes, error, fatal, bool(judged.trial.departures))
    return Failure(judged.index, source, facts, *described)


def _failed(judged: Judgement) -> list[str]:
    return [*judged.symptoms, *(each.check for each in judged.known)]


def kind_of_error(judged: Judgement) -> str:
    """The start of the error that was raised, if any, without its numbers or the output's name."""
    messages = (found.subject for found in judged.measures.values() if found.raised)
    return re.sub(r"^[a-z_]+: |\d", "", next(messages, ""))[:40]
