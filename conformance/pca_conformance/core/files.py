"""Write files: readable JSON, and in such a way that an interruption damages nothing."""

import os
import sys
from pathlib import Path

import msgspec

from pca_conformance.core.errors import CannotRun

_STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def pretty_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=repr), indent=1) + b"\n"


def write_whole(path: Path, content: str | bytes, append: bool = False) -> None:
    """Afterwards `path` holds either all of `content` or what it held before."""
    data = content.encode() if isinstance(content, str) else content
    try:
        # Such as /dev/stdout, which may lead to a log that is being written.
        if path.exists() and (append or not path.is_file() or path.parent in _STREAM_FOLDERS):
            sys.stdout.flush()
            with path.open("ab") as stream:
                stream.write(data)
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        try:
            temporary.write_bytes(data)
            if path.exists():
                temporary.chmod(path.stat().st_mode)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise CannotRun(f"Cannot write {path}: {error.strerror}.") from None
