"""How far each training row lies from the centre (T-squared) and from the subspace (Q)."""

import math

import numpy as np

from pca_conformance.core.check import check
from pca_conformance.core.declarations import Advice, Call, Convention, Output, declare
from pca_conformance.core.measure import Measure, column_norms, entries
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial
from pca_conformance.core.truth import Truth
from pca_conformance.features.conventions.divisor import variance_factor
from pca_reference import variants


def _t_squared_forms(truth: Truth, length: int) -> list[Array]:
    counts = range(1, np.count_nonzero(truth.variances) + 1)
    return [
        variants.t_squared(truth.centred, truth.components[:k], truth.variances[:k]) for k in counts
    ]


def _q_forms(truth: Truth, length: int) -> list[Array]:
    return [variants.q_residuals(truth.centred, truth.components[:k]) for k in range(1, truth.most)]


declare(
    Output(
        "t_squared",
        ("n",),
        "Hotelling's T-squared of each training row",
        ("t_squared_", "t_squared", "tsquared", "tsquare", "hotelling_t2_", "t2_"),
        Call("t_squared", "X", ("scores",)),
        left_open="null whitened",
        resembles=_t_squared_forms,
    )
)
declare(
    Output(
        "q_residuals",
        ("n",),
        "Each training row's squared distance from the kept subspace",
        ("q_residuals_", "q_residuals", "spe_"),
        Call("q_residuals", "X", ("scores",)),
        resembles=_q_forms,
    )
)
declare(
    Convention(
        "t_squared",
        ("kept", "all"),
        "The components over which T-squared is summed.",
        step=80,
        inferred_with=(("divisor",),),
        matlab="all",
        advice={
            value: Advice(
                f"t-squared-over-{value}",
                f"T-squared is summed over {words} components. If that is meant, declare "
                f'`t_squared = "{value}"`.',
                ("rows.t_squared",),
            )
            for value, words in (("kept", "the kept"), ("all", "all"))
        },
    )
)


def _kept_subspace(trial: Trial) -> tuple[Array, float] | None:
    """Its own components, or else the true ones; and by what factor those widen a bound."""
    truth, k = trial.truth, trial.k
    if "components" in trial.answer:
        return trial["components"], 1.0
    if trial.conventions.accuracy or not 1 <= k <= truth.most:
        return None
    gap = truth.variances[k - 1] - truth.variances[k] if k < truth.greatest_rank else math.inf
    return (truth.components[:k], 1 + truth.largest / gap) if gap > trial.bounds.tie else None


@check(
    "rows.t_squared",
    "t_squared",
    causes="Scores are divided by deviations or singular values, or with another divisor than "
    "the variances have; or the sum runs over other components.",
)
def _t_squared(trial: Trial) -> Measure | None:
    """T-squared is the sum of a row's squared scores, each over its variance.

    max |T2 - sum(t_i^2 / l_i)| <= 2 (T + sqrt(n k T)) dc / l_k, with the largest true value T and
    the last of the k components in the sum. It is left open if that one is null.
    """
    truth = trial.truth
    if trial.conventions.t_squared == "all":
        k = truth.greatest_rank
        V, slack, variances = truth.components[:k], 1.0, truth.variances[:k]
    elif subspace := _kept_subspace(trial):
        (V, slack), k, variances = subspace, trial.k, trial.claimed_variances
    else:
        return None
    if k > trial.rank:
        return None
    factor = variance_factor(trial.conventions, truth)
    expected = variants.t_squared(truth.centred, V, variances)
    largest = float(expected.max())
    error = trial.bounds.covariance if trial.conventions.t_squared == "all" else trial.bounds.dc
    bound = 2 * (largest + math.sqrt(truth.n * k * largest)) * slack * error / variances[-1]
    return entries(
        "t_squared", trial["t_squared"], expected / factor, bound / factor, largest / factor
    )


@check(
    "rows.q_residuals",
    "q_residuals",
    causes="The distance is not squared or is averaged, the row is not centred, or the scores "
    "are whitened.",
)
def _q_residuals(trial: Trial) -> Measure | None:
    """Q is the squared distance of a row from the plane that the kept components span.

    max |Q - |y - y V'V|^2| <= n k dc + r^2 dv + r sqrt(p) dx, with the longest centred row r
    """
    if not (subspace := _kept_subspace(trial)):
        return None
    (V, slack), truth, bounds = subspace, trial.truth, trial.bounds
    longest = float(column_norms(truth.centred.T).max())
    bound = truth.n * trial.k * bounds.dc + longest**2 * bounds.dv
    bound = slack * (bound + longest * math.sqrt(truth.p) * bounds.dx)
    expected = variants.q_residuals(truth.centred, V)
    return entries("q_residuals", trial["q_residuals"], expected, bound, longest**2)
