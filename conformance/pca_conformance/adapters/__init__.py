"""An adapter runs problems on a target and returns plain arrays. It holds no mathematics."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from pca_conformance.adapters.local import LocalAdapter
from pca_conformance.adapters.protocol import Greeting
from pca_conformance.adapters.remote import RemoteAdapter
from pca_conformance.core.problem import Observation, Problem
from pca_conformance.targets.resolving import Target


class Adapter(Protocol):
    deadline: float
    """By time.monotonic. A run that then still waits for an answer raises OutOfTime."""

    def greeting(self) -> Greeting:
        """Wait for the target to load. Raises CannotRun if it does not."""

    def run(
        self, problems: Iterable[Problem], wanted: Callable[[Problem], bool] = ...
    ) -> Iterator[tuple[Problem, Observation]]:
        """Answers, in order. `wanted` is asked again about waiting problems after a crash."""

    def read_as(self, table: dict[str, Any]) -> None:
        """From now on call the target as these keys of its table say."""

    def drop_waiting(self) -> None:
        """Forget the problems of a run that was left before its end."""

    def close(self) -> None: ...


def open_adapter(target: Target, timeout: float | None, one_thread: bool = True) -> Adapter:
    if target.live is not None:
        return LocalAdapter(target)
    return RemoteAdapter(target, timeout, one_thread)
