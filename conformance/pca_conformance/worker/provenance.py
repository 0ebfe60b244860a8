"""Which file a Python target comes from, and the versions of the libraries behind it."""

import inspect
import sys
import warnings
from typing import Any, Dict


def source(origin: Any) -> str:
    return getattr(inspect.getmodule(origin), "__file__", None) or ""


def versions(origin: Any) -> Dict[str, str]:
    """Of its own package, its base classes, and the installed packages that its file imports."""
    module = inspect.getmodule(origin)
    bases = inspect.getmro(origin) if inspect.isclass(origin) else (origin,)
    imported = [each for each in vars(module or object).values() if _is_importable(each)]
    names = [_package(each) for each in (*bases, *imported)] + ["numpy", "scipy"]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Many have deprecated the attribute.
        found = {name: getattr(sys.modules.get(name), "__version__", None) for name in names}
    # Part of the standard library carries a version of its own, which says nothing.
    for name in getattr(sys, "stdlib_module_names", ()):
        found.pop(name, None)
    found.update(getattr(module, "VERSIONS", {}))
    return {name: version for name, version in found.items() if isinstance(version, str)}


def _is_importable(value: Any) -> bool:
    return inspect.ismodule(value) or inspect.isclass(value) or inspect.isfunction(value)


def _package(value: Any) -> str:
    name = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", "")
    return str(name).partition(".")[0]
