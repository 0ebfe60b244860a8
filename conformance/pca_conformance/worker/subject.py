"""One way to fit and read a Python target, be it a class or a function."""

import contextlib
import copy
import functools
import importlib.util
import inspect
import pickle
from typing import Any, Callable, Dict, List, Optional, Tuple

import numpy as np

from . import signatures
from .arrays import plain
from .members import member
from .returned import first_matrix, is_values
from .signatures import NO_DATA

_OF_ANY_TARGET = ["float32", "integers", "files"]
_OF_ANY_TARGET += ["interleaved", "edited", "random_state", "other_container"]
_CONTAINERS = {"sparse": "scipy", "dataframe": "pandas"}
# A default count beyond this stands for all components.
_ANY_NUMBER = 1000


class Subject:
    def __init__(
        self, target: Any, params: Dict[str, Any], reading: Dict[str, Any], tables: Dict[str, Any]
    ) -> None:
        """`tables` holds the declared outputs and options, as `features.worker_tables` gives."""
        names, self.sample_axis = reading["names"], int(reading["samples"] == "columns")
        self.returns_several = bool(reading.get("returns_several"))
        self.attributes, self.calls = tables["attributes"], tables["calls"]
        self.options = options = tables["options"]
        self.instance = None
        if not inspect.isclass(target) and hasattr(target, "get_params"):
            self.instance, settings = target, target.get_params(deep=False)
            params = dict(
                {k: v for k, v in settings.items() if k not in options or options[k]["beside"]},
                **params,
            )
            target = type(target)
        if not callable(target):
            raise TypeError("it is a {}, not a class or function".format(type(target).__name__))
        inspect.signature(target).bind_partial(**params)
        self.target, self.params = target, params
        *self.steps, last = [each.strip() for each in names.get("fit", "").split(",")]
        """The methods that are called, without data, before the one that completes the fit."""
        names = dict(names, fit=last) if self.steps else names
        self.names: Dict[str, str] = names
        self.origin = target.func if isinstance(target, functools.partial) else target
        self.package = (getattr(self.origin, "__module__", "") or "").split(".")[0]
        self.accepted = signatures.parameters(target)
        # Anything else takes the data itself.
        self.is_estimator = names.get("X") not in self.accepted and bool(
            self.fit_name(self.origin)
            or next(iter(self.accepted), "k") in options["n_components"]["keywords"]
        )
        self.later: signatures.Parameters = {}
        """The parameters of the methods that fit and project."""
        for name in (names.get("transform", "transform"), self.fit_name(self.origin)):
            self.later.update(signatures.method_parameters(self.origin, name))
        count_name = names.get("n_components")
        # Until the method that projects is known, any method may be the one that takes the count.
        for name in dir(self.origin) if count_name and inspect.isclass(self.origin) else ():
            own = signatures.method_parameters(self.origin, name) if name[0] != "_" else {}
            if count_name in own:
                self.later.setdefault(count_name, own[count_name])
        self.keywords = {
            option: self._keyword(option) for option in options if self._keyword(option)
        }
        self.of_fit = {self.keywords[name] for name in self.keywords if options[name]["of_fit"]}
        """The keywords that go only to a method that fits."""
        self.forwarded = set()
        """The options that may get through a constructor's **kwargs."""
        if self.is_estimator and signatures.takes_any_keyword(target):
            self.forwarded = {name for name in options if options[name]["forwarded"]}
            self.forwarded -= set(self.keywords)
        count = dict(self.later, **self.accepted).get(self.keywords.get("n_components", ""))
        self.keeps_all_by_default = count is None or _means_all(count.default)
        self.fits_anew = False
        """Whether fit was seen to return another object in place of changing its own."""
        self.given: Dict[str, Any] = {}
        """The options of the problem in hand, by keyword."""
        self.returned: Dict[int, Tuple[Any, Any]] = {}
        """By a model's id, the model and what its fit returned."""
        if self.is_estimator and params:
            self.create({"n_components": 1})

    def fit_name(self, holder: Any) -> str:
        names = [self.names.get(name, name) for name in ("fit", "fit_transform")]
        return next((name for name in names if name and callable(member(holder, name))), "")

    def _keyword(self, option: str) -> str:
        declared, places = self.options[option], dict(self.accepted)
        if declared["beside"] and not self._keyword(declared["beside"]):
            return ""
        if declared["of_fit"]:
            places.update(signatures.method_parameters(self.origin, self.fit_name(self.origin)))
        usual = [name for name in declared["keywords"] if name in places]
        keyword = self.names.get(option, next(iter(usual), ""))
        return keyword if keyword not in self.params or declared["beside"] else ""

    def features(self) -> List[str]:
        """What can be asked of the target; the gate then tries each on an easy matrix."""
        options = sorted(set(self.keywords) | self.forwarded)
        features = _OF_ANY_TARGET + [f for name in options for f in self.options[name]["features"]]
        features += [name for name in _CONTAINERS if importlib.util.find_spec(_CONTAINERS[name])]
        if self.is_estimator:
            features += ["refit", "partial_fit", "integer_batch"]
            # A class that cannot be imported by its name, such as a local one, has no pickle.
            with contextlib.suppress(pickle.PicklingError, AttributeError):
                pickle.dumps(self.origin if inspect.isclass(self.origin) else None)
                features.append("pickle")
            if "n_components" in options and not self._is_later(self.keywords.get("n_components")):
                features.append("set_params")
        return features

    def declares(self, option: str) -> bool:
        """Whether the signature names it, or that of a base class which **kwargs really reach."""
        if option in self.forwarded and option in signatures.inherited_parameters(self.target):
            return bool(getattr(self.create({option: 1}), option, None))
        return option in self.keywords

    def arguments(self, options: Dict[str, Any]) -> Dict[str, Any]:
        """To ask for all components, a count whose default stands for all is left out."""
        if options.get("n_components") is None and self.keeps_all_by_default:
            options = {key: options[key] for key in options if key != "n_components"}
        for key in options:
            if self.options[key]["beside"] and key not in self.keywords:
                raise NotImplementedError("no argument " + key)
        named = {self.keywords[key]: options[key] for key in options if key in self.keywords}
        named.update({key: options[key] for key in self.forwarded if options.get(key)})
        return named

    def _is_later(self, keyword: Optional[str]) -> bool:
        return keyword in self.later and keyword not in self.accepted

    def first_keywords(self, options: Dict[str, Any]) -> Dict[str, Any]:
        """For the constructor or the function."""
        given = self.arguments(options)
        return dict(self.params, **{key: given[key] for key in given if not self._is_later(key)})

    def later_keywords(self, accepted: signatures.Parameters, fits: bool) -> Dict[str, Any]:
        """For a method with these parameters. One that fits gets the weights in any case."""
        return {
            key: value
            for key, value in self.given.items()
            if ((fits and self._is_later(key)) if key in self.of_fit else key in accepted)
        }

    def _mean_keyword(self, accepted: signatures.Parameters, X: Any) -> Dict[str, Any]:
        """For a target that leaves it to its caller to work out the mean."""
        name, axis = self.names.get("given_mean", ""), self.sample_axis
        if name not in accepted or X is NO_DATA:
            return {}
        return {name: plain(X).mean(axis, np.float64, keepdims=bool(axis))}

    def create(self, options: Dict[str, Any], X: Any = NO_DATA) -> Any:
        self.given = self.arguments(options)
        keywords = self.first_keywords(options)
        if self.instance is None:
            keywords.update(self._mean_keyword(self.accepted, X))
            return signatures.call(self.target, X, self.names.get("X"), keywords)
        # An instance's parameters can be estimators themselves, as the steps of a Pipeline are.
        inner = {key: keywords.pop(key) for key in list(keywords) if "__" in key}
        model = self.target(**copy.deepcopy(keywords))
        return model.set_params(**inner) if inner else model

    def fit(self, X: Any, options: Dict[str, Any], model: Any = None) -> Any:
        """The fitted model, or what the function returned."""
        if self.is_estimator:
            model = self.create(options) if model is None else model
        else:
            model = self.create(options, X)
            if not self.names.get("fit"):
                return model
        name = self.fit_name(model)
        if not name:
            raise NotImplementedError("no method fit")
        for step in self.steps:
            self.call(model, step)
        method = member(model, name)
        keywords = self.later_keywords(signatures.parameters(method), fits=True)
        keywords.update(self._mean_keyword(signatures.parameters(method), X))
        wants_data = self.is_estimator or set(
            signatures.required(signatures.parameters(method))
        ) - set(keywords)
        returned = signatures.call(
            method, X if wants_data else NO_DATA, self.names.get("X"), keywords
        )
        model = self.successor(model, returned)
        self.returned[id(model)] = (model, returned)
        return model

    def successor(self, model: Any, returned: Any) -> Any:
        """What a method returned, if that is a new copy of the model or has its results."""
        if returned is None or returned is model or is_values(returned):
            return model
        if isinstance(returned, type(model)) or not self.has_results(model):
            self.fits_anew = True
            return returned
        return model

    def has_results(self, model: Any) -> bool:
        attributes = (self.attribute(model, output) for output in self.attributes)
        return bool(self.method(model, "transform")) or any(a is not None for a in attributes)

    def method(self, model: Any, name: str) -> Optional[Callable[..., Any]]:
        """By its usual name. It takes the data, if any, and adds what else it needs."""
        own = self.names.get(name, name)
        if is_values(model) and not self.is_estimator:
            return None  # A returned DataFrame has a `transform` of its own.
        return self.bound(member(model, own) if own else None, fits=name == "fit_transform")

    def bound(self, method: Any, fits: bool = False) -> Optional[Callable[..., Any]]:
        if not callable(method):
            return None
        accepted = signatures.parameters(method)
        keywords = self.later_keywords(accepted, fits)

        def call(data: Any = NO_DATA) -> Any:
            unknown = sorted(set(keywords) - set(accepted))
            if unknown and not signatures.takes_any_keyword(method):
                raise NotImplementedError("no argument " + unknown[0])
            result = signatures.call(method, data, self.names.get("X"), keywords)
            return first_matrix(result) if data is not NO_DATA else result

        return call

    def call(self, model: Any, name: str, *arguments: Any, **keywords: Any) -> Any:
        method = member(model, self.names.get(name, name)) if keywords else self.method(model, name)
        if not callable(method):
            raise NotImplementedError("no method " + name)
        return method(*arguments, **keywords)

    def attribute_name(self, model: Any, output: str) -> str:
        if output in self.names:
            return self.names[output]
        values = ((name, member(model, name)) for name in self.attributes[output])
        return next(
            (name for name, value in values if value is not None and not callable(value)), ""
        )

    def attribute(self, model: Any, output: str) -> Any:
        """The value of an output, or None."""
        name = self.attribute_name(model, output)
        value = member(model, name) if name else None
        getter = self.bound(value)
        return getter() if getter else value

    def returned_by_fit(self, model: Any) -> Any:
        return self.returned.get(id(model), (None, None))[1]


def _means_all(default: Any) -> bool:
    is_number = isinstance(default, (int, float))
    return default is None or (is_number and not 0 < default < _ANY_NUMBER)
