"""Run a share of a plan: in this process, or on every core with a process for each."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, starmap
from math import inf
from time import monotonic

import psutil
from threadpoolctl import threadpool_limits

from pca_conformance.core.errors import CannotRun, OutOfTime
from pca_conformance.diagnosis.tally import Tally
from pca_conformance.plan import Plan, Share
from pca_conformance.run.judge import Judgement
from pca_conformance.run.runner import Prepared, Runner
from pca_conformance.targets.resolving import Target

# About as many problems as can be built while a large library is imported.
_PREPARED_AHEAD = 1100
# In units of the time that one problem may take.
_FAILING_RUN = 2

Watch = Callable[[Judgement], None]


def _unwatched(judged: Judgement) -> None:
    pass


@dataclass(frozen=True)
class Shard:
    target: Target
    timeout: float | None
    plan: Plan
    share: Share
    recording: bool = False
    surveying: bool = False
    prepared: list[Prepared] | None = None
    """Filled by a first run, so that other targets need not build the same problems again."""

    def run(self, runner: Runner, watch: Watch = _unwatched) -> Tally:
        common = self._common(runner)
        ahead = runner.while_loading(islice(common, _PREPARED_AHEAD))
        optional = self.plan.optional(runner.capabilities.features, self.share)
        if self.plan.patience:
            runner.learn_cost(self.plan.patience)
        # Once a slow target has failed, the rest of its run could not change the verdict.
        may_end_early = runner.learned is not None and not self.surveying
        deadline = monotonic() + (_FAILING_RUN * self.plan.patience if may_end_early else inf)
        tally = Tally(self.recording or self.surveying, self.surveying)
        try:
            problems = chain(ahead, common, starmap(runner.prepare, optional))
            for judged in runner.judgements(problems):
                tally.add(judged)
                watch(judged)
                if tally.failures and judged.index >= self.plan.given:
                    runner.adapter.deadline = deadline
                    if monotonic() > deadline:
                        raise OutOfTime
        except OutOfTime:
            runner.adapter.drop_waiting()
            tally.cut_short = True
        runner.adapter.deadline = inf
        tally.limited, tally.abandoned = runner.limited.copy(), runner.abandoned
        tally.interrupted = bool(runner.fatal) or tally.cut_short
        tally.own |= runner.excluded
        return tally

    def _common(self, runner: Runner) -> Iterator[Prepared]:
        if self.prepared:
            yield from self.prepared
            return
        built = []
        for each in starmap(runner.prepare, self.plan.problems(self.share)):
            if self.prepared is not None:
                built.append(each)
            yield each
        if self.prepared is not None:
            self.prepared.extend(built)

    def alone(self) -> Tally:
        """With a target of its own."""
        with Runner(self.target, self.timeout) as runner, threadpool_limits(1, "blas"):
            return self.run(runner)

    def run_on_cores(self, runner: Runner, cores: int, watch: Watch) -> Tally:
        if cores == 1:
            return self.run(runner, watch)
        # Not multiprocessing, which would import the caller's script again.
        from loky import BrokenProcessPool, ProcessPoolExecutor

        place, shares = self.share
        own, *others = (
            replace(self, share=(place + shares * core, shares * cores), prepared=None)
            for core in range(cores)
        )
        # A killed process cannot remove its own temporary files.
        scratch = tempfile.TemporaryDirectory(prefix="pca-", ignore_cleanup_errors=True)
        pool = ProcessPoolExecutor(
            len(others), initializer=_end_with, initargs=(os.getpid(), scratch.name)
        )
        try:
            results = [pool.submit(each.alone) for each in others]
            tally = own.run(runner, watch)
            for result in results:
                tally.merge(result.result())
        except BrokenProcessPool:
            raise CannotRun("A process of the gate was ended from outside.") from None
        finally:
            pool.shutdown(kill_workers=True)
            scratch.cleanup()
        return tally


def _end_with(gate: int, scratch: str) -> None:
    """A pool's process would otherwise finish its share after the gate was killed."""
    tempfile.tempdir = scratch

    def wait_and_end() -> None:
        psutil.Process(gate).wait()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=wait_and_end, daemon=True).start()
