"""What a target offers, and problems fitted to that."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pca_conformance.checks import CHECKS, Check
from pca_conformance.core.outputs import of_the_fit, with_implied
from pca_conformance.core.problem import SCORES_ONLY, Array, Choice, Observation, Problem
from pca_conformance.features import OPTIONS
from pca_conformance.run.gathering import gathered
from pca_conformance.targets.settings import ATTRIBUTES, ONE_AT_A_TIME

_WHERE_OFFERED = {
    "validation": 'for Python targets that declare `arguments = "checked"`',
    **dict.fromkeys(
        ["edited", "interleaved", "random_state", "other_container"], "for Python targets"
    ),
    "fewer_outputs": "for MATLAB-style functions with several outputs",
    "kernel": "for kernel PCA",
    **dict.fromkeys(["missing", "rank-one", "low-rank"], "for targets that declare `missing` so"),
    "dataframe": "for Python targets, where pandas is installed",
    "sparse": "for Python targets, where SciPy is installed",
    **dict.fromkeys(["pickle", "refit", "set_params"], "for Python classes"),
    "integer_batch": "for Python classes with partial_fit that take integers",
    **dict.fromkeys(["count", "fraction", "mle"], "n_components is not offered in that form"),
}


def features_of(problem: Problem) -> set[str]:
    """Those that its options need."""
    options = {"n_components": None, **problem.options}
    return {each for name in options if (each := OPTIONS[name].feature(options[name]))}


@dataclass
class Capabilities:
    features: set[str]
    versions: dict[str, str]
    source: str
    outputs: frozenset[str] = frozenset()
    returns: list[str] = field(default_factory=list)
    without: frozenset[str] = frozenset()
    """The outputs that the configuration leaves unjudged."""
    refusals: dict[str, str] = field(default_factory=dict)
    """By feature, why it is not offered."""
    unavailable: dict[str, frozenset[str]] = field(default_factory=dict)
    """By feature, the outputs whose methods refuse it although fit takes it."""
    broken: frozenset[str] = frozenset()
    """The outputs that raise on the easy matrix."""

    counts_by_scores: bool = False
    """Whether only the scores are cut to k."""

    def withheld(self, problem: Problem) -> frozenset[str]:
        """The outputs that are not offered under this problem's options."""
        features = {problem.route, *features_of(problem)} if self.unavailable else ()
        return frozenset().union(*(self.unavailable.get(name, ()) for name in features))

    def named(self, seen: Observation, problem: Problem) -> Observation:
        """With positional outputs under their names, and without those that are not judged."""
        without = self.without | self.withheld(problem)
        if problem.route != "fit" and self.outputs:
            # What appears only after other calls may be anything, such as a batch's variances.
            without |= frozenset(ATTRIBUTES) - self.outputs - self.broken
        if not without and not any(map(str.isdigit, (*seen.outputs, *seen.errors))):
            return seen
        kinds = {str(position): name for position, name in enumerate(self.returns, 1)}
        names = {place: ONE_AT_A_TIME.get(kind, [kind])[0] for place, kind in kinds.items()}

        def renamed(values: dict[str, Any]) -> dict[str, Any]:
            pairs = ((names.get(key, key), value) for key, value in values.items())
            return {
                name: value
                for name, value in pairs
                if name != "_" and name not in without and not name.isdigit()
            }

        return replace(
            seen, outputs=renamed(gathered(seen.outputs, kinds)), errors=renamed(seen.errors)
        )

    def lacks(self, check: Check) -> str | None:
        """Why a check cannot be made."""
        if check.own_data:
            return "for your own data, given with --data"
        if check.feature and check.feature not in self.features:
            usual = _WHERE_OFFERED.get(check.feature, f"{check.feature} is not offered")
            return self.refusals.get(check.feature, usual)
        missing = sorted(check.needs - with_implied(self.outputs))
        return f"no {missing[0]}" if missing else None

    def takes(self, problem: Problem) -> bool:
        """Whether its options are offered."""
        return features_of(problem) <= self.features

    def fitted(self, problem: Problem) -> Problem:
        """The same matrix, under the nearest options that the target takes."""
        changes: dict[str, Any] = {
            name: OPTIONS[name].default
            for name, value in problem.options.items()
            if (feature := OPTIONS[name].feature(value)) and feature not in self.features
        }
        if problem.choice not in self.features:
            changes["n_components"] = self._other_choice(problem)
        if not self._takes_type(problem.X):
            changes.update(X=problem.X.astype(float), held_out=problem.held_out.astype(float))
        elif not self._takes_type(problem.held_out):
            changes["held_out"] = problem.held_out.astype(problem.X.dtype)
        calls = problem.calls
        if problem.relation and self.lacks(CHECKS[problem.relation]):
            # Its further outputs were asked for only to be compared with the follow-up's.
            changes.update(relation=None, calls=(calls := ("held",)))
        if not self.outputs & of_the_fit() and not {"scores", SCORES_ONLY} & set(calls):
            changes["calls"] = (*calls, "scores")  # They are all that shows the fit.
        elif self.counts_by_scores and not {"scores", "held", SCORES_ONLY} & set(calls):
            changes["calls"] = (*calls, "held")
        return problem.changed(**changes) if changes else problem

    def _takes_type(self, rows: Array) -> bool:
        feature = "float32" if rows.dtype.kind == "f" else "integers"
        return rows.dtype == np.float64 or feature in self.features

    def _other_choice(self, problem: Problem) -> Choice:
        n, p = map(int, problem.X.shape)
        most = min(n - 1, p)
        count, heads = divmod(problem.draw(2 * most), 2)
        if not {"all", "count"} & self.features:
            return 0.95 if heads else 0.99999
        if "all" in self.features and (heads or "count" not in self.features):
            return None
        return max(min(n - 1, p - heads), 1) if problem.choice == "all" else 1 + count
