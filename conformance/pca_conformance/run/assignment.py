"""Tell which output each array of a survey is.

Names are only hints. What a target returns, or holds under a usual name, is its claim and is always
judged. Any other array is read only if it is right, since it may be a step on the way; or if
nothing else could be the answer.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pca_conformance.core.canonical import changed, changes_between, flat, is_diagonal, truth_of
from pca_conformance.core.declarations import Conventions
from pca_conformance.core.outputs import centred_rank, of_the_fit
from pca_conformance.core.problem import Array, Observation, Problem
from pca_conformance.core.trial import Trial
from pca_conformance.features import OUTPUT_OF, OUTPUTS
from pca_conformance.run.gathering import gathered, single_vectors
from pca_conformance.run.inference import best_reading, is_nearly_right, unexplained
from pca_conformance.run.recognition import has_unit_vectors, is_turned, is_working, output_of
from pca_conformance.targets.settings import ONE_AT_A_TIME
from pca_conformance.worker.python_callings import GOES_BACK

METHOD_CALL = re.compile(r"(\w+)\((\w+)\)")
"""The key of what a method gives for the unseen rows, or for what another method gave."""
_USUAL_CALLS = ("transform(held_out)", "inverse_transform(transform)")
# Such names often hold the solver's raw result, which is sorted only afterwards.
_SOLVER_NAMES = re.compile("eig", re.I)
_PROJECTS = re.compile("project|transform|reduc|score|encode|compress", re.I)
_HINTS = {
    "scores": _PROJECTS,
    "held_scores": re.compile(f"^(?!.*({GOES_BACK.pattern})).*({_PROJECTS.pattern})", re.I),
    "held_reconstruction": GOES_BACK,
    "ratios": re.compile("^(?!.*cum).*(ratio|explain|percent)", re.I),
}
_SAME = 1e-6
_UNCOMMON = ("score_layout", "score_scale", "loadings")
_DIRECTIONS = ("components", "loadings", "scores", "held_scores")


@dataclass
class Assignment:
    shown: dict[str, Array] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    """By output, the key of `shown` that holds it."""
    singles: dict[str, str] = field(default_factory=dict)
    """By position, the kind of each vector that is one part of an output."""
    right: int = 0
    """How many of the outputs beside the mean are right, or nearly so."""
    is_exact: bool = False
    """Whether all of them are right to rounding."""
    is_uncentred: bool = False
    """Whether they are right only for the data as it is, without centring."""
    oddities: int = 0
    """How many arrays do not have the form that they should."""
    needed: dict[str, Any] = field(default_factory=dict)
    """The conventions under which they are right."""
    unread: list[str] = field(default_factory=list)
    """The claims that are no output, and what has the form of an output that is lacking."""

    @property
    def shows_a_fit(self) -> bool:
        return bool(self.roles.keys() & {*of_the_fit(), "scores", "held_scores", "reconstruction"})

    @property
    def rarities(self) -> int:
        """How many uncommon conventions they need. The SVD of X is also X', read otherwise."""
        return len(self.needed.keys() & _UNCOMMON)

    @property
    def only_reconstructs(self) -> bool:
        return "reconstruction" in self.roles and self.roles.keys().isdisjoint(_DIRECTIONS)

    @property
    def is_right(self) -> bool:
        return (
            self.right == len(self.roles.keys() - {"mean"})
            and not self.oddities
            and not self.is_uncentred
        )


def assigned(shown: dict[str, Array], problem: Problem, conventions: Conventions) -> Assignment:
    """Private attributes count only where nothing else shows the fit."""
    arrays = {key: value for key, value in shown.items() if value.size > 1 or key in _USUAL_CALLS}
    public = {key: value for key, value in arrays.items() if not key.startswith("_")}
    found = _Assigner(public, problem, conventions).assignment()
    if not found.shows_a_fit and len(public) < len(arrays):
        public, found = arrays, _Assigner(arrays, problem, conventions).assignment()
    # A missing centring is a fault, but it must not hide which array is which.
    if found.shows_a_fit and not found.right:
        uncentred = _Assigner(public, problem, changed(conventions, centre="no")).assignment()
        found = replace(uncentred, is_uncentred=True) if uncentred.right else found
    numbers = [key for key in shown.keys() - arrays if key.isdigit() and shown[key].size]
    unread = [key for key in sorted(numbers) if shown[key].dtype.kind == "f"]
    return replace(found, shown=shown, unread=found.unread + unread)


