"""The usual causes, each with the evidence that it takes to name it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pca_conformance.checks import CHECKS
from pca_conformance.core.facts import Facts
from pca_conformance.core.problem import Problem
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis import evidence, mislabelling, mistakes
from pca_conformance.features import CONVENTIONS


@dataclass(frozen=True)
class Cause:
    id: str
    advice: str
    symptoms: frozenset[str]
    """The checks that it can make fail."""
    fits: evidence.Evidence
    """Whether a trial, with the first of those checks that it failed, has the cause's signature."""
    workaround: Callable[[Problem], Problem] | None = None
    """A change to the problem after which the failure must be gone."""
    confirmed: Callable[[list[Facts]], bool] = bool
    """What the failures that it fits must show as a whole."""
    akin: tuple[str, ...] = ()
    """Other causes that the same mistake can look like on other problems."""
    exclusive: bool = False
    """Whether every failure with the same error must fit it, since it goes by the input alone."""
    last_resort: bool = False
    """Whether it only describes a failure, and so yields to any cause that explains it."""
    contained: bool = False
    """Whether it can make no check fail but those of `symptoms`."""


def _checks(*prefixes: str) -> frozenset[str]:
    return frozenset(id for id in CHECKS if id.startswith(prefixes))


_SPECTRUM = _checks(
    *("variance.values", "variance.ratio", "variance.singular", "components.residual"),
    *("components.subspace", "scores.covariance", "scores.values", "whiten.identity"),
    *("inverse.optimal", "inverse.exact", "choice.fraction", "choice.mle", "model.noise"),
    "data.",
)
_VALUES = frozenset(id for id, check in CHECKS.items() if check.numerical and not check.follow_up)
_RAISING = frozenset({"run.completes"})
OF_CONVENTIONS = [
    Cause(
        advice.cause,
        advice.text,
        _checks(*advice.checks),
        evidence.convention(*advice.also_passes, **{name: value}),
    )
    for name, convention in CONVENTIONS.items()
    for value, advice in convention.advice.items()
]

