"""One way to fit and read a Python target, be it a class or a function."""

import contextlib
import copy
import functools
import importlib.util
import inspect
import pickle
import sys
from typing import Any, Callable, Dict, List, Optional

from .members import member

_OF_ANY_TARGET = ["float32", "integers", "files"]
_OF_ANY_TARGET += ["interleaved", "edited", "random_state", "other_container"]
_CONTAINERS = {"sparse": "scipy", "dataframe": "pandas"}


class Subject:
    def __init__(
        self, target: Any, params: Dict[str, Any], names: Dict[str, str], tables: Dict[str, Any]
    ) -> None:
        """`tables` holds the declared outputs and options, as `features.worker_tables` gives."""
        self.attributes, self.calls, options = (
            tables[key] for key in ("attributes", "calls", "options")
        )
        self.options = options
        self.is_instance = not inspect.isclass(target) and hasattr(target, "get_params")
        if self.is_instance:
            settings = target.get_params(deep=False)
            params = dict({k: v for k, v in settings.items() if k not in options}, **params)
            target = type(target)
        if not callable(target):
            raise TypeError("it is a {}, not a class or function".format(type(target).__name__))
        self.target, self.params, self.names = target, params, names
        signature = inspect.signature(target)
        signature.bind_partial(**params)
        accepted = signature.parameters
        self.origin = target.func if isinstance(target, functools.partial) else target
        # Anything else takes the data itself as its first argument.
        self.is_estimator = bool(
            self.method(self.origin, "fit")
            or self.method(self.origin, "fit_transform")
            or next(iter(accepted), "n_components") in options["n_components"]["keywords"]
        )
        self.keywords = {
            option: keyword
            for option in options
            for keyword in (
                [names[option]] if option in names else reversed(options[option]["keywords"])
            )
            if (keyword in accepted or option in names) and keyword not in params
        }
        self.package = (getattr(self.origin, "__module__", "") or "").split(".")[0]
        self.forwarded = set()
        """The options that may get through a constructor's **kwargs."""
        if _takes_any_keyword(accepted) and self.is_estimator:
            self.forwarded = {name for name in options if options[name]["forwarded"]} - set(
                self.keywords
            )
        count = accepted.get(self.keywords.get("n_components", ""))
        self.keeps_all_by_default = count is None or count.default is None
        self.fits_anew = False
        """Whether fit was seen to return another object in place of changing its own."""
        if self.is_estimator and params:
            self.create({"n_components": 1})

    def features(self) -> List[str]:
        """What can be asked of the target; the gate then tries each on an easy matrix."""
        options = set(self.keywords) | self.forwarded
        features = _OF_ANY_TARGET + [
            f for name in sorted(options) for f in self.options[name]["features"]
        ]
        features += [name for name in _CONTAINERS if importlib.util.find_spec(_CONTAINERS[name])]
        if self.is_estimator:
            features += ["refit", "partial_fit", "integer_batch"]
            # A class that cannot be imported by its name, such as a local one, has no pickle.
            with contextlib.suppress(pickle.PicklingError, AttributeError):
                pickle.dumps(self.origin if inspect.isclass(self.origin) else None)
                features.append("pickle")
            features += ["set_params"] if "n_components" in options else []
        return features

    def declares(self, option: str) -> bool:
        """Whether the signature names it, or that of a base class which **kwargs really reach."""
        if option in self.forwarded and option in _inherited_parameters(self.target):
            return bool(getattr(self.create({option: 1}), option, None))
        return option in self.keywords

    def source(self) -> str:
        """The file that defines the target."""
        return getattr(inspect.getmodule(self.origin), "__file__", None) or ""

    def versions(self) -> Dict[str, str]:
        bases = inspect.getmro(self.origin) if inspect.isclass(self.origin) else ()
        libraries = [self.package, *(base.__module__.split(".")[0] for base in bases)]
        libraries += ["numpy", "scipy"]
        found = {name: getattr(sys.modules.get(name), "__version__", None) for name in libraries}
        found.update(getattr(inspect.getmodule(self.origin), "VERSIONS", {}))
        return {name: str(version) for name, version in found.items() if version}

    def arguments(self, options: Dict[str, Any]) -> Dict[str, Any]:
        named = {self.keywords[key]: options[key] for key in options if key in self.keywords}
        named.update({key: options[key] for key in self.forwarded if options.get(key)})
        return named

    def create(self, options: Dict[str, Any]) -> Any:
        # An instance's parameters can be estimators themselves, as the steps of a Pipeline are.
        params = copy.deepcopy(self.params) if self.is_instance else self.params
        return self.target(**dict(params, **self.arguments(options)))

    def fit(self, X: Any, options: Dict[str, Any], model: Any = None) -> Any:
        """The fitted model, or what the function returned."""
        if not self.is_estimator:
            return self.target(X, **dict(self.params, **self.arguments(options)))
        model = self.create(options) if model is None else model
        if not self.method(model, "fit"):
            self.call(model, "fit_transform", X)
            return model
        return self.successor(model, self.call(model, "fit", X))

    def successor(self, model: Any, returned: Any) -> Any:
        """What a method returned, if that is a new copy of the model or has its results."""
        if returned is None or returned is model:
            return model
        is_copy = isinstance(returned, type(model))
        if is_copy or not self._has_results(model):
            self.fits_anew = True
            return returned
        return model

    def _has_results(self, model: Any) -> bool:
        attributes = (self.attribute(model, output) for output in self.attributes)
        return bool(self.method(model, "transform")) or any(a is not None for a in attributes)

    def method(self, model: Any, name: str) -> Optional[Callable[..., Any]]:
        found = member(model, self.names.get(name, name))
        return found if callable(found) else None

    def call(self, model: Any, name: str, *arguments: Any, **keywords: Any) -> Any:
        method = self.method(model, name)
        if method is None:
            raise NotImplementedError("no method " + name)
        return method(*arguments, **keywords)

    def attribute(self, model: Any, output: str) -> Any:
        """The value of an output, or None."""
        if output in self.names:
            value = member(model, self.names[output])
            return value() if callable(value) else value
        for name in self.attributes[output]:
            value = member(model, name)
            if value is not None and not callable(value):
                return value
        return None


def _inherited_parameters(cls: Any) -> List[str]:
    """Those that a constructor's **kwargs reach, along the chain of its base classes."""
    names: List[str] = []
    for base in inspect.getmro(cls)[:-1] if inspect.isclass(cls) else ():
        if "__init__" in vars(base):
            parameters = inspect.signature(vars(base)["__init__"]).parameters
            names += parameters
            if not _takes_any_keyword(parameters):
                break
    return names


def _takes_any_keyword(parameters: Any) -> bool:
    return any(each.kind is each.VAR_KEYWORD for each in parameters.values())
