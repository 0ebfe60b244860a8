"""Add to a configuration file, keeping every setting and comment that it has."""

import contextlib
import tomllib
from functools import reduce
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.exceptions import TOMLKitError

from pca_conformance.core.errors import CannotRun
from pca_conformance.core.files import write_whole
from pca_conformance.targets.config import OWN_FILE, PYPROJECT, TABLE, load_config


def configuration_path(given: Path | None) -> Path:
    """The file in use; or else pyproject.toml, if there is one here; or else a file of its own."""
    fresh = Path(PYPROJECT if Path(PYPROJECT).is_file() else OWN_FILE)
    return (given or load_config().path or fresh).absolute()


def add_to_target(path: Path, name: str, additions: dict[str, Any]) -> list[str]:
    """Returns the keys that gained something. Only `known` and inline tables grow once there."""
    text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    expected = tomllib.loads(text)
    keys = [
        *(["tool", TABLE] if path.name == PYPROJECT or "tool" in expected else []),
        "targets",
        name,
    ]
    table = reduce(lambda outer, key: outer.setdefault(key, {}), keys, expected)
    new = {key: value for key in additions if (value := _missing(table, key, additions[key]))}
    if not new:
        return []
    is_new_table = not table
    for key, value in new.items():
        old = table.get(key)
        table[key] = (
            value if old is None else old | value if isinstance(value, dict) else old + value
        )
    try:
        block = tomlkit.dumps(_with(tomlkit.document(), keys, new))
    except TOMLKitError as error:
        raise CannotRun(f"TOML cannot hold these settings: {error}") from None
    # Some ways of writing TOML cannot be added to, so the result is read back before it is kept.
    with contextlib.suppress(TOMLKitError, ValueError):
        appended = f"{text}\n{block}" if text else block
        edited = appended if is_new_table else tomlkit.dumps(_with(tomlkit.parse(text), keys, new))
        if tomllib.loads(edited) == expected:
            write_whole(path, edited)
            return list(new)
    print(block)
    raise CannotRun(f"{path} is left as it was, since it cannot be added to safely. Add the above.")


def _missing(table: dict[str, Any], key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {each: value[each] for each in value if each not in table.get(key, {})}
    return value if key not in table or key == "known" else None


def _with(document: TOMLDocument, keys: list[str], new: dict[str, Any]) -> TOMLDocument:
    table: Any = document
    for place, key in enumerate(keys, 1):
        table = table.setdefault(key, tomlkit.table(is_super_table=place < len(keys)))
    for key, value in new.items():
        if isinstance(value, dict):
            table.setdefault(key, tomlkit.inline_table()).update(value)
        elif isinstance(value, list):
            is_long = len(value) > 6 or key == "known"
            table.setdefault(key, tomlkit.array().multiline(is_long)).extend(value)
        else:
            table[key] = value
    return document
