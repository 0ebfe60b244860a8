"""Which of the two grades an answer reaches. Both conform.

Data grade resolves each standard deviation to a rounding of the largest, as an SVD does.
Covariance grade resolves each variance to a rounding of the largest variance.
"""

import math
from typing import Literal

import numpy as np

from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.measure import column_norms
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial

Grade = Literal["data", "covariance"]
# Covariance grade errs by eps s1^2 / s_i, which stands out from dx only well below s1.
_TELLING_DEVIATION = 1e-4


@np.errstate(all="ignore")
def grade_of(trial: Trial) -> Grade | None:
    """Data grade if max |deviation_i - s_i| <= dx + s1 dv; None if the problem cannot tell.

    The answer must have passed the checks, which are those of covariance grade.
    """
    truth, bounds = trial.truth, trial.bounds
    k = min(trial.k, truth.greatest_rank)
    if not k or trial.conventions.accuracy or not bounds.resolved or truth.analysed.tolerance:
        return None
    true = np.sqrt(trial.variances[:k])
    bound = THRESHOLD * (bounds.dx + truth.spread * bounds.dv)
    squaring_error = truth.largest * bounds.eps / max(true[-1], truth.spread * bounds.eps**0.5)
    if true[-1] > _TELLING_DEVIATION * truth.spread or squaring_error < bound:
        return None
    if (got := _deviations(trial, k)) is None:
        return None
    return "data" if np.abs(got - true).max() <= bound else "covariance"


def _deviations(trial: Trial, k: int) -> Array | None:
    """From the output that tells them most directly."""
    truth, answer = trial.truth, trial.answer
    root = math.sqrt(truth.n - 1)
    deviations: Array | None = None
    if "variances" in answer:
        deviations = np.sqrt(np.abs(answer["variances"]))
    elif "singular_values" in answer:
        deviations = answer["singular_values"] / root
    elif "ratios" in answer and trial.conventions.ratios != "cumulative":
        deviations = np.sqrt(np.abs(answer["ratios"]) * truth.total)
    elif "components" in answer:
        deviations = column_norms(truth.weighted(truth.centred) @ answer["components"].T) / root
    elif "scores" in answer and not trial.problem.whiten:
        deviations = column_norms(truth.weighted(answer["scores"])) / root
    return None if deviations is None else deviations[:k]
