"""Work out how a target is called and where its outputs are, by trying it on easy matrices."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from pca_cases.recipes import Recipe
from pca_conformance.adapters import Adapter
from pca_conformance.core.canonical import changed
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.problem import Observation, Problem, unseen_rows
from pca_conformance.features import OPTIONS, OUTPUT_OF, OUTPUTS
from pca_conformance.run.assignment import METHOD_CALL, Assignment, assigned
from pca_conformance.run.recognition import has_unit_vectors
from pca_conformance.targets.resolving import Target
from pca_conformance.targets.settings import TargetSettings
from pca_conformance.worker.survey import COUNT_NAME, FIT_NAMES

Table = dict[str, Any]
"""Keys of a target's table."""


def _easy(n: int, p: int, k: int, seed: int) -> Problem:
    X = Recipe(n, p, offset=1.0, scale=7.0, seed=seed).build()
    return Problem(X, unseen_rows(X, count=7), {"n_components": k}, origin="an easy matrix")


# All sides differ, and LAPACK's general eigensolver does not happen to sort these.
_FIRST, _SECOND = _easy(14, 5, 3, seed=10), _easy(19, 6, 4, seed=0)
_FRACTIONS = (0.6, 0.97, 0.9999)
# Wrong arguments can keep an iteration from ending, and each such call costs seconds.
_MOST_FATAL = 2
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
    def unpromised(self) -> set[str]:
        """The conventions that stay open where only some outputs have scikit-learn's names."""
        return set() if "components_" in self.found.shown else {"vectors"}

    @property
    def is_final(self) -> bool:
        is_sound = self.found.shows_a_fit and (self.found.is_right or self.promises_scikit_learn)
        is_sound = is_sound and self.projects and not self.lone_unit_scores
        return is_sound and (self.counts or not _count_name(self.table))

    @property
    def is_plausible(self) -> bool:
        """A far-fetched call is believed only if it gives something right."""
        fit = self.table.get("names", {}).get("fit", "")
        is_odd_fit = bool(fit) and not any(hint in fit.lower() for hint in FIT_NAMES)
        is_given_sizes = not {"n", "p"}.isdisjoint(self.table.get("arguments", ()))
        is_believed = self.found.is_exact if is_given_sizes else self.found.right or not is_odd_fit
        return self.found.shows_a_fit and bool(is_believed)

    @property
    def lone_unit_scores(self) -> str:
        """The key of nameless scores of unit norm, if nothing else shows the directions."""
        roles = self.found.roles
        key = roles.get("scores", "")
        is_alone = roles.keys().isdisjoint({"components", "loadings", "held_scores"})
        is_lone = key and is_alone and key not in OUTPUT_OF
        return key if is_lone and has_unit_vectors(self.found.shown[key]) else ""

    @property
    def projects(self) -> bool:
        """False if `transform` raises on unseen samples, as it does if they lie the other way."""
        scores = self.found.shown.get("transform(held_out)")
        return scores is None or bool(scores.size)

    @property
    def merit(self) -> tuple[int, ...]:
        found, net = self.found, self.found.right - self.found.oddities
        plainness = (not self.has_idle_count, not _takes_share(self.table), -found.rarities)
        rightness = (found.right > 0) + (found.right > 0 and not found.is_uncentred)
        # Only samples that lie as `transform` expects get scores from it, however wrong.
        is_transformed = found.roles.get("held_scores") == "transform(held_out)"
        return is_transformed, rightness, self.counts, net, len(found.roles), *plainness

    @property
    def has_idle_count(self) -> bool:
        """An argument without effect is no count, unless it has the usual name of one."""
        is_promised = _is_usual_count(self.table) and not self.table.get("borrowed")
        return bool(_count_name(self.table)) and not (self.counts or is_promised)


def find_reading(adapter: Adapter, target: Target) -> Reading | None:
    """None if it hangs or dies at once, or is configured and gives nothing: the run says so."""
    settings, greeting = target.settings, adapter.greeting()
    ways = (settings.conventions.samples,) if target.declares_conventions else ("rows", "columns")
    tried: list[Reading] = []
    fatal = 0
    for convert in dict.fromkeys([settings.convert, *greeting.converters]):
        for samples, calling in product(ways, greeting.callings):
            table = {**calling, "conventions": {"samples": samples}, "convert": convert}
            reading = _read(adapter, settings, table, _FIRST)
            if not reading and not tried:
                return None
            tried += filter(None, [reading])
            fatal += not reading
            if fatal >= _MOST_FATAL or (reading and reading.is_final):
                break
        if readable := [each for each in tried if each.is_plausible]:
            best = max(readable, key=lambda each: each.merit)
            best = _unless_dual(target, best, readable)
            # An argument that it cannot do without may still be a count, and be ignored.
            is_counted = not best.has_idle_count or _is_count_by_name(best.table)
            if is_counted and (best.found.right or not any(map(_only_reconstructs, tried))):
                return _confirmed(adapter, settings, best)
    if target.configured:
        return None
    raise CannotRun(_why_unread(target, tried), _table_to_write(target))


