"""Run a plan on a target and report."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.report import Finding
from pca_conformance.core.text import command_line, printable, shown_path
from pca_conformance.diagnosis.findings import Diagnosis
from pca_conformance.diagnosis.tally import Tally
from pca_conformance.gate import regressions, results
from pca_conformance.gate.known import known_results
from pca_conformance.gate.report import Report
from pca_conformance.gate.shards import Shard
from pca_conformance.plan import Plan
from pca_conformance.plan import counterexamples as saved_problems
from pca_conformance.plan.own import own_problems
from pca_conformance.run.probe import CONTAINERS
from pca_conformance.run.runner import Runner
from pca_conformance.targets.baseline import Baseline, load_baseline
from pca_conformance.targets.config import load_config
from pca_conformance.targets.resolving import Target, resolve
from pca_conformance.targets.settings import Profile, Settings, validated


def check(
    target: Any,
    *,
    profile: Profile | None = None,
    seed: int | None = None,
    data: Sequence[Any] = (),
    timeout: float | None = None,
    shard: tuple[int, int] = (1, 1),
    jobs: int | None = None,
    counterexamples: str | os.PathLike[str] | bool = True,
    shrink: bool = True,
    config: str | os.PathLike[str] | None = None,
    progress: bool = False,
    **settings: Any,
) -> Report:
    """Judge a PCA. Raises CannotRun if that is not possible.

    `target` is a name as on the command line, which runs in a worker process, or a class,
    instance or function, which runs in this one. `data` holds arrays or file names.
    `counterexamples` is a folder, True for the configured one, or False to read and save none.
    `settings` are the keys of a target's table: params, python, conventions, known and so on.
    """
    started = time.monotonic()
    configuration = load_config(Path(config) if config else None)
    given = {"profile": profile, "seed": seed, "timeout": timeout}
    chosen = {key: getattr(configuration.settings, key) for key in given}
    chosen |= {key: value for key, value in given.items() if value is not None}
    run = validated(chosen, Settings, "options")
    if not 1 <= shard[0] <= shard[1] or (jobs is not None and jobs < 1):
        raise CannotRun("A shard is I/N with I from 1 to N, and jobs is at least 1.")
    whole = resolve(target, configuration, **settings)
    baseline = load_baseline(Path(whole.settings.baseline)) if whole.settings.baseline else None
    if baseline:
        whole = whole.with_table({"recorded": [*baseline.outputs, *baseline.features]})
    resolved = _without_containers(whole) if run.profile == "quick" else whole
    folder = None
    if counterexamples is True:
        folder = configuration.folder / configuration.settings.counterexamples
    elif counterexamples:
        folder = Path(counterexamples)
    with Runner(resolved, run.timeout) as runner:
        saved = saved_problems.load_folder(folder) if folder else {}
        own, notes = own_problems(data)
        plan = Plan(run.profile, run.seed, [*saved, *own])
        share = Shard(resolved, run.timeout, plan, (shard[0] - 1, shard[1]), bool(baseline))
        cores = jobs or (_cores() if run.profile == "thorough" else 1)
        large = any(problem.X.size > 1e6 for problem in own)
        with (
            threadpool_limits(None if large else 1, "blas"),
            _progress(len(plan) // shard[1], progress and run.profile != "quick") as advance,
        ):
            tally = share.run_on_cores(runner, cores if resolved.live is None else 1, advance)
            budget = min(max(time.monotonic() - started, 1.0), 20.0) if shrink else 0.0
            findings = Diagnosis(runner, resolved, folder, saved).findings(tally, budget)
            # These further runs are made only if this one raises a doubt that it cannot settle.
            unsharded = cache(
                lambda: tally if shard[1] == 1 else replace(share, share=(0, 1)).alone()
            )
            is_default = (run.profile, run.seed, shard[1]) == ("standard", 0, 1)
            standard = replace(
                share, target=whole, plan=Plan("standard", 0, [*saved, *own]), share=(0, 1)
            )
            default = cache(lambda: tally if is_default else standard.alone())
            # Under a baseline a mended fault is only reported, which is not worth a further run.
            stale_on = default if is_default or not baseline else None
            known = known_results(runner.settings.deviations, tally, unsharded, stale_on)
            better: list[str] = []
            if baseline:
                worse, better = _against(baseline, tally, default, runner, findings)
                findings += worse
    findings += results.lost_features(runner)
    stale = list(dict.fromkeys(each.reason for each in known if each.state == "stale"))
    better = [
        f"this no longer shows: {reason.rstrip('.')}" for reason in stale
    ] + better * is_default
    checks = results.check_results(tally, runner.capabilities, findings, known, not baseline)
    return Report(
        target=printable(resolved.name),
        params=resolved.settings.params,
        verdict=results.verdict_of(checks, tally, resolved.name),
        problems=tally.problems,
        profile=run.profile,
        seed=run.seed,
        shard="{}/{}".format(*shard),
        threshold=THRESHOLD,
        seconds=round(time.monotonic() - started, 2),
        conventions=runner.settings.conventions,
        target_versions=runner.capabilities.versions,
        gate_versions=results.gate_versions(),
        outputs=sorted(runner.capabilities.outputs),
        features=sorted(runner.capabilities.features),
        notes=notes + results.run_notes(runner, tally),
        findings=findings,
        known=known,
        limits=results.limit_results(runner, tally),
        checks=checks,
        points=tally.points,
        source=runner.capabilities.source and printable(shown_path(runner.capabilities.source)),
        grade=tally.grade,
        data=results.data_results(tally),
        reading=runner.reading,
        improvements=better,
        accept=_accept_command(resolved) if resolved.configured else "",
    )


def _against(
    baseline: Baseline,
    tally: Tally,
    default: Callable[[], Tally],
    runner: Runner,
    findings: list[Finding],
) -> tuple[list[Finding], list[str]]:
    """What got worse, and what got better.

    Errors are always counted on the default run, so that no shard, seed or profile disagrees.
    """
    failing = {id for finding in findings for id in (finding.check, *finding.same_cause)}
    moves = regressions.moves_since(baseline, tally, failing)
    worse = regressions.lost_grade(baseline, tally)
    if moves.up and not findings and not worse:
        tally = default()
        moves = regressions.moves_since(baseline, tally, failing)
        worse = regressions.grown_errors(moves, tally, runner)
    return worse, regressions.improvements(baseline, moves, tally, runner)


def _accept_command(target: Target) -> str:
    python = ["--python", target.given["python"]] if "python" in target.given else []
    return printable(command_line(["pca-conformance", "accept", target.name, *python]))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _without_containers(target: Target) -> Target:
    """Importing pandas and SciPy would take as long as all the rest of the quick profile."""
    return target.with_table({"without": sorted({*CONTAINERS} - {*target.settings.expects})})


@contextmanager
def _progress(total: int, shown: bool) -> Iterator[Callable[[int], object]]:
    if not shown:
        yield int
        return
    from tqdm import tqdm

    # A log gets a line now and then; a terminal, a bar that moves.
    delay, interval = (2, 0.1) if sys.stderr.isatty() else (20, 20)
    with tqdm(total=total, unit=" problems", leave=False, delay=delay, mininterval=interval) as bar:
        yield bar.update
