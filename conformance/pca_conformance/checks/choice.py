"""The number of components, k."""

import math

import numpy as np

from pca_conformance.core.check import check
from pca_conformance.core.measure import HOLDS, Measure, violated
from pca_conformance.core.outputs import component_count
from pca_conformance.core.trial import Trial
from pca_reference.mle import log_evidence


@check(
    "choice.count",
    causes="An off-by-one slice, components dropped below a tolerance, or a count that is stale. "
    "If null components are dropped on purpose, declare `null_components`.",
)
def count(trial: Trial) -> Measure | None:
    """As many components come back as were asked for, and the reported count says so.

    Asked for all, wide data may give n - 1, n or p.
    """
    k, truth, asked = trial.k, trial.truth, trial.problem.n_components
    if not k or "components" in trial.misshapen:
        return None
    if (reported := trial.answer.get("component_count", k)) != k:
        return violated(f"the reported count is {reported:g}, but {k} components came back")
    if asked is None and trial.conventions.default_count == "all":
        allowed = {truth.greatest_rank, truth.most, truth.p}
    elif asked is None and trial.conventions.default_count == "all-but-one":
        allowed = {truth.most - 1}
    elif isinstance(asked, int):
        allowed = {asked}
    else:
        return (
            HOLDS
            if k <= (truth.most if asked else truth.p)
            else violated(f"{k} components came back")
        )
    dropped_null = trial.rank <= k < max(allowed)
    if k in allowed or (dropped_null and trial.conventions.null_components == "dropped"):
        return HOLDS
    expected = truth.most if truth.most in allowed else max(allowed)
    return violated(f"{k} components came back, expected {expected}")


@check(
    "choice.fraction",
    causes="An off-by-one after searchsorted, or a cumulative sum of singular values, of rounded "
    "ratios or of raw variances.",
    feature="fraction",
)
def fraction(trial: Trial) -> Measure | None:
    """A fraction f keeps the fewest components whose ratios add up to f.

    max(f - c_k, c_{k-1} - f) <= 2 sqrt(min(n, p)) dl / l_1, with the cumulative ratios c. Where a
    c_k equals f to within that, either count is right.
    """
    f, k, truth = trial.problem.n_components, trial.k, trial.truth
    if not isinstance(f, float) or not 1 <= k <= truth.p:
        return None
    cumulative = np.concatenate([[0], truth.variances.cumsum() / truth.total])
    error = max(f - cumulative[k], cumulative[k - 1] - f, 0)
    bound = 2 * math.sqrt(truth.most) * trial.bounds.variance / truth.largest
    return Measure(error, bound, 1.0, f"k for {f!r}", k, int(np.searchsorted(cumulative, f)))


@check(
    "choice.mle",
    causes="An index taken for a count, a term of the evidence left out, or an absolute "
    "tolerance, which makes the choice depend on the data's units.",
    feature="mle",
)
def mle(trial: Trial) -> Measure | None:
    """'mle' keeps the k from 1 to p - 1 with the most evidence by Minka's Laplace approximation.

    max(E) - E_k <= n p dl / min(l_p, smallest gap), with the log evidence E. Data that lies in a
    subspace has unbounded evidence for the dimension of that subspace.
    """
    truth = trial.truth
    if trial.problem.choice != "mle" or component_count(trial.observation.outputs) is None:
        return None
    rank = trial.rank
    if lies_in_subspace(trial):
        error = 0.0 if trial.k == rank else math.inf
        return Measure(error, 1.0, math.inf, f"k for 'mle' on data of rank {rank}", trial.k, rank)
    finest = float(-np.diff(truth.variances, append=0).max())
    if finest <= trial.bounds.resolution or truth.p < 2:
        return None
    evidence = log_evidence(truth.variances, truth.n)
    error = evidence.max() - evidence[trial.k - 1] if 0 < trial.k < truth.p else math.inf
    bound = truth.n * truth.p * trial.bounds.variance / finest
    return Measure(error, bound, 1.0, "k for 'mle'", trial.k, int(evidence.argmax()) + 1)


def lies_in_subspace(trial: Trial) -> bool:
    """Whether the variances within the rank stand clear, and the rest is the input's rounding."""
    variances, bounds = trial.truth.variances, trial.bounds
    if not trial.rank < trial.truth.p < trial.truth.n:
        return False
    clear = variances[trial.rank - 1] > math.sqrt(bounds.resolution * trial.truth.largest)
    return bool(trial.rank and clear and variances[trial.rank] <= bounds.dx**2)