def _unless_dual(target: Target, best: Reading, readable: list[Reading]) -> Reading:
    """Scores of unit norm are also the components of the transposed data, centred the wrong way."""
    key = best.lone_unit_scores
    others = [each for each in readable if each.found.roles.get("components") == key]
    if not others or not best.found.right:
        return best
    if best.found.is_uncentred:
        return max(others, key=lambda each: each.merit)
    right, wrong = (each.table["conventions"]["samples"] for each in (best, others[0]))
    raise CannotRun(
        f"{target.name} can be read in two ways. If samples are {wrong}, it gives components and "
        f"is wrong: it centres along the wrong axis. If they are {right}, it gives scores of unit "
        "norm. Say which in pca-conformance.toml, and run `pca-conformance check mine`:",
        [
            *_table_to_write(target)[:2],
            f'conventions = {{ samples = "{wrong}", vectors = "columns" }}',
        ],
    )


def _only_reconstructs(reading: Reading) -> bool:
    """Read the other way round, a reconstruction has the shape of scores."""
    roles = reading.found.roles
    return "reconstruction" in roles and roles.keys().isdisjoint({"components", "scores"})


def _count_name(table: Table) -> str:
    by_position = "argument" if "k" in table.get("arguments", ()) else ""
    return str(table.get("names", {}).get("n_components", by_position))


def _takes_share(table: Table) -> bool:
    return "count" in table.get("without", ())


def _is_usual_count(table: Table) -> bool:
    return _count_name(table) in ("n_components", *OPTIONS["n_components"].aliases)


def _is_count_by_name(table: Table) -> bool:
    return "arguments" in table or bool(COUNT_NAME.search(_count_name(table)))


def _survey(adapter: Adapter, table: Table, problem: Problem) -> Observation:
    adapter.read_as(table)
    ((_, seen),) = adapter.run([problem.changed(probing="survey")])
    return seen


def _read(
    adapter: Adapter, settings: TargetSettings, table: Table, problem: Problem
) -> Reading | None:
    takes_share = _takes_share(table)
    asked = problem.changed(n_components=_FRACTIONS[1]) if takes_share else problem
    seen, name = _survey(adapter, table, asked), _count_name(table)
    if seen.fatal:
        return None
    is_cut = any(problem.n_components in value.shape for value in seen.outputs.values())
    counts = bool(name) and (is_cut or takes_share)
    may_be_share = name and not counts and (seen.error or not _is_usual_count(table))
    fewer = None
    if may_be_share and (as_share := _taken_as_share(adapter, table, problem)):
        (table, fewer, seen), counts = as_share, True
    base = changed(settings.conventions, **table["conventions"])
    found = assigned(seen.outputs, problem, base)
    # An argument of another method counts only if it changes what is read.
    read = {key: seen.outputs[key].shape for key in found.roles.values()}
    if table.get("borrowed") and fewer:
        counts = any(np.shape(fewer.outputs.get(key, ())) != read[key] for key in read)
    elif table.get("borrowed") and not takes_share:
        counts = any(problem.n_components in shape for shape in read.values())
    return Reading(table, found, counts, seen.error or "")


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


def _confirmed(adapter: Adapter, settings: TargetSettings, best: Reading) -> Reading:
    """What is read only because it was right must be so on a second matrix too."""
    found = best.found
    if not found.shown.keys() >= _SCIKIT_LEARN and (
        second := _read(adapter, settings, best.table, _SECOND)
    ):
        agreed = {
            name: key
            for name, key in found.roles.items()
            if second.found.roles.get(name) == key or key.isdigit() or key in _SCIKIT_LEARN
        }
        found.roles = agreed if Assignment(roles=agreed).shows_a_fit else found.roles
    names = best.table.get("names", {}) | _method_names(best)
    # An argument named X still has to be told, where it is the constructor's.
    names = {key: name for key, name in names.items() if key != name or key == "X"}
    own = _attribute_names(found)
    names |= _beside_scikit_learns(own, found) if best.promises_scikit_learn else own
    positions = {key: output for output, key in found.roles.items()} | found.singles
    arrays = (key for key, value in found.shown.items() if value.size > 1)
    last = max((int(key) for key in arrays if key.isdigit()), default=0)
    best.table.pop("borrowed", None)
    best.table = best.table | {
        "names": names,
        "returns": [positions.get(str(place), "_") for place in range(1, last + 1)],
    }
    return best


def _method_names(reading: Reading) -> dict[str, str]:
    roles, shown = reading.found.roles, reading.found.shown
    calls = {
        method: METHOD_CALL.fullmatch(roles.get(name, "")) for name, method in _METHODS.items()
    }
    names = {method: call[1] for method, call in calls.items() if call}
    # A `transform` that fits, or takes no rows, is not the one that projects new ones.
    is_taken = reading.table.get("names", {}).get("fit") == "transform" or (
        "transform()" in shown and "transform(held_out)" not in shown
    )
    return ({"transform": ""} if is_taken else {}) | names


def _attribute_names(found: Assignment) -> dict[str, str]:
    """Where the usual names would not find the same arrays. An empty name finds none."""
    names = {}
    for output, declared in OUTPUTS.items():
        usual = next((alias for alias in declared.aliases if alias in found.shown), "")
        key = found.roles.get(output, "")
        key = "" if key.isdigit() or METHOD_CALL.fullmatch(key) else key
        is_rightly_scalar = not declared.axes and usual and found.shown[usual].size == 1
        if key != usual and not is_rightly_scalar:
            names[output] = key.removesuffix("()")
    return names


def _beside_scikit_learns(names: dict[str, str], found: Assignment) -> dict[str, str]:
    """Other names promise no convention, so only components and usual getters are taken up."""
    is_lacking = found.shown.keys().isdisjoint(OUTPUTS["components"].aliases)
    return {
        output: name
        for output, name in names.items()
        if name in OUTPUTS[output].aliases or (name and output == "components" and is_lacking)
    }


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
