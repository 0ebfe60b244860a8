"""A child process that exchanges JSON lines and can neither block nor outlive the gate."""

import contextlib
import os
import queue
import signal
import subprocess
import threading
import time
from collections import deque
from pathlib import Path
from typing import IO, Any

import msgspec

from pca_conformance.adapters.guard import Guard, end_processes
from pca_conformance.core.locales import native, utf8_json
from pca_conformance.core.text import printable

_CHUNK = 1 << 20
_POLL_SECONDS = 0.2


class Ended(Exception):
    """The process is gone."""


class Child:
    def __init__(
        self, command: list[str], folder: Path, environment: dict[str, str], guard: Guard
    ) -> None:
        self.guard = guard
        command, pipe = list(map(native, command)), subprocess.PIPE
        # In a session of its own, Ctrl-C reaches only the gate, which then ends the whole tree.
        self.process = subprocess.Popen(
            command, _CHUNK, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder,
            env=environment | {guard.mark: "1"}, start_new_session=True, pipesize=_CHUNK // 4,
        )  # fmt: skip
        guard.watch(self.process.pid)
        self.outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.inbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.printed: deque[bytes] = deque(maxlen=2)
        self.threads = [
            threading.Thread(target=job, args=[stream], daemon=True)
            for job, stream in (
                (self._write, self.process.stdin),
                (self._read, self.process.stdout),
                (self._drain, self.process.stderr),
            )
        ]
        for thread in self.threads:
            thread.start()

    def send(self, *messages: Any) -> None:
        try:
            lines = msgspec.json.Encoder().encode_lines(messages)
        except UnicodeEncodeError:
            lines = b"".join(utf8_json(message) + b"\n" for message in messages)
        self.outbox.put(lines)

    def receive(self, key: str, seconds: float) -> dict[str, Any]:
        """The next JSON object with this key; all else is printing. Raises TimeoutError, Ended."""
        deadline, exited = time.monotonic() + seconds, False
        while time.monotonic() < deadline:
            try:
                line = self.inbox.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                # A grandchild can hold the pipe open; one more wait lets the last lines through.
                line, exited = None if exited else b"", self.process.poll() is not None
            if line is None:
                raise Ended(self._ending())
            with contextlib.suppress(ValueError, msgspec.DecodeError):
                if key in (message := msgspec.json.decode(line, type=dict[str, Any])):
                    return message
            if line:
                self.printed.append(line[:2000])
        raise TimeoutError

    def last_words(self) -> str:
        lines = b"".join(list(self.printed)).decode(errors="replace").strip().splitlines()
        return f"; it last printed: {printable(' '.join(lines[-3:])[-300:])}" if lines else ""

    def close(self) -> None:
        end_processes(self.process.pid, self.guard.mark)
        self.guard.watch(0)
        self.process.kill()
        self.process.wait()
        self.outbox.put(None)

    def _ending(self) -> str:
        try:
            status = self.process.wait(1)
        except subprocess.TimeoutExpired:
            return "the process closed its output"
        self.threads[-1].join(0.5)
        if status < 0:
            return f"the process was ended by signal {-status} ({signal.strsignal(-status)})"
        return f"the process exited with status {status}"

    def _write(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            for data in iter(self.outbox.get, None):
                stream.write(data)
                stream.flush()

    def _read(self, stream: IO[bytes]) -> None:
        pieces: list[bytes] = []
        with stream:
            while piece := stream.readline(_CHUNK):
                if pieces or b"{" in piece:
                    pieces.append(piece if pieces else piece[piece.index(b"{") :])
                else:
                    self.printed.append(piece[-2000:])
                if pieces and piece.endswith(b"\n"):
                    self.inbox.put(b"".join(pieces))
                    pieces = []
        self.inbox.put(None)

    def _drain(self, stream: IO[bytes]) -> None:
        with stream:
            while piece := os.read(stream.fileno(), _CHUNK):
                self.printed.append(piece[-2000:])
