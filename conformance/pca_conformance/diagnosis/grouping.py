"""Group failures by cause, so that a report has one finding for each and not one per symptom."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice, product

from pca_conformance.bounds import THRESHOLD
from pca_conformance.checks import CHECKS
from pca_conformance.conditions import ALWAYS, holds
from pca_conformance.diagnosis.causes import CAUSES, Cause
from pca_conformance.diagnosis.confinement import confine
from pca_conformance.tally import Failure, Tally

IsCured = Callable[[Cause, Failure, str], bool]
_EXPERIMENTS = 6
# A method that raises is often the effect of a wrong value, so errors come last.
_ROOTS = sorted(CHECKS, key=lambda id: id == "run.completes")


@dataclass
class Group:
    root: str
    """The first check to fail. In a twin it is reported under the id of the pair."""
    cause: Cause | None
    failures: dict[str, list[Failure]] = field(default_factory=lambda: defaultdict(list))
    """By symptom."""

    @property
    def members(self) -> list[Failure]:
        return list(dict.fromkeys(each for some in self.failures.values() for each in some))

    @property
    def checks(self) -> list[str]:
        """Those that are reported as failed, the leading one first."""
        ids = sorted(CHECKS, key=lambda id: id != self.root)
        return [id for id in ids if any(id in each.ratios for each in self.failures.get(id, ()))]


class Grouping:
    def __init__(self, tally: Tally, is_cured: IsCured) -> None:
        self.tally, self.is_cured = tally, is_cured
        self.left: dict[str, list[Failure]] = {id: [] for id in CHECKS}
        for failure in tally.failures:
            for id in failure.symptoms:
                self.left[id].append(failure)

    def groups(self) -> list[Group]:
        """Take the checks in order; each one's failures claim the later symptoms that go along."""
        groups: list[Group] = []
        # What only twins show comes last, since a plain run's failure may well explain it.
        for twins, root in product((False, True), _ROOTS):
            while any(twins or not _in_twin(each) for each in self.left[root]):
                cause, failures = self._explained(root) or (None, _alike(self.left[root]))
                group = next((g for g in groups if self._continues(g, cause, failures)), None)
                if not group:
                    groups.append(group := Group(root, cause))
                self._claim(group, root, failures)
        return [group for group in groups if group.checks]

    def _continues(self, group: Group, cause: Cause | None, failures: list[Failure]) -> bool:
        """One cause can be at work in two places, which are then two findings."""
        if group.cause is not cause:
            return False
        if not cause:
            kinds = {_kind(each) for each in (*group.members, *failures)}
            return len(kinds) == 1 and all(kinds)
        checks = group.checks
        # Where a fault sets in gradually, its faintest failures lie just outside its condition.
        if all(each.ratios.keys() <= set(checks) and _is_faint(each) for each in failures):
            return True
        condition = self.condition(group.members, checks[0] if checks else group.root)
        alike = sum(holds(condition, each.facts) for each in failures)
        return alike >= 0.8 * len(failures) or all(map(_in_twin, failures))

    def condition(self, failures: list[Failure], check: str) -> str:
        passing = [facts for facts, passed in self.tally.passes if check in passed]
        return confine([failure.facts for failure in failures], passing)

    def _explained(self, root: str) -> tuple[Cause, list[Failure]] | None:
        """A cause is named if it fits most of the failures that are like those it fits."""
        failures = self.left[root]
        fitted = [
            (cause, [each for each in failures if cause.id in each.causes])
            for cause in CAUSES
            if root in cause.symptoms
        ]
        for cause, fitting in sorted(fitted, key=_experiments_first):
            if len(fitting) < max(0.2 * len(failures), min(len(failures), 3)):
                continue
            if not cause.confirmed([each.facts for each in fitting]):
                continue
            if cause.cure:
                if cured := self._cured(cause, root, fitting):
                    return cause, cured
                continue
            condition = self.condition(fitting, root)
            alike = [each for each in failures if holds(condition, each.facts)]
            if len(fitting) >= 0.6 * len(alike):
                return cause, alike
        return None

    def _cured(self, cause: Cause, root: str, fitting: list[Failure]) -> list[Failure]:
        """A weak mark needs experiments: on a sample, and where another cause fits as well."""
        rivals = {each.id for each in CAUSES if not each.cure}
        plain = [each for each in fitting if not each.causes & rivals] or fitting
        sample = plain[:: max(len(plain) // _EXPERIMENTS, 1)]
        uncured = (each for each in sample if not self.is_cured(cause, each, root))
        if next(islice(uncured, len(sample) // _EXPERIMENTS, None), None):
            return []
        chosen = set(plain)
        disputed = [each for each in fitting if each not in chosen][: 4 * _EXPERIMENTS]
        chosen.update(each for each in disputed if self.is_cured(cause, each, root))
        condition = self.condition(list(chosen), root)
        return [
            each
            for each in self.left[root]
            if each in chosen or (not each.causes & rivals and holds(condition, each.facts))
        ]

    def _claim(self, group: Group, root: str, failures: list[Failure]) -> None:
        own, condition = set(failures), self.condition(failures, root)
        # Twice, because a claimed symptom can lead to problems that the root does not apply to.
        for id in [*CHECKS, *CHECKS]:
            left = self.left[id]
            taken = [each for each in left if each in own]
            if taken and id != root and not CHECKS[id].twin:
                taken = _same_cause(group.cause, root, condition, id, left, taken)
            if taken:
                group.failures[id] += taken
                own |= (gone := set(taken))
                self.left[id] = [each for each in left if each not in gone]


def _same_cause(
    cause: Cause | None,
    root: str,
    condition: str,
    symptom: str,
    failures: list[Failure],
    along: list[Failure],
) -> list[Failure]:
    """Which `failures` of a later symptom belong to a group; `along` are those of its problems.

    Not only these: near the threshold, a symptom can fail where the root just passes.
    """
    if symptom == "run.completes":
        # Beside a fault that is everywhere, an error is more likely a second fault.
        return along if condition != ALWAYS else []
    if symptom == "input.unchanged":
        return []  # No wrong answer leads to it.
    if not cause or symptom not in cause.symptoms:
        return failures if len(along) >= (0.9 if cause else 0.5) * len(failures) else []
    others = {c.id for c in CAUSES if symptom in c.symptoms and root not in c.symptoms}
    others &= {id for each in set(failures).difference(along) for id in each.causes}
    rivals = {c.id for c in CAUSES if not c.cure and c is not cause}
    own = {each for each in along if not each.causes & others}
    near = [
        each
        for each in failures
        if each in own or (not each.causes & rivals and holds(condition, each.facts))
    ]
    return near if len(own) >= len(near) / 4 else [each for each in near if each in own]


def _is_faint(failure: Failure) -> bool:
    return max(failure.ratios.values()) < 10 * THRESHOLD


def _in_twin(failure: Failure) -> bool:
    return bool(CHECKS[failure.symptoms[-1]].twin)


def _experiments_first(fitted: tuple[Cause, list[Failure]]) -> tuple[bool, int]:
    cause, fitting = fitted
    return (False, 0) if cause.cure else (True, -len(fitting))


def _kind(failure: Failure) -> str:
    """What sets a failure apart when no cause is known: its twin's check, or its error."""
    return failure.symptoms[-1] if _in_twin(failure) else failure.error


def _alike(failures: list[Failure]) -> list[Failure]:
    """Twins go along with any failure of a plain run; different errors stay apart."""
    plain = [each for each in failures if not _in_twin(each)]
    if plain:
        return [each for each in failures if each.error == plain[0].error]
    return [each for each in failures if _kind(each) == _kind(failures[0])]