class _Assigner:
    def __init__(self, shown: dict[str, Array], problem: Problem, base: Conventions) -> None:
        self.count, self.base = problem.n_components, base
        self.problem = problem.changed(n_components=None)
        self.truth = truth_of(self.problem, base)
        singles = single_vectors(shown, self.truth)
        self.shown = gathered(shown, singles)
        self.found, self.cost = Assignment(shown, singles=singles), 0.0

    @np.errstate(all="ignore")
    def assignment(self) -> Assignment:
        found, guesses = self.found, {key: self._guess(key) for key in self.shown}

        def rank(key: str) -> tuple[bool, ...]:
            """Among like arrays: unit vectors first, then no getter, then those cut to k."""
            value, kind = self.shown[key], guesses[key]
            is_whole = kind in _DIRECTIONS and self.count not in value.shape
            return kind == "components" and not has_unit_vectors(value), "()" in key, is_whole

        claims = sorted((key for key in guesses if _is_claim(key, guesses[key])), key=rank)
        others = [key for key in guesses if guesses[key] and key not in claims]
        others.sort(key=lambda key: (rank(key), not _is_usual(key, guesses[key]), "." in key, key))
        for key in claims:
            self._take(key, guesses[key], must_fit=False)
        for key in others:
            self._take(key, guesses[key], must_fit=True)
        # With nothing right, the likeliest arrays are the answer. The run will say what is wrong.
        for key in others:
            is_usual = _is_usual(key, guesses[key]) and (self.cost or not self._is_unsorted(key))
            if is_usual or self._is_the_answer(key, guesses[key]):
                self._take(key, guesses[key], must_fit=False)
        for key in others:
            # Its form is that of another output, and it is not right as that either.
            is_misshapen = (named := _named(key)) and not _is_usual(key, guesses[key])
            if is_misshapen and not self._is_near({guesses[key]: key}):
                self._take(key, named, must_fit=False)
        left = [key for key in claims if key not in found.roles.values() and self.shown[key].size]
        found.unread = [key for key in left if not is_working(self.shown[key], self.truth)]
        found.oddities += sum(not self._is_near({guesses[key]: key}) for key in found.unread)
        lacking = {"components", "scores"} - found.roles.keys()
        lacking -= {"scores"} if "held_scores" in found.roles else set()
        found.unread += [key for key in others if guesses[key] in lacking]
        found.right, found.is_exact = len(found.roles.keys() - {"mean"}), not self.cost
        if self.cost:
            alone = ({name: key} for name, key in found.roles.items() if name != "mean")
            found.right = sum(self._is_near(each) or self._points_right(each) for each in alone)
        if found.right:
            found.needed = changes_between(self.base, self._best_trial(found.roles).conventions)
        return found

    def _is_the_answer(self, key: str, output: str | None) -> bool:
        """Whether an array must be judged, although it is wrong and has no usual name."""
        roles, value, name = self.found.roles, self.shown[key], key.partition("(")[0]
        if not self.found.shows_a_fit or self._is_sorted_alone(key, output):
            return True
        if output == "components":
            # Beside a transform that raises, it may still be the solver's raw result.
            return roles.keys().isdisjoint(_DIRECTIONS) and _USUAL_CALLS[0] not in self.shown
        is_named = output in _HINTS and bool(_HINTS[output].search(name))
        if output in ("scores", "held_scores"):
            # A step on the way that has k columns is an orthonormal basis, as of a random sketch.
            is_cut = self.count in value.shape and not has_unit_vectors(value)
            is_likely = is_named or is_cut or is_turned(value, self.truth)
            return is_likely and "held_scores" not in roles
        if output == "ratios":
            # Those that are rounded, or not sorted yet, are for display or a step on the way.
            descends = bool((np.diff(flat(value.real)) < 0).all())
            return is_named and descends and not self._is_near({output: key})
        return is_named

    def _guess(self, key: str) -> str | None:
        value, truth = self.shown[key].real, self.truth
        if key in self.found.singles:
            return ONE_AT_A_TIME[self.found.singles[key]][0]
        if call := METHOD_CALL.fullmatch(key):
            if value.ndim != 2 or max(value.shape) != len(self.problem.held_out):
                return None
            return "held_scores" if call[2] == "held_out" else "held_reconstruction"
        if is_working(value, truth):
            return None
        if key.isdigit() and self._is_reconstruction(value):
            return "reconstruction"
        usual = OUTPUT_OF.get(key.rpartition(".")[2].lower().removesuffix("()"))
        usual = usual if usual and OUTPUTS[usual].axes else None  # No array is a count.
        by_form = output_of(value, truth, "variances" if key.isdigit() or usual else None)
        if not usual or not by_form:
            return usual if usual and key.endswith("_") else by_form
        if by_form == "ratios" and "explained" in key.lower() and not key.endswith("_"):
            return by_form  # Many mean the share by the variance that is explained.
        forms = [OUTPUTS[name].axes for name in (usual, by_form)]
        return (
            usual
            if key.endswith("_") or forms[0] == forms[1] or {*map(len, forms)} == {1}
            else by_form
        )

    def _is_reconstruction(self, value: Array) -> bool:
        """It has the data's shape and mean, which no scores have; or it only lacks that mean.

        Then it is a projection R of the centred data Y, for which R'R = R'Y. However wrong, it
        has the count for its rank, and p columns all the same.
        """
        truth = self.truth
        return any(
            np.allclose(R.mean(axis=0), truth.mean, rtol=0.01)
            or (R.any() and np.allclose(R.T @ R, R.T @ truth.centred))
            or (R.any(axis=0).all() and centred_rank(R) == self.count)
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
        misfits = must_fit and (cost > self.cost or (self.cost and self._cost({output: key})))
        if misfits and not (output in _DIRECTIONS and self._is_near(roles | {output: key})):
            return
        roles[output], self.cost = key, cost
        if output == "components" and cost and not has_unit_vectors(self.shown[key]):
            self.found.oddities += not self._points_right({output: key})

    def _points_right(self, roles: dict[str, str]) -> bool:
        """Whether they are components of which the first is right but for its length."""
        if "components" not in roles or (value := self.shown[roles["components"]].real).ndim != 2:
            return False
        firsts = (each[0] for each in (value, value.T) if each.shape[1] == self.truth.p)
        true = self.truth.components[0]
        return any(abs(each @ true) > (1 - _SAME) * np.linalg.norm(each) for each in firsts)

    def _cost(self, roles: dict[str, str]) -> float:
        return unexplained(self._best_trial(roles))

    def _is_near(self, roles: dict[Any, str]) -> bool:
        return None not in roles and is_nearly_right(self._best_trial(roles))

    def _best_trial(self, roles: dict[str, str]) -> Trial:
        outputs = {name: self.shown[key] for name, key in roles.items()}
        if "held_scores" in outputs and not outputs.keys() & {"components", "scores"}:
            outputs["scores"] = self._training_scores(outputs["held_scores"])
        return best_reading(Trial(self.problem, Observation(outputs), self.truth, self.base))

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
        if output != "variances" or self._cost({output: key}):
            return False
        descends = (np.diff(flat(self.shown[key].real)) < 0).all()
        return bool(
            descends and self._best_trial(self.found.roles).conventions.order == "ascending"
        )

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


def _named(key: str) -> str | None:
    """The output with this usual name: of an attribute, a getter or a key of a returned dict."""
    return OUTPUT_OF.get(re.sub(r"^\d\.|\(\)$", "", key.lower()))


def _is_usual(key: str, guess: str | None) -> bool:
    """A usual name says nothing where the array has the form of the other kind of matrix."""
    named = _named(key)
    return named is not None and (named == guess or "scores" not in (named, guess) or not guess)


def _is_claim(key: str, guess: str | None) -> bool:
    is_usual = _is_usual(key, guess) and not _SOLVER_NAMES.search(key)
    return key.isdigit() or is_usual or key in _USUAL_CALLS
