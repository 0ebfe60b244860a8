import os
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from pca_conformance.checks import CHECKS
from pca_conformance.cli import shared
from pca_conformance.core.canonical import changes_between
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.locales import decoded
from pca_conformance.core.report import Finding, KnownResult
from pca_conformance.core.text import command_line, printable
from pca_conformance.features import OPTIONS
from pca_conformance.gate.checking import check
from pca_conformance.render.terminal import finding_block, wrapped
from pca_conformance.run.discovery import discover
from pca_conformance.run.probe import EASY, EASY_COUNT
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import load_config
from pca_conformance.targets.config_writing import add_to_target, configuration_path
from pca_conformance.targets.libraries import built_in_targets
from pca_conformance.targets.resolving import Target, resolve, table_for

_ROUNDS = 4
# Not sparse input or DataFrames: whether those are offered depends on what else is installed.
_OPTIONS = [
    "all",
    *(feature for option in OPTIONS.values() for feature in option.probes),
    *("partial_fit", "set_params", "pickle"),
]


def run(options: Namespace) -> int:
    shared.keep_hypothesis_files_out()
    path = configuration_path(options.config)
    config = load_config(path if path.exists() else None)
    own_table = table_for(options.target, config)
    name = decoded(options.name or own_table or _spelled_from(path.parent, options.target))
    if name != own_table and name in config.raw_targets:
        raise CannotRun(f"{path} already has a target '{name}'.")
    given = shared.target_options(options)
    existing = config.raw_targets.get(name, {})
    if existing and given:
        raise CannotRun(f"{path} already has '{name}'. Edit it there, or choose a --name.")
    target = resolve(options.target, config, **given)
    # As it will run from now on: in the configuration's folder.
    table = _probed(replace(target, folder=path.parent), options.timeout)
    if options.known:
        table["known"] = _todays_failures(options, config.path, given | table)
    if not existing:
        is_name = own_table or options.target in built_in_targets()
        location = own_table or options.target
        location = location if is_name else _relative(target.settings.target, path.parent)
        if location != name:
            table = {"extends" if is_name else "target": location} | table
    if "python" in given:
        given["python"] = _relative(target.settings.python, path.parent)
    added = add_to_target(path, name, given | table)
    print(f"Added {', '.join(added)} to {path}." if added else f"{path} already says all this.")
    print(f"Next: pca-conformance check {command_line([options.name or options.target])}")
    return 0


def _spelled_from(folder: Path, target: str) -> str:
    """A table that is named after a file gives the path from the configuration's folder."""
    is_file = target.endswith(".m") or target.rpartition(":")[0].endswith(".py")
    return _relative(os.path.abspath(os.path.expanduser(target)), folder) if is_file else target


def _relative(location: str, folder: Path) -> str:
    """What lies in the project is named from there, so that the file can be committed."""
    inside = os.path.isabs(location) and Path(location).is_relative_to(folder)
    return decoded(Path(location).relative_to(folder).as_posix() if inside else location)


def _probed(target: Target, timeout: float | None) -> dict[str, Any]:
    with Runner(target, timeout) as runner:
        trials = [each.trial for problem in (EASY_COUNT, EASY) for each in runner.judge(problem)]
        if not any(trial.k for trial in trials):
            errors = [trial.observation.error for trial in trials if trial.observation.error]
            reason = errors[0] if errors else "no output was recognised; map them under `names`"
            raise CannotRun(f"{target.name} gives no PCA of an easy matrix: {reason}")
        conventions = discover(runner).conventions
    offered, changes = (
        runner.capabilities,
        changes_between(runner.settings.conventions, conventions),
    )
    described = {
        key: getattr(conventions, key) for key in ("divisor", "vectors", "order", "ratios")
    }
    options = [feature for feature in _OPTIONS if feature in offered.features]
    lines = [
        "Conventions: " + ", ".join(f"{k} {v}" for k, v in (described | changes).items()),
        f"Outputs: {', '.join(sorted(offered.outputs))}",
        f"Options: {', '.join(options) or 'none'}",
    ]
    print(*wrapped(lines, ""), sep="\n")
    expects = sorted(offered.outputs) + options
    return {"returns": offered.returns, "conventions": changes, "expects": expects}


def _todays_failures(
    options: Namespace, config: Path | None, table: dict[str, Any]
) -> list[dict[str, Any]]:
    """In rounds, since a deviation of one run also excuses that check in a follow-up."""
    known: list[dict[str, Any]] = []
    run: dict[str, Any] = {"profile": "standard", "seed": 0, "counterexamples": False, **table}
    for turn in range(_ROUNDS):
        report = check(
            options.target,
            timeout=options.timeout,
            config=config,
            known=known,
            shrink=not turn,
            **run,
        )
        if not turn:
            for finding in report.findings:
                print("", *finding_block(finding, report), sep="\n")
        found = [each for finding in report.findings for each in _deviations(finding)]
        if not found:
            break
        known += [each for each in found if not CHECKS[each["check"]].follow_up] or found
    results = {(each.check, each.when, each.reason): each for each in report.known}
    for each in known:
        if result := results.get((each["check"], each["when"], each["reason"])):
            each.update(_reach(result))
    print(f"Known deviations recorded: {len(known)}. Each reason is a draft for you to edit.")
    return known


def _deviations(finding: Finding) -> list[dict[str, Any]]:
    reason = finding.advice.removeprefix("Likely cause: ").partition(". ")[0].rstrip(".")
    if not finding.cause:
        seen = f", as in: {finding.example.subject}" if finding.example else ""
        reason = printable(f"{finding.check} failed when the gate was adopted{seen}", 160)
    checks = (finding.check, *finding.same_cause)
    return [{"check": id, "when": finding.condition, "reason": reason} for id in checks]


def _reach(known: KnownResult) -> dict[str, float]:
    """Today's size and frequency, with room for other seeds, so that a worse fault still shows."""
    reach = {}
    if known.worst_ratio and known.worst_ratio < 1e8:
        reach["ratio"] = float(f"{1000 * known.worst_ratio:.0e}")
    share = 2 * known.problems / max(known.problems + known.passes, 1) + 0.2
    return reach | ({"share": round(share, 2)} if share < 0.9 else {})
