"""Edit a target's table in a configuration file, keeping every other setting and comment."""

import contextlib
import tomllib
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from pca_conformance.core.errors import CannotRun
from pca_conformance.core.files import write_whole
from pca_conformance.targets.config import OWN_FILE, PYPROJECT, TABLE, load_config

Table = dict[str, Any]
_LONGEST_LINE = 80


def configuration_path(given: Path | None) -> Path:
    """The file in use; or else pyproject.toml, if there is one here; or else a file of its own."""
    fresh = Path(PYPROJECT if Path(PYPROJECT).is_file() else OWN_FILE)
    return (given or load_config().path or fresh).absolute()


def add_to_target(path: Path, name: str, additions: Table) -> None:
    """What the table says already stays. Only `known` and inline tables grow."""

    def added(old: Any, key: str) -> Any:
        if old is None:
            return additions[key]
        if isinstance(old, dict):
            return additions[key] | old
        return old + additions[key] if key == "known" else old

    _edit(path, name, lambda table: {key: added(table.get(key), key) for key in additions})


def set_in_target(path: Path, name: str, values: Table) -> None:
    """An empty value removes its key."""
    _edit(path, name, lambda table: values)


def _edit(path: Path, name: str, values_for: Callable[[Table], Table]) -> None:
    text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
    expected = tomllib.loads(text)
    keys = [
        *(["tool", TABLE] if path.name == PYPROJECT or "tool" in expected else []),
        "targets",
        name,
    ]
    table = reduce(lambda outer, key: outer.setdefault(key, {}), keys, expected)
    is_new_table, values = not table, values_for(table)
    changes = {
        key: value for key, value in values.items() if (value or None) != (table.get(key) or None)
    }
    if not changes:
        return
    for key, value in changes.items():
        table.update({key: value}) if value else table.pop(key)
    try:
        block = tomlkit.dumps(_with(tomlkit.document(), keys, changes))
    except TOMLKitError as error:
        raise CannotRun(f"TOML cannot hold these settings: {error}") from None
    # Some ways of writing TOML cannot be added to, so the result is read back before it is kept.
    with contextlib.suppress(TOMLKitError, ValueError):
        appended = f"{text}\n{block}" if text else block
        edited = (
            appended if is_new_table else tomlkit.dumps(_with(tomlkit.parse(text), keys, changes))
        )
        if tomllib.loads(edited) == expected:
            write_whole(path, edited)
            return
    print(block)
    raise CannotRun(f"{path} is left as it was, since it cannot be edited safely. Add the above.")


def _with(document: TOMLDocument, keys: list[str], changes: Table) -> TOMLDocument:
    table: Any = document
    for place, key in enumerate(keys, 1):
        table = table.setdefault(key, tomlkit.table(is_super_table=place < len(keys)))
    for key, value in changes.items():
        if not value:
            table.pop(key, None)
        elif isinstance(value, dict):
            inner = table.setdefault(key, tomlkit.inline_table())
            if isinstance(inner, InlineTable):  # Keys added to a parsed one get no space.
                value, inner = inner.unwrap() | value, tomlkit.inline_table()
                inner.update(value)
                table[key] = inner
            inner.update({each: value[each] for each in value if inner.get(each) != value[each]})
        elif key == "known" and not isinstance(table, InlineTable):
            _set_entries(table, value)
        else:
            table[key] = _item(value)
    return document


def _set_entries(table: Any, entries: list[Table]) -> None:
    """Entries that stay keep their place, their form and their comments."""
    known = table.get("known", ())
    for place in reversed(range(len(known))):
        if known[place].unwrap() not in entries:
            del known[place]
    if not known:
        table.pop("known", None)
        table["known"] = tomlkit.aot()
    known = table["known"]
    for entry in entries:
        if entry not in known.unwrap():
            known.append(
                entry
                if isinstance(known, tomlkit.items.Array)
                else {key: _item(entry[key]) for key in entry}
            )


def _item(value: Any) -> Any:
    if not isinstance(value, list):
        return tomlkit.item(value)
    item = tomlkit.array()  # Left to itself, tomlkit makes a section of each table in a list.
    item.extend(value)
    return item.multiline(len(item.as_string()) > _LONGEST_LINE)
