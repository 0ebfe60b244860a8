"""The result of a comparison. Every format renders this object."""

from typing import Any, Literal

from msgspec import Struct

from pca_conformance.core.files import pretty_json


class Fault(Struct):
    """`digits` are right, of the `attainable` ones; both are null for a fault without a size."""

    check: str
    same_cause: list[str]
    sentence: str
    digits: float | None
    attainable: float | None
    advice: str


class Side(Struct):
    """One target's result: its leading entries as it gave them, then in canonical form."""

    name: str
    versions: dict[str, str]
    conventions: Any
    whitened: bool
    notes: list[str]
    variances: list[float | None]
    """With its own divisor, but always largest first."""
    components: list[list[float | None]]
    scores: list[list[float | None]]
    canonical_variances: list[float | None]
    total_variance: float
    """Of the matrix that it analysed, which may be the standardised one."""
    aligned_scores: list[list[float | None]]
    """The first two scores of the first rows: centred, unwhitened, with the reference's signs."""
    fault: Fault | None
    unjudged: list[str] = []


class Difference(Struct):
    """How `second` compares with `first` in one respect.

    `expression` holds NumPy statements. Those of a pair, run in order, turn first into second.
    """

    first: str
    second: str
    kind: str
    differs: bool
    sentence: str
    expression: str = ""


class Compared(Struct, kw_only=True):
    """All that a comparison holds. `comparing.Comparison` adds its printing."""

    format_version: Literal[1] = 1
    data: str
    n: int
    p: int
    true_variances: list[float]
    total_variance: float
    sides: list[Side]
    differences: list[Difference]
    fail_on: list[str] = []

    @property
    def unwanted(self) -> list[str]:
        """The classes of `fail_on` in which results differ."""
        found = {each.kind for each in self.differences if each.differs}
        return [kind for kind in self.fail_on if kind in found]

    @property
    def ok(self) -> bool:
        """Whether nothing is a fault or an unwanted difference."""
        return not self.unwanted and not any(side.fault for side in self.sides)

    def __bool__(self) -> bool:
        return self.ok

    def to_json(self) -> bytes:
        return pretty_json(self)
