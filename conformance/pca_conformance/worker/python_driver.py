"""Answer requests with a Python class or function."""

import random
import warnings
from typing import Any, Dict, List, Optional

import numpy as np

from . import provenance
from .figures import closing_figures
from .loading import load
from .python_callings import callings
from .recording import Recording, describe
from .refusals import Attempt, has_own_path, is_deliberate
from .routes import ROUTES, Request, fit, no_matrix, options_of, other_container
from .subject import Subject
from .survey import survey
from .usage import usage

_FIT = "fit"


class PythonDriver:
    def __init__(
        self,
        target: Any,
        params: Dict[str, Any],
        names: Dict[str, str],
        tables: Dict[str, Any],
        convert: Optional[str],
    ) -> None:
        self.target = load(target) if isinstance(target, str) else target
        self.name = (
            target.rpartition(":")[2]
            if isinstance(target, str)
            else getattr(target, "__name__", "target")
        )
        self.params, self.tables = params, tables
        self.reading: Dict[str, Any] = {}
        self.read_as({"names": names, "convert": convert or "", "samples": "rows"})
        self.versions = provenance.versions(self.subject.origin)
        self.source = provenance.source(self.subject.origin)
        self.callings = callings(self.subject)
        # A target that takes no array may take a table, its library's tensors, or np.matrix.
        self.converters = ["pandas:DataFrame"] * ("dataframe" in self.features)
        self.converters += ["torch:tensor"] * ("torch" in self.versions) + ["numpy:matrix"]

    def read_as(self, reading: Dict[str, Any]) -> None:
        if reading != self.reading:
            self.reading = reading
            self.subject = Subject(self.target, self.params, reading, self.tables)
            self.convert = load(reading["convert"]) if reading["convert"] else lambda array: array
            self.features = self.subject.features()

    def run(self, requests: List[Request]) -> List[Dict[str, Any]]:
        with warnings.catch_warnings(), np.errstate(all="ignore"), closing_figures():
            warnings.simplefilter("ignore")
            return [self._reply(request) for request in requests]

    def _reply(self, request: Request) -> Dict[str, Any]:
        self.read_as(request["reading"])
        request = dict(request, options={name: request[name] for name in self.tables["options"]})
        recording = self._record(request)
        if self._takes_sparse_by_accident(request, recording):
            return {"error": "NotImplementedError: it has no code for sparse data"}
        errors = {
            name: describe(error, self.subject.package) for name, error in recording.errors.items()
        }
        if _FIT in errors:
            reply: Dict[str, Any] = {"error": errors[_FIT]}
        else:
            reply = {
                "outputs": recording.outputs,
                "errors": errors,
                "changed_inputs": recording.changed_inputs(),
                "altered_results": recording.altered_results(),
                "draws": _draws() + _undisturbed_draws(request),
            }
        if request["probing"] in ("survey", "usage"):
            reply.update(features=self.features, usage=self._usage(request))
        elif request["probing"]:
            reply["refusals"] = self._refusals(request, recording.errors)
        elif _FIT in errors and is_deliberate(recording.errors[_FIT]):
            reply["refusals"] = [_FIT]
        return reply

    def _record(self, request: Request, route: Any = None) -> Recording:
        # Seeding makes a run repeatable, and shows whether the target uses the global generators.
        _seed(request["seed"])
        self.subject.returned.clear()
        recording = Recording(self.subject, self.convert, self.reading["samples"] == "columns")
        self.model = None
        try:
            self.model = model = (route or ROUTES[request["route"]])(recording, request)
            if request["probing"] == "survey":
                recording.outputs = survey(recording, model, request["held_out"])
                return recording
            recording.read(model, request["X"], request["held_out"], request["parts"])
            self._fit_transform(recording, request, model)
        except (Exception, SystemExit) as error:
            recording.errors = {_FIT: error}
        return recording

    def _takes_sparse_by_accident(self, request: Request, recording: Recording) -> bool:
        """X - X.mean(0) makes a sparse matrix an np.matrix, which plain code then half works on."""
        is_probe = request["route"] == "sparse" and not request["scenario"]
        if not is_probe:
            return False
        is_matrix = any(isinstance(each[1], np.matrix) for each in recording.results)
        is_unreadable = any(map(str.isdigit, recording.errors))
        return (is_matrix or is_unreadable) and not self._means_to_offer(
            dict(request, probing="sparse")
        )

    def _usage(self, request: Request) -> Dict[str, str]:
        if request["probing"] != "usage":
            return {}
        return usage(self.subject, self.name, options_of(request), self.model)

    def _refusals(self, request: Request, errors: Dict[str, BaseException]) -> List[str]:
        """The errors that are no slips; with no error, the fit if it ignored the feature."""
        deliberate = [name for name, error in errors.items() if is_deliberate(error)]
        if (errors and len(deliberate) == len(errors)) or self._means_to_offer(request):
            return deliberate
        return list(errors) or [_FIT]

    def _means_to_offer(self, request: Request) -> bool:
        subject, feature = self.subject, request["probing"]
        if feature == "all":
            return subject.keeps_all_by_default
        if feature == "count" or feature in subject.options:
            return subject.declares("n_components" if feature == "count" else feature)

        def attempt(route: Any = None, **changes: Any) -> Attempt:
            return lambda: list(self._record(dict(request, **changes), route).errors.values())

        owners = [name for name in subject.options if feature in subject.options[name]["features"]]
        if owners:
            others: List[Any] = ["no such choice"]
            if owners == ["n_components"]:
                others += [None, 3] + [0.9] * (feature == "mle")
            controls = [
                attempt(options=dict(request["options"], **{owners[0]: other})) for other in others
            ]
        else:
            controls = [
                attempt(route, scenario="lists") for route in (fit, other_container, no_matrix)
            ]
        return has_own_path(attempt(), controls, subject.package)

    def _fit_transform(self, recording: Recording, request: Request, fitted: Any) -> None:
        """On a model of its own, whose signs need not be those of the first."""
        subject, X = self.subject, request["X"]
        if not subject.is_estimator:
            return
        if not subject.method(fitted, "transform"):
            if not {"scores", "1"} & set(recording.outputs):
                recording.call("scores", subject.create(options_of(request)), "fit_transform", X)
        elif "fit_transform" in request["parts"]:
            model = subject.create(options_of(request))
            recording.call("fit_scores", model, "fit_transform", X)
            if "fit_scores" in recording.outputs and not subject.fits_anew:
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
