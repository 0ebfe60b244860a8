"""Run a plan on a target and report."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from threadpoolctl import threadpool_limits

from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.report import Finding
from pca_conformance.core.text import command_line, printable, shown_path
from pca_conformance.diagnosis.findings import Diagnosis
from pca_conformance.diagnosis.tally import Tally
from pca_conformance.gate import regressions, results
from pca_conformance.gate.known import known_results
from pca_conformance.gate.report import Report, Reports
from pca_conformance.gate.shards import Shard, Watch
from pca_conformance.plan import Plan
from pca_conformance.plan import counterexamples as saved_problems
from pca_conformance.plan.own import own_problems
from pca_conformance.run.probe import CONTAINERS
from pca_conformance.run.runner import Prepared, Runner
from pca_conformance.targets.baseline import Baseline, load_baseline
from pca_conformance.targets.config import load_config
from pca_conformance.targets.resolving import Target, resolve
from pca_conformance.targets.settings import Profile, Settings, validated


class Options(NamedTuple):
    """Those of `check`."""

    profile: Profile | None
    seed: int | None
    data: Sequence[Any]
    timeout: float | None
    shard: tuple[int, int]
    jobs: int | None
    counterexamples: str | os.PathLike[str] | bool
    shrink: bool
    config: str | os.PathLike[str] | None
    progress: bool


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
    options = Options(
        profile, seed, data, timeout, shard, jobs, counterexamples, shrink, config, progress
    )
    with Run(target, options, settings) as run:
        return run.report()


def check_all(targets: Sequence[str], options: Options, settings: dict[str, Any]) -> Reports:
    """Each target loads while the one before it runs, and all share the built problems."""
    result, shared = Reports(), dict[object, list[Prepared]]()
    with ExitStack() as stack:

        def started(target: str) -> Run | CannotRun:
            try:
                return stack.enter_context(Run(target, options, settings))
            except CannotRun as error:
                return error

        runs = [started(targets[0])]
        for place, target in enumerate(targets):
            runs += map(started, targets[place + 1 : place + 2])
            try:
                if isinstance(run := runs.pop(0), CannotRun):
                    raise run
                with run:
                    result.reports.append(run.report(shared))
            except CannotRun as error:
                result.errors[printable(target)] = printable(error, 1000)
    return result


class Run:
    """Of one target, which starts to load at once."""

    def __init__(self, target: Any, options: Options, settings: dict[str, Any]) -> None:
        self.options, (place, shards) = options, options.shard
        self.config = load_config(Path(options.config) if options.config else None)
        given = {key: getattr(options, key) for key in ("profile", "seed", "timeout")}
        chosen = {key: getattr(self.config.settings, key) for key in given}
        chosen |= {key: value for key, value in given.items() if value is not None}
        self.chosen = validated(chosen, Settings, "options")
        if not 1 <= place <= shards or (options.jobs is not None and options.jobs < 1):
            raise CannotRun("A shard is I/N with I from 1 to N, and jobs is at least 1.")
        whole = resolve(target, self.config, **settings)
        path = whole.settings.baseline
        self.baseline = baseline = load_baseline(Path(path)) if path else None
        if baseline:
            whole = whole.with_table({"recorded": [*baseline.outputs, *baseline.features]})
        self.whole = whole
        self.target = _without_containers(whole) if self.chosen.profile == "quick" else whole
        self.runner = Runner(self.target, self.chosen.timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.runner.adapter.close()

    @property
    def _folder(self) -> Path | None:
        if (given := self.options.counterexamples) is True:
            return self.config.folder / self.config.settings.counterexamples
        return Path(given) if given else None

    def report(self, shared: dict[object, list[Prepared]] | None = None) -> Report:
        started, options, run, runner = time.monotonic(), self.options, self.chosen, self.runner
        resolved, baseline, shard, folder = self.target, self.baseline, options.shard, self._folder
        saved = saved_problems.load_folder(folder) if folder else {}
        own, notes = own_problems(options.data)
        plan = Plan(run.profile, run.seed, [*saved, *own])
        share = Shard(resolved, run.timeout, plan, (shard[0] - 1, shard[1]), bool(baseline))
        # The thorough profile's problems would not fit in memory.
        prepared = None
        if shared is not None and run.profile != "thorough":
            prepared = shared.setdefault(len(saved), [])
        cores = options.jobs or (_cores() if run.profile == "thorough" else 1)
        cores = cores if resolved.live is None else 1
        large = any(problem.X.size > 1e6 for problem in own)
        shown = options.progress and run.profile != "quick"
        with (
            threadpool_limits(None if large else 1, "blas"),
            _progress(len(plan) // (shard[1] * cores), shown) as watch,
        ):
            tally = replace(share, prepared=prepared).run_on_cores(runner, cores, watch)
            budget = min(max(time.monotonic() - started, 1.0), 20.0) if options.shrink else 0.0
            findings = Diagnosis(runner, resolved, folder, saved).findings(tally, budget)
            # These further runs are made only if this one raises a doubt that it cannot settle.
            unsharded = cache(
                lambda: tally if shard[1] == 1 else replace(share, share=(0, 1)).alone()
            )
            is_default = (run.profile, run.seed, shard[1]) == ("standard", 0, 1)
            standard = replace(
                share, target=self.whole, plan=Plan("standard", 0, [*saved, *own]), share=(0, 1)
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


def _progress(total: int, shown: bool) -> AbstractContextManager[Watch]:
    if not shown:
        return nullcontext(lambda judged: None)
    from pca_conformance.gate.progress import progress_of

    return progress_of(total)
