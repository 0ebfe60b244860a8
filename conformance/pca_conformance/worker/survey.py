"""For discovering a Python target: all the numbers that it shows once it is fitted."""

import contextlib
import copy
import re
from collections.abc import Mapping
from typing import Any, Dict, Iterator, Tuple

import numpy as np

from . import signatures
from .arrays import plain
from .members import member
from .python_callings import public_methods
from .recording import Recording
from .returned import is_values, positional
from .subject import Subject

_MOST_ENTRIES = 2000
_MOST_METHODS = 8


def survey(recording: Recording, model: Any, held_out: Any) -> Dict[str, Any]:
    """Every small array that a fitted model shows, under a key that tells how to get it.

    A key is a position among returned values, an attribute's path, `getter()`,
    `method(held_out)`, or `other(method)` for another method applied to that result.
    """
    subject = recording.subject
    found: Dict[str, Any] = {}
    for key, value in (
        *positional(model),
        *positional(subject.returned_by_fit(model)),
        *_members(model),
    ):
        _keep(found, key, lambda value=value: value)
    if (
        is_values(model)
        or isinstance(model, Mapping)
        or ({"components_"} & set(found) and subject.method(model, "transform"))
    ):
        return found
    fitting = (*subject.steps, subject.fit_name(model))
    methods = [name for name in public_methods(type(model)) if name not in fitting]
    methods = [name for name in methods if not re.search("fit|train|learn|^score|__call__", name)]
    methods = [name for name in methods if hasattr(model, name)]
    methods = sorted(methods, key=lambda name: "transform" not in name)[:_MOST_METHODS]
    for name in methods:
        accepted = signatures.parameters(getattr(model, name))
        if not set(signatures.required(accepted)) - set(subject.given):
            _keep(found, name + "()", lambda name=name: _on_a_copy(subject, model, name)())
        key = name + "(held_out)"
        _keep(
            found,
            key,
            lambda name=name: _on_a_copy(subject, model, name)(recording.lend("", held_out)),
        )
        if name == "transform" and not {"transform()", key} & set(found):
            found[key] = np.empty(0)  # It is there, but takes no such rows.
        for other in methods if np.size(found.get(key, 0)) > 1 else ():
            call = lambda other=other, key=key: _on_a_copy(subject, model, other)(found[key].copy())  # noqa: E731
            _keep(found, "{}({})".format(other, name), call)
    return found


def _members(holder: Any, depth: int = 2) -> Iterator[Tuple[str, Any]]:
    if is_values(holder):
        items = positional(holder) if isinstance(holder, tuple) else []
        inner = [position for position, item in items if not is_values(item)]
        names = list(getattr(holder, "_fields", inner))
    elif isinstance(holder, Mapping):
        names = list(holder)
    else:
        own = getattr(holder, "__dict__", ())
        names = [name for name in dir(holder) if not name.startswith("_") or name in own]
    for name in names:
        if not isinstance(name, str) or "." in name:
            continue
        with contextlib.suppress(Exception):
            value = member(holder, name)
            if is_values(value):
                yield name, value
            elif depth and not callable(value) and _holds_results(value, name):
                for path, array in _members(value, depth - 1):
                    yield name + "." + path, array


def _holds_results(value: Any, name: str) -> bool:
    is_returned = name.isdigit() and hasattr(value, "__dict__")
    return isinstance(value, Mapping) or hasattr(value, "fit") or is_returned


def _on_a_copy(subject: Subject, model: Any, name: str) -> Any:
    with contextlib.suppress(Exception):
        model = copy.deepcopy(model)
    return subject.bound(getattr(model, name))


def _keep(found: Dict[str, Any], key: str, produce: Any) -> None:
    with contextlib.suppress(Exception, SystemExit):
        value = produce()
        array = plain(value) if value is not None else None
        if array is not None and array.size <= _MOST_ENTRIES:
            found[key] = array
