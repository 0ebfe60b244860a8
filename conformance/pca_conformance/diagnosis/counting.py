"""The signatures of a wrong number of components."""

import numpy as np

from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.mistakes import passes


def count_ignored(trial: Trial, check: str) -> bool:
    return trial.problem.choice == "count" and trial.k in (trial.truth.most, trial.truth.p)


def small_ones_dropped(trial: Trial, check: str) -> bool:
    """Fewer came back than all that the data resolves, and the first of those is small."""
    wanted = trial.rank if trial.problem.choice == "all" else 0
    return 0 < trial.k < wanted and trial.truth.variances[trial.k] * (trial.truth.n - 1) <= 1


def one_for_each_row(trial: Trial, check: str) -> bool:
    return trial.k in (trial.truth.n - 1, trial.truth.n) and trial.k > trial.truth.p


def _fraction(trial: Trial) -> float | None:
    """The one asked for; but of wrong variances, any count can come."""
    f = trial.problem.n_components
    is_judged = "variances" not in trial.answer or passes("variance.values", trial)
    return f if isinstance(f, float) and is_judged else None


def fraction_of_deviations(trial: Trial, check: str) -> bool:
    f, deviations = _fraction(trial), np.sqrt(trial.truth.variances)
    return f is not None and trial.k == (deviations.cumsum() < f * deviations.sum()).sum() + 1


def one_too_few(trial: Trial, check: str) -> bool:
    f, truth = _fraction(trial), trial.truth
    return f is not None and trial.k == (truth.variances.cumsum() < f * truth.total).sum()
