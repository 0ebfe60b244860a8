"""Run a class or function that was handed over in Python, in this process."""

import math
import platform
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from pca_conformance.adapters.memory import capped
from pca_conformance.adapters.protocol import (
    Greeting,
    observation,
    reading_of,
    request_fields,
)
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.problem import Observation, Problem
from pca_conformance.features import worker_tables
from pca_conformance.targets.resolving import Target
from pca_conformance.worker.python_driver import PythonDriver
from pca_conformance.worker.recording import describe


class LocalAdapter:
    deadline = math.inf
    """It has no effect, since a call in this process cannot be interrupted."""

    def __init__(self, target: Target) -> None:
        self.settings = settings = target.settings
        self.read_as({})
        try:
            self.driver = PythonDriver(
                target.live, settings.params, settings.names, worker_tables(), settings.convert
            )
        except Exception as error:
            raise CannotRun(f"Cannot load {target.name}: {describe(error)}") from error
        # Each problem seeds the global generators, which belong to the caller.
        self.random_states = np.random.get_state(), random.getstate()

    def read_as(self, table: dict[str, Any]) -> None:
        self.reading = reading_of(self.settings, table)

    def greeting(self) -> Greeting:
        versions = self.driver.versions | {"python": platform.python_version()}
        return Greeting(
            1,
            self.driver.features,
            versions,
            None,
            self.driver.source,
            self.driver.callings,
            self.driver.converters,
        )

    def run(
        self, problems: Iterable[Problem], wanted: Callable[[Problem], bool] = bool
    ) -> Iterator[tuple[Problem, Observation]]:
        for problem in problems:
            with capped(problem):
                request = request_fields(problem, self.reading) | {"reading": self.reading}
                (reply,) = self.driver.run([request])
            yield problem, observation(reply)

    def drop_waiting(self) -> None:
        """None waits, since each runs when its answer is asked for."""

    def close(self) -> None:
        np.random.set_state(self.random_states[0])
        random.setstate(self.random_states[1])
