"""Tell which output each array of a survey is.

Names are only hints. What a target returns, or holds under a usual name, is its claim and is always
judged. Any other array is read only if it is right, since it may be a step on the way.
"""

import re
from dataclasses import dataclass, field

import numpy as np

from pca_conformance.core.canonical import changed, flat, is_diagonal, truth_of
from pca_conformance.core.declarations import Conventions
from pca_conformance.core.outputs import of_the_fit
from pca_conformance.core.problem import Array, Observation, Problem
from pca_conformance.core.trial import Trial
from pca_conformance.features import OUTPUT_OF, OUTPUTS
from pca_conformance.run.inference import best_reading, unexplained
from pca_conformance.run.recognition import has_unit_vectors, is_working, output_of

METHOD_CALL = re.compile(r"(\w+)\((\w+)\)")
"""The key of what a method gives for the unseen rows, or for what another method gave."""
_USUAL_CALLS = ("transform(held_out)", "inverse_transform(transform)")
# Such names often hold the solver's raw result, which is sorted only afterwards.
_SOLVER_NAMES = re.compile("eig", re.I)
_SAME = 1e-6


@dataclass
class Assignment:
    shown: dict[str, Array] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    """By output, the key of `shown` that holds it."""
    right: int = 0
    """How many of those are right."""
    oddities: int = 0
    """How many arrays do not have the form that they should."""
    unread: list[str] = field(default_factory=list)
    """The claims that are no output."""

    @property
    def shows_a_fit(self) -> bool:
        return bool(self.roles.keys() & {*of_the_fit(), "scores", "held_scores"})

    @property
    def is_right(self) -> bool:
        return self.right == len(self.roles) and not self.oddities


def assigned(shown: dict[str, Array], problem: Problem, conventions: Conventions) -> Assignment:
    return _Assigner(shown, problem, conventions).assignment()


