"""What goes to an implementation, and what comes back."""

import hashlib
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pca_cases.recipes import Recipe

Array = NDArray[Any]
Choice = int | float | Literal["mle"] | None

# Groups of calls to a fitted model. They cost time, so a problem may go without them.
ALL_CALLS = ("held", "scores", "row", "model", "score", "fit_transform")
# In place of "scores", this leaves out the round trip.
SCORES_ONLY = "scores_only"


@dataclass(frozen=True, eq=False)
class Problem:
    X: Array
    held_out: Array
    options: Mapping[str, Any] = field(default_factory=dict)
    """By the name of a declared option. One that is absent has its default."""
    route: str = "fit"
    """How the fitted model is reached."""
    scenario: str = ""
    """Which form a relation's second run takes, such as the sparse format."""
    splits: tuple[int, ...] = ()
    calls: tuple[str, ...] = ALL_CALLS
    seed: int = 0
    """For random numbers only."""
    probing: str = ""
    """The feature of which this problem asks whether it is offered; or "survey" or "usage"."""
    # The rest stays with the gate.
    origin: str = ""
    own: bool = False
    """Whether X is the user's own data, which is held to more and never shown or saved."""
    recipe: Recipe | None = None
    certified_variances: Array | None = None
    complete: Array | None = None
    """The matrix of low rank from which X has lost some entries."""
    relation: str | None = None
    """The id of a check that compares this run with a follow-up run."""

    @property
    def n_components(self) -> Choice:
        asked: Choice = self.options.get("n_components")
        return asked

    @property
    def whiten(self) -> bool:
        return bool(self.options.get("whiten"))

    @property
    def choice(self) -> str:
        return choice_of(self.n_components)

    def changed(self, **changes: Any) -> "Problem":
        """With other values of fields and of options."""
        options = {key: changes.pop(key) for key in list(changes) if key not in vars(self)}
        fields = vars(self) | changes
        fields["options"] = {**fields["options"], **options}
        return Problem(**fields)

    @property
    def key(self) -> str:
        """Names a planned problem in a baseline, on any machine and in later releases."""
        # A fraction may have been computed, and so is rounded.
        options = {
            name: f"{value:.7g}" if isinstance(value, float) else value
            for name, value in sorted(self.options.items())
            if value not in (None, False)
        }
        matrix = (
            astuple(self.recipe)
            if self.recipe
            else (self.origin, self.X.shape, f"{self.X[0, 0]:.7g}")
        )
        identity = (matrix, options, self.relation, self.scenario, sorted(self.calls), self.seed)
        return hashlib.blake2s(str(identity).encode(), digest_size=5).hexdigest()

    def draw(self, count: int) -> int:
        """A random number below `count`, such as a column's."""
        return self.seed % count


def choice_of(n_components: Choice) -> str:
    """How the number of components is given."""
    if n_components is None:
        return "all"
    if n_components == "mle":
        return "mle"
    return "fraction" if isinstance(n_components, float) else "count"


@dataclass(frozen=True, eq=False)
class Observation:
    outputs: dict[str, Array] = field(default_factory=dict)
    error: str | None = None
    """Why there is no fit at all."""
    errors: dict[str, str] = field(default_factory=dict)
    """Why single outputs are absent."""
    changed_inputs: list[str] = field(default_factory=list)
    altered_results: list[str] = field(default_factory=list)
    draws: list[float] = field(default_factory=list)
    """The next numbers of NumPy's and Python's global generators after the run; on the route
    `random_state`, followed by what they would have been without it."""
    refusals: list[str] = field(default_factory=list)
    """The outputs (or "fit") that turn the problem down on purpose, and by no slip."""
    features: list[str] = field(default_factory=list)
    """In a survey, those that the target has when called in that way."""
    usage: dict[str, str] = field(default_factory=dict)
    """When asked for, the target's own calls as source code."""
    rounding: dict[str, Array] = field(default_factory=dict)
    """For each output that was printed, half a unit of its last digit."""
    fatal: Literal["hung", "died"] | None = None


def unseen_rows(X: Array, seed: int = 0, count: int = 3, other_type: bool = False) -> Array:
    """Rows of X's size, with another mean, outside the span of X.

    They have X's dtype. With `other_type`, integers follow floats and floats follow integers.
    """
    rng = np.random.default_rng(seed)
    is_float = X.dtype.kind == "f"
    if not is_float and not other_type:
        return rng.integers(X.min(), X.max(), (count, X.shape[1]), X.dtype, endpoint=True)
    head = X[:100].astype(np.float64)
    spread = np.ptp(head, axis=0).max() / 2
    rows = head[0] + spread * (0.5 + rng.standard_normal((count, X.shape[1])))
    if other_type and X.dtype == np.float64 and spread > 2 and np.abs(rows).max() < 1e15:
        return np.asarray(rows, np.int64)
    return np.asarray(rows, X.dtype if is_float else np.float64)
