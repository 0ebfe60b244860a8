"""The usual causes of an exception, known by its message and by the input that brings it on."""

from pca_conformance.core.facts import facts_of
from pca_conformance.diagnosis import evidence, mistakes
from pca_conformance.diagnosis.cause import RAISING, Cause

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
        "this path uses a name that does not exist, by a typo or because a newer Python or library "
        "has dropped it. Mend the line that the error names.",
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
        "single-column",
        "with one column, a matrix on the way becomes a vector or a scalar, or its variance is "
        "taken across that column. Keep it two-dimensional, or treat this case by itself.",
        RAISING,
        mistakes.raises("", lambda trial: trial.problem.X.shape[1] == 1),
        exclusive=True,
        last_resort=True,
    ),
    Cause(
        "single-component",
        "with one component, a matrix on the way becomes a vector or a scalar, or a second "
        "component is taken for granted. Keep it two-dimensional, or treat this case by itself.",
        RAISING,
        mistakes.raises("", lambda trial: facts_of(trial.problem, trial.truth)["k"] == 1),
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
