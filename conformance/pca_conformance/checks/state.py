"""What else happened must not matter. A second run must also pass every other check."""

from dataclasses import replace
from functools import partial

import numpy as np

from pca_cases.recipes import Recipe
from pca_conformance.checks.paths import by_route
from pca_conformance.core.check import Example, FollowUp, check, paired
from pca_conformance.core.measure import HOLDS, Measure, violated
from pca_conformance.core.problem import Problem
from pca_conformance.core.relations import PLAIN, agreement
from pca_conformance.core.trial import Trial

_EASY = (
    *PLAIN,
    ("shapes", ("tall", "very_tall")),
    ("families", ("rotated",)),
    ("spectra", ("separated",)),
)


@check(
    "state.results_stable",
    causes="An output buffer is reused, or a fitted attribute is updated in place.",
    feature="edited",
    numerical=False,
)
def results_stable(trial: Trial) -> Measure | None:
    """Later calls do not alter a result that was already handed out.

    Each result is compared at the end with a copy taken when it was returned.
    """
    if trial.observation.error:
        return None
    altered = trial.observation.altered_results
    return violated(f"a later call altered {', '.join(altered)}") if altered else HOLDS


@paired(
    "state.refit",
    FollowUp(
        partial(by_route, "refit"),
        ("fraction", "all", "few"),
        _EASY,
        weight=2,
        scenarios=("same array", "other shape", "after a batch", "other shape"),
        examples=(Example(Recipe(40, 8, spectrum="spiked"), "same array", "mle"),),
    ),
    causes="A cache or a running sum outlives the fit, or fit overwrites n_components.",
    feature="refit",
)
def refit(first: Trial, second: Trial) -> Measure | None:
    """Fitting a model that was fitted before equals a fresh fit.

    The earlier data has other dimensions, lay in the very same array, or went to partial_fit.
    """
    return agreement(first, second)


@paired(
    "state.set_params",
    FollowUp(partial(by_route, "set_params"), ingredients=_EASY),
    causes="An option is read once, in the constructor.",
    feature="set_params",
)
def set_params(first: Trial, second: Trial) -> Measure | None:
    """Options changed by set_params take effect at the next fit.

    The model is first fitted with one component and no whitening.
    """
    return agreement(first, second)


@paired(
    "state.isolated",
    FollowUp(
        partial(by_route, "interleaved"),
        ingredients=_EASY,
        scenarios=("float64 rows", "float32 rows"),
    ),
    causes="State kept on the class, or transform updating the model.",
    feature="interleaved",
)
def isolated(first: Trial, second: Trial) -> Measure | None:
    """Neither using a model nor fitting another one changes it.

    The model is read after both have been used on other data.
    """
    return agreement(first, second)


@paired(
    "state.edits",
    FollowUp(partial(by_route, "edited"), ingredients=_EASY, scenarios=("overwritten", "reused")),
    causes="The model keeps a reference to its input, or hands out its own arrays.",
    feature="edited",
)
def edits(first: Trial, second: Trial) -> Measure | None:
    """Editing the training array or a returned array does not change the model.

    The model is read after those have been overwritten, and transforms the edited array anew.
    """
    return agreement(first, second)


def _one_entry_changed(problem: Problem) -> Problem:
    X = problem.X.copy()
    X[len(X) // 2, X.shape[1] // 2] += 1
    return replace(problem, X=X)


@paired(
    "state.similar_data",
    FollowUp(_one_entry_changed, ingredients=_EASY),
    causes="Results are cached under a key that covers only part of the data.",
)
def similar_data(first: Trial, second: Trial) -> None:
    """Data that differs in one entry from that of the fit before gets its own PCA.

    The entry lies in the middle of the matrix. The run must pass every other check.
    """


@paired(
    "state.random",
    FollowUp(
        lambda problem: replace(by_route("random_state", problem), seed=problem.seed + 1),
        ("count", "all"),
        _EASY,
    ),
    causes="np.random or random is used where a private, seeded generator belongs.",
    feature="random_state",
)
def random(first: Trial, second: Trial) -> Measure | None:
    """The result does not depend on the global random generators, and they are not reseeded.

    Two runs start from different global seeds. If a run draws from them, even the signs agree.
    """
    one, other = first.observation.draws, second.observation.draws
    if not one or not other:
        return None
    if any(a == b for a, b in zip(one, other, strict=False)):
        return violated("the global random generator is reseeded")
    if other[:2] != other[2:] and first.k == second.k and not first.conventions.accuracy:
        for output, axis in (("components", 1), ("scores", 0)):
            offered = output in first.answer and output in second.answer
            if offered and (np.sum(first[output] * second[output], axis) < 0).any():
                return violated(f"the signs of the {output} follow the global random seed")
    return agreement(first, second)
