"""The usual causes of a wrong number of components."""

import numpy as np

from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.cause import Cause, check_ids
from pca_conformance.diagnosis.evidence import Evidence
from pca_conformance.diagnosis.mistakes import passes, raises


def count_ignored(trial: Trial, check: str) -> bool:
    """All come back; or, where it has a count of its own, the usual two or no near miss."""
    if not isinstance(asked := trial.problem.n_components, int):
        return False
    is_own = trial.conventions.default_count == "own" and (trial.k == 2 or abs(trial.k - asked) > 1)
    return is_own or trial.k in (trial.truth.most, trial.truth.p)


def small_ones_dropped(trial: Trial, check: str) -> bool:
    """Fewer came back than all that the data resolves, and the first of those is small."""
    wanted = trial.rank if trial.problem.choice == "all" else 0
    return 0 < trial.k < wanted and trial.truth.variances[trial.k] * (trial.truth.n - 1) <= 1


def none_kept(trial: Trial, check: str) -> bool:
    if check == "run.completes":
        return raises(r"\(size 0 is different|is different from 0\)|is 0x0")(trial, check)
    return not trial.k and any(not each.size for each in trial.observation.outputs.values())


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


def _misses_fraction_by(surplus: int) -> Evidence:
    """k = the fewest components whose variances reach the fraction, plus `surplus`."""

    def fits(trial: Trial, check: str) -> bool:
        f, truth = _fraction(trial), trial.truth
        if f is None:
            return False
        fewest = int((truth.variances.cumsum() < f * truth.total).sum()) + 1
        return trial.k == fewest + surplus

    return fits


OF_COUNTS = [
    Cause(
        "count-ignored",
        "the count is not used. Cut the components to it after sorting.",
        check_ids("choice.count"),
        count_ignored,
    ),
    Cause(
        "small-ones-dropped",
        "components are dropped below a fixed variance, which depends on the data's units. Compare "
        "with the largest variance times the rounding error.",
        check_ids("choice.count"),
        small_ones_dropped,
        akin=("absolute-epsilon",),
    ),
    Cause(
        "none-kept",
        "the count comes out as zero, as when it is an index or one less than a size. Keep one "
        "more component.",
        check_ids("output.present", "run.completes"),
        none_kept,
        akin=("fraction-one-short", "small-ones-dropped"),
    ),
    Cause(
        "one-for-each-row",
        "a component comes back for each row, as from the n x n Gram matrix. Keep at most "
        "min(n, p) of them.",
        check_ids("choice.count"),
        one_for_each_row,
    ),
    Cause(
        "fraction-of-deviations",
        "the fraction is taken of the singular values. Take it of their squares.",
        check_ids("choice.fraction"),
        fraction_of_deviations,
    ),
    Cause(
        "fraction-one-short",
        "the component that reaches the fraction is left out. Keep one more.",
        check_ids("choice.fraction"),
        _misses_fraction_by(-1),
    ),
    Cause(
        "fraction-one-over",
        "a further component is kept after the one that reaches the fraction. Keep one fewer.",
        check_ids("choice.fraction"),
        _misses_fraction_by(1),
    ),
]
