"""What a run says of each of the user's own matrices. None of their rows may reach it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pca_conformance.checks import CHECKS
from pca_conformance.core.determined import Determined
from pca_conformance.core.report import DataResult
from pca_conformance.core.trial import Trial
from pca_conformance.core.truth import Truth
from pca_conformance.features.variants.standardised import standardised
from pca_conformance.run.judge import Judgement

# Of variances that the data is too coarse to judge, these many are rounding in any units.
_NULL_ROUNDINGS = 100


@dataclass(frozen=True)
class Coverage:
    """How many of the kept components were judged, and how many hold variance that was not."""

    judged: int
    unjudged: int

    @property
    def enough(self) -> bool:
        return self.judged >= max(self.unjudged, 1)

    def sentence(self) -> str:
        if not self.judged:
            return "the data's spread is lost in the rounding of its mean. Centre it first"
        first, last = self.judged + 1, self.judged + self.unjudged
        which = f"component {first} is" if first == last else f"components {first} to {last} are"
        return (
            f"{which} too small to judge beside the largest, at the data's precision. "
            "Bring the columns to like units"
        )


def coverage(trial: Trial) -> Coverage:
    """A small variance is null only if it stays so when all columns have the same spread."""
    truth, judged = trial.truth, trial.determined_count
    kept = min(trial.k, truth.greatest_rank)
    if judged >= kept or not judged:
        return Coverage(judged, max(kept - judged, 0))
    varying = truth.p - int(np.count_nonzero(np.ptp(truth.X, axis=0) == 0))
    if judged >= varying:
        return Coverage(judged, 0)
    level = Determined(Truth(standardised(truth.analysed, 1)), trial.input_eps)
    rank = int(np.count_nonzero(level.deviations > _NULL_ROUNDINGS * level.rounding))
    return Coverage(judged, max(min(rank, kept) - judged, 0))


def own_result(judged: Judgement) -> DataResult:
    """Of one run on one matrix."""
    trial, name = judged.trial, judged.source.origin
    if judged.symptoms:
        plain = [id for id in judged.symptoms if CHECKS[id].own_data] or judged.symptoms
        detail = f"fails {', '.join(plain[:3])}"
        if reason := next((each.reason for each in judged.known), None):
            detail += f", where a known deviation holds: {reason.rstrip('.')}"
        return DataResult(name, "wrong", detail)
    if trial.observation.error:
        return DataResult(name, "not judged", "the target refuses to divide by a null variance")
    covered = coverage(trial)
    if not covered.enough:
        return DataResult(name, "not judged", covered.sentence())
    if judged.known or trial.conventions.accuracy:
        leeway = "the declared accuracy" if trial.conventions.accuracy else "1%"
        detail = f"to {leeway}" + ", with a known deviation" * bool(judged.known)
    else:
        detail = "within the bounds"
    return DataResult(name, "right", detail + f"; {covered.sentence()}" * bool(covered.unjudged))


def merged(results: Sequence[DataResult]) -> list[DataResult]:
    """One for each matrix: wrong if any of its runs is, or else as the first that was judged."""
    names = dict.fromkeys(each.name for each in results)
    return [_summed([each for each in results if each.name == name]) for name in names]


def _summed(runs: list[DataResult]) -> DataResult:
    first = min(runs, key=lambda each: ("wrong", "right", "not judged").index(each.verdict))
    if first.verdict == "right" and runs[0].verdict == "not judged":
        # The first run keeps all components; a later one, two at most.
        detail = f"only its leading components were judged, and are right; {runs[0].detail}"
        return DataResult(first.name, "not judged", detail)
    return first
