"""Work out how a target is called and where its outputs are, by trying it on easy matrices."""

import json
import re
from collections import Counter
from dataclasses import replace
from itertools import product

from pca_cases.recipes import Recipe
from pca_conformance.adapters import Adapter
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.problem import Problem, unseen_rows
from pca_conformance.run.assignment import Assignment
from pca_conformance.run.naming import table_of
from pca_conformance.run.reading import (
    SCIKIT_LEARN,
    Reading,
    Table,
    count_name,
    is_usual_count,
)
from pca_conformance.run.surveying import surveyed
from pca_conformance.targets.resolving import Target
from pca_conformance.targets.settings import TargetSettings
from pca_conformance.worker.python_callings import COUNT_NAME


def _easy(n: int, p: int, k: int, seed: int) -> Problem:
    X = Recipe(n, p, offset=1.0, scale=7.0, seed=seed).build()
    return Problem(X, unseen_rows(X, count=7), {"n_components": k}, origin="an easy matrix")


# All sides differ, and LAPACK's general eigensolver does not happen to sort these.
_FIRST, _SECOND = _easy(14, 5, 3, seed=10), _easy(19, 6, 4, seed=0)
# Wrong arguments can keep an iteration from ending, and each such call costs seconds.
_MOST_FATAL = 2
_DIMS = re.compile(r"(n|no)_?dims?", re.I)


def find_reading(adapter: Adapter, target: Target) -> Reading | None:
    """None if it hangs or dies at once, or is configured and gives nothing: the run says so."""
    settings, greeting = target.settings, adapter.greeting()
    ways = (settings.conventions.samples,) if target.declares_conventions else ("rows", "columns")
    tried: list[Reading] = []
    fatal = 0
    for convert in dict.fromkeys([settings.convert, *greeting.converters]):
        for samples, calling in product(ways, greeting.callings):
            table = {**calling, "conventions": {"samples": samples}}
            table["convert"] = convert or calling.get("convert", "")
            reading = surveyed(adapter, settings, table, _FIRST)
            if not reading and not tried:
                return None
            tried += filter(None, [reading])
            fatal += not reading
            if fatal >= _MOST_FATAL or (reading and reading.is_final):
                break
        if readable := [each for each in tried if each.is_plausible]:
            best = max(readable, key=lambda each: each.merit)
            if not best.found.right:
                # Read the other way round, a reconstruction has the shape of scores.
                best = next((each for each in readable if each.found.only_reconstructs), best)
            best = _unless_dual(target, best, tried)
            # An argument that it cannot do without may still be a count, and be ignored.
            is_counted = not best.has_idle_count or _is_count_by_name(best.table)
            if is_counted and (best.counts or best.found.right or not best.found.only_reconstructs):
                return _confirmed(adapter, settings, _with_raising_count(best, tried))
    if target.configured:
        return None
    raise CannotRun(_why_unread(target, tried), _table_to_write(target))


def _unless_dual(target: Target, best: Reading, tried: list[Reading]) -> Reading:
    """The SVD of X gives scores that are components of X' too, centred the wrong way.

    Scores of unit norm are such components, and components times singular values such scores.
    """
    key, output, in_dual = best.lone_unit_scores, "scores of unit norm", "components"
    if_right, if_wrong = 'score_scale = "unit-norm"', ', vectors = "columns"'
    if best.lone_loadings:
        key, output, in_dual = best.lone_loadings, "scaled components", "scores"
        if_right, if_wrong = 'loadings = "singular-value"', ""
    others = [each for each in tried if each.found.roles.get(in_dual) == key]
    if not others or not best.found.right:
        return best
    if best.found.is_uncentred:
        return max(others, key=lambda each: each.merit)
    right, wrong = (each.table["conventions"]["samples"] for each in (best, others[0]))
    raise CannotRun(
        f"{target.name} can be read in two ways. If samples are {wrong}, it gives {in_dual} and "
        f"is wrong: it centres along the wrong axis. If they are {right}, it gives {output}. "
        "Say which in pca-conformance.toml, and run `pca-conformance check mine`:",
        [
            *_table_to_write(target)[:2],
            f'conventions = {{ samples = "{wrong}"{if_wrong} }}',
            f'# or: conventions = {{ samples = "{right}", {if_right} }}',
        ],
    )


def _with_raising_count(best: Reading, tried: list[Reading]) -> Reading:
    """Code that works only without its count is at fault, and does not merely lack one."""
    names = best.table.get("names", {})
    for each in () if count_name(best.table) else tried:
        name = count_name(each.table)
        is_same_call = each.table == best.table | {"names": names | {"n_components": name}}
        if each.error and is_same_call and (is_usual_count(each.table) or _DIMS.fullmatch(name)):
            return replace(best, table=each.table)
    return best


def _is_count_by_name(table: Table) -> bool:
    return "arguments" in table or bool(COUNT_NAME.search(count_name(table)))


def _confirmed(adapter: Adapter, settings: TargetSettings, best: Reading) -> Reading:
    """What is read only because it was right must be so on a second matrix too."""
    found = best.found
    if not found.shown.keys() >= SCIKIT_LEARN and (
        second := surveyed(adapter, settings, best.table, _SECOND)
    ):
        agreed = {
            name: key
            for name, key in found.roles.items()
            if second.found.roles.get(name) == key or key.isdigit() or key in SCIKIT_LEARN
        }
        found.roles = agreed if Assignment(roles=agreed).shows_a_fit else found.roles
    best.table = table_of(best)
    return best


def _why_unread(target: Target, tried: list[Reading]) -> str:
    # An error that names no line of the target comes from a wrong guess at its arguments.
    errors = [error for error, _ in Counter(each.error for each in tried).most_common()]
    errors.sort(key=lambda error: ", line " not in error)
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
