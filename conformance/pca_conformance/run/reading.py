"""Work out how a target is called and where its outputs are, from what it does on easy matrices.

Names are only hints. What a target returns, or holds under a usual name, is its claim and is always
judged. Any other number that it shows is read only if it is right, since it may be a step on the way.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pca_cases.recipes import Recipe
from pca_conformance.adapters import Adapter
from pca_conformance.core.canonical import changed, truth_of
from pca_conformance.core.declarations import Conventions
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.outputs import of_the_fit
from pca_conformance.core.problem import Array, Observation, Problem, unseen_rows
from pca_conformance.core.trial import Trial
from pca_conformance.features import OUTPUT_OF, OUTPUTS
from pca_conformance.run.inference import best_reading, unexplained
from pca_conformance.run.recognition import is_working, output_of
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
# Often the solver's raw result, which is sorted only afterwards.
_SOLVER_NAMES = re.compile("eig", re.I)
_METHOD_CALL = re.compile(r"(\w+)\((\w+)\)")


@dataclass
class Reading:
    table: Table
    roles: dict[str, str] = field(default_factory=dict)
    """By output, the key of the survey that holds it."""
    right: int = 0
    """How many of those are right."""
    oddities: int = 0
    """How many do not have the form of their output."""
    counts: bool = False
    """Whether the argument taken for the count has that effect."""
    unread: list[str] = field(default_factory=list)
    """Returned values that are no output."""
    shown: set[str] = field(default_factory=set)
    """All keys of the survey."""
    error: str = ""

    @property
    def promises_scikit_learn(self) -> bool:
        return bool(_SCIKIT_LEARN & self.shown)

    @property
    def shows_a_fit(self) -> bool:
        return bool(self.roles.keys() & {*of_the_fit(), "scores", "held_scores"})

    @property
    def merit(self) -> tuple[bool, int, bool, int]:
        return self.shows_a_fit, min(self.right, 1), self.counts, self.right - self.oddities


def find_reading(adapter: Adapter, target: Target) -> Reading | None:
    """None if it hangs or dies, or gives nothing although configured: the run reports that."""
    settings, may_transpose = target.settings, not target.declares_conventions
    own_ways = adapter.greeting().callings
    tried: list[Reading] = []
    orientations = ("rows", "columns") if may_transpose else (settings.conventions.samples,)
    for convert in dict.fromkeys([settings.convert, *adapter.greeting().converters]):
        for samples, calling in ((each, way) for each in orientations for way in own_ways):
            table = {**calling, "conventions": {"samples": samples}, "convert": convert}
            if not (reading := _read(adapter, settings, table, _FIRST)):
                return None
            tried.append(reading)
            is_right = reading.right == len(reading.roles) and not reading.oddities
            if (
                reading.shows_a_fit
                and (is_right or reading.promises_scikit_learn)
                and (reading.counts or not _has_count(table))
            ):
                break
        if (best := max(tried, key=lambda each: each.merit)).shows_a_fit:
            return _confirmed(adapter, settings, best, tried)
    if target.configured:
        return None
    raise CannotRun(_why_unread(target, tried), _table_to_write(target))


def _has_count(table: Table) -> bool:
    return "n_components" in table.get("names", ()) or "k" in table.get("arguments", ())


def _survey(adapter: Adapter, table: Table, problem: Problem) -> Observation:
    adapter.read_as(table)
    ((_, seen),) = adapter.run([problem.changed(probing="survey")])
    return seen


def _read(
    adapter: Adapter, settings: TargetSettings, table: Table, problem: Problem
) -> Reading | None:
    seen = _survey(adapter, table, problem)
    counts = _has_count(table) and any(
        problem.n_components in v.shape for v in seen.outputs.values()
    )
    if _has_count(table) and not counts and not seen.fatal:
        # The argument may be a share of the variance.
        few, many = (_survey(adapter, table, problem.changed(n_components=f)) for f in _FRACTIONS)
        shapes = [{key: v.shape for key, v in each.outputs.items()} for each in (few, many)]
        if all(shapes) and shapes[0] != shapes[1] and not any(0 in s for s in shapes[1].values()):
            seen, counts = many, True
            table = table | {"without": ["all", "count"]}
    if seen.fatal:
        return None
    reading = Reading(table, counts=counts, error=seen.error or "")
    reading.shown = set(seen.outputs)
    base = changed(settings.conventions, **table["conventions"])
    _Assignment(reading, seen.outputs, problem.changed(n_components=None), base).make()
    return reading


def _confirmed(
    adapter: Adapter, settings: TargetSettings, best: Reading, tried: list[Reading]
) -> Reading:
    """What is read only because it was right must be so on a second matrix too."""
    table = best.table
    if not best.counts and _has_count(table) and (plain := _without_count(best, tried)):
        table = plain.table
    second = _read(adapter, settings, table, _SECOND)
    if second and second.shows_a_fit:
        roles = {
            name: key
            for name, key in best.roles.items()
            if second.roles.get(name) == key or key.isdigit()
        }
        best.roles = roles if Reading({}, roles).shows_a_fit else best.roles
    best.table = table | _as_settings(best, table, best.shown)
    return best


def _without_count(best: Reading, tried: list[Reading]) -> Reading | None:
    """An argument without effect is no count, unless it has the usual name of one."""
    if best.table.get("names", {}).get("n_components") in ("n_components", "k"):
        return None
    alike = (
        each
        for each in tried
        if each.roles == best.roles and each.table["conventions"] == best.table["conventions"]
    )
    return next((each for each in alike if not _has_count(each.table)), None)


def _as_settings(reading: Reading, table: Table, shown: set[str]) -> Table:
    """`names` and `returns`, less what goes without saying."""
    names, roles = dict(table.get("names", {})), reading.roles
    for output, declared in OUTPUTS.items():
        usual = next((alias for alias in declared.aliases if alias in shown), "")
        key = roles.get(output, "")
        if key != usual and not _METHOD_CALL.fullmatch(key) and declared.axes:
            names[output] = "" if key.isdigit() else key
    for output, method in (
        ("held_scores", "transform"),
        ("held_reconstruction", "inverse_transform"),
    ):
        if call := _METHOD_CALL.fullmatch(roles.get(output, "")):
            names[method] = call[1]
    if "held_scores" not in roles and "transform" in {names.get("fit"), *roles.values()}:
        names["transform"] = ""
    positions = {int(key): output for output, key in roles.items() if key.isdigit()}
    last = max((int(key) for key in shown if key.isdigit()), default=0)
    returns = [positions.get(position, "_") for position in range(1, last + 1)]
    names = {
        key: name
        for key, name in names.items()
        if key != name
        and (
            name
            or key in {*shown, "transform"}
            or (OUTPUTS.get(key) and shown & {*OUTPUTS[key].aliases})
        )
    }
    return {"names": names, "returns": returns}


class _Assignment:
    """Gives each array of a survey its output, and notes in `reading` how well that went."""

    def __init__(
        self, reading: Reading, shown: dict[str, Array], problem: Problem, base: Conventions
    ) -> None:
        self.reading, self.shown, self.problem, self.base = reading, shown, problem, base
        self.truth = truth_of(problem, base)
        self.cost = 0.0

    def make(self) -> None:
        guesses = {key: self._guess(key) for key in self.shown}
        claims = [key for key in guesses if self._is_claim(key)]
        others = sorted(
            guesses.keys() - set(claims),
            key=lambda key: (key.lower() not in OUTPUT_OF, "." in key, key),
        )
        for key in claims:
            self._take(key, guesses[key], must_fit=False)
        for key in others:
            self._take(key, guesses[key], must_fit=True)
        # With nothing right, the likeliest arrays are the answer, and the run will say what is wrong.
        for key in filter(guesses.get, others):
            is_usual = key.lower() in OUTPUT_OF and (self.cost or not self._is_unsorted(key))
            if is_usual or not self.reading.shows_a_fit:
                self._take(key, guesses[key], must_fit=False)
        roles = self.reading.roles
        self.reading.unread = [
            key
            for key in claims
            if key not in roles.values() and not is_working(self.shown[key], self.truth)
        ]
        self.reading.oddities += len(self.reading.unread)
        fitted = {name: key for name, key in roles.items() if name != "mean" or len(roles) == 1}
        self.reading.right = (
            len(roles)
            if not self.cost
            else sum(not self._cost({name: key}) for name, key in fitted.items())
        )

    def _is_claim(self, key: str) -> bool:
        is_usual = key.lower() in OUTPUT_OF and not _SOLVER_NAMES.search(key)
        return (
            key.isdigit()
            or is_usual
            or key in ("transform(held_out)", "inverse_transform(transform)")
        )

    def _guess(self, key: str) -> str | None:
        value, truth = self.shown[key].real, self.truth
        if call := _METHOD_CALL.fullmatch(key):
            held = len(self.problem.held_out)
            if value.ndim != 2 or held not in value.shape or max(value.shape) > held:
                return None
            return "held_scores" if call[2] == "held_out" else "held_reconstruction"
        if is_working(value, truth):
            return None
        usual = OUTPUT_OF.get(key.lower())
        found = output_of(value, truth, "variances" if key.isdigit() or usual else None)
        same_form = (
            usual
            and found
            and OUTPUTS[usual].axes in (OUTPUTS[found].axes, ("p",), ("k",))
            and len(OUTPUTS[usual].axes) == len(OUTPUTS[found].axes)
        )
        return usual if same_form or (usual and key.endswith("_")) else found

    def _take(self, key: str, output: str | None, must_fit: bool) -> None:
        roles = self.reading.roles
        if not output or output in roles or key in roles.values():
            return
        call = _METHOD_CALL.fullmatch(key)
        if (
            output == "held_reconstruction"
            and call
            and roles.get("held_scores") != f"{call[2]}(held_out)"
        ):
            return
        cost = self._cost(roles | {output: key})
        if must_fit and (cost > self.cost or (self.cost and self._cost({output: key}))):
            return
        roles[output], self.cost = key, cost
        if output == "components" and cost and not _has_unit_vectors(self.shown[key]):
            self.reading.oddities += 1

    def _cost(self, roles: dict[str, str]) -> float:
        outputs = {name: self.shown[key] for name, key in roles.items()}
        if "held_scores" in outputs and not outputs.keys() & {"components", "scores"}:
            outputs["scores"] = self._training_scores(outputs["held_scores"])
        trial = Trial(self.problem, Observation(outputs), self.truth, self.base)
        return unexplained(best_reading(trial))

    def _training_scores(self, held_scores: Array) -> Array:
        """Those of the affine map that takes the unseen rows to these scores."""
        H, X = self.problem.held_out, self.problem.X
        across = len(held_scores) != len(H)
        weights = np.linalg.lstsq(
            np.c_[H, np.ones(len(H))],
            np.nan_to_num(held_scores.T if across else held_scores).real,
            rcond=None,
        )[0]
        scores: Array = np.c_[X, np.ones(len(X))] @ weights
        return scores.T if across else scores

    def _is_unsorted(self, key: str) -> bool:
        """Whether it holds true eigenvalues or eigenvectors, in whatever order and scale."""
        value = self.shown[key].real
        standardised = truth_of(self.problem, changed(self.base, standardize="n"), self.truth)
        for truth in (self.truth, standardised):
            if value.ndim == 2 and min(value.shape) > 1:
                sides = (
                    each @ truth.components.T
                    for each in (value, value.T)
                    if each.shape[1] == truth.p
                )
                if any(np.allclose(np.abs(each).max(axis=1), 1) for each in sides):
                    return True
            elif (
                np.ptp(np.sort(value.ravel())[::-1] / truth.variances[: value.size])
                < 1e-6 * np.abs(value).max() / truth.largest
            ):
                return True
        return False


def _has_unit_vectors(matrix: Array) -> bool:
    return any(
        np.allclose(np.linalg.norm(matrix, axis=axis), 1, atol=1e-3) for axis in range(matrix.ndim)
    )


def _why_unread(target: Target, tried: list[Reading]) -> str:
    errors = [each.error for each in tried]
    reason = (
        f"every call raises, the likeliest with {errors[0]}"
        if all(errors)
        else "it gives nothing with the form of components, variances or scores"
    )
    return (
        f"{target.name} cannot be read as a PCA of a 14 x 5 matrix: {reason}. Say how to call and read it in "
        "pca-conformance.toml, with your own names, and run `pca-conformance check mine`:"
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
