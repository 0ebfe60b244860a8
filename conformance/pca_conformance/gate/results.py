"""From a tally to the sections of a report."""

import platform
import sys
from dataclasses import replace

import numpy as np

from pca_conformance import __version__
from pca_conformance.checks import CHECKS, Check
from pca_conformance.core.conditions import ALWAYS
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.report import (
    UNBOUNDED,
    CheckResult,
    DataResult,
    Finding,
    KnownResult,
    LimitResult,
    Status,
    Verdict,
    finite,
)
from pca_conformance.core.text import counted, printable
from pca_conformance.diagnosis.tally import Tally
from pca_conformance.features import OUTPUTS
from pca_conformance.run.capabilities import Capabilities
from pca_conformance.run.own_data import merged
from pca_conformance.run.probe import CONTAINERS
from pca_conformance.run.runner import Runner
from pca_conformance.targets.settings import FEATURES
from pca_conformance.worker.serving import blas_versions

_LEAST_SHARE_LEFT = 0.1
_ANSWERING = ("run.completes", "output.present", "output.shapes")
_SUBSTANCE = (
    "variance.",
    "components.residual",
    "scores.covariance",
    "whiten.identity",
    "inverse.optimal",
)


def lost(runner: Runner) -> list[str]:
    """The expected features that are not offered."""
    offered = runner.capabilities
    # The library is not to blame where pandas or SciPy is missing, or a subclass is local.
    untried = {*CONTAINERS, "pickle"} - {*offered.features, *offered.refusals}
    expected = FEATURES & {*runner.settings.expects, *(runner.target.offers - untried)}
    return sorted(expected - (offered.features - offered.refusals.keys()))


def lost_features(runner: Runner) -> list[Finding]:
    offered, names = runner.capabilities, lost(runner)
    reasons = [f"{name} ({offered.refusals.get(name, 'not offered')})" for name in names]
    advice = (
        f"What is expected is no longer offered: {'; '.join(reasons)}. "
        "If that is meant, list it under `without`."
    )
    return (
        [Finding("output.present", [], None, advice, ALWAYS, 1, UNBOUNDED, None, regression=True)]
        if names
        else []
    )


def check_results(
    tally: Tally,
    offered: Capabilities,
    findings: list[Finding],
    known: list[KnownResult],
    stale_fails: bool,
) -> list[CheckResult]:
    stale = {each.check for each in known if each.state == "spread" or (each.fails and stale_fails)}
    failed = stale | {finding.check for finding in findings}
    unanswered = next((id for id in _ANSWERING if tally.failed[id]), None)
    # What the target would offer if it did not raise.
    meant = replace(offered, outputs=offered.outputs | offered.broken or frozenset(OUTPUTS))

    def result(check: Check) -> CheckResult:
        id, note, blocked = check.id, "", False
        status: Status = "passed"
        if tally.failed[id] or id in failed:
            status = "failed"
            note = "a known deviation is stale or has spread" if id in stale else ""
        elif tally.known[id]:
            status = "known"
        elif check.feature in offered.refusals:
            status, note = "skipped", offered.refusals[check.feature]
        elif not tally.decided[id]:
            status, note = "skipped", offered.lacks(check) or "decided on no problem"
            if blocked := bool(unanswered and not meant.lacks(check)):
                note = f"not judged, since {unanswered} fails"
        elif withheld := offered.unavailable.get(check.feature or ""):
            note = f"not offered for it: {', '.join(sorted(withheld))}"
        worst, passing = (
            finite(ratios[id]) if id in ratios else None
            for ratios in (tally.worst_passing | tally.worst_failing, tally.worst_passing)
        )
        counts = (tally.decided[id], tally.undecided[id], tally.failed[id], tally.known[id])
        return CheckResult(id, check.statement, status, worst, passing, *counts, note, blocked)

    return [result(check) for check in CHECKS.values()]


def data_results(tally: Tally) -> list[DataResult]:
    return merged([tally.own[index] for index in sorted(tally.own)])


def verdict_of(checks: list[CheckResult], tally: Tally, name: str) -> Verdict:
    """Raises CannotRun if most of what was asked has not been judged."""
    statuses = {each.status for each in checks}
    if "failed" in statuses:
        return "failed"
    if not any(each.decided for each in checks if each.id.startswith(_SUBSTANCE)):
        raise CannotRun(
            f"Nothing about {name}'s values was decided: its limits, or the shard, leave no "
            "problem that would tell."
        )
    planned = tally.problems + tally.limited.total()
    if tally.limited and tally.substantial < _LEAST_SHARE_LEFT * planned - 1:
        ((when, count),) = tally.limited.most_common(1)
        raise CannotRun(
            f"No verdict on {name}: the limit '{when}' leaves out {count:,} of {planned:,} "
            f"problems, and only {tally.substantial:,} of three or more components are left. "
            "A limit's `when` names the inputs that are NOT run."
        )
    data = data_results(tally)
    if data and all(each.verdict == "not judged" for each in data):
        raise CannotRun(" ".join(f"{each.name} is not judged: {each.detail}." for each in data))
    return "known deviations" if "known" in statuses else "conforming"


def limit_results(runner: Runner, tally: Tally) -> list[LimitResult]:
    # Each process of a run learns the target's cost for itself.
    reasons = dict.fromkeys(tally.limited, "Each would take too long.")
    reasons |= {each.when: printable(each.reason) for each in runner.settings.limits}
    learned = {each["when"] for each in runner.learned or ()}
    return [
        LimitResult(when, reason, tally.limited[when])
        for when, reason in reasons.items()
        if tally.limited[when] or when not in learned
    ]


def run_notes(runner: Runner, tally: Tally) -> list[str]:
    offered, notes = runner.capabilities, []
    for feature, words in (("all", "n_components=None"), ("count", "A count of components")):
        if feature not in runner.settings.without and feature in offered.refusals:
            notes.append(f"{words} is refused, and so not judged: {offered.refusals[feature]}")
    if tally.cut_short:
        notes.append("The run was slow and had failed, so it ended early. More faults may follow.")
    if tally.abandoned:
        left_out = counted(tally.abandoned, "problem")
        notes.append(f"At least {left_out} did not run after hangs or crashes.")
    return notes


def gate_versions() -> dict[str, str]:
    versions = {"pca-conformance": __version__, "python": platform.python_version()}
    if hypothesis := sys.modules.get("hypothesis"):
        versions["hypothesis"] = hypothesis.__version__
    return versions | {"numpy": np.__version__} | blas_versions()
