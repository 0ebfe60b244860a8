"""Find the condition to which failures are confined."""

from collections.abc import Iterator, Sequence

import numpy as np

from pca_conformance.core.conditions import ALWAYS, OPERATORS, Clause
from pca_conformance.core.declarations import OPTIONS
from pca_conformance.core.facts import Facts, flags, words

_SIZES = (1, 2, 3, 4, 8, 10, 16, 32, 50, 64, 100, 128, 200, 256, 500, 512, 1000, 1024)
_SIZES_LARGE = (2000, 2048, 4096, 5000, 8192, 10_000, 20_000, 50_000, 100_000, 1_000_000)
_DECADES = tuple(10.0**power for power in range(-30, 31))
# Thresholds are round numbers, so that a condition also holds for failures not yet seen.
_THRESHOLDS: dict[str, Sequence[float]] = {
    "size": (100, 500, 1000),
    "n": _SIZES + _SIZES_LARGE,
    "p": _SIZES + _SIZES_LARGE,
    "k": (1, 2, 10),
    "offset": [value for value in _DECADES if 1e-6 <= value <= 1e8 and value != 0.1],
    "scale": [value for value in _DECADES if not 0.05 < value < 50],
    "smallest": [value for value in _DECADES if value < 0.05],
    "condition": [value for value in _DECADES if 50 < value < 1e15],
}
_SHAPES = [
    Clause("aspect", sign, value)
    for sign, value in ((">=", 10), ("<", 1), ("<=", 1), ("==", 1), (">", 1), ("<", 10))
]
_MOST_CLAUSES = 3


def confine(failing: Sequence[Facts], passing: Sequence[Facts], chance: float = 0.01) -> str:
    """Clauses that every failure meets, each the one that rules out the most passes left.

    A clause met by a share q of those passes is taken only if q^failures < `chance`, that is, if
    the failures are unlikely to meet it by accident.
    """
    columns = {fact: np.array([each[fact] for each in passing]) for fact in failing[0]}
    candidates = {
        clause: OPERATORS[clause.operator](columns[clause.fact], clause.value)
        for clause in (_met_by_all(failing) if passing else ())
    }
    chosen: list[Clause] = []
    left = np.ones(len(passing), dtype=bool)
    while candidates and left.any() and len(chosen) < _MOST_CLAUSES:
        best = min(candidates, key=lambda clause: int((candidates[clause] & left).sum()))
        meeting = candidates.pop(best) & left
        share = (meeting.sum() + len(failing)) / (left.sum() + len(failing))
        if share > 0.9 or share ** len(failing) > chance:
            break
        chosen.append(best)
        left = meeting
    return " and ".join(map(str, chosen)) or ALWAYS


def _met_by_all(failing: Sequence[Facts]) -> Iterator[Clause]:
    for fact in (*words(), *flags()):
        if len(values := {each[fact] for each in failing}) == 1:
            yield Clause(fact, "==", values.pop())
    for fact in ("layout", *(name for name in words() if name in OPTIONS)):
        if all(each[fact] != words()[fact][0] for each in failing):
            yield Clause(fact, "!=", words()[fact][0])
    for clause in _SHAPES:
        if all(OPERATORS[clause.operator](each["aspect"], clause.value) for each in failing):
            yield clause
    for fact, thresholds in _THRESHOLDS.items():
        seen = [float(each[fact]) for each in failing]
        least, most = min(seen), max(seen)
        # The loosest of equally telling thresholds comes first, and so wins.
        yield from (Clause(fact, ">", value) for value in thresholds if value < least)
        yield from (Clause(fact, "<=", value) for value in reversed(thresholds) if value >= most)
