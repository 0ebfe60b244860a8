"""Kernel PCA: the plain PCA of any rows whose inner products are the kernel matrix."""

import math
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from pca_conformance.core.check import check
from pca_conformance.core.declarations import Convention, Option, Output, Variant, declare
from pca_conformance.core.measure import Measure, column_norms, entries, worse, worst_of
from pca_conformance.core.problem import Array, Problem
from pca_conformance.core.trial import Trial
from pca_conformance.core.truth import Analysed
from pca_reference import definition, variants

_MOST_ROWS = 1100


class _Kernel(NamedTuple):
    name: str
    gamma: float = 0.0
    """In units that suit the data."""
    degree: int | None = None
    coef0: float | None = None


# Counterexamples hold these names, so an entry never changes.
_KERNELS = {
    "rbf": _Kernel("rbf", 0.75),
    "narrow-rbf": _Kernel("rbf", 6.0),
    "quadratic": _Kernel("poly", 0.75, 2, 0.5),
    "cubic": _Kernel("poly", 1.5, 3, 0.0),
    "precomputed": _Kernel("precomputed", 1.5),
}


def _fitted_to(X: Array, name: str) -> _Kernel:
    """gamma is relative to the squared length of a row: centred, unless for a polynomial."""
    kernel = _KERNELS.get(name, _Kernel("linear"))
    rows = X if kernel.name == "poly" else X - X.mean(axis=0)
    size = float((rows**2).sum()) / len(X) or 1.0
    return kernel._replace(gamma=kernel.gamma * 2.0 ** -round(math.log2(size)))


def _matrix(kernel: _Kernel, rows: Array, X: Array) -> Array:
    """The linear kernel is taken about the mean, which centring would remove anyway."""
    if kernel.name == "linear":
        mean, Y = definition.centre(X)
        products: Array = (rows - mean) @ Y.T
        return products
    if kernel.name == "poly":
        return variants.polynomial_kernel(
            rows, X, kernel.gamma, kernel.degree or 1, kernel.coef0 or 0
        )
    return variants.rbf_kernel(rows, X, kernel.gamma)


def _centred(kernel: _Kernel, rows: Array, X: Array) -> Array:
    cross = _matrix(kernel, rows, X)
    if kernel.name == "linear":
        return cross
    return variants.centred_kernel(cross, cross if rows is X else _matrix(kernel, X, X))


def _product_size(kernel: _Kernel, *rows: Array) -> float:
    """An entry of the kernel matrix, formed from inner products, is off by a rounding of this."""
    square = max(float(column_norms(each.T).max()) for each in rows) ** 2
    if kernel.name == "poly":
        degree = kernel.degree or 1
        return float(degree * (kernel.gamma * square + (kernel.coef0 or 0)) ** degree)
    return {"linear": square, "rbf": 1 + 4 * kernel.gamma * square}.get(kernel.name, 1.0)


def _in_feature_space(data: Analysed, name: str, problem: Problem) -> Analysed:
    """If the centred kernel matrix is U diag(e) U', the rows U sqrt(e) are their own scores."""
    X, n, kernel = data.X, len(data.X), _fitted_to(data.X, name)
    if n > _MOST_ROWS:
        return replace(data, left_open=True)
    if kernel.name == "linear":
        mean, Y = definition.centre(X)
        U, singular, _ = np.linalg.svd(Y, full_matrices=False)
        distance = float(np.linalg.norm(mean))
    else:
        K = _matrix(kernel, X, X)
        values, vectors = np.linalg.eigh(variants.centred_kernel(K, K))
        U, singular = vectors[:, ::-1], np.sqrt(np.maximum(values[::-1], 0))
        distance = math.sqrt(abs(K.mean()))
    rank = min(n - 1, len(singular))
    U, singular = U[:, :rank], singular[:rank]
    # The last axis is null, and so can hold the distance of the mean from zero.
    centre = np.r_[np.zeros(n - 1), distance]

    def placed(scores: Array) -> Array:
        padded: Array = np.pad(scores, ((0, 0), (0, n - rank))) + centre
        return padded

    def unseen(rows: Array) -> Array:
        clear = singular > 1e-6 * singular[0]
        return placed(_centred(kernel, rows, X) @ U / np.where(clear, singular, np.inf))

    variances = np.pad(singular**2 / (n - 1), (0, n - rank))
    return Analysed(
        placed(U * singular),
        unseen,
        product_size=_product_size(kernel, X),
        solved=definition.Decomposition(centre, variances, np.eye(n)),
    )


def _request(name: str, problem: Problem) -> dict[str, Any]:
    X, H = (np.asarray(rows, np.float64) for rows in (problem.X, problem.held_out))
    kernel = _fitted_to(X, name)
    if kernel.name != "precomputed":
        return {"kernel": kernel.name} | {key: getattr(kernel, key) for key in kernel._fields[1:]}
    dtype = np.float32 if problem.X.dtype == np.float32 else np.float64
    K, unseen = (_matrix(kernel, rows, X).astype(dtype) for rows in (X, H))
    return {"kernel": kernel.name, "X": K, "held_out": unseen}


