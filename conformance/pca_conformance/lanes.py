"""Run a share of a plan: in this process, or on every core with a process for each."""

import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, islice

from threadpoolctl import threadpool_limits

from pca_conformance.errors import CannotRun
from pca_conformance.plan import Plan, Shard
from pca_conformance.runner import Runner
from pca_conformance.tally import Tally
from pca_conformance.targets import Target

# About as many problems as can be built while a large library is imported.
_PREPARED_AHEAD = 1100


@dataclass(frozen=True)
class Lane:
    target: Target
    timeout: float | None
    plan: Plan
    shard: Shard

    def run(self, runner: Runner, advance: Callable[[int], object] = int) -> Tally:
        prepared = (runner.prepare(*each) for each in self.plan.problems(self.shard))
        ahead = runner.while_loading(islice(prepared, _PREPARED_AHEAD))
        tally, last = Tally(), None
        for verdict in runner.verdicts(chain(ahead, prepared)):
            tally.add(verdict)
            advance(verdict.index != last)
            last = verdict.index
        tally.limited, tally.abandoned = runner.limited.copy(), runner.abandoned
        tally.own |= runner.excluded
        return tally

    def run_on_cores(self, runner: Runner, cores: int, advance: Callable[[int], object]) -> Tally:
        share, shares = self.shard
        own, *others = (
            replace(self, shard=(share + shares * core, shares * cores)) for core in range(cores)
        )
        with ExitStack() as stack:
            processes = [stack.enter_context(_start(lane)) for lane in others]
            for process in processes:
                stack.callback(process.terminate)
            tally = own.run(runner, lambda done: advance(done * cores))
            for process in processes:
                assert process.stdout
                result = pickle.loads(process.stdout.read() or pickle.dumps(None))
                if not isinstance(result, Tally):
                    raise CannotRun(result or "A process of the gate was ended from outside.")
                tally.merge(result)
        return tally


def _start(lane: Lane) -> subprocess.Popen[bytes]:
    # Not multiprocessing, which would import the caller's script again.
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
    assert process.stdin
    with process.stdin:
        pickle.dump(lane, process.stdin)
    return process


def serve() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    lane: Lane = pickle.load(sys.stdin.buffer)
    result: Tally | str
    try:
        with Runner(lane.target, lane.timeout) as runner, threadpool_limits(1, "blas"):
            result = lane.run(runner)
    except CannotRun as error:
        result = str(error)
    pickle.dump(result, sys.stdout.buffer)
