"""Work out an implementation's conventions from an answer."""

import math
from itertools import product

import numpy as np

from pca_conformance.core.canonical import changed, changes_between
from pca_conformance.core.declarations import Conventions
from pca_conformance.core.measure import Measure
from pca_conformance.core.trial import Trial
from pca_conformance.features import CONVENTIONS
from pca_conformance.run.judge import SINGLE_CHECKS, measure_all

# Conventions that can only be recognised together are tried together.
_GROUPS = [
    (each.name, *others)
    for each in sorted(CONVENTIONS.values(), key=lambda each: each.step)
    for others in each.inferred_with
]
# No convention changes what the others say.
_TELLING = [
    each for each in SINGLE_CHECKS if each.id not in ("choice.count", "output.dtype", "signs.rule")
]
_DIGITS = 16.0
_LEAST_GAIN = 2.0
_NEARLY = 0.02


@np.errstate(all="ignore")
def best_reading(trial: Trial) -> Trial:
    """The trial under the conventions that leave the fewest digits unexplained.

    A convention replaces the present one only if it makes a check pass or gains two right digits,
    so that a fault is not explained away.
    """
    single = any(value.dtype == np.float32 for value in trial.observation.outputs.values())
    if single and trial.problem.X.dtype == np.float64:
        trial = trial.under(changed(trial.conventions, precision="float32"))
    best, costs = trial, _costs(trial)
    tried = {trial.conventions}
    for group in _GROUPS * 2:
        for conventions in _neighbours(best.conventions, group):
            if not costs:
                return best
            if conventions in tried:
                continue
            tried.add(conventions)
            other = trial.under(conventions)
            # Where nothing is resolved nothing fails, which is no evidence.
            lower = _costs(other) if other.bounds.resolved else costs
            if _is_better(lower, costs) and _is_proven(other, best.conventions):
                best, costs = other, lower
    return best


def unexplained(trial: Trial) -> float:
    return sum(_costs(trial).values())


def is_nearly_right(trial: Trial) -> bool:
    """As an iteration leaves it, or rounding to a few decimals. No misreading comes so near."""
    return not trial.misshapen and all(map(_is_near, _measures(trial).values()))


def _measures(trial: Trial) -> dict[str, Measure]:
    """Those of a kernel PCA only if it was asked for one, since they take centring for granted."""
    is_kernel = "kernel" in trial.problem.options
    return measure_all(trial, [each for each in _TELLING if is_kernel or each.feature != "kernel"])


def _is_near(found: Measure) -> bool:
    return not found.failed or found.relative_error < _NEARLY


def _neighbours(conventions: Conventions, group: tuple[str, ...]) -> list[Conventions]:
    """The fewest changes first, so that none is adopted without need."""
    choices = product(*(CONVENTIONS[key].values for key in group))
    candidates = [changed(conventions, **dict(zip(group, each, strict=True))) for each in choices]
    return sorted(
        candidates,
        key=lambda each: sum(getattr(each, key) != getattr(conventions, key) for key in group),
    )


def _is_proven(trial: Trial, before: Conventions) -> bool:
    for name in changes_between(before, trial.conventions):
        convention = CONVENTIONS[name]
        witnesses = [each for each in _TELLING if each.id in convention.witnessed_by]
        proofs = [each for each in _TELLING if each.id in convention.proven_by]
        is_witnessed = any(map(_is_near, measure_all(trial, witnesses).values()))
        if not all(map(_is_near, measure_all(trial, proofs).values())) or (
            witnesses and not is_witnessed
        ):
            return False
    return True


def _is_better(new: dict[str, float], old: dict[str, float]) -> bool:
    gain = max(old[id] - new.get(id, 0) for id in old)
    return min(gain, sum(old.values()) - sum(new.values())) >= _LEAST_GAIN


def _costs(trial: Trial) -> dict[str, float]:
    """2 + 16 + log10(min(error / size, 1)) a failed check; a misshapen output costs the most.

    The cap makes all readings with no right digit equally bad.
    """
    costs = dict.fromkeys(trial.misshapen, 1000.0)
    for id, found in _measures(trial).items():
        if found.failed:
            relative = min(found.relative_error, 1) or 1
            costs[id] = _LEAST_GAIN + max(_DIGITS + math.log10(relative), 0)
    return costs
