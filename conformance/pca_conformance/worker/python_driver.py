"""Answer requests with a Python class or function."""

import random
import warnings
from typing import Any, Dict, List, Optional

import numpy as np

from .loading import load
from .recording import Recording, describe
from .routes import ROUTES, Request, options_of
from .subject import Subject


class PythonDriver:
    def __init__(
        self, target: Any, params: Dict[str, Any], names: Dict[str, str], convert: Optional[str]
    ) -> None:
        self.subject = Subject(load(target) if isinstance(target, str) else target, params, names)
        self.convert = load(convert) if convert else lambda array: array
        self.features = self.subject.features()
        self.versions = self.subject.versions()

    def run(self, requests: List[Request]) -> List[Dict[str, Any]]:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            return [self._reply(request) for request in requests]

    def _reply(self, request: Request) -> Dict[str, Any]:
        # Seeding makes a run repeatable, and shows whether the target uses the global generators.
        _seed(request["seed"])
        recording = Recording(self.subject, self.convert)
        try:
            model = ROUTES[request["route"]](recording, request)
            recording.read(model, request["X"], request["held_out"], request["parts"])
            self._fit_transform(recording, request, model)
            return {
                "outputs": recording.outputs,
                "errors": recording.errors,
                "changed_inputs": recording.changed_inputs(),
                "altered_results": recording.altered_results(),
                "draws": _draws() + _undisturbed_draws(request),
            }
        except (Exception, SystemExit) as error:
            return {"error": describe(error)}

    def _fit_transform(self, recording: Recording, request: Request, fitted: Any) -> None:
        """On a model of its own, whose signs need not be those of the first."""
        subject, X = self.subject, request["X"]
        if not subject.is_estimator:
            return
        if not subject.method(fitted, "transform"):
            if "scores" not in recording.outputs:
                recording.call("scores", subject.create(options_of(request)), "fit_transform", X)
        elif "fit_transform" in request["parts"]:
            model = subject.create(options_of(request))
            recording.call("fit_scores", model, "fit_transform", X)
            if "fit_scores" in recording.outputs:
                recording.call("later_scores", model, "transform", X)


def _seed(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)


def _undisturbed_draws(request: Request) -> List[float]:
    if request["route"] != "random_state":
        return []
    _seed(request["seed"])
    return _draws()


def _draws() -> List[float]:
    return [np.random.random(), random.random()]
