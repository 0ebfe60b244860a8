"""Learn a target's conventions from what it does on easy matrices, and say how it was read."""

from collections.abc import Callable
from typing import Any

from pca_cases.recipes import Recipe
from pca_conformance.core.canonical import changed, changes_between
from pca_conformance.core.declarations import Convention, Conventions
from pca_conformance.core.problem import Problem, unseen_rows
from pca_conformance.core.trial import Trial
from pca_conformance.features import CONVENTIONS
from pca_conformance.run.inference import best_reading, is_nearly_right, unexplained
from pca_conformance.run.probe import EASY, EASY_COUNT
from pca_conformance.targets.settings import TargetSettings

_X = Recipe(23, 4, offset=1.0, scale=3.0, seed=1).build()
_OTHER = Problem(_X, unseen_rows(_X), origin=EASY.origin)
# A target that keeps a fixed share of the variance keeps most components of the first, and few
# of the second. None is so small that a tolerance for null variances would drop it.
_EVEN = Recipe(40, 12, spectrum="slow", offset=1.0, seed=2).build()
_FLAT, _STEEP = (
    Problem(X, unseen_rows(X), origin=EASY.origin) for X in (_EVEN, _EVEN.cumsum(axis=1))
)
_CUTTING_FRACTION = 0.85
_LAYOUTS: tuple[dict[str, Any], ...] = (
    {},
    {"vectors": "columns"},
    {"variances": "all"},
    {"vectors": "columns", "variances": "all"},
)
_TWICE = _OTHER.changed(X=_X[:, [0, 1, 2, 0]], held_out=_OTHER.held_out[:, [0, 1, 2, 0]])


def inferred(
    run: Callable[[Problem], Trial | None], declared: Conventions, whiten: bool = False
) -> dict[str, Any]:
    """The keys of a table for what is not as declared.

    A convention holds on every input, so it must fit several easy problems. What only resembles
    one, in one of them, remains a fault.
    """
    problems = (EASY_COUNT.changed(whiten=whiten), EASY, _OTHER)
    trials = [trial for problem in problems if (trial := run(problem)) and trial.k]
    if trials and trials[0].problem.choice == "fraction":
        cut = run(trials[0].asked.changed(n_components=_CUTTING_FRACTION))
        trials[0] = cut if cut and cut.k else trials[0]
    if not trials:
        return {}
    # A missing centring is a fault, but it must not hide the conventions.
    uncentred = changed(declared, centre="no")
    is_uncentred = all(
        not is_nearly_right(best_reading(trial))
        and is_nearly_right(best_reading(trial.under(uncentred)))
        for trial in trials
    )
    conventions = uncentred if is_uncentred else declared
    for trial in trials:
        conventions = best_reading(trial.under(conventions)).conventions
    for trial in trials[:-1]:
        unproven = changes_between(conventions, best_reading(trial.under(conventions)).conventions)
        conventions = changed(conventions, **{key: getattr(declared, key) for key in unproven})
    # Square components can seem to lie either way. Those that are cut to k tell by their shape.
    for cut in (trials[0], run(_STEEP)):
        if cut and cut.k and cut.under(conventions).misshapen:
            conventions = best_reading(cut.under(conventions)).conventions
    conventions = changed(conventions, centre=declared.centre)

    def read(problem: Problem) -> Trial | None:
        seen = run(problem)
        return seen and seen.under(conventions)

    table = _own_count(read)
    deficient = None if table or declared.default_count == "own" else read(_TWICE)
    if deficient and deficient.problem.choice == "all" and deficient.k == _X.shape[1] - 1:
        conventions = changed(conventions, null_components="dropped")
    found = changes_between(declared, conventions) | table.get("conventions", {})
    return table | {"conventions": found}


def beside_scikit_learns(
    run: Callable[[Problem], Trial | None], left_open: set[str]
) -> dict[str, Any]:
    """The keys of a table for a target that is held to scikit-learn's other conventions."""
    table = _own_count(run) if "default_count" in left_open else {}
    if (
        "vectors" in left_open
        and (trial := run(EASY_COUNT))
        and "components" in trial.observation.outputs
    ):
        vectors = best_reading(trial).conventions.vectors
        if vectors != trial.conventions.vectors:
            table["conventions"] = table.get("conventions", {}) | {"vectors": vectors}
    return table


