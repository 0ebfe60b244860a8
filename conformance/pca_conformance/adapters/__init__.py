"""An adapter runs problems on a target and returns plain arrays. It holds no mathematics."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from pca_conformance.adapters.protocol import Greeting
from pca_conformance.problem import Observation, Problem
from pca_conformance.targets import Target


class Adapter(Protocol):
    pastime: Iterator[object]
    """Other work, which is advanced a step at a time while the target is waited for."""

    def greeting(self) -> Greeting:
        """Wait for the target to load. Raises CannotRun if it does not."""

    def run(
        self, problems: Iterable[Problem], wanted: Callable[[Problem], bool] = ...
    ) -> Iterator[tuple[Problem, Observation]]:
        """Answers, in order. `wanted` is asked again about waiting problems after a crash."""

    def close(self) -> None: ...


def open_adapter(target: Target, timeout: float | None, one_thread: bool = True) -> Adapter:
    if target.live is not None:
        from pca_conformance.adapters.local import LocalAdapter

        return LocalAdapter(target)
    from pca_conformance.adapters.remote import RemoteAdapter

    return RemoteAdapter(target, timeout, one_thread)
