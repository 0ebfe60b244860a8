"""How a feature explains the difference that it makes between two results.

The statements are NumPy. Run in the order of their steps, they turn the first result's
`components`, `variances`, `ratios` and `scores` into the second's, which go by `other_components`
and so on. They may use the data `X` and its number of rows `n`, and assume that the earlier steps
were run. docs/features.md lists the classes in that order.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pca_conformance.core.trial import Trial

CENTRED = "{0} - {0}.mean(axis=0)"


class Step(NamedTuple):
    differs: bool
    sentence: str
    statements: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Pair:
    """Two results of one matrix."""

    names: tuple[str, str]
    first: Trial
    second: Trial
    shared: list[str]
    """Of components, variances, ratios and scores, those that both have."""
    lengths: tuple[dict[str, int], ...]
    """For each result, how many components each of those has."""
    right: bool
    """Whether neither has a fault."""

    @property
    def k(self) -> int:
        return min(self.first.k, self.second.k)

    @property
    def same_analysis(self) -> bool:
        one, other = (
            (
                each.truth.variants,
                each.problem.scenario,
                each.conventions.missing if "missing" in each.truth.variants else "",
            )
            for each in (self.first, self.second)
        )
        return one == other and "orthogonal" not in self.values("rotation")

    def values(self, convention: str) -> tuple[str, str]:
        one, other = self.first.conventions, self.second.conventions
        return getattr(one, convention), getattr(other, convention)

    def step(self, subject: str, values: tuple[str, str], statements: Iterable[str]) -> Step:
        """As in "the divisor is" + ("n-1", "n")."""
        if values[0] == values[1]:
            return Step(False, f"{subject} {values[0]} in both")
        sentence = f"{subject} {values[0]} in {self.names[0]}, {values[1]} in {self.names[1]}"
        return Step(True, sentence, tuple(statements))

    def two_analyses(self, subject: str, values: tuple[str, str]) -> Step:
        """As `step`, for a difference that no statement can undo."""
        step = self.step(subject, values, ())
        remark = ". These are two analyses, and neither follows from the other" * step.differs
        return step._replace(sentence=step.sentence + remark)

    def sliced(self, span: str, outputs: Iterable[str], prefix: str = "") -> list[str]:
        """Statements that take a slice of the components from each output."""
        theirs, lines = self.second.conventions, []
        for output in outputs:
            name = prefix + output
            across = output == "scores" or (output, theirs.vectors) == ("components", "columns")
            code = f"{name}[{':, ' * across}{span}]"
            # A prefix of cumulative ratios is cumulative; any other slice must be summed anew.
            if output == "ratios" and theirs.ratios == "cumulative" and "-" in span:
                code = f"np.cumsum(np.diff({name}, prepend=0)[{span}])"
            lines.append(f"{name} = {code}")
        return lines


Explain = Callable[[Pair], Iterator[Step]]


class DifferenceClass(NamedTuple):
    step: int
    kind: str
    explain: Explain

    @property
    def description(self) -> str:
        return (self.explain.__doc__ or "").split("\n")[0]


DIFFERENCES: list[DifferenceClass] = []


def explains(kind: str, step: int) -> Callable[[Explain], Explain]:
    """Register a class of difference for `compare`. The docstring says what differs."""

    def register(explain: Explain) -> Explain:
        DIFFERENCES.append(DifferenceClass(step, kind, explain))
        return explain

    return register