def departures(run: Callable[[Problem], Trial | None], promised: Conventions) -> dict[str, Any]:
    """The other conventions under which a wrong answer to an easy matrix is right."""
    trial = run(EASY_COUNT)
    if not trial or not trial.k or is_nearly_right(trial):
        return {}
    found = inferred(run, promised).get("conventions", {})
    found = {name: value for name, value in found.items() if value != getattr(promised, name)}
    if is_nearly_right(trial.under(changed(promised, **found))):
        return found
    # Whatever else is wrong, the shapes show how the outputs lie and which of them are cut.
    return min(_LAYOUTS, key=lambda each: len(trial.under(changed(promised, **each)).misshapen))


def broken_promise(departures: dict[str, Any]) -> str:
    listed = "; ".join(f'{name} = "{value}"' for name, value in departures.items())
    return (
        listed and f"Its attribute names promise scikit-learn's conventions, but it has: {listed}."
    )


def _own_count(run: Callable[[Problem], Trial | None]) -> dict[str, Any]:
    """The keys of a table, if the target keeps fewer than all components unasked."""
    trials = (run(problem) for problem in (EASY, _OTHER, _FLAT, _STEEP))
    whole = [each for each in trials if each and each.k and each.problem.choice == "all"]
    if all(each.k >= each.rank or each.conventions.default_count == "own" for each in whole):
        return {}
    table: dict[str, Any] = {"conventions": {"default_count": "own"}}
    if len(counts := {trial.k for trial in whole}) == 1 and (k := counts.pop()) > 1:
        reason = f"It keeps {k} components."
        table["limits"] = [{"when": when, "reason": reason} for when in (f"p < {k}", f"n < {k}")]
    return table


def shown_by_options(
    run: Callable[[Problem], Trial | None], undeclared: list[Convention], features: set[str]
) -> dict[str, Any]:
    """The conventions that have no default under an option. The first value wins a draw."""
    found = {}
    for each in undeclared:
        option, value = each.shown_by or ("", None)
        if option in features and (trial := run(EASY.changed(**{option: value}))):
            readings = (changed(trial.conventions, **{each.name: other}) for other in each.values)
            costs = [round(unexplained(trial.under(reading))) for reading in readings]
            found[each.name] = each.values[costs.index(min(costs))]
    return {"conventions": found} if found else {}


def described(
    found: dict[str, Any], settings: TargetSettings, unread: list[str], is_guess: bool
) -> str:
    """How a target was read, as far as its configuration does not say."""
    names = {key: name for key, name in found.get("names", {}).items() if name and key != "X"}
    clauses = [f"samples in {settings.conventions.samples}"]
    clauses += [
        f"{_ARGUMENTS[role]} is argument {place}"
        for place, role in enumerate(found.get("arguments", ()), 1)
        if role in _ARGUMENTS
    ]
    clauses += [
        f"it fits by {name.replace(',', ', then')}"
        if key == "fit" and "," in name
        else f"{name} is {_ROLES.get(key, f'the {key}'.replace('_', ' '))}"
        for key, name in names.items()
    ]
    if returns := found.get("returns"):
        clauses.append(f"returns {', '.join(returns)}")
    if found.get("convert"):
        clauses.append(f"takes a {found['convert'].partition(':')[2]}")
    usual = {"samples": settings.conventions.samples}
    stated = {key: value for key, value in found.get("conventions", {}).items() if key not in usual}
    clauses += [f'{key} = "{value}"' for key, value in stated.items() if key in CONVENTIONS]
    if len(clauses) == 1 and settings.conventions.samples == "rows" and not unread:
        return ""
    left = ", ".join(f"returned value {key}" if key.isdigit() else key for key in unread)
    opening = "Read, with no right answer to confirm it, as" if is_guess else "Read as"
    return f"{opening}: {'; '.join(clauses)}." + f" Not judged: {left}." * bool(left)


_ARGUMENTS = {
    "k": "the count",
    "mean": "the mean",
    "n": "the number of samples",
    "p": "the number of variables",
}
_ROLES = {
    "n_components": "the count",
    "given_mean": "given the means of the variables",
    "fit": "fit",
    "transform": "transform",
    "inverse_transform": "the inverse",
}
