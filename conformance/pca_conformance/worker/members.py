"""Read an attribute or key that may be absent, without hiding a slip in a property."""

import dis
import inspect
import re
from collections.abc import Mapping
from typing import Any, FrozenSet


def member(holder: Any, path: str) -> Any:
    """The value at a dotted path, or None. A number is a place in a tuple, from 1."""
    for name in path.split("."):
        if isinstance(holder, Mapping):
            holder = holder.get(name)
        elif name.isdigit() and isinstance(holder, (tuple, list)):
            holder = holder[int(name) - 1] if int(name) <= len(holder) else None
        elif isinstance(getattr(type(holder), name, None), property):
            holder = _property(holder, name)
        else:
            holder = getattr(holder, name, None)
    return holder


def _property(holder: Any, name: str) -> Any:
    """A property may be absent by saying so, or by reading what another method would set."""
    try:
        return getattr(type(holder), name).fget(holder)
    except AttributeError as error:
        missing = re.search(r"object has no attribute '(\w+)'", str(error))
        if missing and missing.group(1) not in _assigned(type(holder)):
            raise
        return None


def _assigned(cls: type) -> FrozenSet[str]:
    methods = inspect.getmembers(cls, inspect.isfunction)
    return frozenset(name for _, method in methods for name in assigned_by(method))


def assigned_by(method: Any) -> FrozenSet[str]:
    """The attributes that its own code sets."""
    function = inspect.unwrap(method)
    steps = dis.get_instructions(function) if inspect.isfunction(function) else ()
    return frozenset(step.argval for step in steps if step.opname == "STORE_ATTR")
