"""Cap a target's memory, so that a runaway allocation fails at once and spares the machine.

RLIMIT_DATA counts writable memory, not the address space that a JVM or a GPU driver reserves.
Only Linux applies it to mappings, so elsewhere there is no cap.
"""

import contextlib
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import psutil

from pca_conformance.core.problem import Problem

_FIXED_BYTES = 2 << 30
_THREAD_BYTES = 160 << 20  # A BLAS thread's buffer and stack.
_DATA_COPIES = 32
_COVARIANCE_COPIES = 8
_CONTAINER_LIMITS = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
_CAN_CAP = sys.platform == "linux"
_own_cap = threading.Lock()


class MemoryCap:
    """For each process of a loaded target: what it held when first seen, and an allowance."""

    def __init__(self, leader: int) -> None:
        self.leader = leader
        self.held: dict[psutil.Process, int] = {}
        self.allowed = self.batches = 0

    def allow(self, problems: Iterable[Problem]) -> None:
        """The cap only rises, because earlier problems may still be under way."""
        needed = max(map(_allowance, problems))
        self.batches += 1
        # New processes inherit a cap, so the tree is listed ever more rarely.
        if not _CAN_CAP or (needed <= self.allowed and self.batches.bit_count() > 1):
            return
        self.allowed = max(needed, self.allowed)
        with contextlib.suppress(psutil.Error):
            leader = psutil.Process(self.leader)
            for process in [leader, *leader.children(recursive=True)]:
                with contextlib.suppress(psutil.Error, OSError, ValueError):
                    # A JVM bounds its own heap, and lets garbage fill it up to that bound.
                    allowed = _most() if process.name() == "java" else self.allowed
                    _cap(process, self.held.setdefault(process, _held(process)) + allowed)


@contextlib.contextmanager
def capped(problem: Problem) -> Iterator[None]:
    """Cap this process for a while, unless another thread has, whose cap would be restored."""
    with contextlib.ExitStack() as stack:
        if _CAN_CAP and _own_cap.acquire(blocking=False):
            stack.callback(_own_cap.release)
            process = _process(os.getpid())
            stack.callback(process.rlimit, psutil.RLIMIT_DATA, process.rlimit(psutil.RLIMIT_DATA))
            _cap(process, _held(process) + _allowance(problem))
        yield


_process = cache(psutil.Process)


def _held(process: psutil.Process) -> int:
    return int(process.memory_info().data)


def _cap(process: psutil.Process, size: int) -> None:
    """Only the soft limit, which can be raised again, and never above the user's own."""
    import resource

    users, _ = resource.getrlimit(resource.RLIMIT_DATA)
    _, hard = process.rlimit(psutil.RLIMIT_DATA)
    soft = min(limit for limit in (size, users, hard) if limit != psutil.RLIM_INFINITY)
    process.rlimit(psutil.RLIMIT_DATA, (soft, hard))


def _allowance(problem: Problem) -> int:
    """Room for a p x p covariance, which is a usual method, but not for an n x n factor."""
    covariance = min(_COVARIANCE_COPIES * 8 * problem.X.shape[1] ** 2, _most() // 3)
    data = _DATA_COPIES * 8 * (problem.X.size + problem.held_out.size)
    # In steps, so that each slightly larger matrix does not need a new cap.
    size = _runtime() + ((covariance + data) >> 28 << 28)
    return int(min(size, _most()))


@cache
def _runtime() -> int:
    """For what starts at the first fit: a JVM's first heap is a 64th of the machine."""
    return _FIXED_BYTES + _THREAD_BYTES * (os.cpu_count() or 1) + _most() // 32


@cache
def _most() -> int:
    sizes = [psutil.virtual_memory().total]
    for file in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            sizes.append(int(Path(file).read_text()))
    return min(sizes) * 3 // 4
