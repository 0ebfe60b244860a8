"""The result of a run. Every format renders this object, and the JSON report is its encoding."""

from typing import Any, Literal, Self

from msgspec import Struct

from pca_conformance.core.files import pretty_json

Status = Literal["passed", "failed", "known", "skipped"]
Verdict = Literal["conforming", "known deviations", "failed"]
UNBOUNDED = 1e300
"""The ratio of a failure that has no size, such as a crash or a NaN. JSON has no infinity."""


def finite(ratio: float) -> float:
    return float(f"{min(ratio, UNBOUNDED):.4g}")


class CheckResult(Struct):
    """`worst_ratio` is error / bound over the decided problems, or null if there are none."""

    id: str
    statement: str
    status: Status
    worst_ratio: float | None
    worst_passing_ratio: float | None
    decided: int
    undecided: int
    failed: int
    known: int
    note: str
    blocked: bool = False
    """Whether it was skipped because the target gave no answer that it could judge."""


class DataResult(Struct):
    """The verdict on one of the user's own matrices."""

    name: str
    verdict: Literal["right", "wrong", "not judged"]
    detail: str


class Example(Struct):
    """One failing problem. `got` and `expected` are empty where `subject` says it all."""

    origin: str
    n: int
    p: int
    code: str
    options: str
    subject: str
    got: str
    expected: str
    call: str = ""
    """The user's own call, whose last line gives `got` or raises."""
    language: Literal["python", "octave"] = "python"


class Finding(Struct):
    """The failures that share a cause. `cause` is null where no signature fits."""

    check: str
    same_cause: list[str]
    cause: str | None
    advice: str
    condition: str
    problems: int
    worst_ratio: float
    example: Example | None
    counterexample: str | None = None
    replay: str | None = None
    ordinary: bool = False
    """Whether it shows on ordinary data, and not only at the edges."""
    regression: bool = False
    """Whether it is a loss since adoption, which need not be a fault."""


class KnownResult(Struct):
    """A known deviation. It fails if it is stale, or has spread past its declared share."""

    check: str
    when: str
    reason: str
    entry: str
    problems: int
    passes: int
    """Problems under its condition on which the check passed."""
    worst_ratio: float | None
    state: Literal["seen", "unseen", "stale", "spread"]
    ordinary: bool = False
    """Whether it showed on ordinary data."""

    @property
    def fails(self) -> bool:
        return self.state in ("stale", "spread")


class LimitResult(Struct):
    when: str
    reason: str
    problems: int


class Point(Struct, array_like=True):
    """One problem, for plots of the error against what makes a problem hard."""

    check: str
    offset: float
    scale: float
    condition: float
    ratio: float

    @classmethod
    def of(cls, check: str, *values: float) -> Self:
        return cls(check, *map(finite, values))


class Results(Struct, kw_only=True):
    """All that a report holds. `gate.Report` adds its conventions' type and its printing."""

    format_version: Literal[1] = 1
    target: str
    params: dict[str, Any]
    verdict: Verdict
    problems: int
    profile: str
    seed: int
    shard: str
    threshold: float
    seconds: float
    conventions: Any
    target_versions: dict[str, str]
    gate_versions: dict[str, str]
    outputs: list[str]
    features: list[str]
    notes: list[str]
    findings: list[Finding]
    known: list[KnownResult]
    limits: list[LimitResult]
    checks: list[CheckResult]
    points: list[Point]
    source: str = ""
    """The file that ran."""
    grade: Literal["data", "covariance"] | None = None
    data: list[DataResult] = []
    reading: str = ""
    """How the target was read, where that was not configured."""
    improvements: list[str] = []
    accept: str = ""
    """For a configured target, the command that records a change."""

    @property
    def ok(self) -> bool:
        """Whether there is no new deviation."""
        return self.verdict != "failed"

    def __bool__(self) -> bool:
        """So that `assert check(...)` cannot pass by accident."""
        return self.ok

    def __getitem__(self, id: str) -> CheckResult:
        return {check.id: check for check in self.checks}[id]

    def to_json(self) -> bytes:
        return pretty_json(self)
