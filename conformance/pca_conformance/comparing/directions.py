"""How the components of two answers lie to each other."""

import numpy as np

from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial


class Directions:
    """Of the k components that both have, in descending order. Each mask has k entries."""

    def __init__(self, a: Trial, b: Trial, source: str) -> None:
        """`source` is the output to go by: components, or else scores."""
        k, variances = min(a.k, b.k), a.truth.variances
        one, other = (_unit_rows(trial, source)[:k] for trial in (a, b))
        cosines = np.einsum("ij,ij->i", one, other)
        self.distances: Array = np.abs(one * np.sign(cosines)[:, None] - other).max(axis=1)
        # Bounds.tie without a declared accuracy, whose effect is listed as approximation.
        ties = -np.diff(variances) <= 4 * THRESHOLD * max(a.bounds.dl, b.bounds.dl)
        told = a.determined.apart(min(k, a.determined.count)).diagonal(1)
        ties[: len(told)] &= ~told
        clusters = np.concatenate([[0], np.cumsum(~ties)])
        free = np.bincount(clusters)[clusters[:k]] > 1
        parallel = np.abs(cosines) > 1 - THRESHOLD * max(a.bounds.rounding, b.bounds.rounding)
        null = np.arange(k) >= min(a.rank, b.rank)
        undefined = a.problem.whiten or b.problem.whiten or source != "components"
        self.null: Array = null & (undefined or (null & free & ~parallel).any())
        """Null components, if their directions differ or their scores are mere rounding."""
        self.tied: Array = free & ~parallel & ~self.null
        self.comparable = k - int(self.null.sum())
        """How many lead up to a null space, or to a tie of which each keeps another part."""
        if self.comparable < len(clusters):
            split = clusters[:k] == clusters[self.comparable]
            if (split & self.tied).any():
                self.comparable = int(split.argmax())
        self.matched: Array = (np.abs(cosines) > 0.9) & ~self.tied & ~self.null
        self.opposite: Array = self.matched & (cosines < 0)


def _unit_rows(trial: Trial, source: str) -> Array:
    if source == "components":
        rows = trial["components"]
    else:
        scores = trial["scores"] if "scores" in trial.answer else trial["held_scores"]
        rows = scores[: None if source == "scores" else len(trial.held_out)].T
    unit: Array = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit
