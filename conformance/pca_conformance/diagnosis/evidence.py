"""The signatures that causes leave on a failed trial, and the changes that work around them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pca_conformance.checks import CHECKS
from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.canonical import changed, truth_of
from pca_conformance.core.problem import Array, Problem
from pca_conformance.core.trial import EPS32, EPS64, Trial
from pca_conformance.core.truth import Truth
from pca_conformance.worker.copies import arranged, element_strides

Evidence = Callable[[Trial, str], bool]
SMALL_CELLS = 5000
"""What costs a further decomposition or run is tried only on problems up to this size."""


def _passes(check: str, trial: Trial) -> bool:
    found = CHECKS[check].measured(trial)
    return bool(found and found.decided and not found.failed)


def convention(*also: str, **changes: str) -> Evidence:
    """The failure is gone when the answer is read under another convention."""

    def fits(trial: Trial, check: str) -> bool:
        other = trial.under(changed(trial.conventions, **changes))
        needed = [
            id for id in also if CHECKS[id].needs <= {*trial.observation.outputs, *other.answer}
        ]
        return all(_passes(id, other) for id in (check, *needed))

    return fits


def likely_conventions(trial: Trial, check: str) -> bool:
    """Where it departs from several conventions at once, no single one mends the failure."""
    return len(trial.departures) > 1 and convention(**trial.departures)(trial, check)


def standardised(trial: Trial, check: str) -> bool:
    ways = (convention("variance.values", standardize=way) for way in ("n-1", "n"))
    if trial.truth.p < 3 and not trial.answer.keys() & {"variances", "ratios", "scores"}:
        return False  # Two standardised columns have the same directions, whatever they hold.
    return not _passes("variance.values", trial) and any(fits(trial, check) for fits in ways)


def reversed_order(trial: Trial, check: str) -> bool:
    """All comes in the other order; or the smallest k were kept in place of the largest."""
    other = "ascending" if trial.conventions.order == "descending" else "descending"
    if convention("components.residual", order=other)(trial, check):
        return True
    if _passes("variance.values", trial):
        return False  # In a tie the smallest are also the largest.
    truth = trial.truth
    tails = (truth.variances[:count][::-1][: trial.k] for count in (truth.most, truth.p))
    return any(_variances_are(trial, tail) for tail in tails) and trial.k < truth.p


def swapped(trial: Trial, check: str) -> bool:
    other = "columns" if trial.conventions.vectors == "rows" else "rows"
    return convention("components.residual", vectors=other)(trial, check)


def _variances_are(trial: Trial, expected: Array, bound: float | None = None) -> bool:
    got = trial.answer.get("variances")
    if got is None or len(expected) < len(got):
        return False
    return bool(np.abs(got - expected[: len(got)]).max() <= THRESHOLD * (bound or trial.bounds.dl))


def uncentred_fit(trial: Trial, check: str) -> bool:
    truth = trial.truth
    if truth.distance**2 <= 10 * THRESHOLD * trial.bounds.dl:
        return False  # Centring would change nothing.
    if _passes("variance.values", trial) and _passes("components.residual", trial):
        return False
    squares = np.linalg.svd(truth.X, compute_uv=False) ** 2 / (truth.n - 1)
    bound = trial.bounds.rounding * squares[0]
    if _variances_are(trial, squares, bound) or "components" not in trial.answer:
        return _variances_are(trial, squares, bound)
    # The variances may have any divisor, so the direction decides.
    captured = np.linalg.norm(truth.X @ trial["components"][0]) ** 2 / (truth.n - 1)
    is_true = _passes("components.residual", trial)
    # A matrix that is its own covariance has that first direction for another reason.
    is_plain = truth.p > 1 and not np.array_equal(truth.X, truth.X.T)
    return bool(not is_true and is_plain and abs(captured - squares[0]) <= THRESHOLD * bound)


def _error(trial: Trial, check: str) -> float:
    found = CHECKS[check].measured(trial)
    return found.ratio if found else 0.0


def cancellation(trial: Trial, check: str) -> bool:
    """The mean is right, and the error is at most that of rounding its square: eps g |mean|^2."""
    truth = trial.truth
    right_mean = "mean" not in trial.answer or _passes("mean.values", trial)
    allowed = THRESHOLD * trial.bounds.rounding * truth.distance**2 / trial.bounds.dl
    discrete = check.startswith("choice.")
    small = discrete or _error(trial, check) <= allowed
    return truth.distance > 10 * truth.spread and right_mean and small


def centred(problem: Problem) -> Problem:
    """Integers start from zero instead, which unsigned ones can hold too."""
    X = problem.X
    if X.dtype.kind == "f":
        mean = X.mean(axis=0, dtype=np.float64)
        return _with_rows(problem, lambda rows: rows - mean)
    least, most = X.min(axis=0), np.iinfo(X.dtype).max
    return _with_rows(problem, lambda rows: np.clip(rows - least, 0, most))


def rescaled(problem: Problem) -> Problem:
    """Upwards, to a spread of at least 2^30 (2^8 in float32), where no epsilon matters."""
    spread = float(np.ptp(problem.X.astype(np.float64), axis=0).max())
    power = (8 if problem.X.dtype == np.float32 else 30) - round(np.log2(spread))
    return _with_rows(problem, lambda rows: rows * 2.0 ** max(power, 4))


def _with_rows(problem: Problem, move: Callable[[Array], Array]) -> Problem:
    """Dtype and layout stay, or the experiment could hide a fault of those."""
    X, old = move(problem.X.astype(float)).astype(problem.X.dtype), problem.X
    X = arranged(X, element_strides(old), old.flags.writeable)
    held_out = move(problem.held_out.astype(float)).astype(old.dtype)
    return replace(problem, X=X, held_out=held_out, certified_variances=None, recipe=None)


def may_meet_an_epsilon(trial: Trial, check: str) -> bool:
    """A large matrix that raises is not worth an experiment: its size is the likelier cause."""
    X = trial.problem.X
    return X.dtype.kind == "f" and (check != "run.completes" or X.size < SMALL_CELLS)


def single_precision(trial: Trial, check: str) -> bool:
    """An error of float32's size, with outputs or an input that went through float32."""
    is_allowed = trial.problem.X.dtype == np.float32 or trial.conventions.precision == "float32"
    if is_allowed or _error(trial, check) > THRESHOLD * EPS32 / EPS64:
        return False
    if trial.truth.distance > 1e5 * trial.truth.spread:
        return False  # Any error is of float32's size there.
    X = trial.truth.X
    for name in trial.answer.keys() - {"component_count", "noise_variance"}:
        value = trial[name]
        if not (value.astype(np.float32) == value).all():
            continue
        # Whole numbers and short fractions fit float32 by accident; they would fit in 12 bits.
        # So do the few bits that cancellation leaves.
        digits = np.frexp(value[np.abs(value) >= 1e-3 * np.abs(value).max(initial=0)])[0]
        if (digits * 2**12 % 1).any():
            return not (X.astype(np.float32) == X).all() or name not in ("mean", "reconstruction")
    rounded = X.astype(np.float32)
    if _passes("variance.values", trial) or not np.isfinite(rounded).all():
        return False
    theirs = Truth.of(rounded)
    return theirs.largest > trial.truth.largest / 2 and _variances_are(trial, theirs.variances)


