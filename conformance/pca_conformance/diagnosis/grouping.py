"""Group failures by cause, so that a report has one finding for each and not one per symptom."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice, product

from pca_conformance.checks import CHECKS
from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.conditions import ALWAYS, ORDINARY, holds
from pca_conformance.core.confinement import confine
from pca_conformance.core.facts import Facts
from pca_conformance.diagnosis.cause import Cause
from pca_conformance.diagnosis.causes import CAUSES, OF_CONVENTIONS
from pca_conformance.diagnosis.tally import Failure, Tally

WorksAround = Callable[[Cause, Failure, str], bool]
# A workaround is tried on about this many failures, and may leave one of them failing.
_EXPERIMENTS = 6
# A signature can fit by chance, so it must fit this many failures, and this share of them all.
_LEAST_FITTING, _LEAST_FITTING_SHARE = 3, 0.2
# Near the threshold a signature is blurred, so it need fit only most failures under its condition.
_FITTING_AMONG_ALIKE = 0.6
# Later failures of a cause are the same finding if so many lie under that finding's condition.
_SAME_PLACE = 0.8
# A later symptom belongs to a finding if so many of its failures are on that finding's problems.
# The share is higher where the finding's cause is known, and is not known to give that symptom.
_ALONG_UNEXPLAINED, _ALONG_UNEXPECTED = 0.5, 0.9
# Where the cause does give it, so many suffice for its other failures nearby to follow.
_ALONG_EXPECTED = 0.25
# So few failures beside a finding are its own, with a signature that another mistake has blurred.
_STRAGGLERS = 0.15

_OF_THE_SCORES = (
    "scores.",
    "whiten.",
    "inverse.",
    "rows.",
    "paths.",
    "data.scores",
    "variance.divisor",
)
_OF_THE_COMPONENTS = ("components.", "model.", "signs.", "data.components", *_OF_THE_SCORES)
_OF_THE_DECOMPOSITION = ("variance.", "choice.", "data.", *_OF_THE_COMPONENTS)
# What a wrong output can make wrong in turn, by the start of the ids. Anything else that fails on
# the same problems is a fault of its own.
_CONSEQUENCES = {
    "output.present": ("output.",),
    "output.": ("output.", "choice.count", *_OF_THE_DECOMPOSITION),
    "input.": ("state.", "paths.fit_transform"),
    "mean.": _OF_THE_DECOMPOSITION,
    "variance.ratio": ("choice.fraction", "data.variances", "variance.nonnegative"),
    "variance.singular": ("variance.divisor", "data.variances"),
    "variance.nonnegative": ("variance.singular", "whiten.", "model."),
    "variance.": _OF_THE_DECOMPOSITION,
    "components.": _OF_THE_COMPONENTS,
    "scores.": (*_OF_THE_SCORES, "signs."),
    "whiten.": _OF_THE_SCORES,
    "inverse.": ("inverse.", "paths.one_row"),
    "rows.": ("rows.",),
    "choice.": ("choice.", "model."),
    "model.": ("model.",),
    "data.": ("data.",),
}
# A method that raises is often the effect of a wrong value, so errors come last.
# Only then comes what a follow-up alone can show.
_ROOTS = sorted(CHECKS, key=lambda id: (bool(CHECKS[id].follow_up), id == "run.completes"))


@dataclass
class Group:
    root: str
    """The first check to fail. In a follow-up it is reported under the id of the relation."""
    cause: Cause | None
    failures: dict[str, list[Failure]] = field(default_factory=lambda: defaultdict(list))
    """By symptom."""

    @property
    def advice(self) -> str:
        if self.cause:
            return f"Likely cause: {self.cause.advice}"
        return f"Usual causes: {CHECKS[self.checks[0]].usual_causes}"

    @property
    def members(self) -> list[Failure]:
        return list(dict.fromkeys(each for some in self.failures.values() for each in some))

    @property
    def is_ordinary(self) -> bool:
        return _any_ordinary(self.failures[self.root], self.root)

    def _shows_plainly(self, check: str) -> bool:
        """Whether the cause's own signature is on ordinary problems that fail this check first."""
        if not self.cause or check not in self.cause.symptoms:
            return False
        failures = (each for each in self.failures.get(check, ()) if each.symptoms[0] == check)
        return bool(_telling([each for each in failures if self.cause.id in each.causes]))

    @property
    def checks(self) -> list[str]:
        """Those that are reported as failed, the leading one first."""
        ids = sorted(CHECKS, key=lambda id: (not self._shows_plainly(id), id != self.root))
        return [id for id in ids if any(id in each.ratios for each in self.failures.get(id, ()))]


