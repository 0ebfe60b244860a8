"""Work out an implementation's conventions from an answer."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from pca_conformance.core.canonical import changed, changes_between
from pca_conformance.core.declarations import Conventions
from pca_conformance.core.trial import Trial
from pca_conformance.features import CONVENTIONS
from pca_conformance.run.judge import measure_all

# Conventions that can only be recognised together are tried together.
_GROUPS = [
    (each.name, *others)
    for each in sorted(CONVENTIONS.values(), key=lambda each: each.step)
    for others in each.inferred_with
]
_DIGITS = 16.0
_LEAST_GAIN = 2.0


@np.errstate(all="ignore")
def best_reading(trial: Trial, may_whiten: bool = False) -> Trial:
    """The trial under the conventions that leave the fewest digits unexplained.

    A convention replaces the present one only if it makes a check pass or gains two right digits,
    so that a fault is not explained away. With `may_whiten`, whether the scores are whitened is
    open too.
    """
    single = any(value.dtype == np.float32 for value in trial.observation.outputs.values())
    if single and trial.problem.X.dtype == np.float64:
        trial = trial.under(changed(trial.conventions, precision="float32"))
    best, cost = trial, _unexplained(trial)
    tried = {(trial.conventions, trial.problem.whiten)}
    for group in _GROUPS * 2:
        for reading in _neighbours(best, group, may_whiten):
            if not cost:
                return best
            if reading in tried:
                continue
            tried.add(reading)
            other = trial.under(reading[0], whiten=reading[1])
            # Where nothing is resolved nothing fails, which is no evidence.
            if other.bounds.resolved and (lower := _unexplained(other)) <= cost - _LEAST_GAIN:
                best, cost = other, lower
    return best


def _neighbours(
    trial: Trial, group: tuple[str, ...], may_whiten: bool
) -> Iterator[tuple[Conventions, bool]]:
    """The fewest changes first, so that none is adopted without need."""
    choices = product(*(CONVENTIONS[key].values for key in group))
    candidates = [
        changed(trial.conventions, **dict(zip(group, values, strict=True))) for values in choices
    ]
    candidates.sort(key=lambda each: len(changes_between(trial.conventions, each)))
    whiten = trial.problem.whiten
    return product(candidates, (whiten, not whiten) if may_whiten else (whiten,))


def _unexplained(trial: Trial) -> float:
    """2 + 16 + log10(min(error / size, 1)) a failed check; a misshapen output costs the most.

    The cap makes all readings with no right digit equally bad.
    """
    cost = 1000.0 * len(trial.misshapen)
    for id, found in measure_all(trial).items():
        if found.failed and id != "choice.count":
            relative = found.error / found.size if 0 < found.error < found.size < math.inf else 1
            cost += _LEAST_GAIN + max(_DIGITS + math.log10(relative), 0)
    return cost