def whitened_by_variance(trial: Trial, check: str) -> bool:
    """The whitened scores have deviation 1 / s, which is not 1."""
    if "scores" not in trial.answer or not trial.nonnull:
        return False
    got = trial["scores"][:, : trial.nonnull].std(axis=0, ddof=1)
    expected = trial.variances[: trial.nonnull] ** -0.5
    return np.allclose(got, expected, rtol=0.01, atol=0) and not np.allclose(got, 1, rtol=0.03)


def share_of_kept(trial: Trial, check: str) -> bool:
    shares, bound = trial.variances / trial.variances.sum(), trial.bounds.dl / trial.truth.largest
    return bool(np.abs(trial["ratios"] - shares).max() <= 2 * THRESHOLD * bound)


def model_whitened(trial: Trial, check: str) -> bool:
    """The leading variance of the model is l (l - noise) + noise."""
    if not trial.problem.whiten or not {"covariance", "components"} <= trial.answer.keys():
        return False
    v, variance = trial["components"][0], trial.own_variances[0]
    noise = trial.answer.get("noise_variance", 0.0)
    expected = variance * max(variance - noise, 0) + noise
    near = np.isclose(v @ trial["covariance"] @ v, [expected, variance], rtol=1e-3, atol=0)
    return bool(near[0] and not near[1])


def has_tie(trial: Trial) -> bool:
    return bool((-np.diff(trial.truth.variances) <= trial.bounds.tie).any())


def _without_weights(trial: Trial) -> Trial | None:
    if trial.truth.analysed.weights is None:
        return None
    problem = trial.asked.changed(sample_weight=None)
    truth = truth_of(problem, trial.conventions, trial.truth)
    return Trial(problem, trial.observation, truth, trial.conventions)


def unweighted(trial: Trial, check: str) -> bool:
    """The answer is the PCA without weights."""
    plain = _without_weights(trial)
    ids = [
        id
        for id in ("variance.values", "components.residual")
        if CHECKS[id].needs <= trial.answer.keys()
    ]
    return bool(plain and all(_passes(id, plain) for id in (check, *ids)))


def unweighted_mean(trial: Trial, check: str) -> bool:
    plain = _without_weights(trial)
    is_plain = plain and _passes("mean.values", plain) and not _passes("mean.values", trial)
    return bool(is_plain and not unweighted(trial, check))


def only_unseen_rows_are_wrong(trial: Trial, check: str) -> bool:
    """The training scores are right, and each unseen column is off by one number."""
    found = CHECKS[check].measured(trial)
    if not found or not _passes("scores.covariance", trial) or len(found.got) < 2:
        return False
    off = found.got - found.expected
    return bool(np.ptp(off, axis=0).max() < 1e-3 * np.abs(off).max())