class Grouping:
    def __init__(self, tally: Tally, works_around: WorksAround) -> None:
        self.tally, self.works_around = tally, works_around
        self.left: dict[str, list[Failure]] = {id: [] for id in CHECKS}
        for failure in tally.failures:
            for id in failure.symptoms:
                self.left[id].append(failure)

    def groups(self) -> list[Group]:
        """Take the checks in order; each one's failures claim the later symptoms that go along."""
        groups: list[Group] = []
        # What only follow-ups show comes last, since a plain run's failure may well explain it.
        for follow_ups, root in product((False, True), _ROOTS):
            while any(follow_ups or not _in_follow_up(each) for each in self.left[root]):
                cause, failures = self._explained(root) or (None, _alike(self.left[root]))
                group = next((g for g in groups if self._continues(g, cause, failures)), None)
                group = group or _with_conventions(groups, cause, root, failures)
                group = group or _with_stragglers(groups, cause, root, failures)
                if not group:
                    groups.append(group := Group(root, cause))
                elif cause and _any_ordinary(failures, root) and not group.is_ordinary:
                    group.cause = cause  # Of two that are akin, that of ordinary data says more.
                self._claim(group, cause or group.cause, root, failures)
        return [group for group in groups if group.checks]

    def _continues(self, group: Group, cause: Cause | None, failures: list[Failure]) -> bool:
        """One cause can be at work in two places, which are then two findings."""
        if cause and group.cause and (group.cause.id in cause.akin or cause.id in group.cause.akin):
            return True
        if group.cause is not cause:
            return False
        if cause and not cause.workaround:
            return True  # Its signature is the same mistake, wherever it shows.
        if not cause:
            kinds = {_kind(each) for each in (*group.members, *failures)}
            return len(kinds) == 1 and all(kinds)
        if all(_can_follow(each.symptoms[0], group.root) for each in failures) and not any(
            group.root in each.symptoms for each in failures
        ):
            return True  # Here only a consequence of the same mistake shows.
        checks = group.checks
        # Where a fault sets in gradually, its faintest failures lie just outside its condition.
        if all(each.ratios.keys() <= set(checks) and _is_faint(each) for each in failures):
            return True
        condition = self.condition(group.members, checks[0] if checks else group.root)
        alike = sum(holds(condition, each.facts) for each in failures)
        return alike >= _SAME_PLACE * len(failures) or all(map(_in_follow_up, failures))

    def condition(self, failures: list[Failure], check: str, further: Sequence[Facts] = ()) -> str:
        passing = [facts for facts, passed in self.tally.passes if check in passed]
        return confine([failure.facts for failure in failures] + [*further], passing)

    def _explained(self, root: str) -> tuple[Cause, list[Failure]] | None:
        """A cause is named if it fits most of the failures that are like those it fits."""
        failures = self.left[root]
        fitted = [
            (cause, [each for each in failures if cause.id in each.causes])
            for cause in CAUSES
            if root in cause.symptoms
        ]
        for cause, fitting in sorted(fitted, key=_experiments_first):
            if cause.exclusive:
                fitting = _unshared(fitting, [f for f in failures if cause.id not in f.causes])
            # A message, or NaN from the solver, is not blurred near a threshold.
            from_solver = cause.id == "not-a-number" and root.startswith(
                ("mean.", "variance.", "components.")
            )
            certain = fitting and (root == "run.completes" or from_solver)
            least = max(_LEAST_FITTING_SHARE * len(failures), min(len(failures), _LEAST_FITTING))
            is_typical = bool(fitting) and _fits_most(cause, _telling(failures))
            if not certain and not is_typical and len(fitting) < least:
                continue
            if not cause.confirmed([each.facts for each in fitting]):
                continue
            if cause.workaround:
                confirmed = self._confirmed_by_experiment(cause, root, fitting)
                if confirmed and cause.confirmed([each.facts for each in confirmed]):
                    return cause, confirmed
                continue
            condition = self.condition(fitting, root)
            alike = [each for each in failures if holds(condition, each.facts)]
            if certain:
                return cause, fitting
            if _fits_most(cause, alike) or _fits_most(cause, _telling(alike)):
                # A cause that shows only at the edges does not explain a failure on ordinary data.
                is_of_edges = not _any_ordinary(fitting, root)
                return cause, [
                    each for each in alike if not (is_of_edges and each.is_ordinary(root))
                ]
        return None

    def _confirmed_by_experiment(
        self, cause: Cause, root: str, fitting: list[Failure]
    ) -> list[Failure]:
        """A weak signature needs experiments: on a sample, and where another cause fits as well."""
        rivals = {each.id for each in CAUSES if not each.workaround and not each.last_resort}
        plain = [each for each in fitting if not each.causes & rivals] or fitting
        # A few failures on ordinary data would be lost in the sample, yet decide how grave it is.
        ordinary = [each for each in plain if holds(ORDINARY, each.facts)]
        if not self._is_mended(cause, root, plain):
            return []
        refuted = set() if self._is_mended(cause, root, ordinary) else set(ordinary)
        if not (chosen := set(plain) - refuted):
            return []
        disputed = [each for each in fitting if each not in chosen and each not in refuted]
        disputed = disputed[: 4 * _EXPERIMENTS]
        chosen.update(each for each in disputed if self.works_around(cause, each, root))
        condition = self.condition(list(chosen), root)
        return [
            each
            for each in self.left[root]
            if each in chosen
            or (each not in refuted and not each.causes & rivals and holds(condition, each.facts))
        ]

    def _is_mended(self, cause: Cause, root: str, failures: list[Failure]) -> bool:
        sample = failures[:: max(len(failures) // _EXPERIMENTS, 1)]
        still_failing = (each for each in sample if not self.works_around(cause, each, root))
        return not next(islice(still_failing, len(sample) // _EXPERIMENTS, None), None)

    def _claim(self, group: Group, cause: Cause | None, root: str, failures: list[Failure]) -> None:
        own, condition = set(failures), self.condition(failures, root)
        # Twice, because a claimed symptom can lead to problems that the root does not apply to.
        for id in [*CHECKS, *CHECKS]:
            left = self.left[id]
            taken = [each for each in left if each in own]
            if taken and id != root and not CHECKS[id].follow_up:
                taken = _same_cause(cause, root, condition, id, left, taken)
            if taken:
                group.failures[id] += taken
                own |= (gone := set(taken))
                self.left[id] = [each for each in left if each not in gone]


def _fits_most(cause: Cause, failures: list[Failure]) -> bool:
    fitting = sum(not each.causes.isdisjoint((cause.id, *cause.akin)) for each in failures)
    return bool(failures) and fitting >= _FITTING_AMONG_ALIKE * len(failures)


def _telling(failures: list[Failure]) -> list[Failure]:
    """Many signatures show only with several components, and no tie or null variance."""
    telling = [each for each in failures if holds(f"{ORDINARY} and p > 3", each.facts)]
    return telling if len(telling) >= _LEAST_FITTING else []


def are_of_conventions(check: str, failures: list[Failure]) -> bool:
    """Whether they fail it only because the target has other conventions than it promises."""
    return CHECKS[check].judges_the_answer and all(each.of_conventions for each in failures)


def _with_conventions(
    groups: list[Group], cause: Cause | None, root: str, failures: list[Failure]
) -> Group | None:
    """An answer that is right under the target's own conventions shows no other mistake."""
    if not are_of_conventions(root, failures) or cause in OF_CONVENTIONS:
        return None
    return next((each for each in groups if are_of_conventions(each.root, each.members[:1])), None)


def _with_stragglers(
    groups: list[Group], cause: Cause | None, root: str, failures: list[Failure]
) -> Group | None:
    """The finding that these failures most likely belong to, though they lack its signature."""
    if root == "run.completes" or (cause and cause.workaround):
        return None
    for group in groups:
        is_few = len(failures) <= _STRAGGLERS * len(group.members)
        is_ordinary = bool(_telling(group.failures.get(root, [])))
        if all(map(_in_follow_up, failures)):
            # No relation need hold between two wrong answers.
            is_wrong = CHECKS[group.root].numerical and _telling(group.failures[group.root])
            are_relations = all(each.symptoms[-1].startswith("relation.") for each in failures)
            follows = root.startswith("relation.") or _can_follow(root, group.root)
            belongs = is_few and is_wrong and are_relations and follows and not cause
        elif cause:
            # Among many wrong answers, a few have another mistake's signature by chance.
            is_inside = root in group.failures and {*failures} <= {*group.failures[group.root]}
            belongs = is_few and is_ordinary and (is_inside or not _telling(failures))
        elif group.cause:
            # What is wrong on ordinary data is wrong at the edges too, where its signature fades.
            fades = is_ordinary and not _telling(failures) and not group.cause.last_resort
            own = group.failures.get(root, [])
            is_graver = _any_ordinary(failures, root) and not _any_ordinary(own, root)
            belongs = fades or (is_few and bool(own) and not is_graver)
        else:
            belongs = group.root == root or (is_few and root in group.failures)
        if belongs:
            return group
    return None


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
    if cause and cause.contained and symptom not in cause.symptoms:
        return []
    if symptom == "run.completes":
        # Beside a fault that is everywhere, an error is more likely a second fault.
        return along if condition != ALWAYS else []
    if not (cause and symptom in cause.symptoms) and not _can_follow(symptom, root):
        return []
    if not cause or symptom not in cause.symptoms:
        if len(along) >= (_ALONG_UNEXPECTED if cause else _ALONG_UNEXPLAINED) * len(failures):
            return failures
        return [] if cause else along
    others = {c.id for c in CAUSES if symptom in c.symptoms and root not in c.symptoms}
    others &= {id for each in set(failures).difference(along) for id in each.causes}
    rivals = {c.id for c in CAUSES if not c.workaround and c is not cause}
    own = {each for each in along if not each.causes & others}
    near = [
        each
        for each in failures
        if each in own or (not each.causes & rivals and holds(condition, each.facts))
    ]
    return (
        near if len(own) >= _ALONG_EXPECTED * len(near) else [each for each in near if each in own]
    )


def _can_follow(symptom: str, root: str) -> bool:
    starts = next((ids for start, ids in _CONSEQUENCES.items() if root.startswith(start)), ())
    return symptom.startswith(starts)


def _any_ordinary(failures: list[Failure], check: str) -> bool:
    return any(each.is_ordinary(check) for each in failures)


def _is_faint(failure: Failure) -> bool:
    return max(failure.ratios.values()) < 10 * THRESHOLD


def _in_follow_up(failure: Failure) -> bool:
    return bool(CHECKS[failure.symptoms[-1]].follow_up)


def _plain(failures: list[Failure]) -> list[Failure]:
    return [each for each in failures if not _in_follow_up(each)]


def _unshared(fitting: list[Failure], others: list[Failure]) -> list[Failure]:
    """Those whose error no other has. A follow-up may raise it too, for a reason of its own."""
    of_any, of_plain = ({each.error for each in some} for some in (others, _plain(others)))
    return [
        each for each in fitting if each.error not in (of_any if _in_follow_up(each) else of_plain)
    ]


def _experiments_first(fitted: tuple[Cause, list[Failure]]) -> tuple[bool, bool, int]:
    cause, fitting = fitted
    return (cause.last_resort, not cause.workaround, 0 if cause.workaround else -len(fitting))


def _kind(failure: Failure) -> str:
    """What sets a failure apart when no cause is known: its follow-up's check, or its error."""
    return failure.symptoms[-1] if _in_follow_up(failure) else failure.error


def _alike(failures: list[Failure]) -> list[Failure]:
    """Follow-ups go along with any failure of a plain run; different errors stay apart."""
    if plain := _plain(failures):
        return [each for each in failures if each.error == plain[0].error]
    return [each for each in failures if _kind(each) == _kind(failures[0])]
