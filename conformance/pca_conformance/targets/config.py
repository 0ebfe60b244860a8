"""Find and read the user's configuration."""

import difflib
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pca_conformance.core.errors import CannotRun
from pca_conformance.targets.settings import Settings, validated

OWN_FILE = "pca-conformance.toml"
PYPROJECT = "pyproject.toml"
TABLE = "pca-conformance"


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    settings: Settings = field(default_factory=Settings)
    raw_targets: dict[str, dict[str, Any]] = field(default_factory=dict)
    """As written, since only the keys that are given override those of an extended target."""

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path.cwd()


def load_config(path: Path | None = None) -> Config:
    """The given file, or the nearest one from here up to the root of the repository."""
    if path:
        return _read(path.absolute()) or Config(path.absolute())
    for folder in (Path.cwd(), *Path.cwd().parents):
        files = [folder / name for name in (OWN_FILE, PYPROJECT) if (folder / name).is_file()]
        found = [config for config in map(_read, files) if config]
        if len(found) > 1:
            raise CannotRun(f"Both {files[0]} and {files[1]} hold settings. Keep one.")
        if found:
            return found[0]
        if misspelt := _resembling(OWN_FILE, [each.name for each in folder.glob("*.toml")]):
            raise CannotRun(f"{folder / misspelt}: the configuration is called {OWN_FILE}.")
        if (folder / ".git").exists():
            break
    return Config()


def _read(path: Path) -> Config | None:
    try:
        raw: Any = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise CannotRun(f"Cannot read {path}: {error}") from None
    if path.name == PYPROJECT or "tool" in raw:
        _refuse_misspelt_table(raw, path)
        if (raw := raw.get("tool", {}).get(TABLE)) is None:
            return None
    return Config(path, validated(raw, Settings, path), raw.get("targets", {}))


def _refuse_misspelt_table(raw: dict[str, Any], path: Path) -> None:
    """Its settings would go unread, and the run pass without them."""
    inner = [f"{key}.{each}" for key in raw if isinstance(raw[key], dict) for each in raw[key]]
    if misspelt := _resembling(f"tool.{TABLE}", [*raw, *inner]):
        raise CannotRun(f"{path}: [{misspelt}] is not read. The table is called [tool.{TABLE}].")


def _resembling(name: str, others: list[str]) -> str | None:
    """One that is nearly the name. A longer name that starts alike is a copy kept on purpose."""
    stem = name.removesuffix(".toml")
    lowered = {each.lower(): each for each in others if not each.startswith(stem)}
    return next((lowered[each] for each in difflib.get_close_matches(name, lowered, 1, 0.84)), None)
