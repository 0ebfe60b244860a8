"""Run a share of a plan: in this process, or on every core with a process for each."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain, islice, starmap

import psutil
from threadpoolctl import threadpool_limits

from pca_conformance.core.errors import CannotRun
from pca_conformance.diagnosis.tally import Tally
from pca_conformance.plan import Plan, Share
from pca_conformance.run.runner import Runner
from pca_conformance.targets.resolving import Target

# About as many problems as can be built while a large library is imported.
_PREPARED_AHEAD = 1100


@dataclass(frozen=True)
class Shard:
    target: Target
    timeout: float | None
    plan: Plan
    share: Share
    recording: bool = False
    surveying: bool = False

    def run(self, runner: Runner, advance: Callable[[int], object] = int) -> Tally:
        prepared = (runner.prepare(*each) for each in self.plan.problems(self.share))
        ahead = runner.while_loading(islice(prepared, _PREPARED_AHEAD))
        tally, last = Tally(self.recording or self.surveying, self.surveying), None
        optional = self.plan.optional(runner.capabilities.features, self.share)
        for judged in runner.judgements(chain(ahead, prepared, starmap(runner.prepare, optional))):
            tally.add(judged)
            advance(judged.index != last)
            last = judged.index
        tally.limited, tally.abandoned = runner.limited.copy(), runner.abandoned
        tally.interrupted = bool(runner.fatal)
        tally.own |= runner.excluded
        return tally

    def alone(self) -> Tally:
        """With a target of its own."""
        with Runner(self.target, self.timeout) as runner, threadpool_limits(1, "blas"):
            return self.run(runner)

    def run_on_cores(self, runner: Runner, cores: int, advance: Callable[[int], object]) -> Tally:
        if cores == 1:
            return self.run(runner, advance)
        # Not multiprocessing, which would import the caller's script again.
        from loky import BrokenProcessPool, ProcessPoolExecutor

        place, shares = self.share
        own, *others = (
            replace(self, share=(place + shares * core, shares * cores)) for core in range(cores)
        )
        # A killed process cannot remove its own temporary files.
        scratch = tempfile.TemporaryDirectory(prefix="pca-", ignore_cleanup_errors=True)
        pool = ProcessPoolExecutor(
            len(others), initializer=_end_with, initargs=(os.getpid(), scratch.name)
        )
        try:
            results = [pool.submit(each.alone) for each in others]
            tally = own.run(runner, lambda done: advance(done * cores))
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
