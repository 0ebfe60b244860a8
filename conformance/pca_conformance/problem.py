"""What goes to an implementation, and what comes back."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pca_cases.recipes import Recipe

Array = NDArray[Any]
Choice = int | float | Literal["mle"] | None

# Groups of outputs that cost extra calls, so that a problem may go without them.
PARTS = ("scores", "held", "row", "model", "score", "fit_transform")
# In place of "scores", this leaves out the round trip.
SCORES_ONLY = "scores_only"


@dataclass(frozen=True, eq=False)
class Problem:
    X: Array
    held_out: Array
    n_components: Choice = None
    whiten: bool = False
    ddof: int | None = None
    route: str = "fit"
    splits: tuple[int, ...] = ()
    parts: tuple[str, ...] = PARTS
    seed: int = 0
    probing: str = ""
    """The feature of which this problem asks whether it is offered."""
    # The rest stays with the gate.
    origin: str = ""
    own: bool = False
    """Whether X is the user's own data, which is held to more and never shown or saved."""
    recipe: Recipe | None = None
    certified_variances: Array | None = None
    pair: str | None = None
    """The id of a check that also runs a twin of this problem."""

    @property
    def choice(self) -> str:
        """How the number of components is given."""
        if self.n_components is None:
            return "all"
        if self.n_components == "mle":
            return "mle"
        return "fraction" if isinstance(self.n_components, float) else "count"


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
    """Under a probed feature, the outputs (or "fit") that do not offer it, by no slip."""
    fatal: Literal["hung", "died"] | None = None


def unseen_rows(X: Array, seed: int = 0, count: int = 3) -> Array:
    """Rows of X's size, with another mean, outside the span of X.

    Mostly they have X's dtype; for some seeds, integers follow floats or floats integers.
    """
    rng = np.random.default_rng(seed)
    is_float, switched = X.dtype.kind == "f", seed % 4 == 3
    if not is_float and not switched:
        return rng.integers(X.min(), X.max(), (count, X.shape[1]), X.dtype, endpoint=True)
    head = X[:100].astype(np.float64)
    spread = np.ptp(head, axis=0).max() / 2
    rows = head[0] + spread * (0.5 + rng.standard_normal((count, X.shape[1])))
    if switched and X.dtype == np.float64 and spread > 2 and np.abs(rows).max() < 1e15:
        return np.asarray(rows, np.int64)
    return np.asarray(rows, X.dtype if is_float else np.float64)