class _Assigner:
    def __init__(self, shown: dict[str, Array], problem: Problem, base: Conventions) -> None:
        self.shown, self.problem, self.base = shown, problem, base
        self.truth = truth_of(problem, base)
        self.found, self.cost = Assignment(shown), 0.0

    @np.errstate(all="ignore")
    def assignment(self) -> Assignment:
        found, guesses = self.found, {key: self._guess(key) for key in self.shown}
        claims = [key for key in guesses if _is_claim(key)]
        # Of two matrices with the shape of components, the one with unit vectors is meant.
        claims.sort(
            key=lambda key: guesses[key] == "components" and not has_unit_vectors(self.shown[key])
        )
        others = [key for key in guesses if guesses[key] and key not in claims]
        others.sort(key=lambda key: (key.lower() not in OUTPUT_OF, "." in key, key))
        for key in claims:
            self._take(key, guesses[key], must_fit=False)
        for key in others:
            self._take(key, guesses[key], must_fit=True)
        # With nothing right, the likeliest arrays are the answer. The run will say what is wrong.
        for key in others:
            is_usual = key.lower() in OUTPUT_OF and (self.cost or not self._is_unsorted(key))
            if is_usual or not found.shows_a_fit or self._is_sorted_alone(key, guesses[key]):
                self._take(key, guesses[key], must_fit=False)
        left = [key for key in claims if key not in found.roles.values()]
        found.unread = [key for key in left if not is_working(self.shown[key], self.truth)]
        found.oddities += len(found.unread)
        found.right = len(found.roles)
        if self.cost:
            alone = ({name: key} for name, key in found.roles.items() if name != "mean")
            found.right = sum(not self._cost(each) for each in alone)
        return found

    def _guess(self, key: str) -> str | None:
        value, truth = self.shown[key].real, self.truth
        if call := METHOD_CALL.fullmatch(key):
            if value.ndim != 2 or max(value.shape) != len(self.problem.held_out):
                return None
            return "held_scores" if call[2] == "held_out" else "held_reconstruction"
        if is_working(value, truth):
            return None
        if key.isdigit() and self._is_reconstruction(value):
            return "reconstruction"
        usual = OUTPUT_OF.get(key.rpartition(".")[2].lower())
        usual = usual if usual and OUTPUTS[usual].axes else None  # No array is a count.
        by_form = output_of(value, truth, "variances" if key.isdigit() or usual else None)
        if not usual or not by_form:
            return usual if usual and key.endswith("_") else by_form
        forms = [OUTPUTS[name].axes for name in (usual, by_form)]
        return (
            usual
            if key.endswith("_") or forms[0] == forms[1] or {*map(len, forms)} == {1}
            else by_form
        )

    def _is_reconstruction(self, value: Array) -> bool:
        """It has the data's shape and mean, which no scores have; or it only lacks that mean.

        Then it is a projection R of the centred data Y, for which R'R = R'Y.
        """
        truth = self.truth
        return any(
            np.allclose(R.mean(axis=0), truth.mean, rtol=0.01)
            or (R.any() and np.allclose(R.T @ R, R.T @ truth.centred))
            for R in (value, value.T)
            if R.shape == truth.X.shape
        )

    def _take(self, key: str, output: str | None, must_fit: bool) -> None:
        roles, call = self.found.roles, METHOD_CALL.fullmatch(key)
        if not output or output in roles or key in roles.values():
            return
        if call and call[2] != "held_out" and roles.get("held_scores") != f"{call[2]}(held_out)":
            return
        cost = self._cost(roles | {output: key})
        if must_fit and (cost > self.cost or (self.cost and self._cost({output: key}))):
            return
        roles[output], self.cost = key, cost
        if output == "components" and cost and not has_unit_vectors(self.shown[key]):
            self.found.oddities += 1

    def _cost(self, roles: dict[str, str]) -> float:
        outputs = {name: self.shown[key] for name, key in roles.items()}
        if "held_scores" in outputs and not outputs.keys() & {"components", "scores"}:
            outputs["scores"] = self._training_scores(outputs["held_scores"])
        trial = Trial(self.problem, Observation(outputs), self.truth, self.base)
        return unexplained(best_reading(trial))

    def _training_scores(self, held_scores: Array) -> Array:
        """Those of the affine map that takes the unseen rows to these scores."""
        H, X = (np.c_[rows, np.ones(len(rows))] for rows in (self.problem.held_out, self.problem.X))
        across = len(held_scores) != len(H)
        given = np.nan_to_num(held_scores.real.T if across else held_scores.real)
        scores: Array = X @ np.linalg.lstsq(H, given, rcond=None)[0]
        return scores.T if across else scores

    def _is_sorted_alone(self, key: str, output: str | None) -> bool:
        """Whether it holds the variances in descending order, beside components that ascend.

        A solver's raw result may lie beside sorted components, but not the other way round.
        """
        vectors = {name: self.shown[at] for name, at in self.found.roles.items()}
        if output != "variances" or self._cost({output: key}):
            return False
        trial = Trial(self.problem, Observation(vectors), self.truth, self.base)
        descends = (np.diff(flat(self.shown[key].real)) < 0).all()
        return bool(descends and best_reading(trial).conventions.order == "ascending")

    def _is_unsorted(self, key: str) -> bool:
        """Whether it holds true eigenvectors or eigenvalues, in whatever order and scale."""
        value = self.shown[key].real
        standardised = truth_of(self.problem, changed(self.base, standardize="n"), self.truth)
        for truth in (self.truth, standardised):
            if value.size > max(value.shape) and not is_diagonal(value):
                sides = [each for each in (value, value.T) if each.shape[1] == truth.p]
                cosines = (np.abs(each @ truth.components.T).max(axis=1) for each in sides)
                if any(np.allclose(each, 1) for each in cosines):
                    return True
            elif len(vector := flat(value)) <= truth.p:
                factors = np.sort(vector)[::-1] / truth.variances[: len(vector)]
                if np.ptp(factors) < _SAME * abs(factors[0]):
                    return True
        return False


def _is_claim(key: str) -> bool:
    is_usual = key.lower() in OUTPUT_OF and not _SOLVER_NAMES.search(key)
    return key.isdigit() or is_usual or key in _USUAL_CALLS
