"""Work out how a target is called and where its outputs are, by trying it on easy matrices."""

import json
from dataclasses import dataclass
from itertools import product
from typing import Any

from pca_cases.recipes import Recipe
from pca_conformance.adapters import Adapter
from pca_conformance.core.canonical import changed
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.problem import Observation, Problem, unseen_rows
from pca_conformance.features import OPTIONS, OUTPUTS
from pca_conformance.run.assignment import METHOD_CALL, Assignment, assigned
from pca_conformance.targets.resolving import Target
from pca_conformance.targets.settings import TargetSettings

Table = dict[str, Any]
"""Keys of a target's table."""


def _easy(n: int, p: int, k: int, seed: int) -> Problem:
    X = Recipe(n, p, offset=1.0, scale=7.0, seed=seed).build()
    return Problem(X, unseen_rows(X, count=7), {"n_components": k}, origin="an easy matrix")


# All sides differ, and LAPACK's general eigensolver does not happen to sort these.
_FIRST, _SECOND = _easy(14, 5, 3, seed=10), _easy(19, 6, 4, seed=0)
_FRACTIONS = (0.6, 0.97)
_SCIKIT_LEARN = {"components_", "explained_variance_"}
_METHODS = {"held_scores": "transform", "held_reconstruction": "inverse_transform"}


@dataclass
class Reading:
    """One way to call a target, and what it then shows."""

    table: Table
    found: Assignment
    counts: bool
    """Whether the argument taken for the count has that effect."""
    error: str

    @property
    def promises_scikit_learn(self) -> bool:
        return bool(_SCIKIT_LEARN & self.found.shown.keys())

    @property
    def is_final(self) -> bool:
        is_sound = self.found.shows_a_fit and (self.found.is_right or self.promises_scikit_learn)
        return is_sound and (self.counts or not _count_name(self.table))

    @property
    def merit(self) -> tuple[bool, bool, bool, int]:
        found = self.found
        return found.shows_a_fit, found.right > 0, self.counts, found.right - found.oddities


def find_reading(adapter: Adapter, target: Target) -> Reading | None:
    """None if it hangs or dies, or gives nothing although configured: the run reports that."""
    settings, greeting = target.settings, adapter.greeting()
    ways = (settings.conventions.samples,) if target.declares_conventions else ("rows", "columns")
    tried: list[Reading] = []
    for convert in dict.fromkeys([settings.convert, *greeting.converters]):
        for samples, calling in product(ways, greeting.callings):
            table = {**calling, "conventions": {"samples": samples}, "convert": convert}
            if not (reading := _read(adapter, settings, table, _FIRST)):
                return None
            tried.append(reading)
            if reading.is_final:
                break
        if (best := max(tried, key=lambda each: each.merit)).found.shows_a_fit:
            return _confirmed(adapter, settings, _with_true_count(best, tried))
    if target.configured:
        return None
    raise CannotRun(_why_unread(target, tried), _table_to_write(target))


def _count_name(table: Table) -> str:
    by_position = "argument" if "k" in table.get("arguments", ()) else ""
    return str(table.get("names", {}).get("n_components", by_position))


def _is_usual_count(table: Table) -> bool:
    return _count_name(table) in ("n_components", *OPTIONS["n_components"].aliases)


def _survey(adapter: Adapter, table: Table, problem: Problem) -> Observation:
    adapter.read_as(table)
    ((_, seen),) = adapter.run([problem.changed(probing="survey")])
    return seen


def _read(
    adapter: Adapter, settings: TargetSettings, table: Table, problem: Problem
) -> Reading | None:
    seen, name = _survey(adapter, table, problem), _count_name(table)
    if seen.fatal:
        return None
    counts = bool(name) and any(problem.n_components in v.shape for v in seen.outputs.values())
    may_be_share = name and not counts and (seen.error or not _is_usual_count(table))
    if may_be_share and (as_share := _taken_as_share(adapter, table, problem)):
        (table, seen), counts = as_share, True
    base = changed(settings.conventions, **table["conventions"])
    found = assigned(seen.outputs, problem.changed(n_components=None), base)
    return Reading(table, found, counts, seen.error or "")


