"""One way to fit and read a Python target, be it a class or a function."""

import functools
import inspect
import sys
from collections.abc import Mapping
from typing import Any, Callable, Dict, List, Optional

from .names import ATTRIBUTES, OPTIONS

_OF_ANY_TARGET = ["float32", "integers", "files", "sparse", "dataframe"]
_OF_ANY_TARGET += ["interleaved", "edited", "random_state", "other_container"]


class Subject:
    def __init__(self, target: Any, params: Dict[str, Any], names: Dict[str, str]) -> None:
        if not inspect.isclass(target) and hasattr(target, "get_params"):
            settings = target.get_params(deep=False)
            params = dict({k: v for k, v in settings.items() if k not in OPTIONS}, **params)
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
            or next(iter(accepted), "n_components") in OPTIONS["n_components"]
        )
        self.keywords = {
            option: keyword
            for option, usual in OPTIONS.items()
            for keyword in ([names[option]] if option in names else reversed(usual))
            if (keyword in accepted or option in names) and keyword not in params
        }
        forwards = any(each.kind is each.VAR_KEYWORD for each in accepted.values())
        self.forwarded = set()
        if forwards and self.is_estimator:
            self.forwarded = {"n_components", "whiten"} - set(self.keywords)
        if self.is_estimator and params:
            self.create({"n_components": 1})

    def features(self) -> List[str]:
        """What can be asked of the target; the gate then tries each on an easy matrix."""
        options = set(self.keywords) | self.forwarded
        features = _OF_ANY_TARGET + sorted(options - {"n_components"})
        if "n_components" in options:
            features += ["count", "fraction", "mle"]
        if self.is_estimator:
            features += ["pickle", "refit", "set_params", "partial_fit", "integer_batch"]
        return features

    def versions(self) -> Dict[str, str]:
        libraries = [(getattr(self.origin, "__module__", "") or "").split(".")[0], "numpy", "scipy"]
        found = {name: getattr(sys.modules.get(name), "__version__", None) for name in libraries}
        found.update(getattr(inspect.getmodule(self.origin), "VERSIONS", {}))
        return {name: str(version) for name, version in found.items() if version}

    def arguments(self, options: Dict[str, Any]) -> Dict[str, Any]:
        named = {self.keywords[key]: options[key] for key in options if key in self.keywords}
        named.update({key: options[key] for key in self.forwarded if options.get(key)})
        return named

    def create(self, options: Dict[str, Any]) -> Any:
        return self.target(**dict(self.params, **self.arguments(options)))

    def fit(self, X: Any, options: Dict[str, Any], model: Any = None) -> Any:
        """The fitted model, or what the function returned."""
        if not self.is_estimator:
            return self.target(X, **dict(self.params, **self.arguments(options)))
        model = self.create(options) if model is None else model
        self.call(model, "fit" if self.method(model, "fit") else "fit_transform", X)
        return model

    def method(self, model: Any, name: str) -> Optional[Callable[..., Any]]:
        found = _member(model, self.names.get(name, name))
        return found if callable(found) else None

    def call(self, model: Any, name: str, *arguments: Any, **keywords: Any) -> Any:
        method = self.method(model, name)
        if method is None:
            raise NotImplementedError("no method " + name)
        return method(*arguments, **keywords)

    def attribute(self, model: Any, output: str) -> Any:
        """The value of an output, or None."""
        if output in self.names:
            value = _member(model, self.names[output])
            return value() if callable(value) else value
        for name in ATTRIBUTES[output]:
            value = _member(model, name)
            if value is not None and not callable(value):
                return value
        return None


def _member(holder: Any, name: str) -> Any:
    for part in name.split("."):
        holder = holder.get(part) if isinstance(holder, Mapping) else getattr(holder, part, None)
    return holder
