"""Run a target in a process of its own, and survive its hangs and crashes."""

import math
import os
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from pca_conformance import worker
from pca_conformance.adapters.child import Child, Ended
from pca_conformance.adapters.guard import Guard
from pca_conformance.adapters.memory import MemoryCap
from pca_conformance.adapters.protocol import (
    Greeting,
    Hello,
    Reply,
    observation,
    reading_of,
    request_fields,
)
from pca_conformance.core.errors import CannotRun, OutOfTime
from pca_conformance.core.locales import native, utf8_json
from pca_conformance.core.problem import Observation, Problem
from pca_conformance.core.text import printable
from pca_conformance.features import worker_tables
from pca_conformance.targets.resolving import Target
from pca_conformance.worker.arrays import encode

DEFAULT_TIMEOUT = 60.0
_LEAST_START_SECONDS = 30.0
_LEAST_INVALID_SECONDS = 5.0
# A slow target may need that long for so many rows.
_LONG_ROWS = 1000
_BATCH_CELLS = 300_000
_BATCHES_AHEAD = 8
# On small matrices BLAS threads only compete with the gate for the cores.
_ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class RemoteAdapter:
    def __init__(self, target: Target, timeout: float | None, one_thread: bool) -> None:
        self.target, self.timeout = target, timeout
        self.scratch = tempfile.TemporaryDirectory(prefix="pca-", ignore_cleanup_errors=True)
        self.guard = Guard(self.scratch.name)
        self.environment = (_ONE_THREAD if one_thread else {}) | dict(os.environ)
        self.environment["TMPDIR"] = self.scratch.name
        self.child: Child | None = None
        self.greeted: Greeting | None = None
        self.next_id = 0
        self.deadline = math.inf
        self.longest, self.has_answered = 0.0, False
        self.read_as({})
        try:
            self._start()
        except BaseException:
            self.close()
            raise

    def read_as(self, table: dict[str, Any]) -> None:
        self.reading = reading_of(self.target.settings, table)

    def greeting(self) -> Greeting:
        if self.greeted:
            return self.greeted
        child = self.child or self._start()
        seconds = max(self.timeout or DEFAULT_TIMEOUT, _LEAST_START_SECONDS)
        try:
            greeting = msgspec.convert(child.receive("protocol", seconds), Greeting)
        except TimeoutError:
            reason = f"no greeting in {seconds:g} s (is the output flushed?){child.last_words()}"
            raise self._cannot_load(reason) from None
        except Ended as ending:
            raise self._cannot_load(f"{ending}{child.last_words()}") from None
        except msgspec.ValidationError as error:
            raise self._cannot_load(f"its greeting breaks the protocol: {error}") from None
        if greeting.error:
            raise self._cannot_load(greeting.error)
        greeting.versions = {printable(k): printable(v) for k, v in greeting.versions.items()}
        self.greeted, self.memory = greeting, MemoryCap(child.process.pid)
        return greeting

    def run(
        self, problems: Iterable[Problem], wanted: Callable[[Problem], bool] = bool
    ) -> Iterator[tuple[Problem, Observation]]:
        """Batches are sent ahead, so that the target works while its answers are judged."""
        gathers = "batches" in self.greeting().features
        batches = _batches(problems, 400 if gathers else 40)
        waiting: deque[list[Problem]] = deque()
        sent: deque[tuple[int, list[Problem]]] = deque()
        while True:
            while len(sent) < (2 if gathers else _BATCHES_AHEAD) and (
                batch := waiting.popleft() if waiting else next(batches, None)
            ):
                sent.append((self._send(batch), batch))
            if not sent:
                return
            first_id, batch = sent.popleft()
            for place, problem in enumerate(batch):
                seen = self._receive(first_id + place, batch if gathers else [problem])
                if not seen.fatal:
                    yield problem, seen
                    continue
                rest = batch[place:]
                if gathers and len(rest) > 1:
                    rest = yield from self._find_culprit(rest, seen)
                else:
                    yield rest.pop(0), seen
                rest += [each for _, later in sent for each in later]
                rest += [each for later in waiting for each in later]
                waiting = deque(_batches(filter(wanted, rest), len(batch)))
                sent.clear()
                break

    def drop_waiting(self) -> None:
        self._stop()

    def close(self) -> None:
        self._stop()
        self.scratch.cleanup()
        self.guard.dismiss()

    def _find_culprit(
        self, batch: list[Problem], failure: Observation
    ) -> Generator[tuple[Problem, Observation], None, list[Problem]]:
        """Run a lost batch one problem at a time up to the culprit; return those after it."""
        for place, problem in enumerate(batch, 1):
            seen = self._receive(self._send([problem]), [problem])
            if place == len(batch) and not seen.fatal and failure.fatal == "died":
                error = f"in the batch that ends with this problem, {failure.error}"
                seen = Observation(error=error, fatal="died")
            yield problem, seen
            if seen.fatal:
                break
        return batch[place:]

    def _send(self, batch: list[Problem]) -> int:
        folder = self.scratch.name if "files" in self.greeting().features else None
        first_id, self.next_id = self.next_id, self.next_id + len(batch)
        assert self.child
        self.memory.allow(batch)
        requests = [
            fields
            | ({} if self.target.settings.command else {"reading": self.reading})
            | {"X": encode(fields["X"], folder, True), "held_out": encode(fields["held_out"])}
            | {"id": id, "more": id < self.next_id - 1}
            for id, fields in enumerate(
                (request_fields(each, self.reading) for each in batch), first_id
            )
        ]
        self.child.send(*requests)
        return first_id

    def _receive(self, id: int, under_way: list[Problem]) -> Observation:
        assert self.child
        # The default allows for the size of the matrix; a given timeout is taken as it is.
        work = max(problem.X.size * max(problem.X.shape[1], 100) for problem in under_way)
        seconds = self.timeout or DEFAULT_TIMEOUT * min(1 + work / 2e6, 10)
        # LAPACK can loop for ever on an infinity, and so can an iteration on wrongly guessed
        # arguments. In both cases a like problem has just been answered.
        first = under_way[0]
        may_loop = not _is_finite(first) or (first.probing == "survey" and self.has_answered)
        if not self.timeout and len(under_way) == 1 and may_loop and len(first.X) < _LONG_ROWS:
            seconds = min(seconds, _LEAST_INVALID_SECONDS + 10 * self.longest)
        started = time.monotonic()
        left = self.deadline - started
        try:
            reply = msgspec.convert(self.child.receive("id", min(seconds, left)), Reply)
            self.longest = max(self.longest, time.monotonic() - started)
            self.has_answered |= bool(reply.outputs)
            if reply.id != id:
                raise ValueError(f"the reply to request {id} has id {reply.id}")
            for array in reply.outputs.values():
                array.file = native(array.file)
            outputs = {name: array.array() for name, array in reply.outputs.items()}
            return observation(msgspec.structs.asdict(reply) | {"outputs": outputs})
        except TimeoutError:
            if left < seconds:
                raise OutOfTime from None
            failure = Observation(error=f"no answer in {seconds:g} s", fatal="hung")
        except Ended as ending:
            failure = Observation(error=f"{ending}{self.child.last_words()}", fatal="died")
        except (ValueError, OSError, msgspec.ValidationError) as error:
            message = printable(f"the reply breaks the protocol: {error}")
            failure = Observation(error=message, fatal="died")
        self._stop()
        return failure

    def _start(self) -> Child:
        settings = self.target.settings
        spec = {key: getattr(settings, key) for key in ("target", "names", "convert", "packages")}
        spec["tables"] = worker_tables()
        launch = Path(worker.__file__).with_name("launch.py")
        python = settings.python or sys.executable
        command = settings.command or [python, str(launch), os.fsdecode(utf8_json(spec))]
        try:
            self.child = Child(command, self.target.folder, self.environment, self.guard)
        except OSError as error:
            raise self._cannot_load(f"{command[0]}: {error.strerror}") from None
        try:
            self.child.send(Hello(1, settings.params, self.scratch.name))
        except TypeError as error:
            raise self._cannot_load(f"its parameters must be JSON values: {error}") from None
        return self.child

    def _stop(self) -> None:
        if self.child:
            self.child.close()
        self.child = self.greeted = None

    def _cannot_load(self, reason: str) -> CannotRun:
        install = self.target.settings.install
        lacks = any(sign in reason for sign in ("No module", "No such file", "find", "no package"))
        if "'oct2py'" in reason or "'octave_kernel'" in reason:
            install = "pip install oct2py"
        hint = f". Install it: {install}" if install and lacks else ""
        return CannotRun(f"Cannot load {self.target.name}: {printable(reason)}{hint}")


def _is_finite(problem: Problem) -> bool:
    return problem.own or bool(np.isfinite(problem.X).all())


def _batches(problems: Iterable[Problem], most: int) -> Iterator[list[Problem]]:
    batch: list[Problem] = []
    cells = 0
    for problem in problems:
        batch.append(problem)
        cells += problem.X.size
        if len(batch) >= most or cells > _BATCH_CELLS:
            yield batch
            batch, cells = [], 0
    if batch:
        yield batch
