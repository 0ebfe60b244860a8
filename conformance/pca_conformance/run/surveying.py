"""Call a target in one way on an easy matrix, and see what the argument for the count does."""

import numpy as np

from pca_conformance.adapters import Adapter
from pca_conformance.core.canonical import changed
from pca_conformance.core.problem import Observation, Problem
from pca_conformance.run.assignment import assigned
from pca_conformance.run.reading import Reading, Table, count_name, is_usual_count, takes_share
from pca_conformance.run.recognition import centred_ranks
from pca_conformance.targets.settings import TargetSettings

_FRACTIONS = (0.6, 0.97, 0.9999)


def surveyed(
    adapter: Adapter, settings: TargetSettings, table: Table, problem: Problem
) -> Reading | None:
    is_share = takes_share(table)
    asked = problem.changed(n_components=_FRACTIONS[1]) if is_share else problem
    seen, name = _survey(adapter, table, asked), count_name(table)
    if seen.fatal:
        return None
    is_cut = any(problem.n_components in value.shape for value in seen.outputs.values())
    counts = bool(name) and (is_cut or is_share)
    may_be_share = name and not counts and (seen.error or not is_usual_count(table))
    fewer = None
    if may_be_share and (as_share := _taken_as_share(adapter, table, problem)):
        (table, fewer, seen), counts = as_share, True
    base = changed(settings.conventions, **table["conventions"])
    found = assigned(seen.outputs, problem, base)
    if fewer and not found.shows_a_fit:
        # A reconstruction from all components is the data itself, and shows nothing.
        found = assigned((seen := fewer).outputs, problem, base)
    if name and found.only_reconstructs:
        counts |= problem.n_components in centred_ranks(seen.outputs[found.roles["reconstruction"]])
    # An argument of another method counts only if it changes what is read.
    read = {key: seen.outputs[key].shape for key in found.roles.values()}
    if table.get("borrowed") and fewer:
        counts = any(np.shape(fewer.outputs.get(key, ())) != read[key] for key in read)
    elif table.get("borrowed") and not is_share:
        counts = any(problem.n_components in shape for shape in read.values())
    return Reading(table, found, counts, seen.error or "")


def _survey(adapter: Adapter, table: Table, problem: Problem) -> Observation:
    adapter.read_as(table)
    ((_, seen),) = adapter.run([problem.changed(probing="survey")])
    return seen


def _taken_as_share(
    adapter: Adapter, table: Table, problem: Problem
) -> tuple[Table, Observation, Observation] | None:
    """The table, a smaller answer and a larger, if asking for more of the variance gives more."""
    for form in ({}, {"fraction": "percent"}):
        without = [*table.get("without", ()), "all", "count"]
        other = table | {"conventions": table["conventions"] | form, "without": without}
        answers: list[Observation] = []
        for fraction in _FRACTIONS:
            seen = _survey(adapter, other, problem.changed(n_components=fraction))
            if seen.fatal:
                return None
            if answers and _extent(seen, problem) > _extent(answers[0], problem):
                return other, answers[0], seen
            answers += [seen] * bool(_extent(seen, problem))
    return None


def _extent(seen: Observation, problem: Problem) -> int:
    """It grows with the components kept, which in a reconstruction only the rank shows."""
    values = seen.outputs.values()
    tables = (each for each in values if each.ndim == 2 and each.size == problem.X.size)
    return sum(each.size for each in values) + sum(min(centred_ranks(each)) for each in tables)
