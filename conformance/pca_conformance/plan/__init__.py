"""Which problems a run consists of."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial

from pca_conformance.core.problem import Problem
from pca_conformance.plan import corners, optional, stored
from pca_conformance.targets.settings import Profile

Share = tuple[int, int]
"""(i, n): the i-th of n equal shares, counted from 0."""

_CHUNK = 125
_DRAWN_CHUNKS = {"quick": 0, "standard": 1, "thorough": 160}
_PATIENCE = {"quick": 0.0, "standard": 10.0, "thorough": 50.0}
_ADOPTION_CHUNKS = 4


class Plan:
    """The user's own problems, stored cases, fixed corners, then what Hypothesis draws.

    Outside the quick profile only the last depends on the seed, so a fault in a corner is
    found on every seed.
    """

    def __init__(self, profile: Profile, seed: int, own: Sequence[Problem] = ()) -> None:
        self.profiles = [profile]
        self.patience = _PATIENCE[profile]
        """The seconds that one problem may be expected to take; 0 if all are small."""
        self.seed, self.chunks = seed, _DRAWN_CHUNKS[profile]
        self.fixed: list[Callable[[], Problem]] = [partial(_same, problem) for problem in own]
        self.given = len(own)
        """So many problems at the start are the user's, and run however long they take."""
        self.fixed += stored.builders(profile)
        self.fixed += [spec.build for spec in corners.specs(profile, seed)]

    @classmethod
    def for_adoption(cls) -> "Plan":
        """The standard and the quick profile, and more drawn problems to stand for other seeds."""
        plan = cls("standard", 0)
        plan.fixed += cls("quick", 0).fixed
        plan.profiles.append("quick")
        plan.chunks = _ADOPTION_CHUNKS
        return plan

    def __len__(self) -> int:
        return len(self.fixed) + self.chunks * _CHUNK

    def problems(self, share: Share = (0, 1)) -> Iterator[tuple[int, Problem]]:
        """Each with its place in the whole plan; built only when asked for."""
        place, shares = share
        for index in range(place, len(self.fixed), shares):
            yield index, self.fixed[index]()
        for chunk in range(place, self.chunks, shares):
            from pca_conformance.plan.drawn import drawn_specs

            specs = drawn_specs(_CHUNK, self.seed * 100_003 + chunk)
            for index, spec in enumerate(specs, len(self.fixed) + chunk * _CHUNK):
                yield index, spec.build()

    def optional(
        self, features: Container[str], share: Share = (0, 1)
    ) -> Iterator[tuple[int, Problem]]:
        """Those that follow for a target with these features."""
        specs = [spec for profile in self.profiles for spec in optional.specs(profile, features)]
        for place in range(share[0], len(specs), share[1]):
            yield len(self) + place, specs[place].build()


def _same(problem: Problem) -> Problem:
    return problem
