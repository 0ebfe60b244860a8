"""Turn what the user named into everything needed to run it."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pca_conformance.core.errors import CannotRun, suggestion
from pca_conformance.core.locales import decoded, native
from pca_conformance.features import CONVENTIONS, OPTIONS
from pca_conformance.targets import libraries
from pca_conformance.targets.config import Config
from pca_conformance.targets.settings import TargetSettings, validated

Raw = dict[str, Any]
_ALWAYS_VARIED = {name for name, option in OPTIONS.items() if option.forwarded}
MATLAB_CONVENTIONS = {name: each.matlab for name, each in CONVENTIONS.items() if each.matlab}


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
    layers: tuple[Raw, ...] = ()
    """The tables that describe it, the most general first."""
    offers: frozenset[str] = frozenset()
    """What its library or its baseline has, and so must work wherever it can be tried."""
    configured: bool = False
    declares_conventions: bool = False
    """If not, they are inferred."""

    def at_versions(self, versions: dict[str, str]) -> "Target":
        """With what a built-in name's tables say of these versions of its library."""
        if not any("by_version" in layer for layer in self.layers):
            return self
        layers = []
        for layer in self.layers:
            tables = layer.get("by_version", {})
            layers += [layer, *(tables[each] for each in tables if _is_met(each, versions))]
        settings, offers = _described(layers, self.name)
        return replace(self, settings=settings, offers=offers)

    def declares(self, convention: str) -> bool:
        return any(convention in layer.get("conventions", {}) for layer in self.layers)

    def with_table(self, table: Raw) -> "Target":
        settings, offers = _described(layers := (*self.layers, table), self.name)
        return replace(self, settings=settings, offers=offers, layers=layers)


def _is_met(requirement: str, versions: dict[str, str]) -> bool:
    from packaging.requirements import Requirement

    wanted = Requirement(requirement)
    return wanted.name in versions and wanted.specifier.contains(versions[wanted.name], True)


def _described(layers: Sequence[Raw], name: str) -> tuple[TargetSettings, frozenset[str]]:
    raw = _merged(layers)
    if raw.get("target", "").endswith(".m"):
        raw = _merged([{"conventions": MATLAB_CONVENTIONS}, raw])
    raw.pop("by_version", None)
    offers = frozenset(raw.pop("offers", ())).difference(raw.pop("lacks", ()))
    offers = offers.union(raw.pop("recorded", ())).difference(raw.get("without", ()))
    return validated(raw, TargetSettings, name), offers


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
    if fixed := overrides.get("params", {}).keys() & _ALWAYS_VARIED:
        raise CannotRun(f"The gate varies {' and '.join(sorted(fixed))} itself; do not set it.")
    for key, value in overrides.get("params", {}).items():
        if key in OPTIONS and OPTIONS[key].expand and value != OPTIONS[key].default:
            raise CannotRun(f"The gate varies {key} itself; do not set it.")
    validated(overrides, TargetSettings, name)
    table = table_for(bare, config) if live is None or bare in config.raw_targets else None
    configured = table is not None
    bare = table or _same_built_in(bare, overrides.get("params", {}))
    layers = _layers(bare, config, config.raw_targets.keys() - {bare}, configured)
    if base := overrides.pop("extends", None):
        layers = _base_layers(base, overrides, config, set(config.raw_targets)) + layers
    layers.append(_anchored(overrides, Path.cwd()))
    settings, offers = _described(layers, name)
    if live is None:
        _require_runnable(name, settings, config)
    given: Raw = {key: overrides[key] for key in ("params", "python") if key in overrides}
    folder = config.folder if configured else Path.cwd()
    timeout = config.settings.timeout
    is_bare = len(layers) == 2 and not configured and bare not in libraries.built_in_targets()
    declares = not is_bare or "conventions" in overrides
    return Target(
        name, settings, folder, given, live, timeout, tuple(layers), offers, configured, declares
    )


def table_for(name: str, config: Config) -> str | None:
    """The configured table that a name means. A table named after a file goes by that file."""
    if (wanted := _file_and_member(name, Path.cwd())) and wanted[0].exists():
        same = [key for key in config.raw_targets if _file_and_member(key, config.folder) == wanted]
        return name if name in same else next(iter(same), None)
    return decoded(name) if decoded(name) in config.raw_targets else None


def _file_and_member(location: str, folder: Path) -> tuple[Path, str] | None:
    file, _, member = (location, "", "") if location.endswith(".m") else location.rpartition(":")
    is_file = file.endswith((".py", ".m"))
    return ((folder / os.path.expanduser(native(file))).resolve(), member) if is_file else None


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
        below = _base_layers(base, raw, config, unused) if base else []
        return [*below, _anchored(raw, config.folder)]
    if name in libraries.built_in_targets():
        return [*_built_in_layers(name), libraries.recorded_deviations(name)]
    if ":" in name or name.endswith(".m"):
        return [_anchored({"target": name}, Path.cwd())]
    if name.endswith(".py"):
        raise CannotRun(f"Name the class or function too, as in {name}:MyPCA.")
    names = [*libraries.built_in_targets(), *config.raw_targets]
    raise CannotRun(f"There is no target '{name}'. {suggestion(name, names)}")


def _base_layers(base: str, table: Raw, config: Config, unused: set[str]) -> list[Raw]:
    name = base if base in unused else _same_built_in(base, table.get("params", {}))
    layers = _layers(name, config, unused - {base}, base in unused)
    # A baseline holds one target's own errors.
    return [{key: layer[key] for key in layer if key != "baseline"} for layer in layers]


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
        on_octave_path = raw.get("packages") and not (folder / native(location)).exists()
        if location.rpartition(":")[0].endswith(".py") or (
            location.endswith(".m") and not on_octave_path
        ):
            raw[key] = str(folder / os.path.expanduser(native(location)))
    if os.path.dirname(raw.get("python", "")):
        raw["python"] = str(folder / os.path.expanduser(native(raw["python"])))
    if raw.get("baseline"):
        raw["baseline"] = str(folder / native(raw["baseline"]))
    if "command" in raw:
        raw["command"] = [word.replace("{here}", str(folder)) for word in raw["command"]]
    return raw


def _merged(layers: Sequence[Raw]) -> Raw:
    merged: Raw = {}
    for layer in layers:
        if layer.keys() & {"target", "command"}:
            merged.pop("target", None), merged.pop("command", None)
        for key, value in layer.items():
            if isinstance(value, dict):
                value = merged.get(key, {}) | value
            elif key in ("known", "limits", "without", "lacks"):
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
