"""The built-in names. Each library has one TOML file here: its targets and its discrepancies."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


@cache
def libraries() -> dict[str, dict[str, Any]]:
    files = sorted(FOLDER.glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


@cache
def built_in_targets() -> dict[str, dict[str, Any]]:
    return {name: raw for file in libraries().values() for name, raw in file["targets"].items()}


def discrepancies() -> list[dict[str, Any]]:
    return [entry for file in libraries().values() for entry in file.get("discrepancies", [])]


def recorded_deviations(name: str) -> dict[str, Any]:
    """A built-in name's known deviations are the catalogue entries that name it, as a table."""
    table: dict[str, Any] = {"known": []}
    for entry in discrepancies():
        for deviation in entry.get("deviations", []):
            if name in deviation["targets"]:
                place = table
                if versions := deviation.get("versions"):
                    place = table.setdefault("by_version", {}).setdefault(versions, {"known": []})
                known = {key: deviation[key] for key in deviation.keys() - {"targets", "versions"}}
                place["known"].append(known | {"reason": entry["title"], "entry": entry["id"]})
    return table
