"""Turn what the user named into everything needed to run it."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pca_conformance import libraries
from pca_conformance.config import Config
from pca_conformance.errors import CannotRun, suggestion
from pca_conformance.settings import TargetSettings, validated

Raw = dict[str, Any]
MATLAB_CONVENTIONS = {"vectors": "columns", "ratios": "percent", "variances": "all"}


@dataclass(frozen=True)
class Target:
    name: str
    settings: TargetSettings
    folder: Path
    """Where its process runs."""
    given: Raw
    """The parameters and interpreter that were given beside the name."""
    live: Any = None
    """The class or function itself, which then runs in this process."""
    timeout: float | None = None
    """The configuration's, for a run that is given none."""


def resolve(target: Any, config: Config, **overrides: Any) -> Target:
    """`overrides` are keys of a target's table, and win over the configuration's."""
    live = None if isinstance(target, str | os.PathLike) else target
    name = _name_of(live) if live is not None else os.fspath(target)
    overrides = {key: value for key, value in overrides.items() if value}
    bare, at, python = name.partition("@")
    # An @ can also be part of a folder's name, but no interpreter's name ends as a target's does.
    if at and name not in config.raw_targets and not re.search(r"(\.py:[\w.]+|\.m)$", python):
        overrides["python"] = python
    else:
        bare = name
    if fixed := overrides.get("params", {}).keys() & {"n_components", "whiten"}:
        raise CannotRun(f"The gate varies {' and '.join(sorted(fixed))} itself; do not set it.")
    validated(overrides, TargetSettings, name)
    configured = bare in config.raw_targets
    if not configured:
        bare = _same_built_in(bare, overrides.get("params", {}))
    layers = _layers(bare, config, config.raw_targets.keys() - {bare}, configured)
    if base := overrides.pop("extends", None):
        layers = _layers(base, config, set(config.raw_targets), base in config.raw_targets) + layers
    raw = _merged([*layers, _anchored(overrides, Path.cwd())])
    if raw.get("target", "").endswith(".m"):
        raw = _merged([{"conventions": MATLAB_CONVENTIONS}, raw])
    settings = validated(raw, TargetSettings, name)
    if live is None:
        _require_runnable(name, settings, config)
    given: Raw = {key: overrides[key] for key in ("params", "python") if key in overrides}
    folder = config.folder if configured else Path.cwd()
    return Target(name, settings, folder, given, live, config.settings.timeout)


def _name_of(live: Any) -> str:
    named = live if hasattr(live, "__qualname__") else type(live)
    return f"{named.__module__}:{named.__qualname__}"


def _layers(name: str, config: Config, unused: set[str], configured: bool) -> list[Raw]:
    """The tables that describe a target, the most general first."""
    if configured:
        raw = dict(config.raw_targets[name])
        base = raw.pop("extends", "")
        if raw.get("target") in libraries.built_in_targets():
            base = raw.pop("target")
        if not base and not raw.keys() & {"target", "command"}:
            if ":" in name or name.endswith(".m"):
                raw["target"] = name
            else:
                base = name
        below = _layers(base, config, unused - {base}, base in unused) if base else []
        return [*below, _anchored(raw, config.folder)]
    if name in libraries.built_in_targets():
        return [*_built_in_layers(name), {"known": libraries.recorded_deviations(name)}]
    if ":" in name or name.endswith(".m"):
        return [_anchored({"target": name}, Path.cwd())]
    if name.endswith(".py"):
        raise CannotRun(f"Name the class or function too, as in {name}:MyPCA.")
    names = [*libraries.built_in_targets(), *config.raw_targets]
    raise CannotRun(f"There is no target '{name}'. {suggestion(name, names)}")


def _built_in_layers(name: str) -> list[Raw]:
    """Deviations are not inherited: each catalogue entry names the targets that it covers."""
    raw = dict(libraries.built_in_targets()[name])
    below = _built_in_layers(raw.pop("extends")) if "extends" in raw else []
    return [*below, _anchored(raw, libraries.FOLDER)]


def _same_built_in(name: str, params: Raw) -> str:
    """`sklearn --param svd_solver=full` is `sklearn-full`, whose record differs."""
    best = name
    for other, raw in libraries.built_in_targets().items():
        own = raw.get("params", {})
        if raw.get("extends") == name and own and all(params.get(k) == own[k] for k in own):
            best = other
    return best


def _anchored(raw: Raw, folder: Path) -> Raw:
    """Make a table's paths independent of where it is used."""
    raw = dict(raw)
    for key in ("target", "convert"):
        location = raw.get(key, "")
        on_octave_path = raw.get("packages") and not (folder / location).exists()
        if location.rpartition(":")[0].endswith(".py") or (
            location.endswith(".m") and not on_octave_path
        ):
            raw[key] = str(folder / os.path.expanduser(location))
    if os.sep in raw.get("python", ""):
        raw["python"] = str(folder / os.path.expanduser(raw["python"]))
    if "command" in raw:
        raw["command"] = [word.replace("{here}", str(folder)) for word in raw["command"]]
    return raw


def _merged(layers: list[Raw]) -> Raw:
    merged: Raw = {}
    for layer in layers:
        if layer.keys() & {"target", "command"}:
            merged.pop("target", None), merged.pop("command", None)
        for key, value in layer.items():
            if isinstance(value, dict):
                value = merged.get(key, {}) | value
            elif key in ("known", "limits", "without"):
                value = [*merged.get(key, []), *value]
            merged[key] = value
    return merged


def _require_runnable(name: str, settings: TargetSettings, config: Config) -> None:
    if bool(settings.target) == bool(settings.command):
        raise CannotRun(f"{config.path}: give '{name}' either a target or a command.")
    file = settings.target if settings.target.endswith(".m") else settings.target.rpartition(":")[0]
    if os.path.isabs(file) and not os.path.isfile(file):
        raise CannotRun(f"Cannot load {name}: there is no file {file}.")
    if settings.python and not shutil.which(settings.python):
        raise CannotRun(f"Cannot run {name}: there is no Python at {settings.python}.")