def _taken_as_share(
    adapter: Adapter, table: Table, problem: Problem
) -> tuple[Table, Observation] | None:
    """The table and the answer, if asking for more of the variance gives more."""
    for form in ({}, {"fraction": "percent"}):
        other = table | {"conventions": table["conventions"] | form, "without": ["all", "count"]}
        few, many = (_survey(adapter, other, problem.changed(n_components=f)) for f in _FRACTIONS)
        sizes = [sum(value.size for value in each.outputs.values()) for each in (few, many)]
        if 0 < sizes[0] < sizes[1]:
            return other, many
    return None


def _with_true_count(best: Reading, tried: list[Reading]) -> Reading:
    """An argument without effect is no count, unless it has the usual name of one."""
    if best.counts or _is_usual_count(best.table):
        return best
    alike = (each for each in tried if each.merit == best.merit and not _count_name(each.table))
    return next(alike, best)


def _confirmed(adapter: Adapter, settings: TargetSettings, best: Reading) -> Reading:
    """What is read only because it was right must be so on a second matrix too."""
    found = best.found
    if not best.promises_scikit_learn and (second := _read(adapter, settings, best.table, _SECOND)):
        agreed = {
            name: key
            for name, key in found.roles.items()
            if second.found.roles.get(name) == key or key.isdigit()
        }
        found.roles = agreed if Assignment(roles=agreed).shows_a_fit else found.roles
    names = best.table.get("names", {}) | _method_names(best)
    names |= {} if best.promises_scikit_learn else _attribute_names(found)
    positions = {key: output for output, key in found.roles.items()}
    last = max((int(key) for key in found.shown if key.isdigit()), default=0)
    best.table = best.table | {
        # An argument named X still has to be told, where it is the constructor's.
        "names": {key: name for key, name in names.items() if key != name or key == "X"},
        "returns": [positions.get(str(place), "_") for place in range(1, last + 1)],
    }
    return best


def _method_names(reading: Reading) -> dict[str, str]:
    roles = reading.found.roles
    calls = {
        method: METHOD_CALL.fullmatch(roles.get(name, "")) for name, method in _METHODS.items()
    }
    names = {method: call[1] for method, call in calls.items() if call}
    # A `transform` that fits, or takes no rows, is not the one that projects new ones.
    is_taken = "transform" in {reading.table.get("names", {}).get("fit"), *roles.values()}
    return ({"transform": ""} if is_taken else {}) | names


def _attribute_names(found: Assignment) -> dict[str, str]:
    """Where the usual names would not find the same arrays. An empty name finds none."""
    names = {}
    for output, declared in OUTPUTS.items():
        usual = next((alias for alias in declared.aliases if alias in found.shown), "")
        key = found.roles.get(output, "")
        key = "" if key.isdigit() or METHOD_CALL.fullmatch(key) else key
        if key != usual:
            names[output] = key
    return names


def _why_unread(target: Target, tried: list[Reading]) -> str:
    errors = [each.error for each in tried]
    reason = (
        f"every call raises, the likeliest with {errors[0]}"
        if all(errors)
        else "it gives nothing with the form of components, variances or scores"
    )
    return (
        f"{target.name} cannot be read as a PCA of a 14 x 5 matrix: {reason}. Say how to call "
        "and read it in pca-conformance.toml, with your own names, and run "
        "`pca-conformance check mine`:"
    )


def _table_to_write(target: Target) -> list[str]:
    lines = ["[targets.mine]", f"target = {json.dumps(target.name.partition('@')[0])}"]
    if target.settings.target.endswith(".m"):
        lines.append('arguments = ["X", "k"]  # in order; "_" is passed as []')
    else:
        lines.append('names = { X = "data", n_components = "k", fit = "train", components = "W" }')
    return [
        *lines,
        'returns = ["components", "scores", "variances"]  # of a tuple; "_" is ignored',
        'params = { method = "svd" }  # further arguments that it needs',
        'conventions = { samples = "rows" }',
    ]
