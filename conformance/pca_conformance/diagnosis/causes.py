"""The usual causes, each with the evidence that it takes to name it."""

import numpy as np

from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis import (
    centring,
    counting,
    evidence,
    iteration,
    mislabelling,
    mistakes,
    projection,
)
from pca_conformance.diagnosis.cause import RAISING, SPECTRUM, VALUES, Cause, check_ids
from pca_conformance.diagnosis.follow_ups import OF_FOLLOW_UPS
from pca_conformance.diagnosis.raising import OF_EXCEPTIONS
from pca_conformance.features import CONVENTIONS

OF_CONVENTIONS = [
    Cause(
        advice.cause,
        advice.text,
        check_ids(*advice.checks),
        evidence.convention(*advice.also_passes, **{name: value}),
    )
    for name, convention in CONVENTIONS.items()
    for value, advice in convention.advice.items()
]

CAUSES = [
    *OF_EXCEPTIONS,
    Cause(
        "swapped-results",
        "eigenvalues stand where the eigenvectors belong. eig returns the values first.",
        VALUES,
        mistakes.swapped_results,
    ),
    Cause(
        "full-basis",
        "svd returns all p directions of wide data, but only n singular values. Pass "
        "full_matrices=False ('econ' in MATLAB).",
        check_ids("output.shapes"),
        mistakes.full_basis,
    ),
    Cause(
        "integer-scores",
        "the scores are stored in an array of the input's integer type. Make it a float array.",
        check_ids(
            "output.dtype",
            "scores.",
            "whiten.",
            "inverse.",
            "paths.one_row",
            "paths.fit_transform",
            "variance.divisor",
        ),
        mistakes.integer_scores,
        akin=("integer-arithmetic",),
    ),
    Cause(
        "mispaired",
        "the eigenvalues and the eigenvectors are not in the same order. Take one order = "
        "np.argsort(-values), and use it for both: values[order] and vectors[:, order].",
        SPECTRUM | check_ids("variance.divisor", "scores.", "inverse.", "whiten."),
        mistakes.mispaired,
        akin=("unsorted", "ascending", "not-leading"),
    ),
    Cause(
        "unsorted",
        "the eigenpairs are not sorted; np.linalg.eig returns them in no order. Use eigh and "
        "reverse its order, or sort with np.argsort before cutting to k.",
        SPECTRUM | check_ids("variance.", "scores.held_out", "inverse."),
        lambda trial, check: (
            mistakes.unsorted(trial, check)
            and not evidence.reversed_order(trial, check)
            and not mistakes.smallest_kept(trial, check)
            and not mistakes.skips_first(trial, check)
        ),
        akin=("ascending",),
    ),
    Cause(
        "general-eig",
        "eig takes no account of symmetry, so equal or null variances get complex or skew vectors. "
        "Use eigh, and reverse its order.",
        check_ids("output.dtype", "components.", "scores.", "whiten.", "inverse.", "model."),
        centring.even_uncentred(mistakes.general_eig),
    ),
    Cause(
        "complex-type",
        "the numbers are real, but of a complex type, as the general solver eig returns them. Use "
        "eigh, and reverse its order.",
        check_ids("output.dtype"),
        mistakes.complex_type,
        akin=("general-eig",),
        contained=True,
    ),
    Cause(
        "repeated-vector",
        "each eigenvector is found by its eigenvalue, so equal eigenvalues repeat one. Take the "
        "order that the sort returns, and index the vectors with it.",
        check_ids("components.", "scores.", "whiten.", "inverse.", "model."),
        mistakes.repeated_vector,
        akin=("lookup-by-eigenvalue",),
    ),
    Cause(
        "rows-for-columns",
        "rows of the eigenvector matrix are taken for the eigenvectors, which are its columns. "
        "Take vectors[:, order].",
        VALUES,
        centring.under_any_analysis(
            lambda trial, check: (
                mistakes.rows_for_columns(trial, check) and not evidence.swapped(trial, check)
            )
        ),
        akin=("transposed",),
    ),
    Cause(
        "rows-sorted",
        "the rows of the eigenvector matrix are sorted, which shuffles the entries of every "
        "vector. Sort its columns: vectors[:, order].",
        VALUES,
        centring.under_any_analysis(mistakes.rows_sorted),
    ),
    Cause(
        "zero-deviation",
        "a constant column is divided by its deviation of zero. Divide such a column by 1.",
        RAISING | VALUES,
        mistakes.zero_deviation,
        exclusive=True,
    ),
    Cause(
        "null-component",
        "a component of null or tiny variance is rounding noise, scaled up: X'u over a null "
        "singular value, or what deflation leaves. Keep only components above the rank, or make "
        "them orthonormal with QR.",
        check_ids("components.", "scores.", "whiten.", "inverse.", "model.", "variance.divisor"),
        centring.even_uncentred(mistakes.noise_as_component),
        akin=("general-eig",),
    ),
    Cause(
        "unclipped",
        "rounding leaves a null eigenvalue just below zero, where a root would be NaN. Clip the "
        "eigenvalues at zero.",
        check_ids("variance.nonnegative"),
        mistakes.unclipped,
    ),
    Cause(
        "unclipped-root",
        "rounding leaves a null eigenvalue just below zero, and its root is NaN. Clip the "
        "eigenvalues at zero.",
        check_ids("variance.nonnegative", "variance.values", "variance.order", "variance.singular"),
        mistakes.unclipped_root,
        akin=("unclipped",),
    ),
    Cause(
        "imaginary-root",
        "rounding leaves a null eigenvalue just below zero, and its root is imaginary. Clip the "
        "eigenvalues at zero, and divide by no null one.",
        check_ids("output.dtype"),
        mistakes.imaginary_root,
        akin=("unclipped", "general-eig"),
        contained=True,
    ),
    *projection.OF_PROJECTIONS,
    Cause(
        "covariance-of-rows",
        "np.cov takes each row for a variable, and gives an n x n matrix. Pass rowvar=False.",
        VALUES | {"output.shapes"},
        mistakes.covariance_of_rows,
    ),
    *counting.OF_COUNTS,
    Cause(
        "transposed",
        "the components are transposed; under scikit-learn's name components_ they are rows. "
        "Transpose them, or declare `vectors`.",
        VALUES | {"output.shapes"},
        evidence.swapped,
    ),
    Cause(
        "ascending",
        "the order is reversed, as eigh and eig return it. Sort by descending variance before "
        "cutting to k, or declare `order`.",
        VALUES,
        lambda trial, check: (
            evidence.reversed_order(trial, check) or mistakes.smallest_kept(trial, check)
        ),
    ),
    Cause(
        "skips-first",
        "the first component is left out, as by a slice that starts at 1. Start at the first.",
        VALUES,
        mistakes.skips_first,
        akin=("not-leading", "ascending", "unsorted"),
    ),
    Cause(
        "weights-ignored",
        "the weights have no effect here. Use them in the mean and in the covariance.",
        VALUES,
        evidence.unweighted,
    ),
    *OF_CONVENTIONS,
    Cause(
        "other-conventions",
        "it has scikit-learn's attribute names, but the other conventions that are listed above. "
        "Follow scikit-learn's, or declare your own with `pca-conformance init`.",
        VALUES | check_ids("output.shapes"),
        evidence.likely_conventions,
        akin=("transposed", "ascending", "standardised", *(each.id for each in OF_CONVENTIONS)),
    ),
    Cause(
        "unweighted-mean",
        "the rows are centred by their plain mean. Use np.average(X, axis=0, weights=w).",
        VALUES,
        evidence.unweighted_mean,
    ),
    Cause(
        "unseen-kernel-rows",
        "the kernel rows of unseen data are not centred as the training kernel was. Take off the "
        "training kernel's column means and each row's own mean, and add its grand mean.",
        check_ids("scores.kernel"),
        evidence.only_unseen_rows_are_wrong,
    ),
    *mislabelling.OF_MISLABELLING,
    Cause(
        "gram-vectors",
        "on wide data the eigenvectors u of the n x n Gram matrix are returned. The components are "
        "X'u, scaled to unit length.",
        check_ids("output.shapes"),
        mistakes.gram_vectors,
    ),
    *OF_FOLLOW_UPS,
    Cause(
        "ratio-of-kept",
        "the ratios are shares of the kept variance. Divide by the total before cutting to k.",
        check_ids("variance.ratio"),
        evidence.share_of_kept,
    ),
    Cause(
        "standardised",
        "the columns are scaled to unit variance. If that is meant, declare `standardize`.",
        VALUES,
        evidence.standardised,
    ),
    Cause(
        "no-centring",
        "the data is not centred. Subtract the column means before the decomposition.",
        VALUES,
        lambda trial, check: (
            check in SPECTRUM | {"mean.values"}
            and (evidence.uncentred_fit(trial, check) or centring.uncentred(trial, check))
        ),
        confirmed=lambda failures: len(failures) > 1,
        akin=("uncentred-scores",),
    ),
    Cause(
        "grand-mean",
        "one mean of all entries is subtracted. Subtract each variable's own: X.mean(axis=0).",
        VALUES,
        centring.by_grand_mean,
        confirmed=lambda failures: len(failures) > 2,
        akin=("wrong-mean", "uncentred-scores"),
    ),
    Cause(
        "centred-across",
        "each sample is centred by its own mean. Take the mean along the other axis, so that each "
        "variable is centred.",
        VALUES,
        centring.across_samples,
        confirmed=lambda failures: len(failures) > 2,
    ),
    Cause(
        "rounded",
        "the results are rounded to a few decimals. Round only what is printed.",
        VALUES,
        mistakes.rounded,
    ),
    Cause(
        "whitening-by-variance",
        "whitening divides by the variance. Divide by its square root.",
        check_ids("whiten.", "scores.", "inverse."),
        evidence.whitened_by_variance,
    ),
    Cause(
        "whitened-model",
        "whitening scales the components inside get_covariance and get_precision, so the "
        "variances enter twice. The model must not depend on `whiten`.",
        check_ids("model.covariance", "model.precision", "model.likelihood"),
        evidence.model_whitened,
    ),
    Cause(
        "float32-inside",
        "float64 data passes through float32. Keep the input's precision, or declare "
        '`precision = "float32"`.',
        VALUES,
        evidence.single_precision,
    ),
    Cause(
        "covariance-before-centring",
        "the covariance is formed before centring, so a large mean cancels its digits. "
        "Subtract the mean first.",
        SPECTRUM
        | check_ids("variance.", "whiten.", "scores.held_out", "inverse.", "paths.fit_transform"),
        evidence.cancellation,
        evidence.centred,
        # Cancellation sets in gradually, long before it has taken every digit.
        lambda failures: any(float(each["offset"]) < 1e7 for each in failures),
    ),
    Cause(
        "integer-arithmetic",
        "integer input is summed, squared or centred in its own type. Convert it to float first.",
        VALUES | RAISING | {"output.dtype"},
        lambda trial, check: (
            mistakes.is_integer(trial, check) and not mistakes.raises("Cannot cast")(trial, check)
        ),
        mistakes.as_floats,
    ),
    Cause(
        "absolute-epsilon",
        "an absolute epsilon or tolerance is compared with, or added to, a quantity in the "
        "data's units. Make it relative to the largest variance.",
        VALUES | RAISING | {"output.present"},
        evidence.may_meet_an_epsilon,
        evidence.rescaled,
        # Other units also change the rounding, which can mend one or two failures by chance.
        confirmed=lambda failures: len(failures) > 2,
    ),
    Cause(
        "whitened-components",
        "the components are divided by their deviations, which makes them a whitening matrix. "
        "Keep them of unit length, and scale the scores.",
        check_ids("components.", "scores.", "inverse.", "whiten.", "model.", "variance.divisor"),
        mistakes.whitened_components,
    ),
    Cause(
        "null-in-t-squared",
        "T-squared is also summed over null components, whose scores and variances are rounding "
        "noise. Sum only up to the rank.",
        check_ids("rows.t_squared"),
        lambda trial, check: trial.rank < trial.k,
        exclusive=True,
        last_resort=True,
    ),
    Cause(
        "one-factor",
        "all are off by one factor, as from a wrong divisor, or from dividing the data by one "
        "overall deviation. Scale nothing but the sums of squares, by 1 / (n - 1).",
        check_ids("variance.", "scores.", "whiten.", "model.", "inverse."),
        mislabelling.off_by_one_factor,
        confirmed=lambda failures: len(failures) > 2,
        last_resort=True,
    ),
    Cause(
        "unconverged",
        "a randomised or iterative solver stops before it has converged. Iterate until the "
        "residual is at rounding level, or declare `accuracy`.",
        SPECTRUM | check_ids("variance.", "components.", "paths.fit_transform", "inverse."),
        iteration.unconverged,
        confirmed=lambda failures: len(failures) > 1,
        # Where variances tie or vanish, an iteration with deflation leaves their signatures.
        akin=("general-eig", "null-component", "not-leading"),
    ),
    Cause(
        "not-leading",
        "the components are true eigenvectors, but not the leading ones. Sort them by descending "
        "eigenvalue before cutting to k; an iteration needs a random start.",
        SPECTRUM | check_ids("variance.", "scores.held_out", "inverse."),
        mistakes.other_eigenvectors,
        akin=("unsorted", "ascending"),
        last_resort=True,
    ),
    Cause(
        "not-normalised",
        "the components point the right way, but are not of unit length. Divide each by its norm.",
        check_ids("components.", "scores.", "inverse.", "whiten.", "model.", "variance.divisor"),
        mistakes.not_normalised,
        last_resort=True,
    ),
    Cause(
        "shifted-scores",
        "something other than the variables' means is subtracted before projecting. Subtract "
        "X.mean(axis=0) of the training rows, once.",
        check_ids("scores.", "inverse.", "variance.divisor", "paths.fit_transform"),
        projection.shifted,
        akin=("uncentred-scores", "own-mean", "grand-mean"),
        last_resort=True,
    ),
    Cause(
        "not-a-number",
        "the answer holds NaN or infinity, from a division by zero, the root of a negative number "
        "or a solver that broke down. Guard that step.",
        VALUES,
        mistakes.not_a_number,
        last_resort=True,
    ),
]
_LAST_RESORTS_LAST = sorted(CAUSES, key=lambda cause: cause.last_resort)


def fitting_causes(trial: Trial, symptoms: list[str]) -> frozenset[str]:
    found: list[Cause] = []
    with np.errstate(all="ignore"):
        for cause in _LAST_RESORTS_LAST:
            first = next((id for id in symptoms if id in cause.symptoms), None)
            # Of the causes that fit an error, the grouping takes the surest.
            yields = cause.last_resort and first not in RAISING
            is_explained = yields and any(
                first in each.symptoms
                for each in found
                if not (each.last_resort or each.workaround)
            )
            if first and not is_explained and _fits(cause, trial, first):
                found.append(cause)
    return frozenset(each.id for each in found)


def _fits(cause: Cause, trial: Trial, check: str) -> bool:
    """An answer may be too broken to compute a signature of. That must not cost the verdict."""
    try:
        return cause.fits(trial, check)
    except (ValueError, IndexError):
        return False
