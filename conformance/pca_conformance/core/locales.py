"""Text between a locale, which may be ASCII, and the protocol, which is UTF-8."""

import json
import os
from typing import Any


def utf8_json(value: Any) -> bytes:
    """Bytes of a path or an argument that the locale could not decode pass as they came."""
    import msgspec  # Not above, since `--help` comes by here.

    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
    return text.encode(errors="surrogateescape")


def native(text: str) -> str:
    """A path or an argument that the system accepts: UTF-8 where the locale cannot spell it."""
    try:
        os.fsencode(text)
    except UnicodeEncodeError:
        return os.fsdecode(text.encode(errors="surrogateescape"))
    return text


def decoded(text: str) -> str:
    """Under the C locale, an argument beyond ASCII arrives as the escaped bytes of its UTF-8."""
    try:
        return text.encode(errors="surrogateescape").decode()
    except UnicodeError:
        return text
