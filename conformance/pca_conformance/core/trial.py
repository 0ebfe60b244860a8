"""One problem with an implementation's answer, the truth and the bounds: all that a check sees."""

from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from pca_conformance.core.bounds import THRESHOLD, Bounds
from pca_conformance.core.canonical import canonical, implied_options, truth_of
from pca_conformance.core.declarations import OUTPUTS, Context, Conventions
from pca_conformance.core.determined import Determined
from pca_conformance.core.outputs import component_count
from pca_conformance.core.problem import Array, Observation, Problem
from pca_conformance.core.rounding import within_rounding
from pca_conformance.core.truth import Truth

EPS32, EPS64 = float(np.finfo(np.float32).eps), float(np.finfo(np.float64).eps)


class Trial:
    departures: Mapping[str, Any] = MappingProxyType({})
    """The conventions that the target has on easy matrices, though it is held to others."""

    def __init__(
        self,
        problem: Problem,
        observation: Observation,
        truth: Truth,
        conventions: Conventions,
        expected_outputs: frozenset[str] = frozenset(),
        further_error: float = 0.0,
    ) -> None:
        self.asked = problem
        """As the target got it. `problem` also has the options that its conventions imply."""
        if implied := implied_options(conventions):
            problem = problem.changed(**implied)
        self.problem, self.observation, self.truth = problem, observation, truth
        self.conventions, self.expected_outputs = conventions, expected_outputs
        self.bounds = Bounds(truth, self._eps(), conventions.accuracy, further_error)
        with np.errstate(all="ignore"):
            context, outputs = Context(problem, truth, conventions), observation.outputs
            if observation.rounding:
                answer = within_rounding(outputs, observation.rounding, context)
            else:
                answer = canonical(outputs, context)
        count = component_count(answer)
        self.k = self._count_behind(answer.get("reconstruction")) if count is None else count
        is_left_to_it = problem.choice != "count" and (
            problem.choice != "all" or conventions.default_count == "own"
        )
        self.is_count_estimated = count is None and is_left_to_it
        """If so, components too small to show in the loss of a round trip may have been cut."""
        lengths = {"n": truth.n, "p": truth.p, "k": self.k, "held": len(problem.held_out), "one": 1}
        shapes = {name: tuple([lengths[axis] for axis in OUTPUTS[name].axes]) for name in answer}
        self.misshapen = {
            name: (value.shape, shapes[name])
            for name, value in answer.items()
            if value.shape != shapes[name]
        }
        if not 1 <= self.k <= truth.p:
            answer = {name: answer[name] for name in answer.keys() & {"mean"}}
        self.answer = {name: answer[name] for name in answer if name not in self.misshapen}
        """The canonical outputs that have the right shape."""
        self.variances = truth.variances[: self.k]
        """The true variances of the kept components."""
        self.resolved = self.bounds.resolved or (problem.own and self.determined.count > 0)
        """Whether the data's spread stands clear of rounding. If not, no value is judged."""

    def __getitem__(self, output: str) -> Array:
        return self.answer[output]

    def under(self, conventions: Conventions) -> "Trial":
        """The same observation, read under other conventions."""
        truth = truth_of(self.asked, conventions, self.truth)
        return Trial(self.asked, self.observation, truth, conventions, self.expected_outputs)

    def widened(self, error: float) -> "Trial":
        """With bounds that allow for this further error of the covariance."""
        given = (self.asked, self.observation, self.truth, self.conventions)
        return Trial(*given, self.expected_outputs, error)

    @property
    def own_variances(self) -> Array:
        """What the implementation's other outputs must agree with."""
        return self.answer.get("variances", self.variances)

    @property
    def claimed_variances(self) -> Array:
        """The truth; but a declared approximation is held, strictly, to its own variances."""
        return self.own_variances if self.conventions.accuracy else self.variances

    @property
    def claimed_bound(self) -> float:
        return self.bounds.dl if "variances" in self.answer else self.bounds.variance

    @property
    def own_mean(self) -> Array:
        return self.answer.get("mean", self.truth.mean)

    @cached_property
    def held_out(self) -> Array:
        rows = np.asarray(self.problem.held_out, dtype=np.float64)
        into_analysed = self.truth.analysed.rows
        return into_analysed(rows) if into_analysed else rows

    @cached_property
    def held_bound(self) -> float:
        """dx + eps g |H - mean|, for one held-out row."""
        return self.bounds.dx + self.bounds.rounding * self.held_size

    @cached_property
    def held_size(self) -> float:
        return float(np.linalg.norm(self.held_out - self.truth.mean))

    @property
    def input_eps(self) -> float:
        return EPS32 if self.problem.X.dtype == np.float32 else EPS64

    @cached_property
    def determined(self) -> Determined:
        return Determined(self.truth, self.input_eps)

    @property
    def determined_count(self) -> int:
        """How many of the kept variances the data determines."""
        return min(self.k, self.determined.count)

    @cached_property
    def rank(self) -> int:
        """How many variances an answer must tell from zero.

        Those that covariance grade resolves; on the user's own data, all that it determines.
        """
        resolved = int(np.count_nonzero(self.truth.variances > self.bounds.resolution))
        return max(resolved, self.determined.count) if self.problem.own else resolved

    @property
    def nonnull(self) -> int:
        """How many of the kept components lie within the rank."""
        return min(self.k, self.rank)

    @cached_property
    def judged(self) -> int:
        """How many columns of scores are defined: dividing by a null variance is left open."""
        divides = self.problem.whiten or self.truth.analysed.product_size
        # A null component that is scaled by its deviation has lost its direction.
        return self.nonnull if divides or self.conventions.loadings != "unit" else self.k

    @cached_property
    def singular(self) -> bool:
        """Whether the probabilistic model, whose least variance is `least_variance`, is."""
        return self.least_variance <= self.bounds.resolution

    @cached_property
    def least_variance(self) -> float:
        k, p = self.k, self.truth.p
        return self.truth.discarded(k) / (p - k) if k < p else float(self.truth.variances[-1])

    @cached_property
    def directions(self) -> Array | None:
        """Its own components; or else the true ones, if clearly apart, signed as its scores."""
        if "components" in self.answer:
            return self["components"]
        if not 1 <= self.k <= self.truth.most or self.slack > 100 or self.conventions.accuracy:
            return None
        V = self.truth.components[: self.k]
        if "scores" in self.answer:
            agreement = np.einsum("ij,ij->j", self.truth.centred @ V.T, self["scores"])
            V = V * np.copysign(1.0, agreement)[:, None]
        return V

    @cached_property
    def slack(self) -> float:
        """1, or 1 + l_1 / (least gap) where true components stand in: that widens a bound."""
        if "components" in self.answer:
            return 1.0
        gap = -np.diff(self.truth.variances[: self.k + 1]).max(initial=-self.truth.largest)
        return 1 + self.truth.largest / gap if gap > 0 else np.inf

    def unwhitened(self, output: str) -> Array:
        """The defined columns of some scores, in the units of the data."""
        if not self.problem.whiten:
            return self[output][:, : self.judged]
        scores: Array = self[output][:, : self.nonnull] * np.sqrt(
            self.own_variances[: self.nonnull]
        )
        return scores

    def _count_behind(self, reconstruction: Array | None) -> int:
        """Where only a round trip R shows: the count asked for, or else the k whose discarded
        variance is nearest to |R - X|^2 / (n - 1).
        """
        truth, asked = self.truth, self.problem.n_components
        if reconstruction is None:
            return 0
        if isinstance(asked, int) or reconstruction.shape != truth.X.shape:
            return asked if isinstance(asked, int) else truth.most
        with np.errstate(all="ignore"):
            lost = np.linalg.norm(truth.weighted(reconstruction - truth.X)) ** 2 / (truth.n - 1)
        if asked is None and not lost > THRESHOLD * truth.most * self.bounds.dc:
            return truth.most
        return min(range(1, truth.most + 1), key=lambda k: abs(truth.discarded(k) - lost))

    def _eps(self) -> float:
        """Of float32 for float32 data, or for short integers that are answered in float32."""
        dtype = self.problem.X.dtype
        single = dtype == np.float32 or self.conventions.precision == "float32"
        if dtype.itemsize <= 2:
            single |= any(value.dtype == np.float32 for value in self.observation.outputs.values())
        return EPS32 if single else EPS64
