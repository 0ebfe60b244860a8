"""Call a function with the data and the options, wherever its signature takes them."""

import copy
import functools
import inspect
import re
from typing import Any, Callable, Dict, List, Optional, Tuple

NO_DATA = object()
_TEST_SAMPLES = re.compile(r"((x|data|df)_?)?test(_?(x|data|set|df))?", re.I)
Parameters = Dict[str, inspect.Parameter]


def parameters(function: Any) -> Parameters:
    """Those with a name of their own: neither *args, **kwargs nor a bound method's self."""
    is_bound = inspect.ismethod(function)
    try:
        return _parameters(function.__func__ if is_bound else function, is_bound)
    except (TypeError, ValueError):  # Compiled code may not tell.
        return {}


@functools.lru_cache(maxsize=256)
def _parameters(function: Any, is_bound: bool) -> Parameters:
    listed = list(inspect.signature(function).parameters.values())[is_bound:]
    return {p.name: p for p in listed if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def method_parameters(cls: Any, name: str) -> Parameters:
    """Of a method, as they will be once there is an instance."""
    method = getattr(cls, name, None)
    if not callable(method):
        return {}
    is_static = isinstance(inspect.getattr_static(cls, name, None), staticmethod)
    needs_self = not is_static and not inspect.ismethod(method)
    return dict(list(parameters(method).items())[needs_self:])


def required(accepted: Parameters) -> List[str]:
    return [name for name, each in accepted.items() if each.default is each.empty]


def takes_any_keyword(function: Any) -> bool:
    listed = inspect.signature(function).parameters.values()
    return any(each.kind is each.VAR_KEYWORD for each in listed)


def inherited_parameters(cls: Any) -> List[str]:
    """Those that a constructor's **kwargs reach, along the chain of its base classes."""
    names: List[str] = []
    for base in inspect.getmro(cls)[:-1] if inspect.isclass(cls) else ():
        if "__init__" in vars(base):
            names += parameters(vars(base)["__init__"])
            if not takes_any_keyword(vars(base)["__init__"]):
                break
    return names


def arranged(
    accepted: Parameters, data: Any, data_name: Optional[str], keywords: Dict[str, Any]
) -> Tuple[List[Any], Dict[str, Any]]:
    """The data takes its named place, or the first that is free.

    A required argument for test samples gets a copy of it. What else is required is None.
    """
    keywords, positional = dict(keywords), []
    free = [name for name in accepted if name not in keywords]
    if data is not NO_DATA:
        place = data_name if data_name in accepted else next(iter(free), None)
        if place is None or place == next(iter(accepted)):
            positional.append(data)
        else:
            keywords[place] = data
        free = [name for name in free if name != place]
    for name in free:
        if accepted[name].default is inspect.Parameter.empty:
            takes_rows = data is not NO_DATA and _TEST_SAMPLES.fullmatch(name)
            keywords[name] = copy.deepcopy(data) if takes_rows else None
    return positional, keywords


def call(
    function: Callable[..., Any], data: Any, data_name: Optional[str], keywords: Dict[str, Any]
) -> Any:
    positional, keywords = arranged(parameters(function), data, data_name, keywords)
    return function(*positional, **keywords)
