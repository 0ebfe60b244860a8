"""Mistakes in projecting rows, and in taking scores back."""

import numpy as np

from pca_conformance.core.outputs import scaled_as
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.cause import RAISING, Cause, check_ids
from pca_conformance.diagnosis.mistakes import NEAR, passes, raises


def _projected(trial: Trial) -> tuple[Array, Array] | None:
    """Some rows as they were given, and the scores that came back for them."""
    for output, rows in (("scores", trial.problem.X), ("held_scores", trial.problem.held_out)):
        if output in trial.answer and len(rows) == len(trial[output]) > 1:
            return rows.astype(float), trial[output]
    return None


def _are_alike_but_for_a_shift(got: Array, expected: Array) -> bool:
    return bool(np.ptp(got - expected, axis=0).max() < NEAR**2 * np.ptp(got, axis=0).max())


def on_transposed_components(trial: Trial, check: str) -> bool:
    """Right components V give the scores Y V for Y V'. With k < p that product does not exist."""
    if "components" not in trial.answer or not passes("components.residual", trial):
        return False
    given = trial.observation.outputs.get("components", trial["components"]).real
    V = given if trial.conventions.vectors == "rows" else given.T
    if V.shape != (trial.truth.p, trial.truth.p):
        is_projecting = trial.observation.errors.keys() & scaled_as("score")
        return bool(is_projecting) and raises("matmul: Input operand|not aligned")(trial, check)
    if not (found := _projected(trial)):
        return False
    step = -1 if trial.conventions.order == "ascending" else 1
    (rows, scores), first = found, V[:, ::step][:, : trial.k]
    is_other = not np.allclose(first, trial["components"].T, atol=NEAR)
    return is_other and _are_alike_but_for_a_shift(scores, rows @ first)


def not_projected(trial: Trial, check: str) -> bool:
    """The scores are the rows themselves, centred or not, and the axes are not the components."""
    outputs, problem = trial.observation.outputs, trial.problem
    pairs = (("scores", problem.X), ("held_scores", problem.held_out))
    return np.abs(trial.truth.components[0]).max() < 1 - NEAR and any(
        name in outputs
        and outputs[name].shape == rows.shape
        and _are_alike_but_for_a_shift(outputs[name].real.astype(float), rows)
        for name, rows in pairs
    )


def shifted(trial: Trial, check: str) -> bool:
    """Each column of scores is off by one number, which is more than a loss of digits."""
    if "components" not in trial.answer or not (found := _projected(trial)):
        return False
    rows, scores = found
    expected = (rows - trial.truth.mean) @ trial["components"].T
    is_off = np.abs(scores - expected).max() > NEAR * np.abs(expected).max()
    return bool(
        trial.truth.analysed.is_centred and is_off and _are_alike_but_for_a_shift(scores, expected)
    )


def centred_by_own_mean(trial: Trial, check: str) -> bool:
    if (
        not {"held_scores", "scores"} <= trial.answer.keys()
        and not {"held_scores", "components"} <= trial.answer.keys()
    ):
        return False
    got = trial["held_scores"][:, : trial.judged]
    return len(got) > 1 and bool(np.abs(got.mean(axis=0)).max() < NEAR * np.abs(got).max())


def projects_unscaled(trial: Trial, check: str) -> bool:
    """The fit is of standardised columns, and the scores are those of rows in the data's units."""
    if "standardised" not in trial.truth.variants or "components" not in trial.answer:
        return False
    found = _projected(trial)
    return bool(found and _are_alike_but_for_a_shift(found[1], found[0] @ trial["components"].T))


def mean_not_restored(trial: Trial, check: str) -> bool:
    """Every row of the round trip lacks the mean, or its part in or outside the subspace."""
    if not {"held_reconstruction", "components"} <= trial.answer.keys():
        R, mean = trial.answer.get("reconstruction"), trial.truth.mean
        return R is not None and bool(np.abs(R.mean(axis=0)).max() < NEAR**2 * np.abs(mean).max())
    if not passes("scores.held_out", trial) or (
        "mean" in trial.answer and not passes("mean.values", trial)
    ):
        return False
    V, centred = trial["components"], trial.held_out - trial.truth.mean
    missing = centred @ V.T @ V + trial.truth.mean - trial["held_reconstruction"]
    mean, size = trial.truth.mean, np.abs(missing).max()
    lacking = (mean, mean - mean @ V.T @ V, mean @ V.T @ V)
    return bool(size > NEAR**2 * trial.truth.distance) and any(
        np.abs(missing - each).max() < NEAR * size for each in lacking
    )


def unwhitened_too_late(trial: Trial, check: str) -> bool:
    """R = mean + (T V) s in place of mean + (T s) V. With k < p that product does not exist."""
    if not trial.problem.whiten:
        return False
    if check == "run.completes":
        is_of_inverse = trial.observation.errors.keys() <= scaled_as("row")
        return is_of_inverse and not trial.observation.error and raises("broadcast")(trial, check)
    needed = {"held_reconstruction", "held_scores", "components"}
    if not needed <= trial.answer.keys() or trial.k != trial.truth.p:
        return False
    expected = trial["held_scores"] @ trial["components"] * np.sqrt(trial.own_variances)
    got = trial["held_reconstruction"] - trial.own_mean
    return bool(np.abs(got - expected).max() < NEAR**2 * np.abs(got).max())


OF_PROJECTIONS = [
    Cause(
        "unwhitened-too-late",
        "the inverse multiplies by the deviations after it has left the subspace. Scale the "
        "scores first, and then multiply by the components.",
        RAISING | check_ids("inverse."),
        unwhitened_too_late,
    ),
    Cause(
        "own-mean",
        "transform centres rows by their own mean. Keep the training mean, and subtract that.",
        check_ids("scores.held_out", "paths.one_row", "inverse.projection"),
        centred_by_own_mean,
    ),
    Cause(
        "projects-unscaled",
        "the fit standardises the columns, but the rows are projected in their own units. "
        "Standardise them with the training mean and scale first.",
        check_ids("scores.", "whiten.", "inverse.", "variance.divisor"),
        projects_unscaled,
    ),
    Cause(
        "projects-transposed",
        "the rows are multiplied by the transpose of the right matrix. With the components as "
        "rows, the scores are (X - mean) @ components.T.",
        RAISING | check_ids("scores.", "whiten.", "inverse.", "variance.divisor"),
        on_transposed_components,
    ),
    Cause(
        "not-projected",
        "the rows come back without being projected. Multiply them by the components.",
        check_ids("output.", "scores.", "inverse.", "variance.divisor", "invalid.width"),
        not_projected,
    ),
    Cause(
        "mean-not-restored",
        "the inverse does not add the training mean back. Add it after leaving the subspace.",
        check_ids("inverse."),
        mean_not_restored,
    ),
]
