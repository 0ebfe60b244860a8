"""Import the object that `module:Name` or `path/file.py:Name` points at."""

import ast
import functools
import importlib
import importlib.util
import os
import sys
import types
from typing import Any, List

_GATE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def is_built_in(folder: str) -> bool:
    return os.path.realpath(folder) == os.path.join(_GATE, "targets", "libraries")


def load(location: str) -> Any:
    source, _, name = location.rpartition(":")
    if source.endswith(".py"):
        module = _load_file(os.path.abspath(source))
    else:
        module = importlib.import_module(source)
    return functools.reduce(getattr, name.split("."), module)


def _load_file(path: str) -> Any:
    """Import a file as Python would: within its package, beside its neighbours, picklable."""
    folder, name = os.path.split(path[: -len(".py")])
    # A built-in wrapper's package lies among the gate's libraries, which are not the target's.
    while not is_built_in(folder) and os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = package + "." + name
    with open(path, "rb") as file:
        nodes = list(ast.walk(ast.parse(file.read(), path)))
    _offer_enclosing_folders(folder, path, nodes)
    sys.path.insert(0, folder)
    levels = max((each.level for each in nodes if isinstance(each, ast.ImportFrom)), default=0)
    if levels > name.count("."):
        name = _in_namespace(folder, name, levels - name.count("."))
    if "." in name:
        return importlib.import_module(name)
    if name in sys.modules and getattr(sys.modules[name], "__file__", None) != path:
        name = "_target_" + name
    if name not in sys.modules:
        spec: Any = importlib.util.spec_from_file_location(name, path)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _offer_enclosing_folders(folder: str, path: str, nodes: List[ast.AST]) -> None:
    """A file may import from a folder that it lies in, as `from src.tools import solve` does."""
    modules = [each.module for each in nodes if isinstance(each, ast.ImportFrom) and not each.level]
    modules += [
        alias.name for each in nodes if isinstance(each, ast.Import) for alias in each.names
    ]
    packages = {each.partition(".")[0] for each in modules if each and "." in each}
    parent, name = os.path.split(folder)
    while name:
        if name in packages and name not in sys.modules:
            found = importlib.util.find_spec(name)
            is_neighbour = os.path.isdir(os.path.join(os.path.dirname(path), name))
            if not is_neighbour and (not found or found.origin == path or not found.has_location):
                _namespace(name, os.path.join(parent, name))
        parent, name = os.path.split(parent)


def _namespace(name: str, folder: str) -> None:
    """Make a folder without __init__.py a package, and what lies beside it importable."""
    sys.modules.setdefault(name, types.ModuleType(name)).__path__ = [folder]
    sys.path.append(os.path.dirname(folder))


def _in_namespace(folder: str, name: str, levels: int) -> str:
    """The module's name once so many folders without __init__.py count as packages.

    The outermost gets a name of its own, since an installed package would win over a folder.
    """
    for _ in range(levels - 1):
        folder, package = os.path.split(folder)
        name = package + "." + name
    root = "_target_" + os.path.basename(folder).replace(".", "_")
    _namespace(root, folder)
    return root + "." + name
