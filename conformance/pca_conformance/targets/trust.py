"""Which targets `replay` may run without being told.

A counterexample names its target, and a target is code. So the name is followed only if this user
has run that very target from this folder before.
"""

import contextlib
import hashlib
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from pca_conformance.core.locales import decoded


def cache_folder() -> Path:
    return platformdirs.user_cache_path("pca-conformance")


def _marker(name: str, given: dict[str, Any]) -> Path:
    identity = [
        decoded(str(Path.cwd())),
        decoded(name),
        given.get("params", {}),
        given.get("python", ""),
    ]
    digest = hashlib.sha256(msgspec.json.encode(identity, enc_hook=repr, order="sorted"))
    return cache_folder() / "targets" / digest.hexdigest()


def remember(name: str, given: dict[str, Any]) -> None:
    marker = _marker(name, given)
    # Without the marker, replay merely asks for --target.
    with contextlib.suppress(OSError):
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()


def was_run(name: str, given: dict[str, Any]) -> bool:
    return _marker(name, given).exists()
