"""Other code paths to the same fit. The second run must also pass every other check."""

from dataclasses import replace

import numpy as np

from pca_cases.recipes import Recipe
from pca_conformance.checks.scores import same_held_scores
from pca_conformance.core.check import Example, FollowUp, paired
from pca_conformance.core.measure import Measure, worse
from pca_conformance.core.problem import Problem
from pca_conformance.core.relations import PLAIN, agreement
from pca_conformance.core.trial import Trial


def by_route(route: str, problem: Problem) -> Problem:
    """fit_transform starts from a fresh model, so only another container can affect it."""
    unaffected = () if route in ("sparse", "dataframe", "other_container") else ("fit_transform",)
    calls = tuple(group for group in problem.calls if group not in unaffected)
    return replace(problem, route=route, calls=calls)


@paired(
    "paths.sparse",
    FollowUp(
        lambda problem: by_route("sparse", problem),
        ("few",),
        (("families", ("mostly_zero", "binary", "mostly_zero")), ("offsets", (0.0,))),
        refusable=lambda second: second.scenario in ("coo", "csr_array"),
        scenarios=("csr", "csc", "coo", "csr_array"),
        examples=(
            Example(Recipe(7, 7, "mostly_zero"), "csc", 2, seed=1),
            Example(Recipe(11, 4, "mirrored"), "csr", 2),
            Example(Recipe(12, 4, "mostly_zero", dtype="uint8"), "csr", 2),
        ),
    ),
    causes="Sparse data is not centred, or its mean is taken over the stored entries only.",
    feature="sparse",
)
def sparse(first: Trial, second: Trial) -> Measure | None:
    """A SciPy sparse matrix gives the same PCA as the dense array.

    Fewer than min(n, p) components are kept, as sparse solvers require. CSR and CSC matrices must
    be taken; a COO matrix with repeated coordinates and a CSR array may be refused.
    """
    return agreement(first, second)


def _as_frame(problem: Problem) -> Problem:
    """A first column of whole numbers gets an integer dtype there."""
    if problem.scenario == "mixed dtypes":
        problem = replace(problem, X=np.c_[(10 * problem.X[:, 0]).round(), problem.X[:, 1:]])
    return by_route("dataframe", problem)


@paired(
    "paths.dataframe",
    FollowUp(
        _as_frame,
        scenarios=("one dtype",),
        examples=(Example(Recipe(12, 3, offset=1.0), "mixed dtypes", seed=1000),),
    ),
    causes="Columns or rows sorted by label, or pandas' defaults for ddof and alignment.",
    feature="dataframe",
)
def dataframe(first: Trial, second: Trial) -> Measure | None:
    """A pandas DataFrame gives the same PCA as its array.

    Neither its column labels nor its index are in sorted order, and its dtypes may be mixed.
    """
    return None if first.problem.scenario == "mixed dtypes" else agreement(first, second)


def _in_another_type(problem: Problem) -> Problem:
    if problem.scenario == "booleans":
        return replace(problem, X=problem.X.mean(axis=0) < problem.X)
    return by_route("other_container", problem)


@paired(
    "paths.other_types",
    FollowUp(
        _in_another_type,
        ("few", "all"),
        (*PLAIN, ("families", ("rotated",)), ("offsets", (1.0,))),
        refusable=lambda _: True,
        scenarios=("lists", "big-endian", "booleans", "big-endian", "lists", "booleans"),
    ),
    causes="A dispatch on the dtype that knows only the usual ones, or arithmetic done in bool.",
    feature="other_container",
)
def other_types(first: Trial, second: Trial) -> Measure | None:
    """Nested lists, big-endian arrays and booleans give the right PCA, or are refused.

    The booleans tell which entries lie above their column's mean.
    """
    return None if second.problem.X.dtype == bool else agreement(first, second)


@paired(
    "paths.pickle",
    FollowUp(lambda problem: by_route("pickle", problem)),
    causes="__getstate__ or __reduce__ drops or rounds part of the model.",
    feature="pickle",
)
def pickle(first: Trial, second: Trial) -> Measure | None:
    """A saved and reloaded model is the same model, signs included.

    Its scores of unseen rows equal the original's to 2 dh.
    """
    if not {"earlier_scores", "held_scores"} <= second.answer.keys():
        return agreement(first, second)
    reloaded = same_held_scores(second, "earlier_scores", "scores before pickling")
    return worse(agreement(first, second), reloaded)


@paired(
    "paths.fewer_outputs",
    FollowUp(
        lambda problem: by_route("fewer_outputs", problem),
        ("few", "all"),
        (*PLAIN, ("shapes", ("tall", "very_tall")), ("families", ("rotated",))),
        weight=2,
        scenarios=("1 output", "2 outputs", "3 outputs"),
        optional=True,
        exempt=("output.present", "choice.count"),
    ),
    causes="A line outside `if nargout > 1` uses what is computed inside it.",
    feature="fewer_outputs",
)
def fewer_outputs(first: Trial, second: Trial) -> Measure | None:
    """A MATLAB-style function gives the same PCA when it is asked for fewer outputs.

    It is asked for one, two and three. The run must pass every other check.
    """
    return agreement(first, second)
