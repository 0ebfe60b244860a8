"""The facts about a problem to which a fault, a known deviation or a limit can be confined."""

import math
from functools import cache
from itertools import pairwise

import numpy as np

from pca_conformance.core.declarations import OPTIONS
from pca_conformance.core.problem import Array, Problem
from pca_conformance.core.truth import Truth
from pca_conformance.worker.arrays import DTYPE_NAMES, DTYPES
from pca_conformance.worker.routes import ROUTES

Facts = dict[str, float | bool | str]

# docs/configuration.md says what each means.
NUMBERS = ("n", "p", "size", "aspect", "k", "density", "offset", "scale", "smallest", "condition")
_FLAGS = (
    *("truncated", "deficient", "beyond_rank"),
    *("tied", "tied_at_cut", "constant_column", "integer", "missing"),
)
_WORDS = {
    "dtype": [*DTYPES],
    "layout": ["C", "F", "strided", "readonly"],
    "choice": ["all", "count", "fraction", "mle"],
    "route": [*ROUTES],
}


@cache
def flags() -> tuple[str, ...]:
    """The facts that hold or do not. An option is one, which holds where it is given."""
    return (*_switches(), *_FLAGS)


@cache
def words() -> dict[str, list[str]]:
    """The facts that are one of a few words. So is an option whose default is a word."""
    named = {name: each for name, each in OPTIONS.items() if isinstance(each.default, str)}
    return _WORDS | {name: [each.default, *each.values] for name, each in named.items()}


@cache
def _switches() -> tuple[str, ...]:
    return tuple(name for name, option in OPTIONS.items() if not option.feature_of)


def facts_of(problem: Problem, truth: Truth, default_count: str = "all") -> Facts:
    X, (n, p) = problem.X, problem.X.shape
    largest = truth.largest or 1.0
    # Plain floats: these lists are short, and NumPy's overhead would dominate.
    relative = (truth.variances[: min(truth.greatest_rank, p)] / largest).tolist()
    floor = (1e-5 if X.dtype == np.float32 else 1e-13) ** 2
    nonnull = [value for value in relative if value > floor] or [1.0]
    k = _expected_count(problem, truth)
    k -= problem.choice == "all" and default_count == "all-but-one"
    given = {name for name, value in problem.options.items() if value != OPTIONS[name].default}
    return {
        "n": n,
        "p": p,
        "size": max(n, p),
        "aspect": n / p,
        "k": k,
        "density": _density(X[:1000]),
        "offset": truth.distance / math.sqrt(largest),
        "scale": truth.spread,
        "smallest": math.sqrt(nonnull[: max(k, 1)][-1] * largest),
        "condition": max(relative[-1], 1e-32) ** -0.5,
        **{name: name in given for name in _switches()},
        "truncated": k < truth.most,
        "beyond_rank": k > len(nonnull),
        "deficient": len(nonnull) < len(relative),
        "tied": any(a - b < 1e-6 < b for a, b in pairwise(nonnull)),
        "tied_at_cut": 0 < k < len(nonnull) and nonnull[k - 1] - nonnull[k] < 1e-6,
        "constant_column": truth.has_constant_column,
        "integer": X.dtype.kind != "f",
        "missing": "missing" in truth.variants,
        # Booleans and big-endian numbers are worked on as float64.
        "dtype": DTYPE_NAMES.get(X.dtype, "float64"),
        "layout": layout_of(X),
        "choice": problem.choice,
        "route": problem.route,
        **{
            name: problem.options.get(name, OPTIONS[name].default)
            for name in words()
            if name in OPTIONS
        },
    }


def layout_of(X: Array) -> str:
    if X.flags.c_contiguous:
        return "C" if X.flags.writeable else "readonly"
    return "F" if X.flags.f_contiguous else "strided"


def _density(rows: Array) -> float:
    """The share of non-zero entries in the fullest row, which is usually the first."""
    p = int(rows.shape[1])
    return 1.0 if np.count_nonzero(rows[0]) == p else int((rows != 0).sum(axis=1).max()) / p


def _expected_count(problem: Problem, truth: Truth) -> int:
    asked = problem.n_components
    if isinstance(asked, float):
        return min(int((truth.variances.cumsum() < asked * truth.total).sum()) + 1, truth.most)
    if asked == "mle":
        return max(truth.p - 1, 1)  # At most; which one is for its check to say.
    return truth.most if asked is None else int(asked)
