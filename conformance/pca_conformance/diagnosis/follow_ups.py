"""The usual causes of what only a second run shows: invalid data, or a model with a past."""

import numpy as np

from pca_conformance.checks import CHECKS
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.cause import Cause, check_ids
from pca_conformance.diagnosis.mistakes import directions, raises

_NOT_FINITE = check_ids("invalid.nan", "invalid.infinity")


def _resembles_the_complete_data(trial: Trial, check: str) -> bool:
    """One entry that is dropped or filled in leaves the first component about as it was."""
    if check == "invalid.nan_row":
        return True  # A product with the components would keep it.
    if "variances" in trial.answer:
        return bool(0.5 < trial["variances"].max() / trial.truth.largest < 2)
    V = directions(trial)
    is_axes = V is None or np.isin(np.abs(V), (0, 1)).all()
    return not is_axes and bool(np.abs(V @ trial.truth.components[0]).max() > 0.9)


def _keeps_earlier_count(trial: Trial, check: str) -> bool:
    """The count is left to a second fit, which gets it wrong or complains of it."""
    is_of_the_count = check.startswith("choice.") or raises("component")(trial, check)
    return trial.problem.route == "refit" and trial.problem.choice != "count" and is_of_the_count


OF_FOLLOW_UPS = [
    Cause(
        "loops-on-nan",
        "the solver does not end on NaN or infinity. Refuse such data first, with np.isfinite.",
        _NOT_FINITE,
        lambda trial, check: trial.observation.fatal == "hung",
    ),
    Cause(
        "gaps-skipped",
        "an entry that is not finite is skipped or filled in, as by nanmean, nan_to_num or "
        "pandas. Refuse such data, or declare `missing`.",
        _NOT_FINITE,
        _resembles_the_complete_data,
        akin=("unchecked-input",),
    ),
    Cause(
        "unchecked-input",
        "an entry that is not finite gets through, and the solver, a comparison or clipping makes "
        "finite numbers of it. Refuse such data first, with np.isfinite.",
        _NOT_FINITE,
        lambda trial, check: not trial.observation.fatal,
        last_resort=True,
    ),
    Cause(
        "global-generator",
        "the fit draws from the global random generator, or seeds it. Use a private one, such as "
        "np.random.default_rng(0).",
        check_ids("state.random"),
        lambda trial, check: trial.observation.draws[:2] != trial.observation.draws[2:],
    ),
    Cause(
        "count-overwritten",
        "fit stores the count that it works out in place of the one that was asked for, and the "
        "next fit takes that. Store it under another name, such as n_components_.",
        check_ids("choice.", "run.completes"),
        _keeps_earlier_count,
        akin=("earlier-fit-kept",),
    ),
    Cause(
        "earlier-fit-kept",
        "fit builds on what an earlier fit has left, such as a list that it extends or a mean "
        "that it sets only once. Set every result anew in each fit.",
        frozenset(id for id, check in CHECKS.items() if not check.follow_up) - check_ids("state."),
        lambda trial, check: trial.problem.route == "refit",
        last_resort=True,
    ),
]
