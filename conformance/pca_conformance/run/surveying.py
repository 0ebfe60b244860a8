"""Call a target in one way on an easy matrix, and see what the argument for the count does."""

import numpy as np

from pca_conformance.adapters import Adapter
from pca_conformance.core.canonical import changed
from pca_conformance.core.problem import Array, Observation, Problem
from pca_conformance.run.assignment import assigned
from pca_conformance.run.reading import Reading, Table, count_name, is_usual_count, takes_share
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
    if name and found.only_reconstructs:
        counts |= problem.n_components in _ranks(seen.outputs[found.roles["reconstruction"]])
    # An argument of another method counts only if it changes what is read.
    read = {key: seen.outputs[key].shape for key in found.roles.values()}
    if table.get("borrowed") and fewer:
        counts = any(np.shape(fewer.outputs.get(key, ())) != read[key] for key in read)
    elif table.get("borrowed") and not is_share:
        counts = any(problem.n_components in shape for shape in read.values())
    return Reading(table, found, counts, seen.error or "")


def _ranks(table: Array) -> set[int]:
    """Of the table less its means, whichever way the samples lie."""
    centred = (np.nan_to_num(each - each.mean(axis=0)) for each in (table.real, table.real.T))
    return {int(np.linalg.matrix_rank(each, 1e-6 * np.abs(each).max())) for each in centred}


def _survey(adapter: Adapter, table: Table, problem: Problem) -> Observation:
    adapter.read_as(table)
    ((_, seen),) = adapter.run([problem.changed(probing="survey")])
    return seen


def _taken_as_share(
    adapter: Adapter, table: Table, problem: Problem
) -> tuple[Table, Observation, Observation] | None:
    """The table, a smaller answer and a larger, if asking for more of the variance gives more."""
    for form in ({}, {"fraction": "percent"}):
        other = table | {"conventions": table["conventions"] | form, "without": ["all", "count"]}
        answers: list[Observation] = []
        for fraction in _FRACTIONS:
            seen = _survey(adapter, other, problem.changed(n_components=fraction))
            if seen.fatal:
                return None
            if answers and _size(seen) > _size(answers[0]):
                return other, answers[0], seen
            answers += [seen] * bool(_size(seen))
    return None


def _size(seen: Observation) -> int:
    return sum(value.size for value in seen.outputs.values())