CAUSES = [
    Cause(
        "quadratic-memory",
        "memory grows with the square of the rows. Pass full_matrices=False to svd ('econ' in "
        "MATLAB), and form no n x n matrix of tall data.",
        _RAISING,
        mistakes.raises(
            "MemoryError|out of memory|bad_alloc|(cannot|can't|unable to) allocate"
            "|allocation failed|integer overflow in LAPACK",
            # The data is small itself, but its n x n matrix would take half a gigabyte.
            lambda trial: trial.truth.n > max(8000, 20 * trial.truth.p),
        ),
    ),
    Cause(
        "one-column",
        "np.cov returns a scalar for one variable. Wrap it in np.atleast_2d.",
        _RAISING,
        mistakes.raises(
            "0-dimensional|0-d array|expected (square|2D)|two-dimensional",
            lambda trial: trial.truth.p == 1,
        ),
    ),
    Cause(
        "integers-in-place",
        "integers are centred in place (X -= mean). Write X = X - mean, which makes floats.",
        _RAISING,
        mistakes.raises(
            "Cannot cast ufunc",
            lambda trial: "i" in trial.problem.X.dtype.name + trial.problem.held_out.dtype.name,
        ),
    ),
    Cause(
        "in-place",
        "the caller's array is centred or scaled in place (X -= mean). Write X = X - mean.",
        _RAISING | {"input.unchanged"},
        lambda trial, check: (
            check == "input.unchanged"
            or mistakes.raises("(output array|destination) is read-only")(trial, check)
        ),
    ),
    Cause(
        "sorted-pairs",
        "(eigenvalue, vector) pairs are sorted, so equal eigenvalues compare the vectors. Sort "
        "with np.argsort of the eigenvalues.",
        _RAISING,
        mistakes.raises(
            "truth value of an array",
            lambda trial: trial.rank < trial.truth.p or evidence.has_tie(trial),
        ),
    ),
    Cause(
        "unknown-name",
        "this path uses a name that does not exist, by a typo or because a newer Python or library "
        "has dropped it. Mend the line that the error names.",
        _RAISING,
        mistakes.raises(r"NameError|UnboundLocalError|ImportError|has no attribute|' undefined"),
    ),
    Cause(
        "swapped-results",
        "eigenvalues stand where the eigenvectors belong. eig returns the values first.",
        _VALUES,
        mistakes.swapped_results,
    ),
    Cause(
        "full-basis",
        "svd returns all p directions of wide data, but only n singular values. Pass "
        "full_matrices=False ('econ' in MATLAB).",
        _checks("output.shapes"),
        mistakes.full_basis,
    ),
    Cause(
        "integer-scores",
        "the scores are stored in an array of the input's integer type. Make it a float array.",
        _checks(
            "output.dtype",
            "scores.",
            "whiten.",
            "inverse.",
            "paths.one_row",
            "paths.fit_transform",
            "variance.divisor",
        ),
        mistakes.integer_scores,
    ),
    Cause(
        "mispaired",
        "the eigenvalues and the eigenvectors are not in the same order. Take one order = "
        "np.argsort(-values), and use it for both: values[order] and vectors[:, order].",
        _SPECTRUM | _checks("variance.divisor", "scores.", "inverse.", "whiten."),
        mistakes.mispaired,
        akin=("unsorted", "ascending", "not-leading"),
    ),
    Cause(
        "unsorted",
        "the eigenpairs are not sorted; np.linalg.eig returns them in no order. Use eigh and "
        "reverse its order, or sort with np.argsort before cutting to k.",
        _SPECTRUM | _checks("variance.", "scores.held_out", "inverse."),
        lambda trial, check: (
            mistakes.unsorted(trial, check) and not evidence.reversed_order(trial, check)
        ),
        akin=("ascending",),
    ),
    Cause(
        "general-eig",
        "eig takes no account of symmetry, so equal or null variances get complex or skew vectors. "
        "Use eigh, and reverse its order.",
        _checks("output.dtype", "components.", "scores.", "whiten.", "inverse.", "model."),
        mistakes.general_eig,
    ),
    Cause(
        "complex-type",
        "the numbers are real, but of a complex type, as the general solver eig returns them. Use "
        "eigh, and reverse its order.",
        _checks("output.dtype"),
        mistakes.complex_type,
        akin=("general-eig",),
        contained=True,
    ),
    Cause(
        "rows-for-columns",
        "rows of the eigenvector matrix are taken for the eigenvectors, which are its columns. "
        "Take vectors[:, order].",
        _VALUES,
        lambda trial, check: (
            mistakes.rows_for_columns(trial, check) and not evidence.swapped(trial, check)
        ),
        akin=("transposed",),
    ),
    Cause(
        "rows-sorted",
        "the rows of the eigenvector matrix are sorted, which shuffles the entries of every "
        "vector. Sort its columns: vectors[:, order].",
        _VALUES,
        mistakes.rows_sorted,
    ),
    Cause(
        "zero-deviation",
        "a constant column is divided by its deviation of zero. Divide such a column by 1.",
        _RAISING,
        mistakes.raises(
            "infs? or NaN|NaN or inf|contains? NaN", lambda trial: trial.truth.has_constant_column
        ),
        exclusive=True,
    ),
    Cause(
        "precision-at-tie",
        "the model is inverted with 1 / (variance - noise), which is infinite where the two are "
        "equal. Invert the covariance itself there.",
        _RAISING,
        mistakes.precision_at_tie,
    ),
    Cause(
        "null-component",
        "on wide data X'u is divided by a singular value that is null or tiny, which blows up "
        "rounding noise. Keep only components above the rank, or make them orthonormal with QR.",
        _checks("components.", "scores.", "whiten.", "inverse.", "model.", "variance.divisor"),
        mistakes.noise_as_component,
    ),
    Cause(
        "unclipped",
        "rounding leaves a null eigenvalue just below zero, and its root is NaN. Clip the "
        "eigenvalues at zero.",
        _checks("variance.nonnegative", "variance.values", "variance.order", "variance.singular"),
        mistakes.unclipped,
    ),
    Cause(
        "own-mean",
        "transform centres rows by their own mean. Keep the training mean, and subtract that.",
        _checks("scores.held_out", "paths.one_row", "inverse.projection"),
        mistakes.centred_by_own_mean,
    ),
    Cause(
        "projects-unscaled",
        "the fit standardises the columns, but the rows are projected in their own units. "
        "Standardise them with the training mean and scale first.",
        _checks("scores.", "whiten.", "inverse.", "variance.divisor"),
        mistakes.projects_unscaled,
    ),
    Cause(
        "covariance-of-rows",
        "np.cov takes each row for a variable, and gives an n x n matrix. Pass rowvar=False.",
        _VALUES | {"output.shapes"},
        mistakes.covariance_of_rows,
    ),
    Cause(
        "mean-not-restored",
        "the inverse does not add the training mean back. Add it after leaving the subspace.",
        _checks("inverse."),
        mistakes.mean_not_restored,
    ),
    Cause(
        "count-ignored",
        "the count is not used. Cut the components to it after sorting.",
        _checks("choice.count"),
        mistakes.count_ignored,
    ),
    Cause(
        "fraction-of-deviations",
        "the fraction is taken of the singular values. Take it of their squares.",
        _checks("choice.fraction"),
        mistakes.fraction_of_deviations,
    ),
    Cause(
        "fraction-one-short",
        "the component that reaches the fraction is left out. Keep one more.",
        _checks("choice.fraction"),
        mistakes.one_too_few,
    ),
    Cause(
        "transposed",
        "the components are transposed. Transpose them, or declare `vectors`.",
        _VALUES | {"output.shapes"},
        evidence.swapped,
    ),
    Cause(
        "ascending",
        "the order is reversed, as eigh and eig return it. Sort by descending variance before "
        "cutting to k, or declare `order`.",
        _VALUES,
        evidence.reversed_order,
    ),
    Cause(
        "weights-ignored",
        "the weights have no effect here. Use them in the mean and in the covariance.",
        _VALUES,
        evidence.unweighted,
    ),
    *OF_CONVENTIONS,
    Cause(
        "unweighted-mean",
        "the rows are centred by their plain mean. Use np.average(X, axis=0, weights=w).",
        _VALUES,
        evidence.unweighted_mean,
    ),
    Cause(
        "unseen-kernel-rows",
        "the kernel rows of unseen data are not centred as the training kernel was. Take off the "
        "training kernel's column means and each row's own mean, and add its grand mean.",
        _checks("scores.kernel"),
        evidence.only_unseen_rows_are_wrong,
    ),
    Cause(
        "roots-for-variances",
        "singular values or deviations are reported as the variances. Square the singular values "
        "of the centred data, and divide by n - 1.",
        _checks("variance.", "whiten.", "model."),
        mislabelling.roots_for_variances,
    ),
    Cause(
        "variances-for-singular-values",
        "the eigenvalues are reported as singular values. Take sqrt((n - 1) x variance).",
        _checks("variance.singular", "variance.divisor"),
        mislabelling.variances_for_singular_values,
    ),
    Cause(
        "ratio-of-roots",
        "the ratios are shares of the singular values. Take shares of their squares.",
        _checks("variance.ratio"),
        mislabelling.ratios_of_roots,
    ),
    Cause(
        "wrong-mean",
        "the mean is a sum with the wrong divisor, or is taken over the whole matrix. Use "
        "X.mean(axis=0).",
        _VALUES,
        lambda trial, check: check == "mean.values" and mislabelling.wrong_mean(trial, check),
    ),
    Cause(
        "gram-vectors",
        "on wide data the eigenvectors u of the n x n Gram matrix are returned. The components are "
        "X'u, scaled to unit length.",
        _checks("output.shapes"),
        mistakes.gram_vectors,
    ),
    Cause(
        "loops-on-nan",
        "the solver does not end on NaN or infinity. Refuse such data first, with np.isfinite.",
        _checks("invalid.nan", "invalid.infinity"),
        lambda trial, check: trial.observation.fatal == "hung",
    ),
    Cause(
        "ratio-of-kept",
        "the ratios are shares of the kept variance. Divide by the total before cutting to k.",
        _checks("variance.ratio"),
        evidence.share_of_kept,
    ),
    Cause(
        "standardised",
        "the columns are scaled to unit variance. If that is meant, declare `standardize`.",
        _VALUES,
        evidence.standardised,
    ),
    Cause(
        "no-centring",
        "the data is not centred. Subtract the column means before the decomposition.",
        _VALUES,
        lambda trial, check: (
            check in _SPECTRUM | {"mean.values"}
            and (
                evidence.uncentred_fit(trial, check) or mistakes.uncentred_directions(trial, check)
            )
        ),
    ),
    Cause(
        "whitening-by-variance",
        "whitening divides by the variance. Divide by its square root.",
        _checks("whiten.", "scores.", "inverse."),
        evidence.whitened_by_variance,
    ),
    Cause(
        "whitened-model",
        "whitening scales the components inside get_covariance and get_precision, so the "
        "variances enter twice. The model must not depend on `whiten`.",
        _checks("model.covariance", "model.precision", "model.likelihood"),
        evidence.model_whitened,
    ),
    Cause(
        "float32-inside",
        "float64 data passes through float32. Keep the input's precision, or declare "
        '`precision = "float32"`.',
        _VALUES,
        evidence.single_precision,
    ),
    Cause(
        "covariance-before-centring",
        "the covariance is formed before centring, so a large mean cancels its digits. "
        "Subtract the mean first.",
        _SPECTRUM
        | _checks("variance.", "whiten.", "scores.held_out", "inverse.", "paths.fit_transform"),
        evidence.cancellation,
        evidence.centred,
        # Cancellation sets in gradually, long before it has taken every digit.
        lambda failures: any(float(each["offset"]) < 1e7 for each in failures),
    ),
    Cause(
        "integer-arithmetic",
        "integer input is summed, squared or centred in its own type. Convert it to float first.",
        _VALUES | _RAISING | {"output.dtype"},
        lambda trial, check: (
            mistakes.is_integer(trial, check) and not mistakes.raises("Cannot cast")(trial, check)
        ),
        mistakes.as_floats,
    ),
    Cause(
        "absolute-epsilon",
        "an absolute epsilon or tolerance is compared with, or added to, a quantity in the "
        "data's units. Make it relative to the largest variance.",
        _VALUES,
        evidence.is_float,
        evidence.rescaled,
        # Other units also change the rounding, which can mend one or two failures by chance.
        confirmed=lambda failures: len(failures) > 2,
    ),
    Cause(
        "unconverged",
        "a randomised or iterative solver stops before it has converged. Iterate until the "
        "residual is at rounding level, or declare `accuracy`.",
        _SPECTRUM | _checks("variance.", "components.", "paths.fit_transform", "inverse."),
        evidence.unconverged,
        confirmed=lambda failures: len(failures) > 1,
    ),
    Cause(
        "single-column",
        "with one column, a matrix on the way becomes a vector or a scalar, or its variance is "
        "taken across that column. Keep it two-dimensional, or treat this case by itself.",
        _RAISING,
        mistakes.raises("", lambda trial: trial.problem.X.shape[1] == 1),
        exclusive=True,
        last_resort=True,
    ),
    Cause(
        "fixed-index",
        "the code indexes a column or component that is not there on this input. Take the bound "
        "from the shape of the result.",
        _RAISING,
        mistakes.raises(r"IndexError: index \d+ is out of|out of bound"),
        last_resort=True,
    ),
    Cause(
        "not-leading",
        "the components are true eigenvectors, but not the leading ones. Sort them by descending "
        "eigenvalue before cutting to k; an iteration needs a random start.",
        _SPECTRUM | _checks("variance.", "scores.held_out", "inverse."),
        mistakes.other_eigenvectors,
        akin=("unsorted", "ascending"),
        last_resort=True,
    ),
    Cause(
        "not-a-number",
        "the answer holds NaN or infinity, from a division by zero, the root of a negative number "
        "or a solver that broke down. Guard that step.",
        _VALUES,
        mistakes.not_a_number,
        last_resort=True,
    ),
]


_LAST_RESORTS = {cause.id for cause in CAUSES if cause.last_resort}


def fitting_causes(trial: Trial, symptoms: list[str]) -> frozenset[str]:
    found = set()
    with np.errstate(all="ignore"):
        for cause in CAUSES:
            first = next((id for id in symptoms if id in cause.symptoms), None)
            if first and cause.fits(trial, first):
                found.add(cause.id)
    explaining = {cause.id for cause in CAUSES if not cause.last_resort and not cause.workaround}
    return frozenset(found - _LAST_RESORTS if found & explaining else found)