declare(
    Variant(
        "kernel",
        lambda problem, conventions: (
            problem.options.get("kernel", "linear") if conventions.decomposes == "kernel" else None
        ),
        _in_feature_space,
        # `scores.kernel` stands for the first two. A component has no loadings to give it a sign.
        frozenset({"scores.held_out", "paths.one_row", "signs.rule", "choice.mle"}),
        step=60,
    )
)
declare(
    Convention(
        "decomposes",
        ("covariance", "kernel"),
        "`kernel` for kernel PCA. A target with the option `kernel` need not declare it.",
        enables={"kernel": ("kernel",)},
    )
)
declare(
    Option(
        "kernel",
        '`"linear"`, `"poly"`, `"rbf"` or `"precomputed"`, with `gamma`, `degree` and `coef0`',
        Literal[("linear", *_KERNELS)],
        "linear",
        {"rbf": "rbf", "poly": "quadratic", "precomputed": "precomputed"},
        values=tuple(_KERNELS),
        feature_of=lambda name: _KERNELS[name].name if name in _KERNELS else None,
        expand=_request,
        fields={"kernel": str, "gamma": float | None, "degree": int | None, "coef0": float | None},
        table={
            "conventions": {"decomposes": "kernel", "null_components": "dropped"},
            # They lie in the data's space, where kernel PCA has no exact answer.
            "without": [
                *("components", "loadings", "mean"),
                *("reconstruction", "held_reconstruction", "row_reconstruction"),
            ],
            "limits": [
                {
                    "when": f"n > {_MOST_ROWS}",
                    "reason": "The cost of kernel PCA grows with the cube of the rows.",
                }
            ],
        },
    )
)
declare(
    Output(
        "kernel_vectors",
        ("n", "k"),
        "The unit eigenvectors of the centred kernel matrix",
        ("kernel_vectors",),
    )
)


@check(
    "components.kernel",
    "kernel_vectors",
    causes="The kernel matrix is not centred, or the vectors are scaled or in another order.",
)
def _eigenvectors(trial: Trial) -> Measure | None:
    """The vectors are orthonormal eigenvectors of the centred kernel matrix K.

    max |U'U - I| <= dv and |K u_i / (n - 1) - l_i u_i| <= dl, over the components that are not null
    """
    truth, U = trial.truth, trial["kernel_vectors"][:, : trial.nonnull]
    got = truth.centred @ (truth.centred.T @ U) / (truth.n - 1)
    expected = U * trial.variances[: trial.nonnull]
    errors = column_norms(got - expected)
    return worse(
        entries("products of the vectors", U.T @ U, np.eye(U.shape[1]), trial.bounds.dv, 1.0),
        worst_of("K u / (n - 1)", got, expected, errors, trial.bounds.residual, truth.largest),
    )


def _unseen_scores(trial: Trial, cross: Array) -> Array:
    """k_h t_i / ((n - 1) l_i), for centred kernel rows k_h and the training scores t_i."""
    variances = trial.claimed_variances[: trial.judged]
    scores: Array = cross @ trial.unwhitened("scores") / ((trial.truth.n - 1) * variances)
    return scores


@check(
    "scores.kernel",
    "held_scores",
    "scores",
    causes="The kernel rows of unseen data are not centred, or are centred by their own means.",
    feature="kernel",
)
def _unseen_rows(trial: Trial) -> Measure | None:
    """Unseen rows are centred by the training kernel, and projected as the training rows are.

    |transform(h)_i - k_h t_i / ((n - 1) l_i)| <= (e + |k_h| dc / (sqrt(n) l_i)) / s_i, with the
    centred kernel row k_h, the training scores t_i, and the rounding e of an entry of the kernel
    """
    if not trial.judged or trial.conventions.standardize != "no":
        return None
    X, H = (np.asarray(rows, np.float64) for rows in (trial.problem.X, trial.problem.held_out))
    kernel, bounds = _fitted_to(X, trial.problem.options.get("kernel", "linear")), trial.bounds
    cross, variances = _centred(kernel, H, X), trial.variances[: trial.judged]
    reach = float(column_norms(cross.T).max()) / math.sqrt(len(X))
    entry = bounds.rounding * _product_size(kernel, X, H)
    bound = (entry + reach * bounds.covariance / variances) / np.sqrt(variances)
    expected = _unseen_scores(trial, cross)
    size = max(float(np.abs(expected).max()), trial.truth.spread)
    found = [
        entries(subject, got, expected[: len(got)], bound, size)
        for name, subject in (
            ("held_scores", "scores of unseen rows"),
            ("row_scores", "scores of one row"),
        )
        if name in trial.answer
        for got in [trial.unwhitened(name)]
    ]
    return worse(*found)
