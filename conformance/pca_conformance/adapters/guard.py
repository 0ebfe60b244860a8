"""End a target's processes, also when the gate is killed: this file then runs as a script."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections import deque

_POLL_SECONDS = 0.5


class Guard:
    """A process that outlives the gate, to end the target and remove its scratch folder."""

    def __init__(self, scratch: str) -> None:
        self.mark = f"PCA_CONFORMANCE_WORKER_{os.urandom(8).hex().upper()}"
        """An environment variable by which the target's processes are known, even as orphans."""
        self.process = subprocess.Popen(
            [sys.executable, "-P", __file__, self.mark, scratch], 0, stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True,
        )  # fmt: skip

    def watch(self, leader: int) -> None:
        """Name the target's first process, or 0 once it has ended and its id may be reused."""
        assert self.process.stdin
        with contextlib.suppress(OSError, ValueError):
            self.process.stdin.write(b"%d\n" % leader)

    def dismiss(self) -> None:
        with self.process:
            self.process.kill()


def end_processes(leader: int, mark: str) -> None:
    """Kill a session's leader, its group, its descendants, and all that inherited the mark."""
    import psutil

    # Octave has a session of its own, so the group does not hold it.
    doomed = []
    if leader:
        with contextlib.suppress(psutil.Error):
            first = psutil.Process(leader)
            doomed = [first, *first.children(recursive=True)]
        if hasattr(os, "killpg"):
            with contextlib.suppress(OSError):
                os.killpg(leader, signal.SIGKILL)
    ended: set[psutil.Process] = set()
    while True:
        for pid in psutil.pids():
            with contextlib.suppress(psutil.Error, OSError):
                if mark in (process := psutil.Process(pid)).environ() and process not in ended:
                    doomed.append(process)
        if not doomed:
            return
        for process in doomed:
            with contextlib.suppress(psutil.Error):
                process.kill()
        # One of them may have started another meanwhile.
        ended.update(doomed)
        doomed = []


def _outlive_gate(mark: str, scratch: str) -> None:
    gate, leaders = os.getppid(), deque([0], maxlen=1)
    lines = os.fdopen(0, "rb", 0)
    reader = threading.Thread(target=leaders.extend, args=[map(int, lines)], daemon=True)
    reader.start()
    # The pipe closes with the gate, unless a fork of the gate holds it open.
    while reader.is_alive() and os.getppid() == gate:
        reader.join(_POLL_SECONDS)
    try:
        end_processes(leaders[0], mark)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _outlive_gate(*sys.argv[1:])
