"""What a cause consists of, and the sets of checks that causes commonly make fail."""

from collections.abc import Callable
from dataclasses import dataclass

from pca_conformance.checks import CHECKS
from pca_conformance.core.facts import Facts
from pca_conformance.core.problem import Problem
from pca_conformance.diagnosis import evidence


@dataclass(frozen=True)
class Cause:
    id: str
    advice: str
    symptoms: frozenset[str]
    """The checks that it can make fail."""
    fits: evidence.Evidence
    """Whether a trial, with the first of those checks that it failed, has the cause's signature."""
    workaround: Callable[[Problem], Problem] | None = None
    """A change to the problem after which the failure must be gone."""
    confirmed: Callable[[list[Facts]], bool] = bool
    """What the failures that it fits must show as a whole."""
    akin: tuple[str, ...] = ()
    """Other causes that the same mistake can look like on other problems."""
    exclusive: bool = False
    """Whether every failure with the same error must fit it, since it goes by the input alone."""
    last_resort: bool = False
    """Whether it only describes a failure, and so yields to any cause that explains it."""
    contained: bool = False
    """Whether it can make no check fail but those of `symptoms`."""


def check_ids(*prefixes: str) -> frozenset[str]:
    return frozenset(id for id in CHECKS if id.startswith(prefixes))


SPECTRUM = check_ids(
    *("variance.values", "variance.ratio", "variance.singular", "components.residual"),
    *("components.subspace", "scores.covariance", "scores.values", "whiten.identity"),
    *("inverse.optimal", "inverse.exact", "choice.fraction", "choice.mle", "model.noise"),
    "data.",
)
VALUES = frozenset(id for id, check in CHECKS.items() if check.numerical and not check.follow_up)
RAISING = frozenset({"run.completes"})
