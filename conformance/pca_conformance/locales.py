"""Text between a locale, which may be ASCII, and the protocol, which is UTF-8."""

import json
import os
from typing import Any

import msgspec


def utf8_json(value: Any) -> bytes:
    """Bytes of a path or an argument that the locale could not decode pass as they came."""
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
    return text.encode(errors="surrogateescape")


def native(text: str) -> str:
    """A path or an argument that the system accepts: UTF-8 where the locale cannot spell it."""
    try:
        os.fsencode(text)
    except UnicodeEncodeError:
        return os.fsdecode(text.encode(errors="surrogateescape"))
    return text
