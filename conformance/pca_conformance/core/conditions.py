"""Conditions on a problem's facts, such as `offset > 10 and aspect >= 10 and not whiten`."""

import operator
import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from pca_conformance.core.errors import suggestion
from pca_conformance.core.facts import NUMBERS, Facts, flags, words

ALWAYS = "always"
ORDINARY = (
    "route == fit and dtype == float64 and layout == C and p >= 2 and aspect > 1 and n <= 5000 "
    "and offset <= 10 and scale > 0.01 and scale < 1e4 and condition < 1e3 "
    "and not tied and not deficient and not missing"
)
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
_GRADUAL = ("offset", "scale", "smallest", "condition")
_CLAUSE = re.compile(rf"(not\s+)?(\w+)(?:\s*({'|'.join(OPERATORS)})\s*['\"]?([\w.+-]+)['\"]?)?")


class Clause(NamedTuple):
    fact: str
    operator: str
    value: float | bool | str

    def __str__(self) -> str:
        if isinstance(self.value, bool):
            return self.fact if self.value else f"not {self.fact}"
        value = self.value if isinstance(self.value, str) else f"{self.value:.7g}"
        return f"{self.fact} {self.operator} {value}"


def holds(condition: str, facts: Facts) -> bool:
    return all(
        OPERATORS[sign](facts[fact], facts[str(value)] if value in NUMBERS else value)
        for fact, sign, value in parse(condition)
    )


@cache
def parse(condition: str) -> tuple[Clause, ...]:
    """Raises ValueError with the reason."""
    if condition.strip() == ALWAYS:
        return ()
    return tuple(_clause(text.strip()) for text in re.split(r"\band\b", condition))


def _clause(text: str) -> Clause:
    match = _CLAUSE.fullmatch(text)
    if not match:
        raise ValueError(f"cannot read '{text}'; join clauses like 'n > 500' with 'and'")
    negated, fact, sign, value = match.groups()
    if fact in flags() and not sign:
        return Clause(fact, "==", not negated)
    if fact in words() and sign in ("==", "!=") and not negated:
        if value not in words()[fact]:
            raise ValueError(f"unknown {fact} '{value}'. {suggestion(value, words()[fact])}")
        return Clause(fact, sign, value)
    if fact in NUMBERS and sign and not negated:
        return Clause(fact, sign, value if value in NUMBERS else float(value))
    facts = (*NUMBERS, *flags(), *words())
    if fact in facts:
        form = fact if fact in flags() else f"{fact} == WORD" if fact in words() else f"{fact} > 10"
        raise ValueError(f"cannot read '{text}'; write it like '{form}'")
    raise ValueError(f"unknown fact '{fact}'. {suggestion(fact, facts)}")


def loosened(condition: str) -> str:
    """A fault that sets in gradually shows a little earlier on other data, or with another BLAS."""
    clauses = [
        clause._replace(value=float(clause.value) * (0.1 if clause.operator == ">" else 10))
        if clause.fact in _GRADUAL
        else clause
        for clause in parse(condition)
    ]
    # Integers and booleans are worked on as float64 too.
    double, not_single = Clause("dtype", "==", "float64"), Clause("dtype", "!=", "float32")
    return " and ".join(str(not_single if each == double else each) for each in clauses) or ALWAYS
