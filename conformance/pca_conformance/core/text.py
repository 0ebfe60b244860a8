"""Keep text from users and implementations harmless."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import Any

from pca_conformance.core.locales import decoded


def printable(text: object, limit: int = 400) -> str:
    """One line of at most about `limit` characters, with control characters spelled out."""
    line = decoded(str(text)).replace("\n", " ").strip()
    line = line if len(line) <= limit else line[:limit] + "..."
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def distinct(given: list[Any]) -> list[str]:
    """Equal names get their place in the list."""
    names = [printable(each) for each in given]
    return [
        f"{name} ({place})" if names.count(name) > 1 else name
        for place, name in enumerate(names, 1)
    ]


def without_numbers(text: str) -> str:
    """A message about the user's data can quote its cells."""
    return re.sub(r"(?<![A-Za-z_\d])\d[\d.]*(e[-+]?\d+)?", "#", text)


def shown_path(path: str | os.PathLike[str]) -> str:
    """From the working folder if it lies inside; `relpath` would fail across Windows drives."""
    absolute = Path(path).absolute()
    inside = absolute.is_relative_to(Path.cwd())
    return str(absolute.relative_to(Path.cwd()) if inside else absolute)


def command_line(words: list[str]) -> str:
    """Quoted for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
