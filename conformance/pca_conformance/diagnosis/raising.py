"""The usual causes of an exception, known by its message and by the input that brings it on."""

from collections.abc import Callable

from pca_conformance.core.conditions import holds
from pca_conformance.core.facts import facts_of
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis import evidence, mistakes
from pca_conformance.diagnosis.cause import RAISING, Cause

# Elsewhere float64 may help only because it has more digits or a wider range.
_PLAIN_NUMBERS = "offset <= 10 and condition < 100 and scale > 0.01 and scale < 1e4"
_OF_A_SHAPE = (
    "shape|index|dimension|size|bound|nonconformant|align|broadcast|length|must be between"
)


def _raises_where(has_shape: Callable[[Trial], bool], message: str = "") -> evidence.Evidence:
    """An error of a plain fit. Another route has too few problems for their shape to tell."""
    return mistakes.raises(message, lambda trial: trial.problem.route == "fit" and has_shape(trial))


OF_EXCEPTIONS = [
    Cause(
        "quadratic-memory",
        "memory grows with the square of the rows. Pass full_matrices=False to svd ('econ' in "
        "MATLAB), and form no n x n matrix of tall data.",
        RAISING,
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
        RAISING,
        mistakes.raises(
            "0-dimensional|0-d array|expected (square|2D)|two-dimensional",
            lambda trial: trial.truth.p == 1,
        ),
    ),
    Cause(
        "integers-in-place",
        "integers are centred in place (X -= mean). Write X = X - mean, which makes floats.",
        RAISING,
        mistakes.raises(
            "Cannot cast ufunc",
            lambda trial: "i" in trial.problem.X.dtype.name + trial.problem.held_out.dtype.name,
        ),
    ),
    Cause(
        "in-place",
        "the caller's array is centred or scaled in place (X -= mean). Write X = X - mean.",
        RAISING | {"input.unchanged"},
        lambda trial, check: (
            check == "input.unchanged"
            or mistakes.raises("(output array|destination) is read-only")(trial, check)
        ),
    ),
    Cause(
        "sorted-pairs",
        "(eigenvalue, vector) pairs are sorted, so equal eigenvalues compare the vectors. Sort "
        "with np.argsort of the eigenvalues.",
        RAISING,
        mistakes.raises(
            "truth value of an array",
            lambda trial: trial.rank < trial.truth.p or evidence.has_tie(trial),
        ),
        exclusive=True,
    ),
    Cause(
        "lookup-by-eigenvalue",
        "each eigenvector is looked up by its eigenvalue, which finds several where those are "
        "equal. Take the order that the sort returns, and index the vectors with it.",
        RAISING,
        mistakes.raises(
            "=: nonconformant arguments|dimension mismatch|could not broadcast input array",
            lambda trial: trial.rank < trial.truth.p - 1 or evidence.has_tie(trial),
        ),
        exclusive=True,
    ),
    Cause(
        "gives-up",
        "the iteration gives up where two variances are close, since it then converges slowly. "
        "Allow more steps, or use a direct solver.",
        RAISING,
        mistakes.raises(r"^(?!.*LinAlgError).*converge"),
        akin=("unconverged",),
    ),
    Cause(
        "unknown-name",
        "this path uses a name that does not exist: a typo, one that only another branch sets, or "
        "one that a newer library has dropped. Mend the line that the error names.",
        RAISING,
        mistakes.raises(r"NameError|UnboundLocalError|ImportError|has no attribute|' undefined"),
        # Otherwise the name exists, but not on what an odd input or an earlier call has made.
        confirmed=lambda failures: any(
            each["p"] != 1 and each["route"] != "refit" for each in failures
        ),
    ),
    Cause(
        "precision-at-tie",
        "the model is inverted with 1 / (variance - noise), which is infinite where the two are "
        "equal. Invert the covariance itself there.",
        RAISING,
        mistakes.precision_at_tie,
    ),
    Cause(
        "partial-solver",
        "svds, eigsh and eigs cannot give all components. Use svd or eigh there, or declare a "
        "limit `not truncated`.",
        RAISING,
        mistakes.raises(r"0 < k < |k must be (less|between)|k >= N|must be strictly less than min"),
    ),
    Cause(
        "overflow",
        "the squares of large entries overflow, as they soon do in float32. Work in float64, or "
        "scale the data first.",
        RAISING,
        mistakes.raises("infs? or NaN|NaN or inf", lambda trial: trial.truth.spread > 1e13),
        exclusive=True,
    ),
    Cause(
        "singular-matrix",
        "a matrix is inverted that is singular where a variance is null. Leave the null "
        "components out first, or use a pseudo-inverse.",
        RAISING,
        mistakes.raises("singular matrix"),
    ),
    Cause(
        "doubles-only",
        "data of another type reaches a step that takes only float64. Convert it first.",
        RAISING | {"output.present"},
        lambda trial, check: (
            trial.problem.X.dtype == "float32"
            or (check == "output.present" and trial.problem.X.dtype != "float64")
        ),
        mistakes.as_floats,
        confirmed=lambda failures: any(holds(_PLAIN_NUMBERS, each) for each in failures),
        exclusive=True,
    ),
    Cause(
        "tall-only",
        "more samples than variables are taken for granted, as by MATLAB's length(X) or a count of "
        "p components. Take each size from its own axis, and keep at most min(n, p) components.",
        RAISING,
        _raises_where(lambda trial: trial.truth.n <= trial.truth.p, _OF_A_SHAPE),
        confirmed=lambda failures: any(float(each["n"]) > 2 for each in failures),
        exclusive=True,
        last_resort=True,
    ),
    Cause(
        "refused",
        "a raise, assert or exit turns this input down on purpose, though it has a PCA. Allow it, "
        "or declare it under `limits`.",
        RAISING,
        lambda trial, check: "fit" in trial.observation.refusals,
        last_resort=True,
    ),
    Cause(
        "never-ends",
        "a loop does not end here, as when it waits for a change that is NaN to become small. "
        "Limit its steps.",
        RAISING,
        lambda trial, check: trial.observation.fatal == "hung" and trial.truth.X.size < 1000,
        last_resort=True,
    ),
    Cause(
        "huge-array",
        "an array is built that is far larger than the data and its covariance, as when a matrix "
        "is broadcast or used as an index. Check the shapes in the line that the error names.",
        RAISING,
        mistakes.raises(
            r"Unable to allocate .* shape \(\d+, \d+, \d+", lambda trial: trial.truth.X.size < 1e6
        ),
    ),
    Cause(
        "array-as-truth",
        "an array is tested for truth, as by `if x:` or `x == None`. Write `x is None`, or use "
        "any() or all().",
        RAISING,
        mistakes.raises("truth value of an array"),
        last_resort=True,
    ),
    Cause(
        "single-column",
        "with one column, a matrix on the way becomes a vector or a scalar, or its variance is "
        "taken across that column. Keep it two-dimensional, or treat this case by itself.",
        RAISING,
        _raises_where(lambda trial: trial.problem.X.shape[1] == 1),
        exclusive=True,
        last_resort=True,
    ),
    Cause(
        "single-component",
        "with one component, a matrix on the way becomes a vector or a scalar, or a second "
        "component is taken for granted. Keep it two-dimensional, or treat this case by itself.",
        RAISING,
        _raises_where(lambda trial: facts_of(trial.problem, trial.truth)["k"] == 1),
        confirmed=lambda failures: any(each["p"] != 1 for each in failures),
        exclusive=True,
        last_resort=True,
    ),
    Cause(
        "fixed-index",
        "the code indexes a column or component that is not there on this input. Take the bound "
        "from the shape of the result.",
        RAISING,
        mistakes.raises(r"IndexError: index \d+ is out of|out of bound"),
        last_resort=True,
    ),
]
