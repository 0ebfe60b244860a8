"""Record what a target does today: its table in the configuration, and its baseline."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from pca_conformance.checks import CHECKS
from pca_conformance.core.conditions import holds, loosened
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.report import Finding
from pca_conformance.core.text import printable, without_numbers
from pca_conformance.diagnosis.experiments import works_around
from pca_conformance.diagnosis.findings import Diagnosis
from pca_conformance.diagnosis.grouping import Group, Grouping
from pca_conformance.diagnosis.tally import Tally
from pca_conformance.features import OUTPUTS
from pca_conformance.features.conventions.signs import RULES
from pca_conformance.gate.results import lost
from pca_conformance.gate.shards import Shard
from pca_conformance.plan import Plan
from pca_conformance.run.probe import EASY, EASY_COUNT
from pca_conformance.run.runner import Runner
from pca_conformance.targets.baseline import Baseline, encoded
from pca_conformance.targets.deviations import Deviation
from pca_conformance.targets.resolving import Target

Entry = dict[str, Any]
# Excusing one failure lets a follow-up run be judged, which can show the next.
_ROUNDS = 4
# A rule must decide this many components, without an exception.
_LEAST_SIGNS = 200
# On the easy matrix, a larger error in one of these is no PCA.
_DECOMPOSITION = (
    "variance.values",
    "components.residual",
    "components.orthonormal",
    "scores.values",
)
_NO_PCA_ERROR = 0.2
# Other seeds reach further than the problems that were seen.
_ROOM = 30


@dataclass
class Adoption:
    table: dict[str, Any]
    """How it is called and read, and its conventions, as far as its own table does not say."""
    known: list[Entry]
    findings: list[Finding]
    """What fails without the new known deviations."""
    seen: set[Deviation]
    """The entries of the target's table that showed."""
    lost: list[str]
    """What its library is expected to offer, and it does not."""
    baseline: Baseline
    problems: int


def adopt(target: Target, timeout: float | None, excuse_failures: bool) -> Adoption:
    with Runner(target, timeout) as runner, threadpool_limits(1, "blas"):
        _require_an_answer(runner)
        signs = runner.settings.conventions.signs
        runner.amend({"conventions": {"signs": "free"}})
        runner.infer_conventions()
        plan = Plan.for_adoption()
        runner.learn_cost(plan.patience)
        table = {key: value for key, value in runner.found.items() if value}
        conventions = table["conventions"] = dict(runner.found["conventions"])
        if conventions.get("samples") == "rows":
            del conventions["samples"]
        if excuse_failures or not target.declares_conventions:
            _require_a_pca(runner)
        shard = Shard(target, timeout, plan, (0, 1), surveying=True)
        tally = first = shard.run(runner)
        findings = Diagnosis(runner, target, None, {}).findings(tally, shrink_seconds=3)
        if (rule := _sign_rule(tally)) != signs:
            conventions["signs"] = rule
        known: list[Entry] = []
        for _ in range(_ROUNDS if excuse_failures else 0):
            if not (new := _entries(tally, runner)):
                break
            known += new
            runner.amend({"known": new})
            tally = shard.run(runner)
        offered = runner.capabilities
        missing = sorted(
            {*lost(runner), *(runner.target.offers & OUTPUTS.keys()) - offered.outputs}
            - {*runner.settings.expects}
        )
    features = sorted(offered.features - offered.refusals.keys())
    baseline = Baseline(
        1, offered.versions, sorted(offered.outputs), features, tally.grade, *encoded(tally.ratios),
    )  # fmt: skip
    seen = {each.whole for each in first.hits}
    return Adoption(table, known, findings, seen, missing, baseline, first.problems)


def _require_an_answer(runner: Runner) -> None:
    trials = [each.trial for problem in (EASY_COUNT, EASY) for each in runner.judge(problem)]
    if trials and not any(trial.k for trial in trials):
        errors = [trial.observation.error for trial in trials if trial.observation.error]
        reason = errors[0] if errors else "no output was recognised; map them under `names`"
        raise CannotRun(f"{runner.target.name} gives no PCA of an easy matrix: {reason}")


def _require_a_pca(runner: Runner) -> None:
    for judged in (each for problem in (EASY_COUNT, EASY) for each in runner.judge(problem)):
        is_round_trip = judged.trial.answer.keys() <= {"reconstruction", "mean"}
        essential = ("inverse.optimal", "inverse.exact") if is_round_trip else _DECOMPOSITION
        for id in judged.measures.keys() & set(essential) & set(judged.symptoms):
            if judged.measures[id].relative_error > _NO_PCA_ERROR:
                raise CannotRun(
                    f"{runner.target.name} is no PCA of an easy matrix: it fails {id} by more "
                    f"than {_NO_PCA_ERROR:.0%}. Nothing was written, since that can be no "
                    "known deviation. `pca-conformance check` shows what to fix."
                )


def _sign_rule(tally: Tally) -> str:
    obeyed = (r for r in RULES if tally.signs[r, 1] >= _LEAST_SIGNS and not tally.signs[r, -1])
    return next(obeyed, "free")


def _entries(tally: Tally, runner: Runner) -> list[Entry]:
    """One for each cause. Failures of follow-up runs wait until those of first runs are excused."""
    grouping = Grouping(tally, partial(works_around, runner))
    groups = grouping.groups()
    plain = [group for group in groups if not CHECKS[group.checks[0]].follow_up]
    return [_entry(group, grouping.condition) for group in plain or groups]


def _entry(group: Group, condition: Callable[..., str]) -> Entry:
    lead, members = group.checks[0], group.members
    in_follow_ups = bool(CHECKS[lead].follow_up)
    checks = [
        id for id in CHECKS if id in group.failures and bool(CHECKS[id].follow_up) == in_follow_ups
    ]
    when = loosened(condition(members, lead))
    assert all(holds(when, each.facts) for each in members)
    found = [each.measures[id] for id in checks for each in group.failures[id]]
    entry: Entry = {"reason": _reason(group), "when": when, "checks": checks}
    if errors := [each.relative_error for each in found if each.got is not None]:
        entry["error"] = _ceiling(max(errors))
    if raised := {_kind_of_error(each.subject) for each in found if each.raised}:
        entry["raises"] = sorted(raised)
    return entry


def _ceiling(error: float) -> float:
    """Once no digit is right, rounding decides how large an error gets, and whether it is NaN."""
    return 10.0 ** math.ceil(math.log10(_ROOM * error)) if 0 < _ROOM * error <= 10 else math.inf


def _kind_of_error(message: str) -> str:
    """The exception's type, whose message may change with NumPy; or else the first words."""
    kind = re.search(r"\b\w+(Error|Exception)\b", message)
    return kind[0] if kind else re.split(r"#| \(\S+, line ", without_numbers(message))[0][:40]


def _reason(group: Group) -> str:
    if group.cause:
        sentence = group.cause.advice.partition(". ")[0].rstrip(".")
        return f"{sentence[0].upper()}{sentence[1:]}."
    lead = group.checks[0]
    example = group.failures[lead][0].measures[lead]
    if example.got is None:
        return printable(f"It fails {lead}, as in: {example.subject}", 160)
    return f"This does not always hold: {CHECKS[lead].statement}"
